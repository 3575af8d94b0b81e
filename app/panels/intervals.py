"""An array's elements as a forest plot. With many, it zooms until each has its name."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QResizeEvent

from app.panels.base import Aside, Panel
from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.panels.picker import ParameterPicker
from app.panels.widgets import in_column, tool_button
from app.state.forest import Forest, forest
from app.state.workspace import Workspace
from app.theme import Colour, faded, theme
from samplers.canvas import BAD, DASHED, INK, MUTED, pairs, span_of

_NAME_SIZE, _NAME_PITCH = 0.85, 14  # of the usual font, and in pixels
_MOST_GUTTER = 0.4  # of the width
_MANY_MARKS = 30  # from which they shrink with their rows
_FEWEST_ROWS = 4  # to zoom in to


class ForestPlot(Plot):
    """Row 0 is at the top, and row n lies at the height −n."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Forest | None = None
        self.plotItem.hideAxis("left")
        self.box.setMouseEnabled(False, True)
        self._rows = self.add_layer(cached=True)

    def show_forest(self, found: Forest) -> None:
        """The zoom is kept while the array is the same."""
        old, self.found, count = self.found, found, len(found.labels)
        is_same = old and (old.name, len(old.labels), old.is_sorted) == (
            found.name,
            count,
            found.is_sorted,
        )
        spare = max(0.6, count / 60)
        low, high = 1 - count - spare, spare
        self.box.setLimits(yMin=low, yMax=high, minYRange=min(_FEWEST_ROWS, count))
        self.name_axes(found.name + (", sorted by median" if found.is_sorted else ""), "")
        self._fit_gutter()
        self.show_with(
            None, span_of(found.quantiles.ravel()), self.axes.y if is_same else (low, high)
        )
        self._rows.show_with(partial(_paint, found))

    def row_at(self, pixel: QPointF | None) -> int | None:
        if pixel is None or self.found is None:
            return None
        return min(max(round(-self.axes.data(pixel)[1]), 0), len(self.found.labels) - 1)

    def pick_out(self, row: int | None) -> None:
        found = self.found
        self.show_with(None if row is None or found is None else partial(_paint_picked, found, row))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if getattr(self, "found", None):  # pyqtgraph resizes it before it is whole
            self._fit_gutter()
        super().resizeEvent(event)

    def _fit_gutter(self) -> None:
        assert self.found is not None
        measure = QFontMetricsF(theme.font(_NAME_SIZE)).horizontalAdvance
        widest = max(map(measure, sorted(self.found.labels, key=len)[-20:])) + theme.px(16)
        self.margins = (
            round(min(widest, _MOST_GUTTER * self.width()) / theme.scale),
            *self.margins[1:],
        )


