"""What stands in the toolbar's place while a fit is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QFontMetrics
from PySide6.QtWidgets import QComboBox, QPushButton, QSizePolicy

from app.panels.base import as_html, plain_label
from app.panels.dialogs import ask_to_open
from app.panels.widgets import FixedBar
from app.state.cursor import place_name
from app.theme import theme
from app.window.docked import DockedWindow
from app.window.fits import fit_menus, sample_model
from app.window.kinds import KINDS, kind_of
from app.window.toolbar import TRANSPORT
from sim.models.data import TABLE_SUFFIXES
from sim.targets.registry import TARGETS


class FitBar(FixedBar):
    def __init__(self, window: DockedWindow) -> None:
        super().__init__("Fit", "fit bar")
        self._window, fits, workspace = window, window.fits, window.workspace
        self._shown: object = None
        self._slots: dict[object, QAction] = {}
        self.back = self._button("← Back to the fit", "Leave the new paths (Esc)", fits.go_back)
        self._transport = [window.action(name) for name in TRANSPORT]
        self.another = self._button(
            "Another path", "From the same draw, with a new momentum", fits.another_path
        )
        self.name, self.about = plain_label(role="heading"), plain_label(role="muted", wrap=True)
        self.name.setMaximumWidth(420)
        self.about.setIndent(6)
        self.about.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.about.setMinimumWidth(1)
        for label in (self.name, self.about):
            self._slots[label] = self.addWidget(label)
        self.launch = self._button(
            "Launch from a divergence",
            "New paths from the next divergent draw (N)",
            partial(fits.launch_from_divergence, 1),
        )
        self.add_model = self._button(
            "Add its model…", "The model, with its data, gives gradients and new paths", self._ask
        )
        self.sample = self._button(
            "Edit and sample the model", "Leave the fit, and try a cure here", self._sample
        )
        self.judge = QComboBox()
        self.judge.setAccessibleName("Truth")
        self.judge.setToolTip("Judge the fit by a built-in target, with its default settings")
        self.judge.addItem("Judge by a target…", "")
        for name, entry in TARGETS.items():
            if "formula" not in entry.defaults:
                self.judge.addItem(entry.title, name)
        self.judge.activated.connect(self._on_judge)
        self._slots[self.judge] = self.addWidget(self.judge)
        self.export = self._button(
            "Export CSV",
            "Write the metrics table to a file",
            lambda: window.action("export metrics").trigger(),
        )
        self.leave = self._button(
            "Close the fit", "Go back to sampling", lambda: workspace.start(workspace.spec)
        )

    def refresh(self) -> None:
        workspace, fits = self._window.workspace, self._window.fits
        fit, model, paths = fits.current, workspace.model, fits.paths
        self.setVisible(fit is not None)
        diverges = bool(fit and any(map(fit.divergences, range(fit.chains))))
        is_judging = workspace.jobs.busy("fit judge")
        state = (workspace.serial if fit else 0, diverges, is_judging, theme.key)
        if state == self._shown:
            return
        self._shown = state
        fit_menus(self._window)
        shown: dict[object, object] = {
            **dict.fromkeys((self.back, self.another), paths),
            **dict.fromkeys((self.name, self.judge, self.export, self.leave), not paths),
            self.launch: model and diverges,
            self.add_model: not model,
            self.sample: model and not paths,
        }
        for widget, applies in shown.items():
            self._slots[widget].setVisible(bool(applies))
        if fit is None:
            return
        self.setIconSize(QSize(theme.px(18), theme.px(18)))
        if self._transport[0] not in self.actions():
            self.insertActions(self._slots[self.another], self._transport)
        self.name.setText(fit.label)
        self.launch.setText("Next divergence" if paths else "Launch from a divergence")
        if not is_judging:
            self.judge.setCurrentIndex(self.judge.findData(fits.judge))
        self.judge.setItemText(0, "No target" if fits.judge else "Judge by a target…")
        about = f"with {model.name}" if model else "draws alone"
        if paths:
            chain, iteration = paths.place
            about = (
                f"New paths from chain {chain + 1}, {place_name(iteration, fit.warmup)}, not the "
                f"original one. {len(paths.diverged)} of {paths.limit} diverge, with {paths.tuned}."
            )
        self.about.setText(about)
        self.about.setFixedHeight(2 * QFontMetrics(theme.font()).lineSpacing() + 2)
        self.about.setToolTip(as_html(about) if paths else "")
        self.about.setStyleSheet(f"color: {theme.colours.ink}" if paths else "")

    def _button(self, text: str, tip: str, do: Callable[[], object]) -> QPushButton:
        button = QPushButton(text)
        button.setToolTip(tip)
        button.clicked.connect(lambda: do())
        self._slots[button] = self.addWidget(button)
        return button

    def _on_judge(self) -> None:
        self._window.fits.judge_by(self.judge.currentData())
        if self.judge.currentData():
            self._window.workspace.front = "truth"

    def _sample(self) -> None:
        with self._window.workspace.reporting_errors():
            sample_model(self._window)

    def _ask(self) -> None:
        kinds = {KINDS[name].title: KINDS[name].suffixes for name in ("model", "data")}
        kinds[KINDS["data"].title] += TABLE_SUFFIXES
        fit = self._window.fits.current
        folder = str(fit.files[0].parent) if fit and fit.files else ""
        if paths := ask_to_open(self._window, "Add the model, and its data", kinds, folder):
            given = {kind_of(path) in ("data", "fit"): path for path in paths}
            self._window.fits.add_model(given.get(False), given.get(True))
