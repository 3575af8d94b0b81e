"""Films a run on panels of its own, out of sight, so that the user's cursor never moves."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from app.export.frame_files import FrameFiles
from app.export.picture import room_on
from app.export.slide import Slide, reading_time
from app.panels.base import on_paper
from app.panels.density.panel import DensityPanel
from app.panels.diagnostics.trace import TracePanel
from app.panels.transition import TransitionPanel
from app.panels.typeset.paragraph import Paragraph
from app.state.cursor import Cursor
from app.state.player import Player
from app.state.workspace import Workspace
from app.theme import theme
from samplers.errors import InputError
from samplers.recording import Frame
from samplers.story import Size
from sim.diagnostics.estimate import FEWEST_DRAWS

MOST_FRAMES = 100
_DRAW_MS, _CAPTION_PIXELS, _MARGIN = 100, 14, 8


class Script(NamedTuple):
    cursors: list[Cursor]
    is_transition: bool


def transition_script(player: Player) -> Script:
    """Every event of the transition in hand; of a long one, an even choice of them."""
    transition = player.transition
    if transition is None:
        raise InputError("There is no transition to film yet.")
    stops = transition.stops(Size.EVENT, player.split)
    chosen = (stops[place] for place in _spread(0, len(stops) - 1))
    return Script([Cursor(transition.chain, transition.iteration, *stop) for stop in chosen], True)


def run_script(player: Player) -> Script:
    """The kept draws so far; of a long run, in even strides."""
    first, last = player.run.warmup + FEWEST_DRAWS - 1, player.shown - 1
    if last <= first:
        raise InputError(f"A film needs more than {FEWEST_DRAWS} kept draws: play the run first.")
    return Script([Cursor(player.cursor.chain, each) for each in _spread(first, last)], False)


SCRIPTS = {"transition": transition_script, "run": run_script}


def _spread(first: int, last: int) -> list[int]:
    gaps = max(min(last - first, MOST_FRAMES - 1), 1)
    return [first + (last - first) * place // gaps for place in range(gaps + 1)]


class Film(QWidget):
    """Call `advance` until it returns True, write `frame_files`, and `dispose`. None waits."""

    def __init__(
        self,
        source: Workspace,
        script: Script,
        path: Path,
        slide: Slide,
        parent: QWidget | None = None,
    ) -> None:
        files = FrameFiles(path, slide, len(script.cursors))  # which may refuse the name
        super().__init__(parent, Qt.WindowType.Tool)
        assert source.player is not None
        self.frame_files, self._script, self._taken = files, script, 0
        workspace = self._workspace = Workspace(source.spec)
        self._player = workspace.adopt(source.player.run)  # which it only reads
        workspace.look(**source.view.model_dump())
        workspace.pinned = source.pinned
        self._player.available = source.player.available
        self._player.reached = source.player.reached
        held = source.player.transition
        self._player.what_if = held.what_if if held and script.is_transition else None

        density, grid = DensityPanel(workspace), QGridLayout(self)
        density.bar.hide()
        beside = (TransitionPanel if script.is_transition else TracePanel)(workspace)
        if isinstance(beside, TracePanel):
            beside.hint.hide()
            beside.warmup.hide()
        self._panels: list[DensityPanel | TransitionPanel | TracePanel] = [density, beside]
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for column, panel in enumerate(self._panels):
            grid.addWidget(panel, 0, column)
            grid.setColumnStretch(column, 1)
        grid.setRowStretch(0, 1)
        size = room_on(slide, grid.minimumSize())
        self.caption, self._captions = Paragraph(), [""] * len(script.cursors)
        grid.addWidget(self.caption, 1, 0, 1, 2)
        self.caption.setVisible(script.is_transition)
        if held and script.is_transition:
            self._player.stepping = True
            story = held.story.seen_through(workspace.projection)
            frames = (Frame(held.recording, at.event or 0, at.phase) for at in script.cursors)
            with np.errstate(all="ignore"):
                self._captions = [story.narrate(each, self._player.split).words for each in frames]
            self._make_room_for_captions(size.width())
        on_paper(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFixedSize(size)
        self.show()
        self._cue()

    def _make_room_for_captions(self, width: int) -> None:
        """As much as the longest needs, so that nothing moves from frame to frame."""
        caption, heights = self.caption, []
        caption.setStyleSheet(f"font-size: {theme.px(_CAPTION_PIXELS)}px")
        caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        caption.setContentsMargins(*[theme.px(_MARGIN)] * 4)
        for words in self._captions:
            caption.setText(words)
            heights.append(caption.heightForWidth(width))
        caption.setFixedHeight(max(heights))

    @property
    def share(self) -> float:
        return self._taken / len(self._script.cursors)

    def advance(self) -> bool:
        """Take the next frame if its panels are ready, and say whether the film is finished."""
        self._workspace.tick(0.0)
        changed = [panel.refresh() for panel in self._panels]
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if any(changed) or self._workspace.jobs.busy():
            return False
        words = self.caption.text()
        self.frame_files.add(self, reading_time(words) if words else _DRAW_MS)
        self._taken += 1
        if self.share < 1:
            self._cue()
        else:
            self.frame_files.close()
        return self.share == 1

    def _cue(self) -> None:
        player, cursor = self._player, self._script.cursors[self._taken]
        self.caption.setText(self._captions[self._taken])
        if not self._script.is_transition:
            player.reached = cursor.done
        player.cursor, player.stepping = cursor, self._script.is_transition

    def dispose(self) -> None:
        self.close()
        self.deleteLater()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.frame_files.close()
        self._workspace.close()
        super().closeEvent(event)
