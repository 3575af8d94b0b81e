"""A panel of plots, side by side or stacked as its shape suits, about the pair in view."""

from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from app.panels.base import Inputs, Panel, plain_label
from app.panels.drawing.plot import Plot
from app.panels.widgets import in_column, in_row
from app.state.density.projection import Projection
from app.state.workspace import Workspace
from app.theme import theme
from sim.diagnostics.estimate import FEWEST_DRAWS
from sim.draws import Draws

Pair = tuple[int, int]
Value = TypeVar("Value")
_TALL = 320


class PlotsPanel(Panel[Inputs]):
    interval, tells_answers = 0.2, True
    stacks_below = 1.7  # the ratio of width to height under which the plots are stacked
    space: Literal["either", "reported", "sampled", "neither"] = "either"  # that it plots
    has_plot_each = True  # for each parameter in view; otherwise it shows and hides its own

    def __init__(self, workspace: Workspace, count: int = 2) -> None:
        super().__init__(workspace)
        self.plots = [Plot() for _ in range(count)]
        self._strip = in_row(*((plot, 1) for plot in self.plots))
        self.caption = plain_label(role="muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.caption.setIndent(6)
        self.caption.hide()
        self.column = in_column((self._strip, 1), self.caption, on=self, spacing=0)

    @property
    def is_sampled(self) -> bool:
        return self.space == "sampled" or (self.space == "either" and self.workspace.plots_sampled)

    @property
    def pair(self) -> Pair:
        target, pair = self.workspace.target, self.workspace.pair
        return Projection.of(target, pair, True).pair if self.is_sampled else pair

    def refresh(self) -> bool:
        if changed := super().refresh():
            name = self.workspace.space_name(self.is_sampled)
            self.caption.setText("" if self.space == "neither" or self.empty_message else name)
            self.caption.setVisible(bool(self.caption.text()))
        return changed

    @property
    def run(self) -> Draws:
        assert self.workspace.draws is not None
        return self.workspace.draws.space(self.is_sampled)

    @property
    def names(self) -> list[str]:
        return [self.run.labels[index] for index in self.pair]

    @property
    def kept(self) -> int:
        """The draws of each chain or, of an ensemble, its sweeps."""
        return (self.workspace.shown - self.run.warmup) // self.run.walkers

    @property
    def waiting(self) -> str:
        """Why there is no plot yet."""
        if self.kept >= FEWEST_DRAWS:
            return "Working it out…"
        need = f"This needs {FEWEST_DRAWS} kept {'sweeps' if self.run.walkers > 1 else 'draws'}."
        how = "Press W to skip the warm-up." if self.kept < 0 else "Play the run, or step it on."
        return self.advised(need, how)

    @property
    def is_stacked(self) -> bool:
        """Slivers are worse than narrow plots."""
        ratio = (
            self.stacks_below if self.height() >= theme.px(_TALL) else min(self.stacks_below, 1.4)
        )
        return self.width() < ratio * self.height()

    def of_kept(
        self, name: str, compute: Callable[[Draws, Pair, int, Value | None], Value]
    ) -> Value | None:
        """A value worked out from the run, the pair, the iterations shown, and its last value."""
        if self.kept < FEWEST_DRAWS:
            return None
        workspace, run = self.workspace, self.run
        if self.has_plot_each:
            self.plots[1].setVisible(len(run.names) > 1)
        pair, stop = self.pair, workspace.shown
        scope = (workspace.serial, pair, self.is_sampled)
        return workspace.derived(name, stop, lambda _, last: compute(run, pair, stop, last), scope)

    def resizeEvent(self, event: QResizeEvent) -> None:
        direction = QBoxLayout.Direction
        self._strip.setDirection(
            direction.TopToBottom if self.is_stacked else direction.LeftToRight
        )
        super().resizeEvent(event)
