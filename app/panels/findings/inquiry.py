"""A strip that says how the forecast and the experiments stand, with what can be done next."""

from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton

from app.panels.base import plain_label
from app.panels.widgets import in_column, in_row
from app.state.cures import Inquiry
from app.state.workspace import Workspace
from app.theme import theme
from sim.findings.finding import Diagnosis

FORECAST = "Forecast for Stan"


class Standing(NamedTuple):
    words: str = ""
    is_problem: bool = False
    percent: int | None = None  # while the work goes on
    can_resume: bool = False
    can_show_run: bool = False
    can_try: bool = False


def standing(workspace: Workspace) -> Standing:
    cures = workspace.cures
    if (inquiry := cures.inquiry) is None:
        return Standing()
    diagnosis, words = inquiry.diagnosis, [_forecast(inquiry), _experiments(inquiry)]
    return Standing(
        " ".join(filter(None, words)),
        inquiry.is_forecast and bool(diagnosis and problems(diagnosis)),
        round(100 * inquiry.share) if inquiry.is_under_way else None,
        inquiry.is_stopped,
        workspace.stans_run is not None and not workspace.is_forecast_in_hand,
        inquiry.runs is not None and not cures.is_shown,
    )


def problems(diagnosis: Diagnosis) -> list[str]:
    return [finding.title for finding in diagnosis if finding.severity == "problem"]


def _forecast(inquiry: Inquiry) -> str:
    if not inquiry.is_forecast:
        return ""
    diagnosis = inquiry.diagnosis
    titles = [f"⚠ {title}" for title in problems(diagnosis)] if diagnosis else []
    titles = titles or [f"Note: {finding.title}" for finding in diagnosis or ()]
    if titles:
        more = f", and {len(titles) - 1} more" if len(titles) > 1 else ""
        return f"{FORECAST}: {titles[0]}{more}."
    # Until the program has been read, a fault with no symptom may yet turn up.
    return f"{FORECAST}: ✓ no problems found." if inquiry.is_finished else f"{FORECAST}."


def _experiments(inquiry: Inquiry) -> str:
    if inquiry.is_stopped:
        what = "Experiments stopped" if inquiry.examined or not inquiry.is_forecast else "Stopped"
        return f"{what}: {inquiry.failure:.300}" if inquiry.failure else f"{what}."
    if inquiry.is_under_way:
        waiting = "Waiting for your draws" if inquiry.is_forecast else "Looking for causes"
        return f"{inquiry.doing or waiting}…"
    if inquiry.runs:
        return "" if inquiry.is_forecast else "A cure was found."
    is_sick = inquiry.diagnosis and inquiry.diagnosis.outcome and problems(inquiry.diagnosis)
    return "No cure was found." if is_sick and inquiry.is_forecast else ""


class InquiryStrip(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.text, self.bar = workspace, plain_label(wrap=True), QProgressBar()
        self.text.setMinimumWidth(1)
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Progress of the experiments")
        self.cure, self.run = QPushButton("Try the cure"), QPushButton("Show Stan's run")
        self.stop, self.resume = QPushButton("Stop"), QPushButton("Resume")
        self.cure.setProperty("primary", True)
        self.run.setToolTip("Stan's starts, warm-up and defaults, in place of the run in hand")
        self.cure.clicked.connect(lambda: workspace.cures.open())
        self.run.clicked.connect(lambda: workspace.show_stans_run())
        self.stop.clicked.connect(lambda: workspace.cures.stop())
        self.resume.clicked.connect(lambda: workspace.cures.ask())
        row = in_row(self.cure, self.run, (self.bar, 100), self.stop, self.resume)
        row.addStretch(1)
        in_column(self.text, row, on=self, margins=(12, 5, 8, 5), spacing=4)
        self.hide()

    def show_standing(self, now: Standing) -> None:
        self.text.setText(now.words)
        if (role := "error" if now.is_problem else "notice") != self.property("role"):
            self.setProperty("role", role)
            self.style().polish(self)
        self.bar.setFixedHeight(theme.px(6))
        self.bar.setValue(now.percent or 0)
        for control in (self.bar, self.stop):
            control.setVisible(now.percent is not None)
        self.resume.setVisible(now.can_resume)
        self.run.setVisible(now.can_show_run)
        self.cure.setVisible(now.can_try)
        self.setVisible(bool(now.words))
