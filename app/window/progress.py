"""The status bar's progress and Cancel, for work that has gone on long enough to be noticed."""

from time import perf_counter

from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from app.panels.widgets import in_row, tool_button
from app.state.tasks import Tasks
from app.theme import theme

_UNNOTICED_SECONDS = 0.3


class ProgressStrip(QWidget):
    def __init__(self, tasks: Tasks, status: QStatusBar) -> None:
        super().__init__()
        self._tasks, self._status = tasks, status
        self.bar = QProgressBar(textVisible=False)
        self.cancel = tool_button("Cancel", do=tasks.cancel_newest)
        in_row(self.bar, self.cancel, on=self)
        status.insertPermanentWidget(1, self)
        self.hide()

    def refresh(self) -> None:
        task = self._tasks.newest
        if task and perf_counter() - task.began > _UNNOTICED_SECONDS:
            self.bar.setFixedSize(theme.px(160), theme.px(8))
            self.bar.setValue(round(100 * task.progress.share))
            self._status.showMessage(f"{task.title}…")
            self.show()
        elif not self.isHidden():
            self._status.clearMessage()
            self.hide()
