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


if sys.argv[1] == "bare":
    import pyqtgraph

    application = QApplication([])
    window = pyqtgraph.PlotWidget()
    window.plot([0, 1, 4])
    window.show()
    watched, has_draws = window.viewport(), lambda: True
else:
    from app.window.launch import open_window

    watched = window = open_window(None)

    def has_draws() -> bool:
        return bool(window.workspace.frame) and not window.docks["density"].panel.empty_message


def finish() -> None:
    if times and has_draws():
        window.repaint()
        mark()
        print(json.dumps(times), flush=True)
        os._exit(0)


watcher, poll = FirstPaint(), QTimer(interval=10)
watched.installEventFilter(watcher)
poll.timeout.connect(finish)
poll.start()
QApplication.exec()
