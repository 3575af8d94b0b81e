"""The controls that pick one lane's sampler and tuning."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from app.panels.sampler_box import SamplerBox
from app.panels.widgets import in_column, in_row, tool_button
from app.studies.figures.sheet import SHRINKS
from app.studies.number_box import NumberBox
from samplers.formatting import capitalised
from samplers.registry import SAMPLERS
from sim.spec import RunSpec


class Picker(QWidget):
    """Shows the settings that its sampler has symbols for."""

    changed, refused = Signal(), Signal(str)

    def __init__(self, sampler: str, adapt: bool = False) -> None:
        super().__init__()
        self.sampler, self.adapt = SamplerBox(), QCheckBox("Adapt")
        for at in range(self.sampler.count()):  # five lanes leave no room for whole titles
            self.sampler.setItemText(
                at, capitalised(SAMPLERS[self.sampler.itemData(at)].short_name)
            )
        self.sampler.setCurrentIndex(self.sampler.findData(sampler))
        self.adapt.setToolTip(RunSpec.model_fields["adapt"].description or "")
        self.remove = tool_button("✕", "Remove this contestant")
        self.remove.setAccessibleName(self.remove.toolTip())
        owners = {name: kind for kind in SAMPLERS.values() for name in kind.symbols}
        self.boxes = {name: NumberBox(kind, name) for name, kind in owners.items()}
        self._numbers = in_row(*((box, 1) for box in self.boxes.values()), self.adapt)
        in_column(in_row((self.sampler, 1), self.remove), self._numbers, on=self, spacing=3)
        for box in self.boxes.values():
            box.setButtonSymbols(box.ButtonSymbols.NoButtons)
            box.valueChanged.connect(self.changed)
            box.refused.connect(self.refused)
        for widget in (self, self.sampler, *self.boxes.values()):
            widget.setSizePolicy(*SHRINKS)
        self._reset(adapt)
        self.sampler.currentIndexChanged.connect(self._on_sampler)
        self.adapt.clicked.connect(self.changed)

    @property
    def controls(self) -> list[QWidget]:
        """In the order that Tab visits them."""
        return [self.sampler, self.remove, *self.boxes.values(), self.adapt]

    @property
    def tuning(self) -> dict[str, Any]:
        sampler = self.sampler.currentData()
        values = {name: self.boxes[name].value() for name in SAMPLERS[sampler].symbols}
        adapt = {"adapt": self.adapt.isChecked()} if self.adapt.isEnabled() else {}
        return {"sampler": sampler} | values | adapt

    def _on_sampler(self) -> None:
        self._reset()
        self.changed.emit()

    def _reset(self, adapt: bool = False) -> None:
        kind = SAMPLERS[self.sampler.currentData()]
        defaults = kind.defaults()
        for name, box in self.boxes.items():
            with QSignalBlocker(box):
                box.setPrefix(f"{kind.symbols.get(name)} ")
                box.setValue(defaults.get(name, 0))
            box.setVisible(name in kind.symbols)
            self._numbers.setStretchFactor(box, len(box.text()) + 1)
        self.adapt.setEnabled("adapt" in defaults)
        self.adapt.setChecked(adapt or defaults.get("adapt", False))
