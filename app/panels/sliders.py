"""A slider over real numbers."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

_NOTCHES = 120
_WIDE = 15  # a range with a greater ratio than this is logarithmic


class NumberSlider(QSlider):
    def __init__(self, low: float, high: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._low, self._high, self._whole = low, high, isinstance(low, int)
        self._is_log = low > 0 and high / low > _WIDE
        self.setRange(0, int(high - low) if self._whole and not self._is_log else _NOTCHES)

    @property
    def number(self) -> float:
        """Where the handle is now, to two digits."""
        low, high, share = self._low, self._high, self.sliderPosition() / self.maximum()
        number = low * (high / low) ** share if self._is_log else low + (high - low) * share
        return round(number) if self._whole else float(f"{number:.2g}")

    def show_number(self, number: float) -> None:
        """Move the handle, without a signal, unless it already stands for `number`."""
        if self.isSliderDown() or self.number == number:
            return
        number = min(max(number, self._low), self._high)
        scale = math.log if self._is_log else float
        share = (scale(number) - scale(self._low)) / (scale(self._high) - scale(self._low))
        with QSignalBlocker(self):
            self.setValue(round(share * self.maximum()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a slider must not start a new run
