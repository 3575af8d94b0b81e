"""Starting Qt, or saying plainly why there can be no window."""

import os
import sys
from importlib.resources import files

from PySide6.QtCore import QEvent, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from app.state.help_texts import help_text


class Application(QApplication):
    """macOS hands over a double-clicked file as an event, and not as an argument."""

    file_opened = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(event.file())
            return True
        return super().event(event)


def show_error(text: str) -> None:
    """For a program that has no terminal, and no window either."""
    if QApplication.instance() is None:
        start_application()
    box = QMessageBox(QMessageBox.Icon.Critical, "Leapscope", text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def start_application() -> Application:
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
    application = Application(sys.argv[:1])
    qInstallMessageHandler(None)
    application.setApplicationName("Leapscope")
    application.setDesktopFileName("leapscope")
    application.setWindowIcon(QIcon(str(files("resources") / "icon.svg")))
    return application
