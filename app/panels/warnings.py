"""The current run's warnings, each with what to try next."""

from html import escape

from PySide6.QtWidgets import QTextBrowser, QVBoxLayout

from app.panels.base import Panel
from app.state.workspace import Workspace
from app.theme import theme
from sim.diagnostics.advice import advise
from sim.diagnostics.verdict import truth_verdict
from sim.report import Report


class WarningsPanel(Panel[Report | None]):
    interval = 0.5

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.text = QTextBrowser()
        self.text.setAccessibleName("Warnings")
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 0, 0, 0)
        column.addWidget(self.text)

    def inputs(self) -> Report | None:
        return self.workspace.report

    def draw(self, inputs: Report | None) -> str | None:
        report, colours = inputs, theme.colours
        if report is None:
            return "Measuring…"
        entries = [(colours.bad, f"⚠ {each.problem}", each.remedy) for each in advise(report)]
        paragraphs = (
            f"<p style='margin: 0 0 6px'><span style='color: {colour}'>{escape(problem)}</span> "
            f"{escape(remedy)}</p>"
            for colour, problem, remedy in entries
            or [(colours.good, "✓ No warnings.", truth_verdict(report))]
        )
        scrolled = self.text.verticalScrollBar().value()
        self.text.setHtml("".join(paragraphs))
        self.text.verticalScrollBar().setValue(scrolled)
        return None
