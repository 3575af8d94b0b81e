"""A pyqtgraph plot whose contents are painted by functions, given a `Sketch`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
import PySide6  # noqa: F401  (so that pyqtgraph picks this binding)
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QGraphicsItem, QWidget

from app.panels.base import as_html
from app.panels.drawing.canvas import Axes, Sketch
from app.panels.drawing.paint_errors import kept_from_qt
from app.theme import Colour, theme
from samplers.canvas import Range
from samplers.formatting import compact

Paint = Callable[[Sketch], None]
_Ticks = list[tuple[float, list[float]]]  # a spacing, and the values at it
_LEGEND_SIZE, _LEGEND_PITCH = 0.92, 16


def steady(old: Range, new: Range) -> Range:
    """`old` while it holds `new` and is not much too large. An axis that keeps still is easier
    to read, and much cheaper to paint."""
    width = new[1] - new[0]
    if old[0] <= new[0] and new[1] <= old[1] and old[1] - old[0] < 1.6 * width:
        return old
    return new[0] - 0.08 * width * (new[0] != 0), new[1] + 0.12 * width


class _Axis(pg.AxisItem):
    """With `logarithmic`, the plotted values are log₁₀ of the labels."""

    logarithmic = whole_numbers = False

    @kept_from_qt()
    def paint(self, *arguments: object) -> None:
        super().paint(*arguments)

    def tickValues(self, low: float, high: float, size: float) -> _Ticks:
        if high <= low:
            return []
        if self.logarithmic and high - low < 300:
            return self._decades(low, high, size)
        steps = (52 if self.orientation == "left" else 85) * theme.scale
        count = max(size / steps, min(2.5, size / (26 * theme.scale)), 1.0)
        rough = max((high - low) / count, 1.0 if self.whole_numbers else 1e-300)
        power = 10.0 ** np.floor(np.log10(rough))
        step = power * min((1, 2, 5, 10), key=lambda nice: abs(np.log(nice * power / rough)))
        is_alone = np.floor(high / step) <= np.ceil(low / step)  # one tick gives no scale
        if is_alone and count > 2 and (step > 1 or not self.whole_numbers):
            step *= 0.4 if np.isclose(step, 5 * power) else 0.5
        first, last = np.ceil(low / step), np.floor(high / step)
        return [(step, (step * np.arange(first, min(last, first + 50) + 1)).tolist())]

    def _decades(self, low: float, high: float, size: float) -> _Ticks:
        room = size / (high - low) / ((20 if self.orientation == "left" else 45) * theme.scale)
        stride = int(np.ceil(1 / max(room, 0.01)))
        decades = np.arange(np.floor(low / stride) * stride, high + 1, stride)
        ticks = np.add.outer(decades, np.log10([1, 2, 5] if room > 3.3 else [1])).ravel()
        return [(1.0, ticks[(ticks >= low) & (ticks <= high)].tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        numbers = [10**value if self.logarithmic else value + 0.0 for value in values]
        texts = [_tick(number) for number in numbers]
        if len(set(texts)) < len(texts):  # a deep zoom: more digits, with room between them
            texts = [f"{number:.12g}".replace("-", "−") for number in numbers]
            if self.orientation == "bottom":
                texts[1::2] = [""] * (len(texts) // 2)
        return texts

    def widen_for_ticks(self) -> None:
        """It never narrows, so that the plot beside it keeps still."""
        measure, (low, high) = QFontMetricsF(self.style["tickFont"]).horizontalAdvance, self.range
        for step, values in self.tickValues(low, high, self.height()):
            widest = max(map(measure, self.tickStrings(values, 1, step)), default=0)
            needed = round(widest) + theme.px(20 if self.labelText else 6)
            if needed > self.fixedWidth:
                self.setWidth(needed)


@lru_cache(maxsize=256)
def _shortened(name: str, room: int, _look: object) -> str:
    """An axis's name, less its last clauses if it would not fit."""
    measure = QFontMetricsF(theme.font(0.92)).horizontalAdvance
    while measure(name) + 8 > room and (clause := re.match(r"(.+)(?:[,;:] | \()", name)):
        name = clause[1]
    return name


def _tick(number: float) -> str:
    if 1e4 <= number < 1e12:
        text = compact(number)
        return f"{float(text[:-1].replace(',', '')):g}{text[-1]}"
    return f"{number:.6g}".replace("-", "−")


def legend_widths(entries: Sequence[tuple[str, Colour]]) -> list[float]:
    measure = QFontMetricsF(theme.font(_LEGEND_SIZE)).horizontalAdvance
    return [measure(text) + theme.px(10) for text, _ in entries]


class _Framed(Sketch):
    """A plot's own sketch. Its legend stands above the axes, clear of the data."""

    def __init__(self, plot: "Plot", painter: QPainter, axes: Axes) -> None:
        super().__init__(painter, axes.frame, axes.x, axes.y)
        self._plot = plot

    def legend(self, entries: Sequence[tuple[str, Colour]], right: bool = False) -> None:
        widths, edge = legend_widths(entries), self._plot.width()
        x = left = max(min(self.frame.left(), edge - sum(widths)), 2)
        places, line = [], 0
        for width in widths:
            if x > left and x + width > edge:
                x, line = left, line + 1
            places.append((x, theme.px(_LEGEND_PITCH) * (line + 0.5) + 2))
            x += width
        if not entries or not self._plot.keep_legend_lines(line + 1):
            super().legend(entries, right)
            return
        whole = QRectF(self._plot.rect())
        with self.inset(whole, (0, whole.width()), (whole.height(), 0)) as band:
            for (text, colour), place in zip(entries, places, strict=True):
                band.text(place, text, colour, (0, 0.5), size=_LEGEND_SIZE)


