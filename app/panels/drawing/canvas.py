"""Drawing at data coordinates, with marks whose sizes are in pixels and follow the theme."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from app import gains
from app.panels.drawing.labels import Strokes, clear_place
from app.panels.typeset.block import block
from app.theme import Colour, faded, theme
from samplers.canvas import BAD, BORDER, DOTTED, INK, MUTED, SOLID, Canvas, Dash, Range
from samplers.core.records import Array
from samplers.formatting import figure

GUTTER = 64  # pixels to the left of a canvas's rows, for their names
_FAR = 20_000  # pixels; Qt is slow to draw, or fails, much further out than this
_TURN = np.linspace(0, 2 * math.pi, 11)
_SHAPES = {
    "star": np.c_[np.sin(_TURN), -np.cos(_TURN)] * np.resize([1.0, 0.45], (11, 1)),
    "diamond": np.array([[0, -1], [1, 0], [0, 1], [-1, 0]]),
    "square": 0.8 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]),
    "triangle": np.array([[0, -1], [0.9, 0.7], [-0.9, 0.7]]),
}


def polygon(pixels: Array) -> QPolygonF:
    from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf

    finite = pixels[np.isfinite(pixels).all(axis=1)]
    result: QPolygonF = create_qpolygonf(len(finite))
    if len(finite):
        ndarray_from_qpolygonf(result)[:] = finite
    return result


@lru_cache(maxsize=64)
def _outline(shape: str, radius: float) -> QPolygonF:
    return polygon(_SHAPES[shape] * radius)


class Axes:
    """A rectangle of pixels, and the ranges of data that fill it."""

    def __init__(self, frame: QRectF, x: Range, y: Range) -> None:
        self.frame, self.x, self.y = frame, x, y
        spans = np.array([x[1] - x[0], y[1] - y[0]], float)
        self.gain = np.array([frame.width(), -frame.height()]) / np.where(spans, spans, 1.0)
        self._origin, self._corner = np.array([[x[0], y[0]], [frame.left(), frame.bottom()]])

    def pixels(self, points: ArrayLike) -> Array:
        """A row a point. A far point is pulled in along its line of sight; NaN stays NaN."""
        with np.errstate(all="ignore"):
            offsets = (np.asarray(points, float).reshape(-1, 2) - self._origin) * self.gain
            if not np.vdot(offsets, offsets) < _FAR**2:  # a quick test, which most marks pass
                offsets /= np.maximum(np.abs(offsets).max(axis=1, keepdims=True) / _FAR, 1.0)
            return offsets + self._corner

    def data(self, pixel: QPointF) -> tuple[float, float]:
        with np.errstate(all="ignore"):
            x, y = (np.array([pixel.x(), pixel.y()]) - self._corner) / self.gain + self._origin
        return float(x), float(y)

    def nearest(self, points: ArrayLike, pixel: QPointF, within: float) -> int | None:
        """The row of `points` that is drawn closest to `pixel`, if it is close enough."""
        distances = np.hypot(*(self.pixels(points) - [pixel.x(), pixel.y()]).T)
        close = np.flatnonzero(distances <= theme.px(within))
        return int(close[distances[close].argmin()]) if len(close) else None


class Sketch(Axes, Canvas):
    def __init__(self, painter: QPainter, frame: QRectF, x: Range, y: Range) -> None:
        super().__init__(frame, x, y)
        self.painter, self.unit, self.hair = painter, self.gain / theme.scale, 1 / theme.scale
        self.plates: list[QRectF] = []  # of the backed texts so far, which later ones keep off
        self._strokes: Strokes | None = None
        self._held_back: list[tuple[QPointF, QRectF, str, QFont, Colour]] = []

    @contextmanager
    def labels_on_top(self) -> Iterator[None]:
        """Backed texts wait until the end, and then keep off all that was drawn meanwhile. One
        that has to go far is tied to its point."""
        self._strokes = strokes = Strokes(self.frame)
        try:
            yield
        finally:
            self._strokes, labels, self._held_back = None, self._held_back, []
        for point, wanted, text, font, colour in labels:
            self.plates.append(box := strokes.place(wanted, self.plates))
            near = QPointF(
                np.clip(point.x(), box.left(), box.right()),
                np.clip(point.y(), box.top(), box.bottom()),
            )
            if QLineF(point, near).length() > box.height() and self.frame.contains(point):
                self.painter.setPen(theme.pen(colour, self.hair, DOTTED))
                self.painter.drawLine(point, near)
            self._write(box, text, font, colour, backed=True)

    def _note(self, starts: Array, ends: Array) -> None:
        if self._strokes:
            self._strokes.add(starts, ends)

    def keep_clear(self, points: ArrayLike, size: float) -> None:
        """Later labels stand aside for marks of that size."""
        side = size * theme.scale
        self.plates += [QRectF(x, y, side, side) for x, y in self.pixels(points) - side / 2]

    @contextmanager
    def inset(self, frame: QRectF, x: Range, y: Range) -> Iterator["Sketch"]:
        """Draw in another rectangle, with its own ranges, clipped to it."""
        self.painter.save()
        self.painter.setClipRect(frame)
        try:
            yield Sketch(self.painter, frame, x, y)
        finally:
            self.painter.restore()

    @contextmanager
    def row(
        self, shares: Range, y: Range, name: str, scale: Range | None = None, is_cut: bool = False
    ) -> Iterator["Sketch"]:
        top, bottom = (share * self.frame.height() for share in shares)
        frame = self.frame.adjusted(0, top, 0, bottom - self.frame.height() - theme.px(3))
        gutter = frame.adjusted(-theme.px(GUTTER), -theme.px(5), -frame.width(), theme.px(5))
        with self.inset(gutter, (0, 1), (0, 1)) as side:
            side.text((0, 0.5), name, anchor=(0, 0.5), size=0.85)
            if scale and scale[0] == scale[1]:
                side.text((1, 0.5), figure(scale[0]), MUTED, (1, 0.5), size=0.75)
            elif scale and frame.height() > theme.px(30):
                for text, height in zip(_scale_labels(*scale, is_cut), (0, 1), strict=True):
                    side.text((1, height), text, MUTED, (1, 1 - height), (0, 9 * height - 5), 0.75)
        with self.inset(frame, self.x, y) as row:
            row.level(y[0], BORDER)
            yield row

    def line(
        self, points: ArrayLike, colour: Colour, width: float = 1.5, style: Dash = SOLID
    ) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(width))
        self.painter.setPen(theme.pen(colour, width, style))
        self.painter.drawPolyline(polygon(pixels := self.pixels(points)))
        self._note(pixels[:-1], pixels[1:])
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def segments(
        self, starts: ArrayLike, ends: ArrayLike, colour: Colour, width: float = 1.0
    ) -> None:
        ends_of = np.hstack([self.pixels(starts), self.pixels(ends)])
        self._note(ends_of[:, :2], ends_of[:, 2:])
        self.painter.setPen(theme.pen(colour, width))
        self.painter.drawLines(
            [QLineF(*row) for row in ends_of[np.isfinite(ends_of).all(1)].tolist()]
        )

    def fill(self, points: ArrayLike, colour: Colour) -> None:
        """Edges are not smoothed: a jagged outline would take many times as long."""
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(colour))
        self.painter.drawPolygon(polygon(self.pixels(points)))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def dots(self, points: ArrayLike, colour: Colour, size: float = 4.0) -> None:
        self.painter.setPen(theme.pen(colour, size))
        self.painter.drawPoints(polygon(self.pixels(points)))

    def marks(self, points: ArrayLike, shape: str, colour: Colour, size: float = 9.0) -> None:
        painter, radius, hollow = self.painter, size * theme.scale / 2, shape in ("ring", "cross")
        painter.setPen(theme.pen(colour, 1.6) if hollow else theme.pen(theme.colours.paper))
        painter.setBrush(Qt.GlobalColor.transparent if hollow else theme.colour(colour))
        pixels = self.pixels(points)
        for slant in ([radius, radius], [radius, -radius]):
            self._note(pixels - slant, pixels + slant)
        for x, y in pixels.tolist():
            if not math.isfinite(x + y):
                continue
            if shape == "cross":
                painter.drawLine(QLineF(x - radius, y - radius, x + radius, y + radius))
                painter.drawLine(QLineF(x - radius, y + radius, x + radius, y - radius))
            elif shape in _SHAPES:
                painter.drawPolygon(_outline(shape, radius).translated(x, y))
            else:
                painter.drawEllipse(QPointF(x, y), radius, radius)

    def arrow(
        self,
        start: ArrayLike,
        end: ArrayLike,
        colour: Colour,
        width: float = 2.0,
        style: Dash = SOLID,
    ) -> None:
        tail, tip = self.pixels(np.array([start, end]))
        length = math.hypot(*(tip - tail))
        if not length > 1:
            return
        along = (tip - tail) / length * min((5 + 2 * width) * theme.scale, length)
        across = 0.42 * np.array([-along[1], along[0]])
        self._note(np.array([tail, tip - along + across]), np.array([tip, tip - along - across]))
        self.painter.setPen(theme.pen(colour, width, style))
        self.painter.drawLine(QLineF(*tail, *(tip - 0.8 * along)))
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(colour))
        self.painter.drawPolygon(
            polygon(np.array([tip, tip - along + across, tip - along - across]))
        )

    def off_scale(self, places: Array) -> None:
        for x in np.asarray(places).tolist():
            self.arrow((x, self.y[1] + 10 / self.unit[1]), (x, self.y[1]), BAD, 1)

    def image(self, image: QImage, x: Range, y: Range) -> None:
        """Stretch `image`, whose first row is its top, over those ranges."""
        corners = self.pixels([(x[0], y[1]), (x[1], y[0])]).tolist()
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.painter.drawImage(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), image)

    def text(
        self,
        point: ArrayLike,
        text: str,
        colour: Colour = INK,
        anchor: tuple[float, float] = (0.5, 0.5),
        shift: tuple[float, float] = (0, 0),
        size: float = 0.92,
        bold: bool = False,
        backed: bool = False,
    ) -> None:
        x, y = self.pixels(point)[0] + theme.scale * np.array(shift)
        if not math.isfinite(x + y):
            return
        font = theme.font(size, bold)
        width, height = QFontMetricsF(font).horizontalAdvance(text) + 6, font.pixelSize() * 1.3
        box = QRectF(x - anchor[0] * width, y - anchor[1] * height, width, height)
        if backed and self._strokes:
            self._held_back.append((QPointF(*self.pixels(point)[0]), box, text, font, colour))
            return
        if backed:
            self.plates.append(box := clear_place(box, self.frame, self.plates))
        self._write(box, text, font, colour, backed)

    def _write(self, box: QRectF, text: str, font: QFont, colour: Colour, backed: bool) -> None:
        if backed:
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(faded(theme.colours.paper, 0.82))
            self.painter.drawRoundedRect(box, 3, 3)
        if gains.found_in(text):
            words = block(text, font)
            words.paint(
                self.painter,
                box.center() - QPointF(words.width, words.height) / 2,
                theme.colour(colour),
            )
            return
        self.painter.setFont(font)
        self.painter.setPen(QPen(theme.colour(colour)))
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def badge(self, point: ArrayLike, text: str, colour: Colour) -> None:
        if not np.isfinite(point).all():
            return
        height = 16 * theme.scale
        width = max(QFontMetricsF(theme.font(0.75)).horizontalAdvance(text) + height / 2.5, height)
        outline = QRectF(0, 0, width, height)
        outline.moveCenter(at := QPointF(*self.pixels(point)[0]))
        others = [each for each in self.plates if each != outline]  # one may be drawn anew
        if not self.frame.contains(at):
            return
        if not self.frame.contains(outline) or any(map(outline.intersects, others)):
            outline = clear_place(outline, self.frame, others)
        self.plates.append(outline)
        self.painter.setPen(theme.pen(colour, 1.6))
        self.painter.drawLine(at, outline.center())  # which shows if it had to stand aside
        self.painter.setBrush(QColor(theme.colours.paper))
        self.painter.drawRoundedRect(outline, height / 2, height / 2)
        self.text(self.data(outline.center()), text, size=0.75)

    def legend(self, entries: Sequence[tuple[str, Colour]], right: bool = False) -> None:
        metrics, x, y = QFontMetricsF(theme.font(0.85)), 2.0, 1.0
        for text, colour in reversed(entries) if right else entries:
            width = (metrics.horizontalAdvance(text) + 6) / theme.scale
            if x > 2 and (x + width) * theme.scale > self.frame.width():
                x, y = 2.0, y + 14
            corner, shift = (self.x[right], self.y[1]), (-x if right else x, y)
            self.text(corner, text, colour, (right, 0), shift, 0.85, backed=True)
            x += width + 2


def _scale_labels(low: float, high: float, is_cut: bool) -> tuple[str, str]:
    """If four digits cannot tell the two apart, the upper one is given as a rise."""
    for digits in (2, 3, 4):
        if figure(low, digits) != figure(high, digits):
            return figure(low, digits), ("≥" if is_cut else "") + figure(high, digits)
    return figure(low), f"+{high - low:.0e}" if high > low else ""
