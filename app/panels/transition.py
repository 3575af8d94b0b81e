"""The inside of one transition, as its sampler draws it, linked to the density by hovering."""

import numpy as np
from PySide6.QtCore import QPointF

from app.panels.base import Panel
from app.panels.drawing.canvas import GUTTER
from app.panels.drawing.plot import Plot
from app.panels.typeset.headline import Headline
from app.panels.widgets import in_column
from app.state.workspace import Workspace
from app.theme import theme
from samplers.recording import Frame
from samplers.story import Detail, Span


class TransitionPanel(Panel[tuple[Frame | None, Span | None]]):
    needs, tells_answers = "run", True
    interval = 0.0  # in step with the other views of a transition

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.headline, self.plot = Headline(), Plot()
        self.headline.setIndent(8)
        self.plot.plotItem.hideAxis("left")
        self.plot.margins = (GUTTER + 4, 5, 15, 3)
        self.plot.hovered.connect(self._on_hover)
        self.detail: Detail | None = None
        self._frame: Frame | None = None
        self.controls = self.headline
        self.headline.setParent(self)
        self.headline.hide()
        in_column((self.plot, 1), on=self)

    def inputs(self) -> tuple[Frame | None, Span | None]:
        return self.workspace.frame, self.workspace.lit

    @np.errstate(all="ignore")
    def draw(self, inputs: tuple[Frame | None, Span | None]) -> str | None:
        (frame, lit), run = inputs, self.workspace.run
        if frame is None or run is None:
            self.detail = None
            self.headline.show_text("")
            return "No transition has been made yet."
        if self.detail is None or self._frame != frame:
            self.detail, self._frame = run.story.detail(frame), frame
        detail = self.detail
        self.headline.show_text((lit and detail.describe(lit)) or run.story.headline(frame))
        self.plot.axis("bottom").whole_numbers = detail.counts_states
        self.plot.name_axes(detail.x_name, "")
        self.plot.show_with(lambda sketch: detail.paint(sketch, lit), detail.x, (0, 1))
        return None

    def _on_hover(self, pixel: QPointF | None) -> None:
        self.workspace.lit, axes = None, self.plot.axes
        if pixel is not None and self.detail:
            self.workspace.lit = self.detail.span_at(axes.data(pixel), axes.gain / theme.scale)
