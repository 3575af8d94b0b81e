"""A spin box for one setting, which reads numbers as people type them."""

import math

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from samplers import typed
from samplers.errors import InputError
from samplers.settings import Settings


class NumberBox(QDoubleSpinBox):
    """A number out of range becomes the nearest limit. A `QSpinBox` could not hold every seed."""

    refused = Signal(str)

    def __init__(self, record: type[Settings], name: str) -> None:
        field, schema = record.model_fields[name], record.model_json_schema()["properties"][name]
        self._is_real, self._is_grouped = schema["type"] != "integer", name != "seed"
        self.unseen_fault = ""  # in text that was left by a click, which may have been on Run
        low, high = schema.get("minimum", 0), schema.get("maximum", math.inf)
        super().__init__()
        self.setDecimals(3 * self._is_real)
        self.setRange(*(max(low, 0.001), min(high, 1000)) if self._is_real else (low, high))
        self.setKeyboardTracking(False)
        self.setCorrectionMode(self.CorrectionMode.CorrectToNearestValue)
        if self._is_real or low > 100:
            self.setStepType(self.StepType.AdaptiveDecimalStepType)
        self.setValue(field.default or 0)
        self.setAccessibleName(field.title or name)
        limits = f"From {self.minimum():,.10g} to {self.maximum():,.10g}."
        self.setToolTip(f"{field.description} {limits}")

    def textFromValue(self, value: float) -> str:
        return format(value, "g" if self._is_real else ",.0f" if self._is_grouped else ".0f")

    def valueFromText(self, text: str) -> float:
        try:
            return min(max(self._read(text), self.minimum()), self.maximum())
        except InputError:
            return self.value()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            self._read(text)
        except InputError:
            return QValidator.State.Intermediate, text, position
        return QValidator.State.Acceptable, text, position

    def fixup(self, text: str) -> str:
        """Qt calls this as it gives up on some text."""
        try:
            self._read(text)
        except InputError as error:
            self.unseen_fault = str(error)
            self.refused.emit(str(error))
        return text

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        self.unseen_fault = ""

    def _read(self, text: str) -> float:
        read = typed.real if self._is_real else typed.whole
        return float(read(text.removeprefix(self.prefix()), self.accessibleName()))
