"""The foot of the window: what the run is doing, its findings, and messages to the user."""

import textwrap
from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QStatusBar, QToolButton

from app.panels.base import as_html, plain_label
from app.panels.typeset.controls import Button
from app.panels.widgets import FixedBar, give_role, in_row, tool_button
from app.state.cursor import place_name
from app.state.workspace import Notice, Workspace
from app.theme import theme
from samplers.formatting import extent, figure
from sim.draws import Draws
from sim.findings.finding import Diagnosis

_REFRESH_SECONDS, _RATE_SECONDS, _NOTICE_SECONDS = 0.15, 1.0, 8.0
_UNNOTICED_LAG = 100  # draws
_LOADING = "Loading the model… The first use of a sampler also compiles it, which takes longer."
_BUILDING = "Compiling kernels… The first use of a sampler or target takes a few seconds."


class Status(QStatusBar):
    def __init__(
        self,
        workspace: Workspace,
        show_findings: Callable[[bool], None],
        is_opening: Callable[[], bool],
    ) -> None:
        """`show_findings` hears whether it is the forecast's that are wanted."""
        super().__init__()
        self._workspace, self._is_opening = workspace, is_opening
        self.text, self.warnings = plain_label(), Button()
        self.text.setIndent(6)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.warnings.clicked.connect(lambda: show_findings(False))
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.warnings)
        self.forecast = QToolButton()  # only where Stan would have a problem
        self.forecast.setToolTip("The forecast for Stan. Click for its findings.")
        self.forecast.clicked.connect(lambda: show_findings(True))
        self.addPermanentWidget(self.forecast)
        self.forecast.hide()
        self.setSizeGripEnabled(False)
        self._refreshed, self._rate, self._mark = 0.0, 0.0, (0, 0, 0.0)
        self._diagnosis: Diagnosis | None = None
        self.warnings.hide()

    def refresh(self) -> None:
        now, workspace = perf_counter(), self._workspace
        if workspace.playing and now - self._refreshed < _REFRESH_SECONDS:
            return
        self._refreshed = now
        serial, shown, then = self._mark
        if serial != workspace.serial or not workspace.playing:
            self._rate, self._mark = 0.0, (workspace.serial, workspace.shown, now)
        elif now - then > _RATE_SECONDS and workspace.shown > shown:
            self._rate = (workspace.shown - shown) * workspace.spec.chains / (now - then)
            self._mark = serial, workspace.shown, now
        self.text.setText(self._progress())
        forecast = _summary(workspace.forecast) if workspace.forecast else ""
        self.forecast.setVisible(forecast.startswith("⚠"))
        self.forecast.setText(f"For Stan: {forecast}")
        whose = "" if self.forecast.isHidden() else "These draws: "
        diagnosis = None if workspace.is_outdated else workspace.diagnosis
        self.warnings.setText("" if diagnosis is None else whose + _summary(diagnosis))
        if diagnosis is not self._diagnosis:
            self._diagnosis = diagnosis
            self.warnings.setVisible(diagnosis is not None)
            if diagnosis is not None:
                words = as_html(diagnosis.verdict)
                self.warnings.setToolTip(f"<p>{words}<p>Click for the findings, and what to try.")

    def _progress(self) -> str:
        player = self._workspace.sampling
        if self._workspace.building and self._is_opening():
            return "Opening the fit…"
        if self._workspace.building:
            return _LOADING if self._workspace.spec.model else _BUILDING
        if (draws := self._workspace.draws) is None:
            return ""
        if player is None:
            parts = [_count(draws, draws.length)]
            if draws.warmup:
                parts.append(
                    f"{min(draws.warmup, draws.length) // draws.walkers:,} of warm-up, left out"
                )
            if draws.growing:
                parts.append("following the unfinished files")
            return "  ·  ".join(parts)
        run, cursor = player.run, player.cursor
        if player.available < min(player.reached, run.warmup):
            doing = "Warm-up stopped at" if run.has_failed else "Warming up:"
            return f"{doing} {player.available // run.walkers:,} of {run.warmup // run.walkers:,}"
        parts = ["Playing" if player.playing else "Paused"]
        if player.shown < run.warmup:
            parts.append(f"{place_name(player.shown, run.warmup, run.walkers)} (W skips it)")
        else:
            parts.append(_count(run, player.shown))
        if self._rate:
            parts.append(f"{figure(self._rate, 2)} draws/s")
        report, kept = self._workspace.report, player.shown - run.warmup
        if report and kept > 2 * report.draws + _UNNOTICED_LAG:
            parts.append(f"diagnostics still at {report.sweeps:,}")
        if pending := self._workspace.finished_runs.pending:
            parts.append(f"measuring run {pending[0]}")
        if player.replaying:
            place = place_name(cursor.iteration, run.warmup, run.walkers)
            parts.append(f"replaying {place} (End returns)")
        return "  ·  ".join(parts)


def _summary(diagnosis: Diagnosis) -> str:
    problems = [finding.title for finding in diagnosis if finding.severity == "problem"]
    titles = problems or [finding.title for finding in diagnosis]
    if not titles:
        return "✓ no problems found"
    first = textwrap.shorten(titles[0], 60, placeholder="…").replace("&", "&&")
    more = f", and {len(titles) - 1} more" if len(titles) > 1 else ""
    return f"{'⚠' if problems else 'Note:'} {first}{more}"


def _count(draws: Draws, stop: int) -> str:
    return extent(draws.chains, max(stop - draws.warmup, 0) // draws.walkers, draws.walkers)


class NoticeBar(FixedBar):
    """A message that blocks nothing. An error stays until it is dismissed or a new run starts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Message", "notice")
        self._workspace, self._since = workspace, 0.0
        self._notice: Notice | None = None
        self._frame, self.text = QFrame(), plain_label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = tool_button("Dismiss", "Dismiss (Esc)", self.dismiss)
        in_row((self.text, 1), close, on=self._frame, margins=(12, 2, 4, 2))
        self._frame.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(self._frame)

    def dismiss(self) -> None:
        self._workspace.notice = None

    def refresh(self) -> None:
        notice = self._workspace.notice
        self.setVisible(notice is not None)
        if notice is not self._notice and notice is not None:
            self._since = perf_counter()
            self.text.setText(f"⚠ {notice.text}" if notice.is_error else notice.text)
            give_role(self._frame, "error" if notice.is_error else "notice")
        elif notice and not notice.is_error and perf_counter() - self._since > _NOTICE_SECONDS:
            self.dismiss()
        self._notice = notice
        if notice is not None:  # a toolbar would wrap the words as if it were narrow
            lines = self.text.heightForWidth(self.window().width() - theme.px(130))
            self._frame.setFixedHeight(max(lines, theme.px(22)) + 6)
