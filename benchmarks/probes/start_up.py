"""Seconds from starting the process to the window's first paint, and to its first draw."""

import json
import os
import sys
import time

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

times = []


def mark() -> None:
    times.append(time.time() - float(os.environ["BEGAN"]))


class FirstPaint(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            watched.removeEventFilter(self)
            QTimer.singleShot(0, mark)  # once the paint is over
        return False


watcher = FirstPaint()
if sys.argv[1] == "bare":
    import pyqtgraph

    application = QApplication([])
    window = pyqtgraph.PlotWidget()
    window.plot([0, 1, 4])
    window.show()
    window.viewport().installEventFilter(watcher)
    has_draws = window.isVisible
else:
    from app.window.launch import open_window
    from app.window.main import MainWindow

    # It is painted before `open_window` returns.
    MainWindow.show = lambda self: (self.installEventFilter(watcher), self.setVisible(True))
    window = open_window(None)

    def has_draws() -> bool:
        return bool(window.workspace.frame) and not window.docks["density"].panel.empty_message


def finish() -> None:
    if times and has_draws():
        window.repaint()
        mark()
        print(json.dumps(times), flush=True)
        os._exit(0)


poll = QTimer(interval=10)
poll.timeout.connect(finish)
poll.start()
QApplication.exec()
