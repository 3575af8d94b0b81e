"""The Findings panel: a card for each cause, the gravest first. A click shows its evidence."""

import re
from html import escape
from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtCore import QSize, QUrl, Signal
from PySide6.QtGui import QMouseEvent, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from app import gains
from app.panels.base import Panel
from app.panels.findings.inquiry import FORECAST, InquiryStrip, Standing, standing
from app.panels.findings.picture import heading
from app.panels.widgets import in_column
from app.state.workspace import Workspace
from app.theme import theme
from sim.findings.finding import Diagnosis, Finding


class _Inputs(NamedTuple):
    diagnosis: Diagnosis | None  # of the draws in hand
    forecast: Diagnosis | None
    chosen: Finding | None
    notices: tuple[str, ...]
    room: QSize | None
    standing: Standing  # of a fit's experiments; a model's is in the Model panel


_MOST_NAMED, _IN_HAND = 6, "These draws"
# What a projector's cards give up, in turn, until they fit: a clicker cannot scroll.
_SPARED = ("asides", "others", "code", "evidence")


class _Cards(QTextBrowser):
    """Each card is a table. Its words can be selected, and its link reached with the keyboard."""

    picked = Signal(int, str)  # a card, and what was asked of it

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Findings")
        self.setOpenLinks(False)
        self.anchorClicked.connect(self._on_link)

    def _on_link(self, link: QUrl) -> None:
        number, _, wish = link.path().partition("/")
        self.picked.emit(int(number), wish)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.anchorAt(event.position().toPoint()):
            return
        at = self.cursorForPosition(event.position().toPoint()).position()
        for number, card in enumerate(self.document().rootFrame().childFrames()):
            is_under = card.firstPosition() <= at <= card.lastPosition()
            if is_under and not self.textCursor().hasSelection():
                self.picked.emit(number, "")


class FindingsPanel(Panel[_Inputs]):
    interval = 0.5

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.text, self._html = _Cards(), ""
        self.text.picked.connect(self._on_pick)
        self._findings: tuple[Finding, ...] = ()
        self._in_hand, self.experiments = 0, InquiryStrip(workspace)
        in_column((self.text, 1), self.experiments, on=self, margins=(4, 0, 0, 0), spacing=0)

    def inputs(self) -> _Inputs:
        workspace = self.workspace
        notices = workspace.posterior.draws.notices if workspace.posterior else ()
        room = self.text.maximumViewportSize() if theme.is_large else None
        now = Standing() if workspace.can_sample else standing(workspace)
        forecast = workspace.forecast
        return _Inputs(workspace.diagnosis, forecast, workspace.finding, notices, room, now)

    def draw(self, inputs: _Inputs) -> str | None:
        diagnosis, forecast, chosen, notices, room, now = inputs
        self.experiments.show_standing(now)
        if diagnosis is None:
            return "Looking for causes…"
        self._findings, self._in_hand = (*diagnosis, *(forecast or ())), len(diagnosis)
        for count in range(len(_SPARED) + 1):
            html = _page(diagnosis, chosen, notices, _SPARED[:count])
            if forecast is not None:
                later = _page(forecast, None, (), _SPARED[:count], len(diagnosis))
                html = _section(_IN_HAND) + html + _section(FORECAST) + later
            html = gains.subscripted(html)
            if room is None or self._fits(html, room):
                break
        if html != self._html:  # or a selection would be lost
            self._html, scrolled = html, self.text.verticalScrollBar().value()
            self.text.setHtml(html)
            self.text.verticalScrollBar().setValue(scrolled)
        return None

    def scroll_to(self, is_forecast: bool) -> None:
        self.refresh()
        self.text.scrollToAnchor(FORECAST if is_forecast else _IN_HAND)

    def _fits(self, html: str, room: QSize) -> bool:
        trial = QTextDocument()
        trial.setDefaultFont(theme.font())
        trial.setHtml(html)
        trial.setTextWidth(room.width())
        return trial.size().height() <= room.height()

    def _on_pick(self, number: int, wish: str) -> None:
        """The forecast's pictures are of other draws, so its cards lead to their lines."""
        finding, workspace = self._findings[number], self.workspace
        if wish == "cure":
            workspace.cures.open()
        elif not wish and number < self._in_hand:
            workspace.choose(finding)
        elif finding.lines:
            workspace.show_line(finding.lines[int(wish or 0)])


