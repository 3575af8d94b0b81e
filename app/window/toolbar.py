"""The toolbar: target, sampler, transport, speed, seed and export."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QPushButton, QSizePolicy, QSlider, QWidget

from app.panels.base import plain_label
from app.panels.fields import TextField
from app.panels.icons import transport_icon
from app.panels.sampler_box import SamplerBox
from app.panels.widgets import FixedBar
from app.state.player import PACES
from app.state.workspace import Workspace
from app.theme import theme
from sim.targets.registry import TARGETS

_ANY_MODEL = "Your model…"
TRANSPORT = (
    *(f"back {size}" for size in ("draw", "doubling", "event")),
    "play",
    *(f"forward {size}" for size in ("event", "doubling", "draw")),
)


class Toolbar(FixedBar):
    def __init__(self, workspace: Workspace, action: Callable[[str], QAction]) -> None:
        super().__init__("Toolbar", "toolbar")
        self._workspace, self._action = workspace, action
        self._shown: object = None
        self.target = self._chooser("target", QComboBox())
        self.sampler = self._chooser("sampler", SamplerBox())
        for name, entry in TARGETS.items():
            self.target.addItem(entry.title, name)
        self.target.addItem(_ANY_MODEL, "model")
        self.target.setMaxVisibleItems(self.target.count())
        self.addAction(action("settings"))
        self.addSeparator()
        self.addActions([action(name) for name in (*TRANSPORT, "reset")])
        self.addSeparator()

        self.speed, self._pace = QSlider(Qt.Orientation.Horizontal), plain_label()
        self.speed.setRange(0, len(PACES) - 1)
        self.speed.setPageStep(1)
        self.speed.setToolTip("Speed, from one event at a time to flat out (+ and −)")
        self.speed.setAccessibleName("Speed")
        self.speed.valueChanged.connect(lambda place: workspace.set_pace(PACES[place]))
        self.seed = TextField(lambda text: workspace.change(seed=text))
        self.seed.setToolTip("The same seed gives the same draws.")
        self.seed.setAccessibleName("Seed")
        self.export, gap = QPushButton("Export CSV"), QWidget()
        self.export.setToolTip("Write the metrics table to a file")
        self.export.clicked.connect(lambda: action("export metrics").trigger())
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for widget in (self.speed, self._pace, gap):
            self.addWidget(widget)
        desk = (plain_label("Seed", "muted"), self.seed, self.export)
        self._desk_only = [self.addWidget(widget) for widget in desk]

    def _chooser(self, field: str, combo: QComboBox) -> QComboBox:
        combo.setToolTip(f"The {field}")
        combo.setAccessibleName(field.title())
        combo.activated.connect(lambda: self._choose(field, combo.currentData()))
        self.addWidget(combo)
        return combo

    def _choose(self, field: str, name: str) -> None:
        self._shown = None  # so that a choice which comes to nothing is taken back
        if (field, name) == ("target", "model"):
            self._action("rerun").trigger()
        else:
            self._workspace.change(**{field: name})

    def refresh(self) -> None:
        workspace = self._workspace
        self.setVisible(workspace.can_sample)
        state = (workspace.spec, workspace.notice, workspace.playing, workspace.pace, theme.key)
        if state == self._shown:
            return
        self._shown, spec = state, workspace.spec
        name = spec.model.name if spec.model else _ANY_MODEL
        room = self.target.sizeHint().width() - theme.px(34)
        name = self.target.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
        self.target.setItemText(self.target.findData("model"), name)
        self.target.setCurrentIndex(self.target.findData(spec.target))
        self.sampler.setCurrentIndex(self.sampler.findData(spec.sampler))
        self.seed.show_value(spec.seed)
        self.speed.setValue(PACES.index(workspace.pace))
        self._pace.setText(str(workspace.pace))
        for widget, width in ((self._pace, 104), (self.seed, 44)):
            widget.setFixedWidth(theme.px(width))
        for slot in self._desk_only:
            slot.setVisible(not theme.is_large)
        self.speed.setFixedWidth(theme.px(56 if theme.is_large else 96))
        self.setIconSize(QSize(theme.px(18), theme.px(18)))
        for name in TRANSPORT:
            shape = "pause" if name == "play" and workspace.playing else name.split()[-1]
            self._action(name).setIcon(transport_icon(shape, name.startswith("back")))
            self._action(name).setIconVisibleInMenu(False)
