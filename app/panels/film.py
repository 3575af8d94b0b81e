"""Films a run on panels of its own, out of sight, so that the user's cursor never moves."""

from typing import Any, NamedTuple

from PIL import Image
from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from app.panels.base import Panel
from app.panels.density.panel import DensityPanel
from app.panels.diagnostics.trace import TracePanel
from app.panels.gif import Reel
from app.panels.picture import image_of
from app.panels.step import StepPanel
from app.panels.transition import TransitionPanel
from app.state.cursor import Cursor
from app.state.player import Player
from app.state.workspace import Workspace
from app.theme import theme
from samplers.errors import InputError
from samplers.story import Size
from sim.diagnostics.estimate import FEWEST_DRAWS

MOST_FRAMES = 100
_SIZE = QSize(1000, 540)
_EVENT_MS, _DRAW_MS = 400, 100


class Script(NamedTuple):
    cursors: list[Cursor]
    is_transition: bool


def picture_of(widget: QWidget) -> Image.Image:
    """The widget as a frame for a `Reel`."""
    image = image_of(widget)
    size, pixels = (image.width(), image.height()), bytes(image.constBits())
    return Image.frombytes("RGB", size, pixels, "raw", "RGB", image.bytesPerLine())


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


def _spread(first: int, last: int) -> list[int]:
    gaps = max(min(last - first, MOST_FRAMES - 1), 1)
    return [first + (last - first) * place // gaps for place in range(gaps + 1)]


class Film(QWidget):
    """Call `advance` until it returns True, take the `reel`, and `dispose`. No call waits."""

    def __init__(self, source: Workspace, script: Script, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        assert source.player is not None
        self.reel, self._script = Reel(), script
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
        self._panels: list[Panel[Any]] = [density, beside]
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for column, panel in enumerate(self._panels):
            grid.addWidget(panel, 0, column)
            grid.setColumnStretch(column, 1)
        grid.setRowStretch(0, 4)
        if script.is_transition:
            self._panels.append(StepPanel(workspace))
            grid.addWidget(self._panels[-1], 1, 0, 1, 2)
            grid.setRowStretch(1, 1)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFixedSize(_SIZE * theme.scale)
        self.show()
        self._cue()

    @property
    def share(self) -> float:
        return len(self.reel) / len(self._script.cursors)

    def advance(self) -> bool:
        """Take the next frame if its panels are ready, and say whether the film is finished."""
        self._workspace.tick(0.0)
        changed = [panel.refresh() for panel in self._panels]
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if any(changed) or self._workspace.jobs.busy():
            return False
        self.reel.add(picture_of(self), _EVENT_MS if self._script.is_transition else _DRAW_MS)
        if self.share < 1:
            self._cue()
        return self.share == 1

    def _cue(self) -> None:
        player, cursor = self._player, self._script.cursors[len(self.reel)]
        if not self._script.is_transition:
            player.reached = cursor.done
        player.cursor, player.stepping = cursor, self._script.is_transition

    def dispose(self) -> None:
        self.close()
        self.deleteLater()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._workspace.close()
        super().closeEvent(event)
