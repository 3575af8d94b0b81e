"""Words and formulas, broken into lines of a given width, for any painter."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

from app import gains
from app.panels.typeset.outlines import Outline, outline
from samplers.markup import formula, pieces, plain

UNBOUNDED = 1e6
MATHS_SIZE = 1.16  # its letters are then as tall as the words'
_LEADING, _PARAGRAPH_GAP, _CLEARANCE, _SIDE = 1.3, 0.5, 0.08, 0.04  # in ems
_SMALLEST_SHARE = 0.6  # a formula wider than the line shrinks to fit, but no further than this
_BLANK = "\u00a0"  # is widened to hold a formula's place, and no line breaks at it


class _Set(NamedTuple):
    outline: Outline
    em: float
    at: int  # in the layout's text, as Qt counts


class Block:
    """Get one from `block`, which remembers them."""

    def __init__(self, text: str, font: QFont, width: float, centred: bool) -> None:
        self.width = self.height = 0.0  # of what is drawn
        self.baseline = 0  # of the last line
        self._font, self._room, self._metrics = font, width, QFontMetricsF(font)
        self._em = font.pixelSize() if font.pixelSize() > 0 else self._metrics.height() / 1.17
        self._layouts: list[QTextLayout] = []
        self._formulas: list[tuple[_Set, QPointF]] = []
        for number, (paragraph, is_display) in enumerate(_paragraphs(text)):
            self.height += _PARAGRAPH_GAP * self._em * bool(number)
            self._add(paragraph, centred or (is_display and width < UNBOUNDED))
        self.height = math.ceil(self.height)

    @property
    def formula_boxes(self) -> list[QRectF]:
        return [
            QRectF(at + each.outline.box.topLeft() * each.em, each.outline.box.size() * each.em)
            for each, at in self._formulas
        ]

    def paint(self, painter: QPainter, corner: QPointF, colour: QColor | str) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colour))
        for layout in self._layouts:
            layout.draw(painter, corner)
        for each, origin in self._formulas:
            each.outline.paint(painter, corner + origin, each.em, QColor(colour))
        painter.restore()

    def _add(self, paragraph: str, centred: bool) -> None:
        words, formulas = self._hold_places(paragraph)
        lowered = []
        for name in gains.found_in(words):
            start = name.start("subscript")
            words = f"{words[: start - 1]}\N{WORD JOINER}{words[start:]}"
            lowered.append(_subscript(words, name))
        layout = QTextLayout(words, self._font)
        option = QTextOption(
            Qt.AlignmentFlag.AlignHCenter if centred else Qt.AlignmentFlag.AlignLeft
        )
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.setFormats([*map(self._gap, formulas), *lowered])
        layout.beginLayout()
        spare = (_LEADING * self._em - self._metrics.height()) / 2
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self._room)
            held = [
                each for each in formulas if 0 <= each.at - line.textStart() < line.textLength()
            ]
            above, below = self._metrics.ascent() + spare, self._metrics.descent() + spare
            for each in held:
                above = max(above, (_CLEARANCE - each.outline.box.top()) * each.em)
                below = max(below, (_CLEARANCE + each.outline.box.bottom()) * each.em)
            self.baseline = baseline = round(self.height + above)
            line.setPosition(QPointF(0, baseline - line.ascent()))
            for each in held:
                left = min(line.cursorToX(each.at + end)[0] for end in (0, 1))  # type: ignore[index]
                left += (_SIDE - each.outline.box.left()) * each.em
                self._formulas.append((each, QPointF(left, baseline)))
            self.width, self.height = max(self.width, line.naturalTextWidth()), baseline + below
        layout.endLayout()
        self._layouts.append(layout)

    def _hold_places(self, paragraph: str) -> tuple[str, list[_Set]]:
        words, formulas, usual = "", [], MATHS_SIZE * self._em
        for text, is_formula, is_display in pieces(paragraph):
            if shape := is_formula and outline(text, is_display):
                fitting = (self._room - self._em / 2) / (shape.box.width() + 2 * _SIDE)
                em = max(min(usual, fitting), _SMALLEST_SHARE * usual)
                formulas.append(_Set(shape, em, _units(words)))
                words += _BLANK
            else:
                spelt = plain(formula(text)) if is_formula else text
                words += spelt.replace("/", "/\N{WORD JOINER}")  # a name may hold a quotient
        return words, formulas

    def _gap(self, held: _Set) -> QTextLayout.FormatRange:
        gap, width = QTextLayout.FormatRange(), (held.outline.box.width() + 2 * _SIDE) * held.em
        gap.start, gap.length = held.at, 1
        gap.format.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
        gap.format.setFontLetterSpacing(width - self._metrics.horizontalAdvance(_BLANK))
        return gap


def _units(text: str) -> int:
    """Its length, as Qt counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _subscript(words: str, name: re.Match[str]) -> QTextLayout.FormatRange:
    lowered = QTextLayout.FormatRange()
    lowered.start, lowered.length = _units(words[: name.start("subscript")]), len(name["subscript"])
    lowered.format.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSubScript)
    return lowered


def block(text: str, font: QFont, width: float = UNBOUNDED, centred: bool = False) -> Block:
    return _block(text, QFont(font), max(width, 1.0), centred, gains.are_set.get())


@lru_cache(maxsize=256)
def _block(text: str, font: QFont, width: float, centred: bool, _sets_gains: bool) -> Block:
    return Block(text, font, width, centred)


def _paragraphs(text: str) -> list[tuple[str, bool]]:
    """Each with whether it is a displayed formula."""
    found = [("", False)]
    for words, is_formula, is_display in pieces(text):
        if is_display:
            found += [(formula(words, True), True), ("", False)]
            continue
        first, *others = [formula(words)] if is_formula else words.split("\n")
        so_far, follows_display = found[-1][0], len(found) > 1 and found[-2][1]
        found[-1] = (so_far + (first.lstrip() if follows_display and not so_far else first), False)
        found += [(other, False) for other in others]
    return [each for each in found if each[0].strip()]