def _section(title: str) -> str:
    return f"<p style='margin: 6px 2px 0; font-weight: bold'><a name='{title}'>{title}</a></p>"


def _link(address: str, words: str) -> str:
    return f"<a href='{address}' style='color: {theme.colours.accent}'>{words}</a>"


def _page(
    diagnosis: Diagnosis,
    chosen: Finding | None,
    notices: tuple[str, ...],
    spared: tuple[str, ...],
    after: int | None = None,
) -> str:
    """A forecast comes `after` so many cards of the draws in hand."""
    colours, parts = theme.colours, []
    for number, finding in enumerate(diagnosis):
        is_other = finding != chosen if chosen else number > 0
        left_out = (*_SPARED, "advice") if is_other and "others" in spared else spared
        parts.append(
            _card(number + (after or 0), finding, finding == chosen, left_out, after is None)
        )
    asides = [diagnosis.outcome, diagnosis.limits]
    if any(finding.severity == "problem" for finding in diagnosis):
        asides.insert(0, diagnosis.verdict)
    elif not (parts and "asides" in spared):
        parts.insert(0, _words(diagnosis.verdict, colours.ink))
    closing = notices if "asides" in spared else (*asides, *notices)
    return "".join(parts + [_words(text, colours.muted) for text in closing if text])


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _words(text: str, colour: str) -> str:
    return f"<p style='margin: 4px 2px 6px; color: {colour}'>{escape(text)}</p>"


def _card(
    number: int, finding: Finding, is_chosen: bool, spared: tuple[str, ...], is_in_hand: bool
) -> str:
    colours, (title, colour), named = (
        theme.colours,
        heading(finding),
        finding.labels or finding.parameters,
    )
    names = ", ".join(named[:_MOST_NAMED])
    if len(named) > _MOST_NAMED:
        names += f" and {len(named) - _MOST_NAMED:,} more"
    link = f" &nbsp;{_link(str(number), 'Show&nbsp;evidence')}" if is_in_hand else ""
    if finding.cure:
        link += f" &nbsp;{_link(f'{number}/cure', 'Try&nbsp;the&nbsp;cure')}"
    blamed = (
        f"{_link(f'{number}/{at}', escape(f'{PurePath(line.file).name}:{line.number}'))} "
        f"<code>{escape(line.text)}</code>"
        for at, line in enumerate(finding.lines[:_MOST_NAMED])
    )
    lines = {
        "title": f"<span style='font-size: {theme.px(14)}px; font-weight: bold; color: {colour}'>"
        f"{escape(title)}</span>{'' if theme.is_large else link}",
        "asides": names and f"<span style='color: {colours.muted}'>{escape(names)}</span>",
        "evidence": _prose(finding.evidence),
        "code": "<br>".join(blamed),
        "advice": finding.advice and f"<b>What to do.</b> {_prose(finding.advice)}",
    }
    kept = (line for name, line in lines.items() if line and name not in spared)
    body = "".join(f"<p style='margin: 0 0 4px'>{line}</p>" for line in kept)
    if finding.code and "code" not in spared:
        pixels = theme.font(0.92).pixelSize()
        look = f"margin: 2px 0 0 8px; white-space: pre-wrap; font-size: {pixels}px"
        body += f"<pre style='{look}'>{escape(finding.code)}</pre>"
    ground = colours.window if is_chosen else colours.paper
    return (
        "<table width='100%' cellspacing='0' style='margin: 2px 0 6px'><tr>"
        f"<td width='{theme.px(3)}' bgcolor='{colour}'></td>"
        f"<td bgcolor='{ground}' style='padding: 5px 6px 3px 8px'>{body}</td></tr></table>"
    )
