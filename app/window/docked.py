"""A window of docked panels, with their clock and their layout. Its menus build on this."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QTabBar, QTabWidget

from app.lessons.playback import Tutor
from app.panels.dialogs import may_run
from app.scenes.dock_lists import Box, beside_lesson, from_lists, lists_of
from app.scenes.format import SceneLayout
from app.scenes.layouts import FIT, PANELS, PRESETS
from app.state.editor import Editor
from app.state.fits import Fits
from app.state.tasks import Tasks
from app.state.workspace import Workspace
from app.window.docks import Dock, arrange, tidy_tabs
from app.window.frames import FrameClock
from sim.draws import Draws

# These panels take room only while they apply.
_APPLIES: dict[str, Callable[[Workspace, Editor], bool]] = {
    "model": lambda _, editor: editor.is_in_use,
    "pairs": lambda workspace, _: bool(
        workspace.draws and (len(workspace.draws.names) > 2 or workspace.view.pairs)
    ),
    "evidence": lambda workspace, _: workspace.finding is not None,
}
# And these, while a fit is open.
_APPLIES_TO_FIT: dict[str, Callable[[Workspace, Draws], object]] = {
    **dict.fromkeys(("settings", "robot"), lambda *_: False),
    **dict.fromkeys(("step", "tree"), lambda workspace, _: workspace.player),
    "truth": lambda workspace, fit: fit.truth.known and not workspace.player,
    "rank": lambda _, fit: fit.chains > 1,
    "energy": lambda _, fit: "energy" in fit.statistics,
    "warmup": lambda _, fit: fit.warmup and "step_size" in fit.statistics,
}


class DockedWindow(QMainWindow):
    def __init__(self, workspace: Workspace, memory: QSettings) -> None:
        super().__init__()
        self.workspace, self.memory, self.preset = workspace, memory, "overview"
        self.tasks = Tasks(workspace.jobs)
        self.tutor = Tutor(workspace, self.tasks, self._lay_out_lesson)
        self.editor = Editor(workspace)
        self.fits = Fits(workspace, self.tasks, self.lay_out_fit)
        self._before_fit: tuple[QByteArray, str, dict[str, bool]] | None = None
        workspace.ask_to_run = partial(may_run, self)
        self._withheld = dict.fromkeys(_APPLIES, False)  # and whether each was in front
        self._before_lesson: SceneLayout | None = None
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        more: dict[str, list[object]] = {"lesson": [self.tutor], "model": [self.editor]}
        self.docks = {name: Dock(name, self, workspace, *more.get(name, ())) for name in PANELS}
        self.clock = FrameClock(workspace, self.docks.values(), self.each_frame, self)

        tidy = QTimer(self, singleShot=True, interval=0)
        tidy.timeout.connect(lambda: tidy_tabs(self, self.docks))
        for dock in self.docks.values():
            for signal in (dock.visibilityChanged, dock.topLevelChanged, dock.dockLocationChanged):
                signal.connect(lambda _: tidy.start())

    def each_frame(self) -> None:
        self.tutor.tick()
        self.editor.tick()
        self.fits.tick()
        if self._before_fit and not self.workspace.fit:
            self.leave_fit_layout()
        if self.workspace.front == "evidence" and self.workspace.finding:
            self._seat_evidence()
        self._fit_panels()
        self._bring_forward()

    def lay_out_fit(self) -> None:
        """The layout from before comes back when the fit is left."""
        self.tutor.close()
        self._before_fit = self._before_fit or (self.saveState(), self.preset, self._withheld)
        arrange(self, self.docks, FIT)
        self._withheld = {}
        self._fit_panels()
        self._withheld["evidence"] = True

    def leave_fit_layout(self) -> None:
        if self._before_fit:
            (state, self.preset, self._withheld), self._before_fit = self._before_fit, None
            self.restoreState(state)
        for name in self._withheld.keys() & _APPLIES_TO_FIT:
            self.docks[name].show()

    def _seat_evidence(self) -> None:
        """It opens beside the density, where it has room and hides no finding."""
        dock, density, findings = (self.docks[it] for it in ("evidence", "density", "warnings"))
        is_placed = dock.isVisible() and findings not in self.tabifiedDockWidgets(dock)
        if not (is_placed or dock.isFloating() or density.isFloating()) and density.isVisible():
            self.tabifyDockWidget(density, dock)
            findings.raise_()

    def _bring_forward(self) -> None:
        """A panel that is asked for waits until it applies."""
        name = self.workspace.front
        if name and self.docks[name].toggleViewAction().isVisible():
            self.workspace.front = ""
            self.show_panel(name)

    def use_preset(self, name: str) -> None:
        self.lay_out(SceneLayout.of(preset=name))

    def _fit_panels(self) -> None:
        workspace, fit = self.workspace, self.workspace.fit
        wanted = {name: applies(workspace, self.editor) for name, applies in _APPLIES.items()}
        wanted |= {
            name: not fit or bool(it(workspace, fit)) for name, it in _APPLIES_TO_FIT.items()
        }
        for name, is_wanted in wanted.items():
            dock = self.docks[name]
            dock.toggleViewAction().setVisible(is_wanted)
            if is_wanted and name in self._withheld:
                fronts = [each for each in self.docks.values() if each.is_seen]
                dock.show()
                for front in [dock] if self._withheld.pop(name) else fronts:
                    front.raise_()
            elif not (is_wanted or dock.isHidden()):
                is_awaited = dock.is_seen and workspace.building and name != "evidence"
                if not is_awaited:  # or the layout would jump twice
                    self._withheld[name] = dock.is_seen and self.isVisible()
                    dock.hide()

    def action(self, name: str) -> QAction:
        found = self.findChild(QAction, name)
        assert found is not None, name
        return found

    def show_panel(self, name: str) -> None:
        self.docks[name].show()
        self.docks[name].raise_()

    def current_layout(self) -> SceneLayout:
        docks = self.docks
        seen = {name: dock for name, dock in docks.items() if dock.is_seen}
        bars = self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
        tab_height = min((bar.height() for bar in bars if bar.isVisible()), default=0)
        boxes, front = [], []
        for name, dock in seen.items():
            if not dock.isFloating():
                group, at = [dock, *self.tabifiedDockWidgets(dock)], dock.geometry()
                tabs = [key for key, each in docks.items() if each in group and each.isVisible()]
                top = at.top() - tab_height * (len(tabs) > 1)
                if self.workspace.spec.model is None:  # release 1.0 can then open the scene
                    tabs = [key for key in tabs if key == name or key not in _APPLIES]
                if not (
                    tabs := [key for key in tabs if key != "evidence"]
                ):  # a scene has no finding
                    continue
                boxes.append(Box(" ".join(tabs), (at.left(), at.right()), (top, at.bottom())))
                front += [name] * (name in tabs[1:])
        return SceneLayout.of(
            preset=None if self.preset == "model" and not self.editor.is_in_use else self.preset,
            docks=lists_of(boxes) if boxes else None,
            front=front,
            floating=[name for name, dock in seen.items() if dock.isFloating()],
        )

    def lay_out(self, wanted: SceneLayout, with_lesson: bool = False) -> None:
        preset = wanted.preset or ("teach" if with_lesson else None)
        layout = from_lists(wanted.docks) if wanted.docks else preset and PRESETS[preset]
        if preset:
            self.preset = preset
        if layout:
            self._withheld, self._before_fit = {}, None
            arrange(self, self.docks, beside_lesson(layout) if with_lesson else layout)
        for name in wanted.floating:
            self.docks[name].setFloating(True)
        for name in (*wanted.floating, *wanted.front):
            self.show_panel(name)

    def _lay_out_lesson(self, page: SceneLayout | None) -> None:
        """The layout from before a lesson comes back when it closes."""
        if page is not None:
            self._before_lesson = self._before_lesson or self.current_layout()
            self.lay_out(page, with_lesson=True)
        elif self._before_lesson is not None:
            self.lay_out(self._before_lesson)
            self._before_lesson = None
