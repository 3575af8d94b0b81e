"""The Findings panel: a card for each cause, the gravest first. A click shows its evidence."""

import re
from html import escape

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QTextBrowser, QVBoxLayout

from app.panels.base import Panel
from app.panels.findings.picture import heading
from app.state.workspace import Workspace
from app.theme import theme
from sim.findings.finding import Diagnosis, Finding

_Inputs = tuple[Diagnosis | None, Finding | None, tuple[str, ...]]
_MOST_NAMED = 6


class _Cards(QTextBrowser):
    """Each card is a table. Its words can be selected, and its link reached with the keyboard."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Findings")
        self.setOpenLinks(False)
        self.anchorClicked.connect(self._on_link)

    def _on_link(self, link: QUrl) -> None:
        self.picked.emit(int(link.path()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        at = self.cursorForPosition(event.position().toPoint()).position()
        for number, card in enumerate(self.document().rootFrame().childFrames()):
            is_under = card.firstPosition() <= at <= card.lastPosition()
            if is_under and not self.textCursor().hasSelection():
                self.picked.emit(number)


class FindingsPanel(Panel[_Inputs]):
    interval = 0.5

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.text, self._html = _Cards(), ""
        self.text.picked.connect(self._on_pick)
        self._findings: tuple[Finding, ...] = ()
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 0, 0, 0)
        column.addWidget(self.text)

    def inputs(self) -> _Inputs:
        workspace = self.workspace
        notices = getattr(workspace.fit or workspace.draws, "notices", ())
        return workspace.diagnosis, workspace.finding, notices

    def draw(self, inputs: _Inputs) -> str | None:
        (diagnosis, chosen, notices), colours = inputs, theme.colours
        if diagnosis is None:
            return "Looking for causes…"
        self._findings = diagnosis.findings
        parts = [_card(number, it, it == chosen) for number, it in enumerate(diagnosis)]
        if any(finding.severity == "problem" for finding in diagnosis):
            parts.append(_words(diagnosis.verdict, colours.muted))
        else:
            parts.insert(0, _words(diagnosis.verdict, colours.ink))
        parts += [_words(text, colours.muted) for text in (diagnosis.limits, *notices) if text]
        if (html := "".join(parts)) != self._html:  # or a selection would be lost
            self._html, scrolled = html, self.text.verticalScrollBar().value()
            self.text.setHtml(html)
            self.text.verticalScrollBar().setValue(scrolled)
        return None

    def _on_pick(self, number: int) -> None:
        self.workspace.choose(self._findings[number])


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _words(text: str, colour: str) -> str:
    return f"<p style='margin: 4px 2px 6px; color: {colour}'>{escape(text)}</p>"


def _card(number: int, finding: Finding, is_chosen: bool) -> str:
    colours, (title, colour), named = theme.colours, heading(finding), finding.parameters
    names = ", ".join(named[:_MOST_NAMED])
    names += f" and {len(named) - _MOST_NAMED:,} more" * (len(named) > _MOST_NAMED)
    lines = [
        f"<span style='font-size: {theme.px(14)}px; font-weight: bold; color: {colour}'>"
        f"{escape(title)}</span> &nbsp;<a href='{number}' style='color: {colours.accent}'>"
        "Show&nbsp;evidence</a>",
        names and f"<span style='color: {colours.muted}'>{escape(names)}</span>",
        _prose(finding.evidence),
        finding.advice and f"<b>What to do.</b> {_prose(finding.advice)}",
    ]
    body = "".join(f"<p style='margin: 0 0 4px'>{line}</p>" for line in lines if line)
    if finding.code:
        pixels = theme.font(0.92).pixelSize()
        look = f"margin: 2px 0 0 8px; white-space: pre-wrap; font-size: {pixels}px"
        body += f"<pre style='{look}'>{escape(finding.code)}</pre>"
    ground = colours.window if is_chosen else colours.paper
    return (
        "<table width='100%' cellspacing='0' style='margin: 2px 0 6px'><tr>"
        f"<td width='{theme.px(3)}' bgcolor='{colour}'></td>"
        f"<td bgcolor='{ground}' style='padding: 5px 6px 3px 8px'>{body}</td></tr></table>"
    )
