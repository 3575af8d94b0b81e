"""Opens the window."""

import signal
import sys
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import QSettings, QTimer

from app.model.workspace import Workspace
from app.window.display import start_application
from app.window.main import MainWindow
from app.window.mishaps import Mishaps

_GIL_SLICE = 0.0005  # seconds that the window may wait for a busy job, each time it needs Python


def launch(scene: Path | None) -> None:
    sys.setswitchinterval(_GIL_SLICE)
    application = start_application()
    workspace = Workspace()
    workspace.play()
    memory = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "leapscope", "window")
    window = MainWindow(workspace, memory)
    Mishaps(window, user_log_path("leapscope", appauthor=False) / "leapscope.log").install()
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    window.show()
    window.begin()
    application.exec()
