"""The window of a study that runs to its end and then shows a figure, a table and a summary."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.model.studies.catalogue import STUDIES, Findings, texts
from app.panels.base import plain_label
from app.state.jobs import Job
from app.state.workspace import Workspace
from app.studies.figures.sheet import Sheet, new_figure
from app.studies.frame import Frame
from app.studies.table import Table
from app.theme import theme
from samplers.errors import LeapscopeError
from samplers.settings import TUNING_FIELDS
from sim.spec import TARGET_FIELDS, RunSpec


class StudyWindow(Frame):
    def __init__(self, name: str, workspace: Workspace, parent: QWidget | None) -> None:
        self._study = STUDIES[name]
        super().__init__(name, workspace, parent, self._study.size, self._study.only_target)
        self.findings: Findings | None = None
        self.sheet: Sheet | None = None  # made with the first findings, once the engine has loaded
        self.table, self.notes = Table(), plain_label(role="muted", wrap=True)
        self._share = [0.0]  # each job writes to a list of its own
        self._waiting = plain_label(texts(name)["question"], "empty", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body.addWidget(self._waiting, 1)
        for widget in (self.table, self.notes):
            self.body.addWidget(widget)
            widget.hide()

    def start(self) -> None:
        try:
            target, size = self.target, self.study_size()
        except LeapscopeError as error:
            self.complain(error)
            return
        study, share = self._study, [0.0]
        self._share = share

        def work(job: Job) -> Findings:
            from sim.progress import Crew

            return study.conduct(target, size, Crew(share.append, job.check))

        self.workspace.jobs.submit(self.job_name, work, self._present, self._fail)
        self.set_working(True)
        self.tell(
            "Working, with the main window paused. The first use of a sampler or a target "
            "compiles it, which takes some seconds."
        )

    def stop(self) -> None:
        self.workspace.jobs.cancel(self.job_name)
        self._share = [0.0]
        self.set_working(False)
        kept = "The last result is still shown. " * bool(self.findings)
        self.tell(f"Cancelled. {kept}Press Run to start again.")

    def refresh(self) -> None:
        self.show_progress(self._share[-1])

    def redraw(self) -> None:
        if self.findings and self.sheet:
            lines = self.findings.lines
            self.sheet.present(self.findings)
            self.table.fill(self.findings.header, lines, self.findings.labels)
            for row in self.findings.aside:
                self.table.tint(row, theme.colours.muted)

    def saved(self, path: Path) -> None:
        self.tell(f"{self.findings and self.findings.summary}\nSaved {path}.")

    def _fail(self, error: LeapscopeError) -> None:
        self.stop()
        self.complain(error)

    def _present(self, findings: Findings) -> None:
        if self.sheet is None:
            self.sheet = self.picture = self._add_sheet()
        if self.name == "poster" and (
            not self.findings or self.findings.caption != findings.caption
        ):
            for report in findings.result.reports:
                self.workspace.finished_runs.add(report)
        self.findings, self.rows, self._share = findings, findings.rows, [1.0]
        self.notes.setText(f"{self.sheet.hint} {findings.notes}".strip())
        self.redraw()
        self.set_working(False)
        self.tell(findings.summary)

    def _add_sheet(self) -> Sheet:
        sheet = new_figure(self.name)
        self.body.replaceWidget(self._waiting, sheet)
        self._waiting.hide()
        for widget in (self.table, self.notes):
            widget.show()
        self.setTabOrder(self.figure_button, sheet)
        sheet.chosen.connect(self._load)
        return sheet

    def _load(self, spec: RunSpec) -> None:
        fields = {"target", "sampler", *TARGET_FIELDS, *TUNING_FIELDS}
        self.workspace.change(**spec.model_dump(include=fields))
        self.workspace.play()
        running = f"The main window now runs {spec.sampler.upper()} at {spec.tuning_label}."
        self.tell(f"{self.findings and self.findings.summary}\n{running}")
