"""The controls above the density: which pair, which layer, and what a click does."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QWidget

from app.panels.base import plain_label
from app.panels.picker import ParameterPicker
from app.panels.widgets import GAP, in_row, tool_button
from app.state.density.projection import Projection
from app.state.density.spaces import parameter_of
from app.state.workspace import Workspace
from app.theme import theme

_FOLLOW = "Keep the transition in hand large (Z)"
CLICKS = {"start": "Click: start", "replay": "Click: replay", "pin": "Click: pin"}


def _room_for(control: QWidget) -> int:
    return control.sizeHint().width() + 3


class DensityBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._wanted: list[QWidget] = []
        self.click, self.layer = QComboBox(), QComboBox()
        self.click.setToolTip(
            "What a plain click does. Ctrl+click always replays the nearest draw, and a "
            "right-click pins a robot's gains. Scroll to zoom, and drag to pan."
        )
        self.click.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.click.setMinimumWidth(60)
        self.layer.addItems(["Posterior", "Likelihood", "Prior"])
        self.layer.setToolTip("The posterior is the prior times the likelihood.")
        self.layer.activated.connect(lambda: workspace.look(layer=self.layer.currentText().lower()))
        self.follow_path = tool_button("Zoom to path", _FOLLOW, toggles=True)
        self.follow_path.setMinimumWidth(30)
        self.follow_path.clicked.connect(lambda: workspace.toggle_framing())
        self.fit = tool_button("Fit", "Undo zooming and panning (F)")
        self.fit.clicked.connect(lambda: workspace.look(limits=None))
        self.pair = [ParameterPicker(f"The {way} parameter") for way in ("horizontal", "vertical")]
        self._pair_label = plain_label("×", "muted")
        self.space = QComboBox()
        self.space.addItems(["Reported", "Sampled"])
        self.space.setAccessibleName("Space")
        self.space.setMinimumWidth(50)
        self.space.setToolTip(
            "The space of every plot and sentence: the parameters as they are reported, or the "
            "coordinates that the sampler moves in (S)"
        )
        self.space.activated.connect(lambda: workspace.look(space=self.space.currentText().lower()))

        left = self.layer, self.pair[0], self._pair_label, self.pair[1], self.space
        right = self.fit, self.follow_path, self.click
        in_row(*left, GAP, *right, on=self, margins=(6, 0, 6, 0), spacing=3)
        for widget in left:
            widget.hide()  # until there is a target
        for axis, box in enumerate(self.pair):
            box.picked.connect(partial(self._pick, axis))
            box.refused.connect(workspace.tell)

    def follow(self, names: tuple[str, ...], projection: Projection) -> None:
        view, target = self._workspace.view, projection.target
        is_robot, has_choice = bool(target and target.log_prior), len(names) > 2
        self.space.setVisible(bool(projection.space))
        self.space.setCurrentIndex(int(projection.sampled))
        self.layer.setVisible(is_robot)
        self.layer.setCurrentText(view.layer.title())
        self.fit.setVisible(view.limits is not None)
        self.follow_path.setChecked(self._workspace.frames_path)
        for widget in (*self.pair, self._pair_label):
            widget.setVisible(has_choice and not projection.is_line)
        for box, index in zip(self.pair, projection.pair, strict=True):
            box.offer(names, index)
        self._wanted = [self.follow_path] if target else []
        if self._workspace.sampling:
            self._wanted.append(self.click)
        clicks = list(CLICKS)[: 2 + is_robot]
        if self.click.count() != len(clicks):
            self.click.clear()
            for click in clicks:
                self.click.addItem(CLICKS[click], click)
        self._fit_words()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_words()

    def _fit_words(self) -> None:
        """The last two controls have keys too, and so give way where there is no room for them."""
        first = (self.layer, *self.pair, self._pair_label, self.space, self.fit)
        room = self.width() - 12 - sum(_room_for(it) for it in first if not it.isHidden())
        is_wide = self.width() > theme.px(350 + 200 * (not self.pair[0].isHidden()))
        self.follow_path.setText("Zoom to path" if is_wide else "Zoom")
        for control in (self.follow_path, self.click):
            room -= _room_for(control)
            control.setVisible(control in self._wanted and room >= 0)

    def _pick(self, axis: int, index: int) -> None:
        projection = self._workspace.projection
        pair = list(projection.pair)
        if index == pair[1 - axis]:  # asking for the other axis's parameter swaps the two
            pair[1 - axis] = pair[axis]
        pair[axis] = index
        if projection.sampled and projection.target:
            pair = [parameter_of(projection.target, each) for each in pair]
        self._workspace.look(pair=tuple(pair), limits=None)
