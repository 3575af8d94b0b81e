"""An algorithm's pseudocode, scrolled to keep the lit lines in sight."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.panels.drawing.paint_errors import kept_from_qt
from app.theme import faded, theme

_TEXT_SIZE, _SMALLEST_PIXELS = 0.92, 10


class Pseudocode(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lines: tuple[tuple[str, str], ...] = ()
        self._lit: list[int] = []
        self._size = _TEXT_SIZE
        self._fitted: object = None
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Ignored)
        self.setAccessibleName("Pseudocode")

    @property
    def lit_text(self) -> list[str]:
        return [self._lines[row][1].strip() for row in self._lit]

    @property
    def _font(self) -> QFont:
        return theme.font(self._size)

    def light(self, lines: tuple[tuple[str, str], ...], names: tuple[str, ...], room: int) -> None:
        """Large type shrinks until the lines are no wider than `room`."""
        if (lines, room, theme.key) != self._fitted:
            self._lines, self._fitted, self._size = lines, (lines, room, theme.key), _TEXT_SIZE
            while self.sizeHint().width() > room and self._font.pixelSize() > _SMALLEST_PIXELS:
                self._size -= 0.04
            self.updateGeometry()
        self._lit = [row for row, (name, _) in enumerate(lines) if name in names]
        self.update()

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(self._font)
        widths = [metrics.horizontalAdvance(text) for _, text in self._lines]
        return QSize(max(widths, default=0) + theme.px(16), 0)

    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch = theme.colours, round(1.36 * self._font.pixelSize())
        room = max(self.height() // pitch, 1)
        middle = (self._lit[0] + self._lit[-1] + 1) // 2 if self._lit else 0
        first = max(min(middle - room // 2, len(self._lines) - room), 0)
        with QPainter(self) as painter:
            painter.setFont(self._font)
            painter.fillRect(self.rect(), colours.window)
            for row, (_, text) in list(enumerate(self._lines))[first : first + room]:
                box = QRectF(0, (row - first) * pitch, self.width(), pitch)
                if row in self._lit:
                    painter.fillRect(box, faded(colours.path, 0.25))
                    painter.fillRect(QRectF(0, box.top(), theme.px(3), pitch), colours.path)
                painter.setPen(colours.ink if row in self._lit else colours.muted)
                painter.drawText(
                    box.adjusted(theme.px(8), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text
                )
