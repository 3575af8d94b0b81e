"""An editor for one field of the run's settings, made from the field's own description."""

from collections.abc import Callable
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from app.panels.base import plain_label
from app.panels.formula_box import FormulaBox
from app.panels.sliders import NumberSlider
from app.theme import theme
from samplers.registry import SAMPLERS
from samplers.settings import extras
from sim.spec import RunSpec, choices_of


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_typed, value))
    return f"{value:.12g}" if isinstance(value, float) else "" if value is None else str(value)


class TextField(QLineEdit):
    """Hands over its text as typed, so that the settings record alone judges it."""

    def __init__(self, commit: Callable[[str], None]) -> None:
        super().__init__()
        self._commit = commit
        self.editingFinished.connect(self._on_finished)
        self.returnPressed.connect(self._on_return)

    def show_value(self, value: object) -> None:
        if not self.isModified() and self.text() != _typed(value):
            self.setText(_typed(value))
            self.setCursorPosition(0)

    def _on_finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._commit(self.text().strip())

    def _on_return(self) -> None:
        self.setModified(True)
        self.window().setFocus()  # so that the single-key shortcuts work again


class Field(QWidget):
    def __init__(self, name: str, change: Callable[..., None]) -> None:
        super().__init__()
        about = RunSpec.model_fields[name]
        title = (about.title or name).removeprefix("Break it: ")
        self.name, self.slider = name, None
        self.setToolTip(about.description or "")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)

        def commit(value: object) -> None:
            change(**{name: value})

        may_be_empty = any(each.defaults().get(name, 0) is None for each in SAMPLERS.values())
        self.editor: QCheckBox | QComboBox | TextField | FormulaBox
        if bool in get_args(about.annotation):
            self.editor = QCheckBox(title[0].upper() + title[1:])
            self.editor.clicked.connect(commit)
            grid.addWidget(self.editor)
            return
        if choices_of(name):
            self.editor = combo = QComboBox()
            combo.addItems(choices_of(name))
            combo.setSizeAdjustPolicy(combo.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            combo.textActivated.connect(commit)
        elif name == "formula":
            self.editor = FormulaBox(commit)
        else:
            self.editor = TextField(
                lambda text: commit(text or None) if may_be_empty else commit(text)
            )
            self.editor.setPlaceholderText("auto" if may_be_empty else "")
        self.editor.setAccessibleName(title)
        self.label = plain_label(title)
        grid.addWidget(self.label, 0, 0)
        if isinstance(self.editor, FormulaBox):
            grid.addWidget(self.editor, 1, 0)
            grid.addWidget(self.editor.understood, 2, 0)
            return
        grid.addWidget(self.editor, 0, 1, Qt.AlignmentFlag.AlignRight)
        if ends := extras(about).get("slider"):
            self.slider = slider = NumberSlider(*ends)
            slider.setTracking(False)  # one new run a drag, not one a pixel
            slider.setAccessibleName(title)
            slider.sliderMoved.connect(lambda: self.show_value(slider.number))
            slider.valueChanged.connect(lambda: commit(slider.number))
            grid.addWidget(slider, 1, 0, 1, 2)

    def show_value(self, value: object) -> None:
        if isinstance(self.editor, QCheckBox):
            self.editor.setChecked(bool(value))
            return
        if isinstance(self.editor, QComboBox):
            self.editor.setCurrentText(str(value))
        else:
            self.editor.show_value(_typed(value))
        if self.name != "formula":
            usual = 88 if isinstance(self.editor, QComboBox) else 76
            self.editor.setFixedWidth(theme.px(44 if self.name == "target_acceptance" else usual))
        if self.slider and isinstance(value, int | float):
            self.slider.show_number(value)
