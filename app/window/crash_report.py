"""An unexpected error goes to a log file and a dialog, and leaves the app alive."""

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from app.panels.base import plain_label

_LOG_BYTES = 1_000_000
_log = logging.getLogger("leapscope")


class CrashReport(QObject):
    """Each distinct error is shown once, since one in a panel would recur at every frame."""

    _happened = Signal(str)

    def __init__(self, window: QWidget, log_file: Path) -> None:
        super().__init__(window)
        self._window, self._log_file = window, log_file
        self._seen: set[str] = set()
        self.dialog: QDialog | None = None
        # Queued, because the error may come from another thread or from the middle of a paint.
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.report
        threading.excepthook = lambda it: self.report(it.exc_type, it.exc_value, it.exc_traceback)
        with suppress(OSError):  # a read-only home must not keep the window shut
            self._log_file.parent.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(self._log_file, "a", _LOG_BYTES, 1, "utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            _log.addHandler(handler)
            faulthandler.enable(self._log_file.open("ab"))

    def report(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        from importlib.metadata import version  # slow enough to delay the window

        place = "".join([kind.__name__, *traceback.format_tb(trace)[-1:]])
        if place not in self._seen:
            self._seen.add(place)
            about = f"Leapscope {version('leapscope')}, Python {platform.python_version()}"
            lines = traceback.format_exception(kind, error, trace)
            details = f"{about}, {platform.platform()}\n{''.join(lines)}"
            _log.error(details)
            self._happened.emit(details)

    def _show(self, details: str) -> None:
        if self.dialog:
            self.dialog.deleteLater()
        self.dialog = QDialog(self._window)
        self.dialog.setWindowTitle("Unexpected error")
        self.dialog.resize(640, 380)
        summary = (
            "Something went wrong inside Leapscope. It is still running, and your runs are kept. "
            f"These details are also in {self._log_file}."
        )
        text = QPlainTextEdit(details, readOnly=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.dialog.reject)
        copy = buttons.addButton("Copy details", QDialogButtonBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
        column = QVBoxLayout(self.dialog)
        for widget in (plain_label(summary, wrap=True), text, buttons):
            column.addWidget(widget)
        self.dialog.show()
