"""What every study's figure is: a question, a caption and a grid of plots."""

import math
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtWidgets import QApplication, QGridLayout, QSizePolicy, QWidget

from app.export.picture import offscreen_application, save_picture
from app.export.slide import Slide
from app.export.slide_shape import SlideShape
from app.panels.base import on_paper, plain_label
from app.panels.drawing.plot import Plot
from app.panels.widgets import in_column
from app.theme import theme
from samplers.core.records import Array
from samplers.registry import SAMPLERS
from sim.studies.catalogue import STUDIES, Outcome, texts

SHRINKS = (QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
_LEAST_WIDTH = 800
SHAPES = ("dot", "square", "triangle", "diamond", "star")
GLYPHS = dict(zip(SHAPES, "●■▲◆★", strict=True))
# A sampler's colour is its place here, and its shape the number. Any others follow these.
_LOOKS = {"mh": 0, "nuts": 2, "hmc": 1, "rejection": 3, "nuts-slice": 2}


def look_of(sampler: str) -> tuple[str, str]:
    number = list(_LOOKS | SAMPLERS).index(sampler)
    return theme.chain(number), SHAPES[_LOOKS.get(sampler, number) % len(SHAPES)]


def logs(values: ArrayLike) -> Array:
    """log₁₀, with NaN for whatever a logarithmic axis cannot show."""
    values = np.asarray(values, float)
    return np.log10(np.where((values > 0) & (values < math.inf), values, math.nan))


class Sheet(QWidget):
    chosen = Signal(object)  # a `RunSpec` that the user picked from the figure
    hint = ""  # what the user can do with it in a window

    def __init__(self, name: str) -> None:
        super().__init__()
        self.result: Any = None
        self.heading = plain_label(texts(name)["question"], "heading")
        self.heading.setSizePolicy(*SHRINKS)
        self.caption = plain_label(role="muted")
        self.caption.setSizePolicy(*SHRINKS)
        self.grid = QGridLayout()
        self.grid.setSpacing(0)
        margins = theme.px(12), theme.px(8), theme.px(8), theme.px(4)
        parts = self.heading, self.caption, (self.grid, 1)
        in_column(*parts, on=self, margins=margins, spacing=theme.px(2))
        on_paper(self)

    def add_plot(
        self, row: int, column: int, x_name: str = "", y_name: str = "", log: str = ""
    ) -> Plot:
        """`log` holds "x", "y" or both, for the axes that are logarithmic."""
        plot = Plot(x_name, y_name)
        plot.axis("bottom").logarithmic, plot.axis("left").logarithmic = "x" in log, "y" in log
        plot.margins = (0, 6, 10, 3)  # a subscript hangs below the axis
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.grid.addWidget(plot, row, column)
        self.grid.setColumnStretch(column, 1)
        return plot

    @property
    def least_height(self) -> int:
        """In less, its words would collide."""
        return theme.px(330)

    def present(self, outcome: Outcome) -> None:
        self.result = outcome.result
        self.caption.setText(outcome.caption)
        self.draw()

    def draw(self) -> None:
        """Draw `result` in the current theme."""
        raise NotImplementedError

    def export(self, path: Path, slide: Slide) -> None:
        """The slide's title takes the place of the question."""
        shape, was_hidden = SlideShape(self, slide, self.heading), self.isHidden()
        try:
            self.show()
            self.clearFocus()  # which a figure may mark
            shape.hold(QSize(theme.px(_LEAST_WIDTH), self.least_height))
            self.draw()
            self.grab()  # lays the plots out
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            save_picture(self, path, slide)
        finally:
            self.setHidden(was_hidden)
            shape.release()


def name_ticks(plot: Plot, side: str, ticks: Iterable[float], labels: Iterable[str]) -> None:
    plot.axis(side).setTicks([list(zip(map(float, ticks), labels, strict=True))])


def new_figure(name: str) -> Sheet:
    module = STUDIES[name].module
    return resolve_name(f"{__package__}.{module}:{module.title()}Figure")(name)


def save_figure(name: str, outcome: Outcome, slide: Slide, path: Path) -> None:
    """Draw a study's figure with no window."""
    offscreen_application()
    sheet = new_figure(name)
    sheet.present(outcome)
    sheet.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    sheet.export(path, slide)
    sheet.close()
    sheet.deleteLater()
