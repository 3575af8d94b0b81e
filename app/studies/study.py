"""The window of a study that runs to its end and then shows a figure, a table and a summary."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabBar, QWidget

from app.panels.base import plain_label
from app.state.workspace import Workspace
from app.studies.contestants import Contestants
from app.studies.figures.sheet import Sheet, new_figure
from app.studies.frame import Frame
from app.studies.table import Table
from app.theme import theme
from samplers.errors import LeapscopeError
from sim.progress import Progress
from sim.spec import TARGET_FIELDS, TUNING_FIELDS, RunSpec
from sim.studies.catalogue import STUDIES, Outcome, conduct, texts


class StudyWindow(Frame):
    def __init__(self, name: str, workspace: Workspace, parent: QWidget | None) -> None:
        super().__init__(name, workspace, parent)
        self.outcome: Outcome | None = None
        self.sheet: Sheet | None = None  # made with the first outcome, once the engine has loaded
        self.table, self.notes = Table(), plain_label(role="muted", wrap=True)
        self.contestants = Contestants(workspace.spec.code) if STUDIES[name].picks else None
        if self.contestants:
            self.bar.insertWidget(self.bar.indexOf(self.run_button), self.contestants)
            self.setTabOrder(list(self.boxes.values())[-1], self.contestants)
        self._work = Progress()  # that of the latest job
        self._waiting = plain_label(texts(name)["question"], "empty", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs = QTabBar(expanding=False)  # for a window with no room for both
        for title in ("Figure", "Table"):
            self.tabs.addTab(title)
        self.tabs.setAccessibleName("Results")
        self.tabs.setCurrentIndex(int(name == "poster"))
        for key, tab in (("PgUp", 0), ("PgDown", 1)):
            QShortcut(QKeySequence(key), self, partial(self.tabs.setCurrentIndex, tab))
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        for widget in (self.tabs, self._waiting, self.table, self.notes):
            self.body.addWidget(widget, int(widget is self._waiting))
            widget.setVisible(widget is self._waiting)

    def start(self) -> None:
        try:
            target, size = self.target, self.study_size()
        except LeapscopeError as error:
            self.tell(str(error), "error")
            return

        own = {"tunings": self.contestants.tunings} if self.contestants else {}

        def work(progress: Progress) -> Outcome:
            self._work = progress
            return conduct(self.name, target, size, progress, **own)

        self.submit(work, self._present)
        self.set_working(True)
        self.tell(
            "Working, with the main window paused. The first use of a sampler or a target "
            "compiles it, which takes some seconds."
        )

    def stop(self) -> None:
        self.workspace.jobs.cancel(self.job_name)
        self.set_working(False)
        kept = "The last result is still shown. " if self.outcome else ""
        self.tell(f"Cancelled. {kept}Press Run to start again.")

    def refresh(self) -> None:
        self.show_progress(0 if self._work.cancelled else self._work.share)
        if self.sheet:
            self._share_room(self.sheet)

    def _share_room(self, sheet: Sheet) -> None:
        room = self.body.geometry()
        below = self.table.sizeHint().height() + self.notes.heightForWidth(room.width())
        fits = sheet.least_height + below <= room.height()
        is_table = bool(self.tabs.currentIndex())
        self.tabs.setVisible(not fits)
        sheet.setVisible(fits or not is_table)
        for widget in (self.table, self.notes):
            widget.setVisible(fits or is_table)

    def redraw(self) -> None:
        if self.outcome and self.sheet:
            self.sheet.present(self.outcome)
            self.table.fill(self.outcome.header, self.outcome.lines, self.outcome.labels)
            for row in self.outcome.aside:
                self.table.tint(row, theme.colours.muted)

    def saved(self, path: Path) -> None:
        self.tell(f"{self.outcome and self.outcome.summary}\nSaved {path}.")

    def _present(self, outcome: Outcome) -> None:
        if self.sheet is None:
            self.sheet = self.picture = self._add_sheet()
        if not self.outcome or self.outcome.caption != outcome.caption:
            for report in outcome.reports:
                self.workspace.finished_runs.add(report)
        self.outcome, self.rows = outcome, outcome.rows
        self.notes.setText(f"{self.sheet.hint} {outcome.notes}".strip())
        self.redraw()
        self._share_room(self.sheet)
        self.set_working(False)
        added = " These runs are now in the main metrics table."
        self.tell(outcome.summary + added if outcome.reports else outcome.summary)

    def _add_sheet(self) -> Sheet:
        sheet = new_figure(self.name)
        self.body.replaceWidget(self._waiting, sheet)
        self._waiting.hide()
        self.setTabOrder(self.cancel_button, sheet)
        sheet.chosen.connect(self._load)
        return sheet

    def _load(self, spec: RunSpec) -> None:
        fields = {"target", "sampler", *TARGET_FIELDS, *TUNING_FIELDS}
        self.workspace.change(**spec.model_dump(include=fields))
        self.workspace.play()
        running = f"The main window now runs {spec.tuning.short_name} at {spec.tuning.label}."
        self.tell(f"{self.outcome and self.outcome.summary}\n{running}")
