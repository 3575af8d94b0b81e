"""Opens the window."""

import sys
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from app.model.workspace import Workspace
from app.window.main import MainWindow

_GIL_SLICE = 0.0005  # seconds that the window may wait for a busy job, each time it needs Python


def launch(scene: Path | None) -> None:
    sys.setswitchinterval(_GIL_SLICE)
    application = QApplication(sys.argv[:1])
    workspace = Workspace()
    workspace.play()
    memory = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "leapscope", "window")
    window = MainWindow(workspace, memory)
    window.show()
    window.begin()
    application.exec()
