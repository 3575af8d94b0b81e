"""Opens the window."""

import signal
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from app.scenes.files import read_scene
from app.state.workspace import Workspace
from app.window.crash_report import CrashReport
from app.window.display import start_application
from app.window.main import MainWindow


def launch(scene: Path | None) -> None:
    window = open_window(scene)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close_now))
    QApplication.exec()


def open_window(scene: Path | None) -> MainWindow:
    wanted = read_scene(scene) if scene else None
    application = start_application()
    workspace = Workspace()
    workspace.play()
    memory = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "leapscope", "window")
    window = MainWindow(workspace, memory)
    CrashReport(window, user_log_path("leapscope", appauthor=False) / "leapscope.log").install()
    application.file_opened.connect(lambda name: window.scenes.open(Path(name)))
    window.show()
    if scene and wanted:
        window.scenes.show(wanted, scene)
    window.begin()
    return window