class Layer(QGraphicsItem):
    """A `cached` layer is kept as pixels until it is shown something new."""

    def __init__(self, plot: "Plot", cached: bool) -> None:
        super().__init__()
        self._plot, self._bounds = plot, QRectF()
        self._paint: Paint | None = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        if cached:
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show_with(self, paint: Paint | None) -> None:
        self._paint = paint
        self.update()

    def fit(self) -> None:
        self.prepareGeometryChange()
        self._bounds = QRectF(self._plot.viewport().rect())
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    @kept_from_qt()
    def paint(self, painter: QPainter, _option: object, _widget: QWidget | None = None) -> None:
        axes = self._plot.axes
        if self._paint is None or min(axes.frame.width(), axes.frame.height()) < 8:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.save()
        painter.setClipRect(axes.frame)
        try:
            with np.errstate(all="ignore"):
                self._paint(_Framed(self._plot, painter, axes))
        finally:
            painter.restore()


class Plot(pg.PlotWidget):
    """Create it once, and call `show_with` for each new picture."""

    clicked = Signal(QPointF, object)  # the pixel, and the mouse event
    hovered = Signal(object)  # the pixel, or None once the mouse has left the axes

    def __init__(self, x_name: str = "", y_name: str = "") -> None:
        super().__init__(
            axisItems={side: _Axis(side) for side in ("left", "bottom")}, enableMenu=False
        )
        self.box = self.plotItem.getViewBox()
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setMinimumSize(60, 50)
        self.margins = (3, 6, 15, 3)  # left, top, right, bottom
        self._names = x_name, y_name
        self._styled: tuple[object, int] = None, 0
        self._pressed = QPointF()
        self._legend_lines, self._legend_setting = 0, (0, theme.key)
        self._layers: list[Layer] = []
        self._front = self.add_layer()
        self.box.sigResized.connect(self._fit_layers)
        self.box.sigResized.connect(lambda _: QTimer.singleShot(0, self, self._restyle))
        self.box.sigRangeChanged.connect(self._fit_layers)
        self._restyle()

    @property
    def axes(self) -> Axes:
        x, y = self.box.viewRange()
        return Axes(self.box.mapRectToScene(self.box.rect()), tuple(x), tuple(y))

    def add_layer(self, cached: bool = False) -> Layer:
        """A layer behind those that exist."""
        layer = Layer(self, cached)
        layer.setZValue(-1 - len(self._layers))
        self.scene().addItem(layer)
        self._layers.append(layer)
        return layer

    def axis(self, side: str) -> _Axis:
        return self.plotItem.getAxis(side)

    def name_axes(self, x_name: str, y_name: str) -> None:
        self._names = x_name, y_name

    def show_with(
        self, paint: Paint | None, x: Range | None = None, y: Range | None = None
    ) -> None:
        """`paint` is called whenever Qt repaints, so it must hold what it draws."""
        self._restyle()
        if x and y and [list(x), list(y)] != self.box.viewRange():
            self.box.setRange(xRange=x, yRange=y, padding=0)
        self.axis("left").widen_for_ticks()
        self._front.show_with(paint)

    def follow(self, paint: Paint, x: Range, y: Range) -> None:
        """As `show_with`, for ranges that change as a run grows."""
        self.show_with(paint, steady(self.axes.x, x), steady(self.axes.y, y))

    def keep_legend_lines(self, lines: int) -> bool:
        """Whether there is room for them above the axes. If not, there soon will be. The room
        only grows while the plot keeps its width, so that the axes keep still."""
        has_room, setting = lines <= self._styled[-1], (self.width(), theme.key)
        if lines > self._legend_lines or setting != self._legend_setting:
            self._legend_lines, self._legend_setting = lines, setting
            QTimer.singleShot(0, self, self._restyle)
        return has_room

    def _restyle(self) -> None:
        left, top, right, bottom = map(theme.px, self.margins)
        top += theme.px(_LEGEND_PITCH) * self._legend_lines
        rooms = (
            self.width() - left + right - theme.px(54) * self.axis("left").isVisible(),
            self.height() - abs(top - bottom - theme.px(34)),
        )
        names = tuple(map(_shortened, self._names, rooms, [theme.key] * 2))
        style = (theme.key, names, self.margins), self._legend_lines
        if style == self._styled:
            return
        self._styled, colours = style, theme.colours
        self.setBackground(colours.paper)
        self.plotItem.layout.setContentsMargins(left, top, right, bottom)
        for side, name in zip(("bottom", "left"), names, strict=True):
            axis = self.axis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=theme.font(0.85), tickLength=theme.px(3), maxTickLevel=0)
            axis.setStyle(hideOverlappingLabels=False)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.label.setFont(theme.font(0.92))
            axis.setLabel(as_html(name), color=colours.ink)
        self.axis("left").setWidth(theme.px(54 if self._names[1] else 38))
        self.axis("bottom").setHeight(theme.px(34 if self._names[0] else 19))
        for side in ("bottom", "left"):
            self.axis(side).resizeEvent()  # which alone centres a new name
        self.setAccessibleName(" against ".join(self._names[::-1]))
        self._fit_layers()

    def _fit_layers(self, *_: object) -> None:
        for layer in self._layers:
            layer.fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        moved = (event.position() - self._pressed).manhattanLength()
        if moved < QApplication.startDragDistance() and self.axes.frame.contains(event.position()):
            self.clicked.emit(event.position(), event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.hovered.emit(event.position() if self.axes.frame.contains(event.position()) else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)
