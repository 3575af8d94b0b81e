"""Pictures a scene at each halt, on the window's own panels, with the words that it would show."""

from collections.abc import Iterator
from dataclasses import dataclass, field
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
from app.scenes.format import SceneLayout
from app.scenes.layouts import PANELS, PRESETS, Layout, from_lists
from app.state.applicable import applicable_panels
from app.state.cursor import place_name
from app.state.editor import Editor
from app.state.workspace import Workspace
from app.window.docks import new_panel
from samplers.markup import plain

_HEIGHT, _MOST_PANELS = 390, 3  # of the pictures together, which leaves 720 pixels the narration
_WORDY = ("settings", "lesson", "model", "step", "metrics", "warnings", "evidence", "cure")


class Shot(NamedTuple):
    pictures: tuple[int, ...]  # the one to show, in each reel
    place: str  # marked text, as are the words
    words: str
    lit: tuple[str, ...]  # the names of lines of the pseudocode


@dataclass
class Reel:
    """One panel's pictures, each with its caption. One that is seen twice is held once."""

    title: str
    frames: list[tuple[Picture, str]] = field(default_factory=list)
    newest: int = -1

    def add(self, picture: Picture, caption: str) -> None:
        known = [(each.data, words) for each, words in self.frames]
        if (picture.data, caption) not in known:
            self.frames.append((picture, caption))
        self.newest = [*known, (picture.data, caption)].index((picture.data, caption))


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
        workspace.settle(lambda: workspace.truth and False)
        applies = applicable_panels(workspace, Editor(workspace, Path()))
        names = [it for it in dict.fromkeys(wanted) if it not in _WORDY and applies.get(it, True)]
        names = names[:_MOST_PANELS] or ["density"]
        self._workspace = workspace
        self.reels = [Reel(PANELS[name]) for name in names]
        self._panels = [new_panel(name, workspace) for name in names]
        beside = max(len(names) - 1, 1)
        for at, panel in enumerate(self._panels):
            out_of_sight(panel, (SIZE[0], _HEIGHT // beside if at else _HEIGHT))

    def shoot(self, halt: Halt) -> Shot:
        workspace, changed = self._workspace, set[Panel[object]]()
        player = workspace.player
        assert player is not None
        player.go(halt.cursor)
        player.stepping = halt.is_stepping

        def refresh() -> bool:
            redrawn = [panel for panel in self._panels if panel.refresh()]
            changed.update(redrawn)
            for panel in redrawn:
                for kind in (QAbstractButton, QTabBar, Playback):
                    for control in panel.findChildren(kind):
                        control.hide()
            QCoreApplication.processEvents()
            return bool(redrawn)

        workspace.settle(refresh)
        run, frame, projection = player.run, player.frame, workspace.projection
        assert frame is not None
        when = place_name(halt.cursor.iteration, run.warmup, run.walkers)
        for panel, reel in zip(self._panels, self.reels, strict=True):
            if panel in changed:
                headline = getattr(panel, "headline", None)
                caption = headline.whole if headline and headline is panel.controls else ""
                words = _described(reel.title, panel, caption, when)
                reel.add(picture_of(panel, words, is_shaded=True), caption)
        with np.errstate(all="ignore"):
            story = run.story.seen_through(projection)
            told, givens = story.narrate(frame, player.split), story.givens(frame.recording)
        place = [projection.space.capitalize(), f"Chain {halt.cursor.chain + 1}, {when}"]
        place += ["some steps later"] * halt.has_skipped
        where = ",  ".join([" · ".join(filter(None, place)), *givens])
        return Shot(tuple(reel.newest for reel in self.reels), where, told.words, told.lines)

    def close(self) -> None:
        for panel in self._panels:
            panel.deleteLater()
            QCoreApplication.sendPostedEvents(panel, QEvent.Type.DeferredDelete)


def _described(title: str, panel: Panel[object], caption: str, when: str) -> str:
    plots = (it.accessibleName() for it in panel.findChildren(Plot) if it.isVisible())
    shown = "; ".join(name.removeprefix(" against ").removesuffix(" against ") for name in plots)
    return f"{title}, at {when}: {panel.empty_message or plain(caption) or shown}"
