"""The Cure panel: what changes, what that does to the posterior, and the proof."""

import math
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QTextOption
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QTextBrowser, QWidget

from app.panels.base import Panel, plain_label
from app.panels.findings.side_by_side import SideBySide
from app.panels.model.code import FAMILIES
from app.panels.widgets import GAP, in_column, in_row
from app.state.cured_text import with_includes
from app.state.cures import Inquiry
from app.state.editor import Editor
from app.state.workspace import Workspace
from app.theme import mixed, theme
from sim.findings.cure import Cure
from sim.findings.finding import Diagnosis
from sim.findings.words import sentences

_Inputs = tuple[Inquiry | None, Cure | None, str]
_DIFF_SHARES = 30, 48  # the least and most of the height, in 100; the pictures take the rest
_COMPARED = {
    True: "Both were run as Stan would run them.",
    False: "Before is the fit; after is run as Stan would run it.",
}
_APPLIED = "Applied, and not saved. Run samples it, and Undo in the Model panel takes it back."
_WITHDRAWN = "The model has been edited since this was tried. Run it, to try a cure afresh."
_NOT_OURS = "Leapscope does not rewrite Python: make this change in your own words."


class _Scores(QWidget):
    """A row for each measure, and a column each for before and after."""

    def __init__(self) -> None:
        super().__init__()
        grid, names = QGridLayout(self), Cure.HEADER
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(12)
        grid.setColumnStretch(0, 1)
        self.columns = [[plain_label() for _ in names] for _ in range(2)]
        for row, name in enumerate(names):
            grid.addWidget(plain_label(name, "muted", wrap=True), row, 0)
            for column, cells in enumerate(self.columns, start=1):
                cells[row].setProperty("role", "heading" if row and column == 2 else "")
                grid.addWidget(cells[row], row, column, Qt.AlignmentFlag.AlignRight)

    def show_scores(self, cure: Cure) -> None:
        for cells, row in zip(self.columns, cure.rows, strict=True):
            for cell, text in zip(cells, row, strict=True):
                cell.setText(text)


class CurePanel(Panel[_Inputs]):
    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        super().__init__(workspace)
        self.editor, self._cured_text = editor, ""
        self.title, self.promise = plain_label(role="heading", wrap=True), plain_label(wrap=True)
        self.remark, self.outcome = plain_label(wrap=True), plain_label(role="muted", wrap=True)
        self.diff, self.scores, self.runs = QTextBrowser(), _Scores(), SideBySide()
        self.diff.setAccessibleName("What the cure changes")
        self.diff.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.apply = QPushButton("Apply")
        self.apply.setProperty("primary", True)
        self.apply.setToolTip("One edit in the Model panel, which can be undone. Nothing is saved.")
        self.apply.clicked.connect(self._apply)
        self._shown: object = None

        self.diff.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        top = in_row((self.title, 1), self.apply)
        proof = in_column(self.promise, self.scores, self.outcome, self.remark, GAP)
        middle = in_row((self.diff, 58), (proof, 42), spacing=12)
        self._column = in_column(top, middle, (self.runs, 1), on=self, margins=(10, 6, 8, 2))
        self.diff.document().documentLayout().documentSizeChanged.connect(self._fit_diff)

    def inputs(self) -> _Inputs:
        inquiry, diagnosis = self.workspace.cures.inquiry, self.workspace.cures.diagnosis
        text = self.editor.text_of(inquiry.model) if inquiry else ""
        return inquiry, diagnosis.cure if diagnosis else None, text

    def draw(self, inputs: _Inputs) -> str | None:
        inquiry, cure, text = inputs
        if not (inquiry and inquiry.diagnosis and inquiry.runs and cure):
            return "No cure has been found."
        if self._shown != (cure, theme.key):
            self._shown, diagnosis = (cure, theme.key), inquiry.diagnosis
            if cure.is_rewritten:
                self._cured_text = with_includes(inquiry.model, cure.model.text)
            self.title.setText(_title(diagnosis, inquiry.model.file))
            self.diff.setHtml(_as_html(_changes(diagnosis, cure)))
            self.promise.setText(f"{'⚠' if cure.assumes else '✓'} {cure.promise}")
            self.promise.setStyleSheet(
                f"color: {theme.colours.bad if cure.assumes else theme.colours.good}"
            )
            self.scores.show_scores(cure)
            self.outcome.setText(sentences(_COMPARED[inquiry.is_forecast], diagnosis.outcome))
            self.runs.show_runs(inquiry.runs)
        is_as_tried = text == inquiry.model.text
        self.apply.setVisible(cure.is_rewritten and is_as_tried)
        if not cure.is_rewritten:
            self.remark.setText(_NOT_OURS)
        elif is_as_tried:
            self.remark.setText("")
        else:
            self.remark.setText(_APPLIED if text == self._cured_text else _WITHDRAWN)
        self.remark.setVisible(bool(self.remark.text()))
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_diff()

    def _fit_diff(self, *_: object) -> None:
        least, most = (share * self.height() // 100 for share in _DIFF_SHARES)
        needed = math.ceil(self.diff.document().size().height()) + 2 * self.diff.frameWidth()
        room = min(max(needed + theme.px(4), least), most)
        self._column.setStretch(1, room)
        self._column.setStretch(2, max(self.height() - self.diff.y() - room, 1))

    def _apply(self) -> None:
        if (inquiry := self.workspace.cures.inquiry) and not self.is_stale:
            with self.workspace.reporting_errors():
                self.editor.offer(inquiry.model, self._cured_text)


def _title(diagnosis: Diagnosis, file: str) -> str:
    titles = []
    for finding in (each for each in diagnosis if each.cure):
        is_one = [line.file for line in finding.lines] == [file]
        titles.append(finding.title + (f" (line {finding.lines[0].number})" if is_one else ""))
    return "; ".join(titles)


def _changes(diagnosis: Diagnosis, cure: Cure) -> list[str]:
    """Lines that each begin with "+", "-", " " or, for a gap, "@"."""
    if cure.is_rewritten:
        return cure.diff.split("\n")[1:]
    lines = []
    for finding in (each for each in diagnosis if each.cure):
        lines += ["@", f" # {finding.advice}"]
        lines += [f" {line.text}" for line in finding.lines]
        lines += [f"+{line}" for line in finding.code.splitlines()]
    return lines[1:]


def _as_html(lines: list[str]) -> str:
    colours, rows = theme.colours, []
    grounds = {"+": mixed(colours, "good"), "-": mixed(colours, "bad")}
    for line in lines:
        sign, text = (" ", "⋮") if line.startswith("@") else (line[:1], line[1:])
        ground, ink = (grounds[sign], colours.ink) if sign in grounds else (None, colours.muted)
        look = f"margin: 0 0 0 {theme.px(40)}px; text-indent: -{theme.px(40)}px; color: {ink}"
        look += f"; background: {ground}" if ground else ""
        words = escape(f"{sign.replace('-', '−')} {text}")
        rows.append(f"<p style='white-space: pre-wrap; {look}'>{words}</p>")
    return f"<body style='font-family: {FAMILIES}'>{''.join(rows)}</body>"
