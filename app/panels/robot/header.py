"""The line above the pictures: whose gains these are, whether they are unstable, and the pins."""

from collections.abc import Sequence
from string import ascii_uppercase

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from app.panels.drawing.canvas import Sketch
from app.panels.drawing.paint_errors import kept_from_qt
from app.panels.widgets import in_row, tool_button
from app.state.workspace import Point
from app.theme import theme
from samplers.formatting import point

Phrase = tuple[str, str, bool]  # the text, the name of its colour in the theme, and whether bold


class Headline(QWidget):
    """Painted, because a label that changes at every frame would lay the panel out afresh."""

    def __init__(self, width: int = 0) -> None:
        super().__init__()
        self._width = width
        self._choices: Sequence[Sequence[Phrase]] = [[]]
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)

    @property
    def text(self) -> str:
        return " ".join(text for text, _, _ in self._choices[0])

    def show_one_of(self, *choices: Sequence[Phrase]) -> None:
        """The first wording that fits is used."""
        self._choices = choices
        self.setAccessibleName(self.text)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(theme.px(self._width), theme.px(20))

    @kept_from_qt()
    def paintEvent(self, _event: QPaintEvent) -> None:
        for phrases in self._choices:
            widths = [
                QFontMetricsF(theme.font(1.0, bold)).horizontalAdvance(text) + theme.px(8)
                for text, _, bold in phrases
            ]
            if sum(widths) <= self.width():
                break
        with QPainter(self) as painter:
            sketch, x = Sketch(painter, QRectF(self.rect()), (0, self.width()), (-1, 1)), 0.0
            for (text, colour, bold), width in zip(phrases, widths, strict=True):
                sketch.text(
                    (x, 0), text, getattr(theme.colours, colour), (0, 0.5), size=1.0, bold=bold
                )
                x += width


class Pins(QWidget):
    """A button for each pinned pair of gains, which unpins it."""

    unpinned = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QToolButton] = []
        self._row = in_row(on=self, spacing=0)

    def show_pins(self, pinned: Sequence[Point]) -> None:
        while len(self.buttons) < len(pinned):
            button = tool_button(f"{ascii_uppercase[len(self.buttons)]} ✕", do=self._unpin)
            self._row.addWidget(button)
            self.buttons.append(button)
        for number, button in enumerate(self.buttons):
            button.setVisible(number < len(pinned))
        for button, gains in zip(self.buttons, pinned, strict=False):
            button.setToolTip(f"Unpin the gains {point(gains)}")
            button.setAccessibleName(button.toolTip())

    def _unpin(self) -> None:
        self.unpinned.emit([button is self.sender() for button in self.buttons].index(True))
