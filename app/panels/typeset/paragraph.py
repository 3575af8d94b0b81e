"""A label for words with formulas among them."""

import math

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from app.panels.drawing.paint_errors import kept_from_qt
from app.panels.typeset.block import UNBOUNDED, Block, block
from samplers.markup import plain

_COMFORTABLE_EMS = 32


class Paragraph(QLabel):
    """It wraps, and takes its font and colour from its role in `style.qss`. Only what
    `samplers.markup` has marked is typeset: any other text is shown as it is."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.marked = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        """`text()` then gives it with its formulas spelt out."""
        if text != self.marked:
            self.marked = text
            super().setText(plain(text))
            self.updateGeometry()
            self.update()

    def clear(self) -> None:
        self.setText("")

    @property
    def block(self) -> Block:
        return self._block(self.width())

    @property
    def is_clipped(self) -> bool:
        room, block = self.contentsRect(), self.block
        return block.width > room.width() + 1 or block.height > room.height() + 1

    def hasHeightForWidth(self) -> bool:
        return self.sizePolicy().hasHeightForWidth()

    def heightForWidth(self, width: int) -> int:
        return int(self._block(width).height) + self.height() - self.contentsRect().height()

    def sizeHint(self) -> QSize:
        self.ensurePolished()
        width = (
            math.ceil(block(self.marked, self.font(), UNBOUNDED).width) + self.font().pixelSize()
        )
        width = min(width, _COMFORTABLE_EMS * self.fontMetrics().height())
        width += self.width() - self.contentsRect().width()
        return QSize(width, self.heightForWidth(width))

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        room, block = self.contentsRect(), self.block
        is_centred = bool(self.alignment() & Qt.AlignmentFlag.AlignVCenter)
        drop = max(room.height() - block.height, 0) // 2 * is_centred
        with QPainter(self) as painter:
            corner = QPointF(room.left(), room.top() + drop)
            block.paint(painter, corner, self.palette().color(self.foregroundRole()))

    def _block(self, width: int) -> Block:
        self.ensurePolished()
        width -= self.width() - self.contentsRect().width()
        is_centred = bool(self.alignment() & Qt.AlignmentFlag.AlignHCenter)
        return block(self.marked, self.font(), width, is_centred)
