"""One lane of a race: the controls that pick its sampler, and its own view of the density."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.panels.base import plain_label
from app.panels.density.panel import DensityPanel
from app.state.player import FLAT_OUT
from app.state.workspace import Workspace
from app.studies.frame import number_box
from samplers.registry import SAMPLERS
from samplers.settings import Tuning

if TYPE_CHECKING:
    from sim.run import Run

_SHRINKS = (QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
_PLACES = ((0, 1), (0, 2), (1, 1), (1, 1))  # column and span; no sampler shows two in one place
_FRAME_SECONDS = 1 / 30


def _real_box(name: str, low: float, high: float) -> QDoubleSpinBox:
    box, field = QDoubleSpinBox(decimals=3, minimum=low, maximum=high), Tuning.model_fields[name]
    box.setStepType(box.StepType.AdaptiveDecimalStepType)
    box.setKeyboardTracking(False)
    box.setAccessibleName(field.title or name)
    box.setToolTip(field.description or "")
    return box


class Picker(QWidget):
    """Shows only the fields that apply to its sampler."""

    changed = Signal()

    def __init__(self, sampler: str, adapt: bool = False) -> None:
        super().__init__()
        self.sampler, self.adapt, self.remove = QComboBox(), QCheckBox("Adapt"), QToolButton()
        for name, entry in SAMPLERS.items():
            self.sampler.addItem(entry.title, name)
        self.sampler.setCurrentIndex(self.sampler.findData(sampler))
        self.sampler.setAccessibleName("Sampler")
        self.adapt.setToolTip(Tuning.model_fields["adapt"].description or "")
        self.remove.setText("✕")
        self.remove.setToolTip("Remove this contestant")
        self.remove.setAccessibleName(self.remove.toolTip())
        self.boxes = {
            "step_size": _real_box("step_size", 0.001, 1000),
            "envelope_scale": _real_box("envelope_scale", 0.001, 1000),
            "steps": number_box(Tuning, "steps"),
            "max_depth": number_box(Tuning, "max_depth"),
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(self.sampler, 0, 0, 1, 3)
        grid.addWidget(self.remove, 0, 3)
        for box, (column, span) in zip(self.boxes.values(), _PLACES, strict=True):
            grid.addWidget(box, 1, column, 1, span)
            box.setSizePolicy(*_SHRINKS)
            box.valueChanged.connect(self.changed)
        grid.addWidget(self.adapt, 1, 2, 1, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        self.sampler.setSizePolicy(*_SHRINKS)
        self.setSizePolicy(*_SHRINKS)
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
        values = {name: box.value() for name, box in self.boxes.items()}
        values["adapt"] = self.adapt.isChecked()
        applies = SAMPLERS[sampler].defaults
        return {"sampler": sampler} | {name: values[name] for name in values if name in applies}

    def _on_sampler(self) -> None:
        self._reset()
        self.changed.emit()

    def _reset(self, adapt: bool = False) -> None:
        sampler = SAMPLERS[self.sampler.currentData()]
        prefixes = ("ε " if sampler.uses_gradient else "σ ", "M × ", "L ", "depth ")
        for (name, box), prefix in zip(self.boxes.items(), prefixes, strict=True):
            with QSignalBlocker(box):
                box.setPrefix(prefix)
                box.setValue(sampler.defaults.get(name, box.minimum()))
            box.setVisible(name in sampler.defaults)
        self.adapt.setEnabled("adapt" in sampler.defaults)
        self.adapt.setChecked(adapt or sampler.defaults.get("adapt", False))


class LaneView(QWidget):
    """The density panel draws a workspace, so each lane has a small one of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace = Workspace()
        self.workspace.set_pace(FLAT_OUT)
        self.title = plain_label(role="heading")
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.title.setSizePolicy(*_SHRINKS)
        self.density = DensityPanel(self.workspace, controls=False)
        self.density.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.title)
        column.addWidget(self.density, 1)

    def enter(self, run: "Run") -> None:
        self.workspace.player = None  # so that the last run is dropped, not measured for a table
        self.workspace.look(limits=None)
        self.workspace.adopt(run)

    def reach(self, length: int) -> None:
        if player := self.workspace.player:
            player.available = length

    def refresh(self, running: bool) -> None:
        if player := self.workspace.player:
            wanted = running or player.cursor.done < player.available
            if wanted != player.playing:
                player.play(wanted)
        self.workspace.tick(_FRAME_SECONDS)
        self.density.refresh()