def _paint(found: Forest, sketch: Sketch) -> None:
    first = max(math.ceil(-sketch.y[1]), 0)
    rows = np.arange(first, min(math.floor(-sketch.y[0]) + 1, len(found.labels)))
    pitch = abs(sketch.unit[1])  # pixels from row to row
    if sketch.x[0] < 0 < sketch.x[1]:
        sketch.line(pairs([0, 0], sketch.y), MUTED, 1, DASHED)
    legend: list[tuple[str, Colour]] = [("● median", INK), ("━ 90% interval", theme.colours.accent)]
    for own, colour in (
        (rows[~found.doubtful[rows]], theme.colours.accent),
        (rows[found.doubtful[rows]], BAD),
    ):
        low, median, high = (pairs(each, -own) for each in found.quantiles[own].T)
        shade = (
            colour if colour is BAD else faded(theme.colours.accent, min(max(pitch / 2, 0.12), 1))
        )
        sketch.segments(low, high, shade, min(max(pitch / 3, 1), 2.5))
        if colour is BAD:
            sketch.marks(
                median, "triangle", BAD, 11 if len(own) < _MANY_MARKS else min(max(pitch, 6), 11)
            )
        else:
            sketch.dots(median, INK, min(max(pitch / 2, 2), 7))
    if found.doubtful.any():
        legend.append(("▲ badly sampled", BAD))
    if gaps := int(np.isnan(found.quantiles).any(axis=1).sum()):
        legend.append((f"{gaps:,} with no interval", MUTED))
    stride = math.ceil(_NAME_PITCH / pitch)
    if stride > 1:
        legend.append((f"1 in {stride:,} of {len(found.labels):,} named", MUTED))
    sketch.legend(legend)
    frame, metrics = sketch.frame, QFontMetricsF(theme.font(_NAME_SIZE))
    gutter = QRectF(0, frame.top(), frame.left(), frame.height())
    with sketch.inset(gutter, (0, 1), sketch.y) as side:
        for row in rows[rows % stride == stride // 2].tolist():
            room = frame.left() - theme.px(12)
            name = metrics.elidedText(found.labels[row], Qt.TextElideMode.ElideMiddle, room)
            side.text((1, -row), name, INK, (1, 0.5), (-4, 0), _NAME_SIZE)
            side.line([(1 - 4 / side.unit[0], -row), (1, -row)], MUTED, 1)


def _paint_picked(found: Forest, row: int, sketch: Sketch) -> None:
    points = pairs(found.quantiles[row], [-row] * 3)
    sketch.line(points, INK, 3)
    sketch.marks(points[1], "dot", INK, 9)
    is_low = -row < sum(sketch.y) / 2
    for line, text in enumerate((found.labels[row], found.words(row))):
        shift = 2, 1.2 * _NAME_PITCH * (line + (-2 if is_low else 1))
        sketch.text((sketch.x[0], -row), text, INK, (0, 0.5), shift, bold=not line, backed=True)


class IntervalsPanel(Panel[tuple[Forest | None, str]]):
    interval = 0.3

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plot, self.picker = ForestPlot(), ParameterPicker("The array")
        self._array, self._by_median = "", dict[str, bool]()
        self.sort = tool_button("Sort", "Order the elements by their medians", toggles=True)
        self.hint = Aside("muted")
        self.carry(self.picker, self.sort, (self.hint, 1), margins=(6, 0, 6, 0))
        in_column(self.plot, on=self)
        self.picker.picked.connect(self._pick)
        self.picker.refused.connect(workspace.tell)
        self.sort.clicked.connect(lambda on: self._by_median.update({self.array: on}))
        self.plot.hovered.connect(lambda pixel: self.plot.pick_out(self.plot.row_at(pixel)))

    @property
    def arrays(self) -> tuple[str, ...]:
        return tuple(self.workspace.draws.naming.arrays) if self.workspace.draws else ()

    @property
    def array(self) -> str:
        return self._array if self._array in self.arrays else next(iter(self.arrays), "")

    def inputs(self) -> tuple[Forest | None, str]:
        workspace, report, array = self.workspace, self.workspace.report, self.array
        if not (report and report.draws and array in report.naming.arrays):
            return None, array
        by_median = self._by_median.get(array)
        scope = workspace.serial, array, by_median
        found = workspace.derived(
            "forest", report, lambda *_: forest(report, array, by_median), scope
        )
        return found, array

    def draw(self, inputs: tuple[Forest | None, str]) -> str | None:
        found, array = inputs
        if not array:
            return (
                "This draws an array's elements, and there is no array. Metrics has each interval."
            )
        self.picker.offer(self.arrays, self.arrays.index(array))
        self.picker.setVisible(len(self.arrays) > 1)
        if found is None:
            is_early = self.workspace.draws and self.workspace.shown <= self.workspace.draws.warmup
            return self.advised("No kept draws yet.", "Play the run.") if is_early else "Measuring…"
        self.sort.setChecked(found.is_sorted)
        is_crowded = len(found.labels) * theme.px(_NAME_PITCH) > self.plot.axes.frame.height()
        self.hint.setText("Scroll to zoom, and drag to move" if is_crowded else "")
        self.plot.pick_out(None)
        self.plot.show_forest(found)
        return None

    def _pick(self, index: int) -> None:
        self._array = self.arrays[index]
