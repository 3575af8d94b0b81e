"""Pictures a scene at each halt, on the window's own panels, with the words that it would show."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QAbstractButton, QTabBar

from app.export.pages.drawings import SIZE
from app.export.pages.halts import Halt
from app.export.pages.pictures import out_of_sight, picture_of
from app.export.pages.writer import Picture
from app.panels.base import Panel
from app.panels.drawing.plot import Plot
from app.panels.robot.playback import Playback
from app.panels.transition import TransitionPanel
from app.scenes.format import SceneLayout
from app.scenes.layouts import PANELS, PRESETS, Layout, from_lists
from app.state.applicable import applicable_panels
from app.state.cursor import place_name
from app.state.editor import Editor
from app.state.workspace import Workspace
from app.window.docks import new_panel

_HEIGHT, _MOST_PANELS = 390, 3  # of the pictures together, which leaves 720 pixels the narration
_WORDY = ("settings", "lesson", "model", "step", "metrics", "warnings", "evidence", "cure")


class Shot(NamedTuple):
    pictures: tuple[int, ...]  # the one to show, in each reel
    place: str  # marked text, as are the words
    words: str
    lit: tuple[str, ...]  # the names of lines of the pseudocode


class Frame(NamedTuple):
    picture: Picture
    title: str
    caption: str


class Reel(list[Frame]):
    """The pictures that take turns in one place. One that is seen twice is held once."""

    def place_of(self, frame: Frame) -> int:
        for at, each in enumerate(self):
            if (each.picture.data, each.caption) == (frame.picture.data, frame.caption):
                return at
        self.append(frame)
        return len(self) - 1


def in_front(layout: SceneLayout) -> list[str]:
    """The panels that a layout puts in sight."""

    def fronts(part: Layout) -> Iterator[str]:
        if isinstance(part, str):
            yield next((name for name in part.split() if name in layout.front), part.split()[0])
        else:
            for _, each in part.parts:
                yield from fronts(each)

    return [
        *fronts(from_lists(layout.docks) if layout.docks else PRESETS[layout.preset or "teach"])
    ]


class Studio:
    """The workspace holds the run. `close` it when the last halt has been shot."""

    def __init__(self, workspace: Workspace, wanted: list[str]) -> None:
        workspace.settle(lambda: workspace.truth and False)  # which tells whether Truth applies
        applies = applicable_panels(workspace, Editor(workspace, Path()))
        names = [it for it in dict.fromkeys(wanted) if it not in _WORDY and applies.get(it, True)]
        names = names[:_MOST_PANELS] or ["density"]
        self._workspace, self.reels = workspace, [Reel() for _ in names]
        # A transition that is stepped through must be in sight, whatever the layout.
        self._names = {False: names, True: names}
        if not {"density", "tree"} & {*names}:
            self._names[True] = ["density", *names[1:]]
        self._panels: dict[str, Panel[object]] = {}
        self._newest: dict[str, int] = {}  # each panel's place in its reel, until it changes

    def shoot(self, halt: Halt) -> Shot:
        workspace, player = self._workspace, self._workspace.player
        assert player is not None
        player.go(halt.cursor)
        player.stepping, names = halt.is_stepping, self._names[halt.is_stepping]
        workspace.settle(partial(self._refresh, names))
        run, frame, projection = player.run, player.frame, workspace.projection
        assert frame is not None
        when = place_name(halt.cursor.iteration, run.warmup, run.walkers)
        for name, reel in zip(names, self.reels, strict=True):
            if name not in self._newest:
                self._newest[name] = reel.place_of(_frame(PANELS[name], self._panels[name], when))
        with np.errstate(all="ignore"):
            story = run.story.seen_through(projection)
            told, givens = story.narrate(frame, player.split), story.givens(frame.recording)
        place = [projection.space.capitalize(), f"Chain {halt.cursor.chain + 1}, {when}"]
        place += ["some steps later"] if halt.has_skipped else []
        where = ",  ".join([" · ".join(filter(None, place)), *givens])
        return Shot(tuple(self._newest[name] for name in names), where, told.words, told.lines)

    def close(self) -> None:
        for panel in self._panels.values():
            panel.deleteLater()
            QCoreApplication.sendPostedEvents(panel, QEvent.Type.DeferredDelete)

    def _refresh(self, names: list[str]) -> bool:
        for at, name in enumerate(names):
            if name not in self._panels:
                self._panels[name] = new_panel(name, self._workspace)
                height = _HEIGHT // (len(names) - 1) if at else _HEIGHT
                out_of_sight(self._panels[name], (SIZE[0], height))
        redrawn = [name for name in names if self._panels[name].refresh()]
        for name in redrawn:
            self._newest.pop(name, None)
            for kind in (QAbstractButton, QTabBar, Playback):
                for control in self._panels[name].findChildren(kind):
                    control.hide()
        QCoreApplication.processEvents()
        return bool(redrawn)


def _frame(title: str, panel: Panel[object], when: str) -> Frame:
    caption = panel.headline.whole if isinstance(panel, TransitionPanel) else ""
    plots = (it.accessibleName() for it in panel.findChildren(Plot) if it.isVisible())
    axes = (name.removeprefix(" against ").removesuffix(" against ") for name in plots)
    shown = panel.empty_message or caption or "; ".join(filter(None, axes))
    words = ": ".join(filter(None, [f"The {title} panel at {when}", shown]))
    return Frame(picture_of(panel, words, is_shaded=True), title, caption)
