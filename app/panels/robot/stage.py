"""A framed picture with the same scale in x and y, and a backdrop that is kept as pixels."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from app.panels.drawing.canvas import Sketch
from app.panels.drawing.paint_errors import kept_from_qt
from app.panels.drawing.plot import Paint
from app.theme import theme
from samplers.core.records import Array


class Stage(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(60, 50)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.box = np.array([[0.0, 0.0], [1.0, 1.0]])  # the low and high corner of what must show
        self._backdrop: Paint | None = None
        self._front: Paint | None = None
        self._subject: object = None
        self._kept: tuple[object, QPixmap] = None, QPixmap()

    def show_with(self, held: Array, subject: object, backdrop: Paint, front: Paint) -> None:
        """Frame the points `held`. `backdrop` is painted again only if they or `subject` change."""
        self._subject, self._backdrop, self._front = subject, backdrop, front
        self.box = np.array([held.min(axis=0), held.max(axis=0)])
        self.update()

    @kept_from_qt()
    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            ratio = self.devicePixelRatio()
            is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
            if is_raster and painter.deviceTransform().m11() == ratio:
                painter.drawPixmap(0, 0, self._pixels(ratio))
            else:  # an export, which should be as sharp as its file allows
                self._paint_backdrop(painter)
            self._paint(painter, self._front)

    def _pixels(self, ratio: float) -> QPixmap:
        state = (self._subject, self.box.tolist(), self.size(), ratio, theme.key)
        if state != self._kept[0]:
            pixels = QPixmap(self.size() * ratio)
            pixels.setDevicePixelRatio(ratio)
            pixels.fill(theme.colours.paper)
            with QPainter(pixels) as painter:
                self._paint_backdrop(painter)
            self._kept = state, pixels
        return self._kept[1]

    def _paint_backdrop(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.colours.paper))
        self._paint(painter, self._backdrop)
        painter.setPen(theme.pen(theme.colours.border, 1 / theme.scale))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)

    def _paint(self, painter: QPainter, paint: Paint | None) -> None:
        frame, pad = QRectF(self.rect()), theme.px(13)
        inner = frame.adjusted(pad, theme.px(22), -pad, -pad)  # text runs along the top
        if paint and min(inner.width(), inner.height()) > 4:
            unit = (np.ptp(self.box, axis=0) / [inner.width(), inner.height()]).max()
            (x, y), middle = self.box.mean(axis=0), inner.center()
            across = (x - unit * middle.x(), x + unit * (frame.width() - middle.x()))
            up = (y - unit * (frame.height() - middle.y()), y + unit * middle.y())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(Sketch(painter, frame, across, up))
