"""An algorithm's pseudocode, scrolled to keep the lit lines in sight."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.model.texts import help_table
from app.theme import faded, theme


class Pseudocode(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[list[str]] = []
        self._lit: list[int] = []
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Ignored)
        self.setAccessibleName("Pseudocode")

    @property
    def lit_text(self) -> list[str]:
        return [self._lines[row][1].strip() for row in self._lit]

    def light(self, sampler: str, names: tuple[str, ...]) -> None:
        lines = help_table("pseudocode")[sampler]
        if lines is not self._lines:
            self._lines = lines
            self.updateGeometry()
        self._lit = [row for row, (name, _) in enumerate(lines) if name in names]
        self.update()

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(theme.font(0.92))
        widths = [metrics.horizontalAdvance(text) for _, text in self._lines]
        return QSize(max(widths, default=0) + theme.px(16), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch = theme.colours, theme.px(15)
        room = max(self.height() // pitch, 1)
        middle = (self._lit[0] + self._lit[-1] + 1) // 2 if self._lit else 0
        first = max(min(middle - room // 2, len(self._lines) - room), 0)
        with QPainter(self) as painter:
            painter.setFont(theme.font(0.92))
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
