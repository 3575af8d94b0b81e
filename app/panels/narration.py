"""A transition in words: where it stands, its narration, and its pseudocode.

The size of the type, and whether the pseudocode stands beside or below the words, follow from the
room and the sampler alone, so neither changes from step to step.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.panels.base import as_html
from app.panels.pseudocode import Pseudocode
from app.panels.typeset.block import block
from app.panels.typeset.paragraph import Paragraph
from app.theme import theme
from samplers.markup import say
from samplers.story import Narration, Story

_LARGEST, _SMALLEST = 17, 12  # pixels before the scale, which makes 18 of 12 at a projector
_NARROWEST = 23  # ems, for words that have the pseudocode beside them
_ENOUGH_LINES = 6  # of pseudocode, for which the type is made smaller
_GAP = 8
_LONG_PLACE = "Chain 1, draw 1,000, $x = 0.123$, $M^{-1} = %s$, $H = 0.123$"
_LONG_CLAUSE = "A long narration has $x = %s$ and more, "


class _Plan(NamedTuple):
    pixels: int
    code_width: int  # if it stands beside the words
    words_height: int  # as much as is kept for them above the pseudocode


class NarrationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.place, self.narration = Paragraph(role="muted"), Paragraph()
        self.code = Pseudocode(self)
        for label in (self.place, self.narration):
            label.setParent(self)
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._setting: object = None
        self._point = "0"  # as the story quotes one, which takes more room with names
        self._plan = _Plan(0, 0, 0)

    def tell(self, story: Story, told: Narration, place: str) -> None:
        self.place.setText(place)
        self.narration.setText(told.words)
        self._point = story.quote_vector(np.full(len(story.model.sampled_parameters), 0.123))
        self.code.light(story.pseudocode, told.lines, story.is_source)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        if (setting := (self.size(), self.code.lines, self._point, theme.key)) != self._setting:
            self._setting, self._plan = setting, self._planned()
            self.code.pixels = _lesser(self._plan.pixels)
            self.narration.setStyleSheet(f"font-size: {self._plan.pixels}px")
            self.place.setStyleSheet(f"font-size: {self.code.pixels}px")
            self.code.update()
        plan, height, pitch = self._plan, self.height(), self.code.needs(self.code.pixels)[1]
        width = self.width() - (plan.code_width and plan.code_width + theme.px(_GAP))
        top, words = self.place.heightForWidth(width), self.narration.heightForWidth(width)
        top += plan.pixels // 4
        # The picture shows where the chain is, so the narration comes first.
        self.place.setVisible(top + words <= height)
        top *= top + words <= height
        self.place.setGeometry(0, 0, width, top)
        if plan.code_width:
            rows, bottom = min(height // pitch, len(self.code.lines)), height
            self.code.setGeometry(self.width() - plan.code_width, 0, plan.code_width, rows * pitch)
        else:  # the words' room only ever grows, so that the pseudocode soon stands still
            self._plan = plan._replace(words_height=max(plan.words_height, top + words))
            start = self._plan.words_height + theme.px(_GAP) // 2
            rows = max(min((height - start) // pitch, len(self.code.lines)), 0)
            bottom = start if rows else height
            self.code.setGeometry(0, start, width, rows * pitch)
        self.code.setVisible(rows > 0)
        self.narration.setGeometry(0, top, width, bottom - top)
        self.narration.setToolTip(
            as_html(self.narration.text()) if self.narration.is_clipped else ""
        )

    def _planned(self) -> _Plan:
        """The largest type at which a long narration fits with all the pseudocode, or else most."""
        sizes, count = range(theme.px(_LARGEST), theme.px(_SMALLEST) - 1, -1), len(self.code.lines)
        for lines, pixels in product((count, min(count, _ENOUGH_LINES)), sizes):
            code_width, pitch = self.code.needs(_lesser(pixels))
            wanted = pitch * lines
            below = _Plan(pixels, 0, self._long_words(pixels, self.width()))
            if code_width <= self.width() and below.words_height + wanted + _GAP <= self.height():
                return below
            beside, width = _Plan(pixels, code_width, 0), self.width() - code_width - theme.px(_GAP)
            is_beside = width >= _NARROWEST * pixels
            # Beside the words, the pseudocode has no room to give up, so a line is kept spare.
            is_beside = is_beside and self._long_words(pixels, width) + pitch <= self.height()
            if is_beside and wanted <= self.height():
                return beside
        return beside if is_beside else below

    def _long_words(self, pixels: int, width: int) -> int:
        """The height that a place and a long narration take."""
        font, height = QFont(theme.font()), pixels // 4
        place, words = say(_LONG_PLACE, self._point), 4 * say(_LONG_CLAUSE, self._point)
        for text, size in ((place, _lesser(pixels)), (words, pixels)):
            font.setPixelSize(size)
            height += int(block(text, font, width).height)
        return height


def _lesser(pixels: int) -> int:
    """The size of the pseudocode and the place, when the narration has that one."""
    return max(round(0.86 * pixels), theme.px(_SMALLEST))
