"""Starting Qt, or saying plainly why there can be no window."""

import os
import sys
from importlib.resources import files

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from app.state.help_texts import help_text


def start_application() -> QApplication:
    complaints: list[str] = []

    def hear(kind: QtMsgType, _context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort as soon as this returned
            said = "".join(f"  {line}\n" for line in complaints)
            print(
                f"error: {help_text('no_display.txt')}Qt said:\n{said}", file=sys.stderr, flush=True
            )
            os._exit(2)
        complaints.append(message.strip())

    qInstallMessageHandler(hear)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    application.setApplicationName("Leapscope")
    application.setDesktopFileName("leapscope")
    application.setWindowIcon(QIcon(str(files("resources") / "icon.svg")))
    return application
