"""The tree panel: picks the picture for the sampler, and links it to the density by hovering."""

from typing import Any

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout

from app.model.narration import headline
from app.panels.base import Panel, plain_label
from app.panels.drawing.plot import Plot
from app.panels.tree.bands import GUTTER
from app.panels.tree.hmc import HmcPicture
from app.panels.tree.nuts import NutsPicture
from app.panels.tree.slices import EnvelopePicture, WalkPicture
from app.state.cursor import Frame
from app.state.workspace import Workspace

Picture = NutsPicture | HmcPicture | WalkPicture | EnvelopePicture


class TreePanel(Panel):
    interval = 0.0  # in step with the other views of a transition

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.headline, self.plot = plain_label(), Plot()
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.headline.setIndent(8)
        self.plot.plotItem.hideAxis("left")
        self.plot.margins = (GUTTER + 4, 5, 15, 3)
        self.plot.hovered.connect(self._on_hover)
        self.picture: Picture | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        self.controls = self.headline
        self.headline.setParent(self)
        self.headline.hide()
        column.addWidget(self.plot, 1)

    def inputs(self) -> tuple[Any, ...]:
        return self.workspace.frame, self.workspace.lit

    def draw(self, *inputs: Any) -> str | None:
        frame, lit = inputs
        if frame is None:
            self.picture = None
            return "No transition has been made yet."
        if self.picture is None or self.picture.frame != frame:
            self.picture = self._picture_of(frame)
        picture, spec = self.picture, self.workspace.run and self.workspace.run.spec
        assert spec
        self.headline.setText((lit and picture.describe(lit)) or headline(frame, spec))
        self.plot.axis("bottom").whole_numbers = spec.euler is not None
        self.plot.name_axes(picture.x_name, "")
        self.plot.show_with(lambda sketch: picture.paint(sketch, lit), picture.x, (0, 1))
        return None

    def _picture_of(self, frame: Frame) -> Picture:
        run = self.workspace.run
        assert run is not None
        if run.spec.max_depth:
            return NutsPicture(frame, run.spec.sampler == "nuts-slice")
        if run.spec.steps:
            return HmcPicture(frame)
        if run.spec.envelope_scale:
            return EnvelopePicture(frame, run.target, run.spec.envelope_scale)
        return WalkPicture(frame, run.target)

    def _on_hover(self, pixel: QPointF | None) -> None:
        self.workspace.lit = None
        if pixel is not None and self.picture:
            self.workspace.lit = self.picture.span_at(self.plot.axes, pixel)
