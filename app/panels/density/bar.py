"""The controls above the density: which pair, which layer, and what a click does."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSpinBox, QToolButton, QWidget

from app.panels.base import plain_label
from app.state.workspace import Workspace
from app.theme import theme

CLICKS = {"start": "Click: start", "replay": "Click: replay", "pin": "Click: pin"}


class DensityBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.click, self.layer, self.fit = QComboBox(), QComboBox(), QToolButton()
        self.click.setToolTip(
            "What a plain click does. Ctrl+click always replays the nearest draw, and a "
            "right-click pins a robot's gains. Scroll to zoom, and drag to pan."
        )
        self.click.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.click.setMinimumWidth(60)
        self.layer.addItems(["Posterior", "Likelihood", "Prior"])
        self.layer.setToolTip("The posterior is the prior times the likelihood.")
        self.layer.activated.connect(lambda: workspace.look(layer=self.layer.currentText().lower()))
        self.follow_path = QToolButton()
        self.follow_path.setText("Zoom to path")
        self.follow_path.setToolTip("Keep the transition in hand large (Z)")
        self.follow_path.setCheckable(True)
        self.follow_path.setMinimumWidth(30)
        self.follow_path.clicked.connect(lambda on: workspace.look(follow_path=on, limits=None))
        self.fit.setText("Fit")
        self.fit.setToolTip("Undo zooming and panning (F)")
        self.fit.clicked.connect(lambda: workspace.look(limits=None))
        self.pair = [QSpinBox(), QSpinBox()]
        self._pair_label = plain_label("against", "muted")

        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 6, 0)
        row.setSpacing(3)
        for widget in (self.layer, self.pair[0], self._pair_label, self.pair[1]):
            row.addWidget(widget)
            widget.hide()  # until there is a target
        row.addStretch()
        row.addWidget(self.fit)
        row.addWidget(self.follow_path)
        row.addWidget(self.click)
        for axis, box in enumerate(self.pair):
            box.setPrefix("x")
            box.setKeyboardTracking(False)
            box.setToolTip(f"The parameter on the {('horizontal', 'vertical')[axis]} axis")
            box.valueChanged.connect(lambda number, axis=axis: self._pick(axis, number - 1))

    def follow(self, dim: int, is_robot: bool) -> None:
        view = self._workspace.view
        self.layer.setVisible(is_robot)
        self.layer.setCurrentText(view.layer.title())
        self.fit.setVisible(view.limits is not None)
        self.follow_path.setChecked(view.follow_path)
        self._pair_label.setVisible(dim > 2)
        for box, index in zip(self.pair, view.pair, strict=True):
            box.blockSignals(True)
            box.setVisible(dim > 2)
            box.setRange(1, dim)
            box.setValue(index + 1)
            box.blockSignals(False)
        clicks = list(CLICKS)[: 2 + is_robot]
        if self.click.count() != len(clicks):
            self.click.clear()
            for click in clicks:
                self.click.addItem(CLICKS[click], click)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.follow_path.setText("Zoom to path" if self.width() > theme.px(350) else "Zoom")

    def _pick(self, axis: int, index: int) -> None:
        pair = list(self._workspace.view.pair)
        if index == pair[1 - axis]:  # asking for the other axis's parameter swaps the two
            pair[1 - axis] = pair[axis]
        pair[axis] = index
        self._workspace.look(pair=tuple(pair))
