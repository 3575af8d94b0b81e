"""The transport icons, drawn in the theme's ink so that they are sharp at any scale."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QPolygonF

from app.theme import theme

Shape = list[tuple[float, float]]
_SIDE, _OVERSAMPLE = 20, 4


def _wedge(left: float, width: float, half_height: float = 5.5) -> Shape:
    return [(left, 10 - half_height), (left + width, 10), (left, 10 + half_height)]


def _bar(left: float, width: float = 2, half_height: float = 5.5) -> Shape:
    top, bottom = 10 - half_height, 10 + half_height
    return [(left, top), (left + width, top), (left + width, bottom), (left, bottom)]


_SHAPES = {
    "play": [_wedge(5, 12, 7.5)],
    "pause": [_bar(4.5, 4, 7), _bar(11.5, 4, 7)],
    "event": [_wedge(7, 7, 4.5)],
    "doubling": [_wedge(3.5, 7, 4.5), _wedge(10.5, 7, 4.5)],
    "draw": [_wedge(2, 7), _wedge(9, 7), _bar(16)],
}


def transport_icon(name: str, backward: bool = False) -> QIcon:
    pixmap = QPixmap(_SIDE * _OVERSAMPLE, _SIDE * _OVERSAMPLE)
    pixmap.fill(Qt.GlobalColor.transparent)
    colours = theme.colours
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(_OVERSAMPLE, _OVERSAMPLE)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.accent if name in ("play", "pause") else colours.ink))
        for shape in _SHAPES[name]:
            corners = [QPointF(_SIDE - x if backward else x, y) for x, y in shape]
            painter.drawPolygon(QPolygonF(corners))
    return QIcon(pixmap)
