"""A formula as outlines, which stay sharp at any scale and in any file. ziamath lays them out.

That takes milliseconds, and a narration's numbers change with every frame. But all digits are
equally wide, so a formula is laid out once for each shape of its numbers, and then given digits.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath, QTransform

from app.panels.typeset.mathml import mathml

_EM = 12  # the size at which ziafont gives outlines
_MEASURED = re.compile(r"[0-9]*\.[0-9]+|[0-9]{2,}")
_DIGIT = re.compile("[0-9]")


@dataclass(frozen=True, eq=False)
class Outline:
    """In ems, from the left end of the baseline, with down positive."""

    path: QPainterPath
    box: QRectF

    def paint(self, painter: QPainter, origin: QPointF, em: float, colour: QColor) -> None:
        """Filling curves is slow, so a screen gets pixels that are kept; a file gets the curves."""
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            place = QTransform(em, 0, 0, em, origin.x(), origin.y())
            painter.fillPath(place.map(self.path), colour)
            return
        ratio = painter.deviceTransform().m11()
        image, corner = _pixels(self, em, ratio, colour.rgba())
        painter.drawImage(origin + corner / ratio, image)


@lru_cache(maxsize=128)
def _pixels(shape: Outline, em: float, ratio: float, rgba: int) -> tuple[QImage, QPointF]:
    size = em * ratio
    box = QTransform.fromScale(size, size).mapRect(shape.box).toAlignedRect()
    image = QImage(box.size(), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(QTransform(size, 0, 0, size, -box.left(), -box.top()))
        painter.fillPath(shape.path, QColor.fromRgba(rgba))
    image.setDevicePixelRatio(ratio)
    return image, QPointF(box.topLeft())


class _Mark(NamedTuple):
    path: QPainterPath
    place: QTransform
    digit: str = ""
    is_ordinary: bool = False  # a digit as `_digit` draws it: not bold, nor cut for a script


@lru_cache(maxsize=512)
def outline(latex: str, display: bool = False) -> Outline | None:
    """None if it cannot be typeset."""
    numbers = count()
    shape = _MEASURED.sub(lambda n: _DIGIT.sub(lambda _: str(next(numbers) % 10), n[0]), latex)
    marks = _marks(shape, display)
    if marks and shape != latex:
        marks = _with_digits(marks, shape, latex) or _marks(latex, display)
    if not marks:
        return None
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for mark in marks:
        path.addPath(mark.place.map(mark.path))
    box = path.controlPointRect()
    return Outline(path, box) if box.width() > 0 else None


def _with_digits(marks: list[_Mark], shape: str, latex: str) -> list[_Mark] | None:
    """None unless the digits of `shape` were drawn once each, and in the order written."""
    drawn = [at for at, mark in enumerate(marks) if mark.digit]
    if [marks[at].digit for at in drawn] != _DIGIT.findall(shape):
        return None
    marks = marks.copy()
    for at, digit in zip(drawn, _DIGIT.findall(latex), strict=True):
        if digit != marks[at].digit:
            if not marks[at].is_ordinary:
                return None
            marks[at] = marks[at]._replace(path=_digit(digit))
    return marks


@lru_cache(maxsize=1024)
def _marks(latex: str, display: bool) -> list[_Mark]:
    import ziamath  # which reads its font

    try:
        return list(_walk(ziamath.Math(mathml(latex, display), size=_EM).node, 0, 0))
    except Exception:  # bad LaTeX raises errors of every kind
        return []


def _walk(node: Any, x: float, y: float) -> Iterator[_Mark]:
    from ziamath.drawable import Glyph, HLine, VLine

    if getattr(node, "phantom", False):
        return
    place = QTransform(1 / _EM, 0, 0, 1 / _EM, x / _EM, y / _EM)
    if isinstance(node, Glyph):
        if node.glyph.index == 0:
            raise LookupError(f"the font has no {node.char}")
        digit = node.char if _DIGIT.fullmatch(node.char) else ""
        is_ordinary = bool(digit) and node.glyph.index == node.glyph.font.glyphindex(digit)
        size = node.size / _EM
        yield _Mark(_traced(node.glyph), place.scale(size, size), digit, is_ordinary)
    elif isinstance(node, HLine | VLine):
        rule = QPainterPath()
        if isinstance(node, HLine):
            rule.addRect(0, 0, node.length, node.lw)
        else:
            rule.addRect(-node.lw / 2, 0, node.lw, node.height)
        yield _Mark(rule, place)
    else:
        for (across, down), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _walk(child, x + across, y + down)


@lru_cache(maxsize=10)
def _digit(digit: str) -> QPainterPath:
    return _marks(digit, False)[0].path


@lru_cache(maxsize=1024)
def _traced(glyph: Any) -> QPainterPath:
    path, drawing = QPainterPath(), glyph.svgpath()
    pens: dict[str, Any] = {"M": path.moveTo, "L": path.lineTo, "Q": path.quadTo, "C": path.cubicTo}
    for part in () if drawing is None else drawing.iter("path"):
        for pen, numbers in re.findall(r"([MLQC])([^A-Z]*)", part.get("d")):
            values = [float(each) for each in numbers.replace(",", " ").split()]
            pens[pen](*map(QPointF, values[::2], values[1::2]))
    return path
