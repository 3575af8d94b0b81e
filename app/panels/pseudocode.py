"""An algorithm's pseudocode, or a program's source, folded round the lit lines and their loops."""

import math
import re

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.panels.drawing.paint_errors import kept_from_qt
from app.panels.typeset.block import block
from app.theme import faded, theme
from samplers.canvas import DOTTED
from samplers.markup import plain

Lines = tuple[tuple[str, str], ...]
_PITCH, _MARGIN, _SPACE = 1.5, 0.6, 0.4  # in ems; the last is for each space of an indent


class Pseudocode(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.lines: Lines = ()
        self.pixels, self._is_source = 12, False
        self._lit: list[int] = []
        self.setAccessibleName("Pseudocode")

    @property
    def lit_text(self) -> list[str]:
        return [plain(self.lines[row][1]).strip() for row in self._lit]

    @property
    def rows(self) -> list[int]:
        """As many as fit: the lit ones and then the nearest, each with the loops that it is in."""
        texts = [re.sub(r"^ *\d+", "", text) if self._is_source else text for _, text in self.lines]
        lit = self._lit or [0]
        nearest = sorted(range(len(texts)), key=lambda row: min(abs(row - each) for each in lit))
        room = max(self.height() // round(_PITCH * self.pixels), 1)
        shown = set(_with_loops(texts, lit[0])[:room])
        for row in nearest:
            if len(more := shown.union(_with_loops(texts, row))) <= room:
                shown = more
        return sorted(shown)

    @property
    def is_clipped(self) -> bool:
        """A source's long line ends in an ellipsis instead."""
        return not self._is_source and self.needs(self.pixels)[0] > self.width()

    def light(self, lines: Lines, names: tuple[str, ...], is_source: bool) -> None:
        lit = [row for row, (name, _) in enumerate(lines) if name in names]
        if (lines, lit) != (self.lines, self._lit):
            self.lines, self._lit, self._is_source = lines, lit, is_source
            self.setAccessibleDescription("\n".join(self.lit_text))
            self.update()

    def needs(self, pixels: int) -> tuple[int, int]:
        """The width of the longest line, and the height of each, in type of that size."""
        font = self._font(pixels)
        if self._is_source:
            widths = [QFontMetricsF(font).horizontalAdvance(text) for _, text in self.lines]
        else:
            widths = [
                _indent(text) * pixels + block(text.lstrip(), font).width for _, text in self.lines
            ]
        return math.ceil(max(widths, default=0) + 2 * _MARGIN * pixels), round(_PITCH * pixels)

    def _font(self, pixels: int) -> QFont:
        font = QFont(theme.font())
        if self._is_source:
            font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(pixels)
        return font

    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch = theme.colours, round(_PITCH * self.pixels)
        rows = self.rows if self.lines else []
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.window)
            for place, row in enumerate(rows):
                box, text = QRectF(0, place * pitch, self.width(), pitch), self.lines[row][1]
                if place and rows[place - 1] != row - 1:  # lines are folded away here
                    painter.setPen(theme.pen(colours.muted, 1, DOTTED))
                    painter.drawLine(box.topLeft(), box.topRight())
                if row in self._lit:
                    painter.fillRect(box, faded(colours.path, 0.25))
                    painter.fillRect(QRectF(0, box.top(), theme.px(3), pitch), colours.path)
                self._write(painter, box.adjusted(_MARGIN * self.pixels, 0, 0, 0), text)

    def _write(self, painter: QPainter, box: QRectF, text: str) -> None:
        font = self._font(self.pixels)
        if self._is_source:
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.setFont(font)
            painter.setPen(theme.colours.ink)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
        else:
            line = block(text.lstrip(), font)
            left, drop = _indent(text) * self.pixels, 1.1 * self.pixels - line.baseline
            line.paint(
                painter, box.topLeft() + QPointF(round(left), round(drop)), theme.colours.ink
            )


def _with_loops(texts: list[str], row: int) -> list[int]:
    """From the row outward."""
    found = [row]
    for above in range(row - 1, -1, -1):
        if _indent(texts[above]) < _indent(texts[found[-1]]):
            found.append(above)
    return found


def _indent(text: str) -> float:
    return _SPACE * (len(text) - len(text.lstrip()))
