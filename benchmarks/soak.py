"""Random actions on the real window, with models and fits: what they raise, and the memory held.

python -m benchmarks.soak [ACTIONS [SEED]]. It reads memory as Linux reports it.
"""

import os
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings

from app.export.picture import offscreen_application
from app.state.workspace import Workspace
from app.window.main import MainWindow
from tests.support.monkey import Monkey
from tests.support.user import User

_BETWEEN_READINGS = 1000


def megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text("utf-8").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def main(actions: int = 20_000, seed: int = 0) -> None:
    raised: set[str] = set()

    def hear(_kind: object, error: BaseException, _trace: object) -> None:
        place = "".join(traceback.format_tb(error.__traceback__)[-1:])
        if place not in raised:
            traceback.print_exception(error)
        raised.add(place)

    sys.excepthook = hear
    offscreen_application()
    with TemporaryDirectory() as name:
        (folder := Path(name, "files")).mkdir()
        memory = QSettings(str(Path(name, "window.ini")), QSettings.Format.IniFormat)
        window = MainWindow(Workspace(), memory)
        window.show()
        window.begin()
        monkey = Monkey(User(window), seed, folder)
        for done in range(1, actions + 1):
            try:
                monkey.act()
            except Exception as error:
                hear(None, error, None)
            if done % _BETWEEN_READINGS == 0:
                print(f"{done:,} actions: {len(raised)} faults, {megabytes():.0f} MB", flush=True)
        print("In sight:", ", ".join(f"{name} {n:,}" for name, n in monkey.seen.most_common()))
        window.close_now()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
