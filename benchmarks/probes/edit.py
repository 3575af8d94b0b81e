"""Seconds from saving an edit of eight schools to its first kept draws being painted.

python -m benchmarks.probes.edit
"""

import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from PySide6.QtCore import QEventLoop, QSettings, QTimer

from app.export.picture import offscreen_application
from app.state.workspace import Workspace
from app.window.main import MainWindow
from sim.models.examples import examples

GOAL_SECONDS, _EDITS = 1.0, 5


def _until_drawn(window: MainWindow) -> float:
    workspace, loop, glance = window.workspace, QEventLoop(), QTimer(interval=5)
    serial, began = workspace.serial, perf_counter()

    def look() -> None:
        if workspace.serial != serial and workspace.run and workspace.shown > workspace.run.warmup:
            window.clock.refresh_all()
            window.grab()
            loop.quit()

    glance.timeout.connect(look)
    glance.start()
    loop.exec()
    glance.stop()
    return perf_counter() - began


def main() -> None:
    offscreen_application()
    example = examples()["Eight schools"]
    with TemporaryDirectory() as folder:
        shutil.copy(example.with_suffix(".json"), folder)
        model, text = Path(shutil.copy(example, folder)), example.read_text("utf-8")
        memory = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        window = MainWindow(Workspace(), memory)
        window.show()
        window.opening.open([model])
        window.begin()
        _until_drawn(window)
        waits = []
        for edit in range(_EDITS):
            model.write_text(text.replace("cauchy(0, 5)", f"cauchy(0, {6 + edit})"), "utf-8")
            waits.append(_until_drawn(window))
        window.close()
    wait = statistics.median(waits)
    verdict = "met" if wait < GOAL_SECONDS else "MISSED"
    print(
        f"From a saved edit to draws on screen: {wait:.2f} s (goal {GOAL_SECONDS:g} s, {verdict})"
    )


if __name__ == "__main__":
    main()
