"""The density's plot: it pans and zooms, unless a press lands on a handle of the preview."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from app.panels.density.ground import STRIP
from app.panels.drawing.canvas import Axes
from app.panels.drawing.plot import Plot
from app.state.density.projection import FURTHEST
from samplers.core.records import Array

MARGINS = (3, STRIP, STRIP + 2, 3)  # with room for the marginals
_GRIP = 14


class DensityPlot(Plot):
    dragged = Signal(int, QPointF)  # a handle's row, and the pixel that it is taken to

    def __init__(self) -> None:
        super().__init__()
        self.margins = MARGINS
        self.handles: Callable[[Axes], Array] = lambda _: np.zeros((0, 2))
        self.history, self.heights = self.add_layer(cached=True), self.add_layer(cached=True)
        self.box.setMouseEnabled(True, True)
        self.box.setLimits(xMin=-FURTHEST, xMax=FURTHEST, yMin=-FURTHEST, yMax=FURTHEST)
        self._held: int | None = None

    def _handle_at(self, event: QMouseEvent) -> int | None:
        return self.axes.nearest(self.handles(self.axes), event.position(), _GRIP)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = self._handle_at(event)
        if self._held is None:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            self.dragged.emit(self._held, event.position())
            return
        shape = Qt.CursorShape
        self.setCursor(
            shape.CrossCursor if self._handle_at(event) is None else shape.OpenHandCursor
        )
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            super().mouseReleaseEvent(event)
        self._held = None
