"""Opens the window."""

import signal
from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from platformdirs import user_log_path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from app.state.guide import ENOUGH_DRAWS
from app.state.workspace import Workspace
from app.window.crash_report import CrashReport
from app.window.display import start_application
from app.window.kinds import sort_files
from app.window.main import MainWindow
from app.window.saved_settings import users_settings
from sim.formats.atomic import discard_drafts
from sim.models.escape import exit_soon

_QUICKLY_READ = 3_000_000  # bytes
_EXPOSURE_SECONDS = 0.5  # a window that opens minimised is never exposed


def launch(paths: Sequence[Path] | None) -> None:
    window = open_window(paths)
    # A model that never returns cannot be stopped, and so must not be waited for.
    window.closing.connect(lambda: exit_soon(tidy=discard_drafts))
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close_now))
    QApplication.exec()


def _check(paths: Sequence[Path]) -> None:
    """Bad files are refused before any window opens, unless they take long to read."""
    fit = sort_files(paths)[1].get("fit")
    if fit and sum(path.stat().st_size for path in fit) < _QUICKLY_READ:
        from sim.formats.load import load

        load(fit)


def open_window(paths: Sequence[Path] | None) -> MainWindow:
    if paths:
        _check(paths)
    application = start_application()
    workspace = Workspace()
    workspace.play()
    window = MainWindow(workspace, users_settings())
    CrashReport(window, user_log_path("leapscope", appauthor=False) / "leapscope.log").install()
    application.file_opened.connect(lambda name: window.opening.open_soon(Path(name)))
    window.show()
    began = monotonic()  # the first job loads Numba on this thread, so paint before that
    while not window.windowHandle().isExposed() and monotonic() - began < _EXPOSURE_SECONDS:
        application.processEvents()
    application.processEvents()
    if paths:
        window.opening.open(paths)
    window.begin(ENOUGH_DRAWS)
    return window
