"""A window of docked panels, with their clock and their layout. Its menus build on this."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QTabBar, QTabWidget

from app.lessons.playback import Stage, Tutor
from app.panels.dialogs import may_run
from app.scenes.format import SceneLayout
from app.scenes.layouts import (
    CURE,
    FIT,
    PANELS,
    PRESETS,
    Box,
    beside_lesson,
    beside_source,
    from_lists,
    lists_of,
    stands_alone,
)
from app.state.applicable import applicable_panels
from app.state.editor import Editor
from app.state.fits import Fits
from app.state.tasks import Tasks
from app.state.workspace import Workspace
from app.window.arranger import Arrangement, Arranger
from app.window.docks import Dock, tidy_tabs
from app.window.frames import FrameClock

_OF_MANY_DRAWS = ("trace", "autocorrelation", "ess", "rank", "truth")


class DockedWindow(QMainWindow):
    def __init__(self, workspace: Workspace, saved_settings: QSettings) -> None:
        super().__init__()
        self.workspace, self.saved_settings = workspace, saved_settings
        self.tasks = Tasks(workspace.jobs)
        self.tutor = Tutor(workspace, self.tasks, self._lay_out_lesson)
        self.editor = Editor(workspace, Path(saved_settings.fileName()).with_name("unsaved"))
        self.fits = Fits(workspace, self.tasks, self.lay_out_fit)
        self._before_fit: Arrangement | None = None
        workspace.ask_to_run = partial(may_run, self)
        self._before_cure: Arrangement | None = None
        self._before_lesson: Arrangement | None = None
        self.is_projected = False
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        more: dict[str, list[object]] = {
            "lesson": [self.tutor],
            "model": [self.editor],
            "cure": [self.editor],
        }
        self.docks = {name: Dock(name, self, workspace, *more.get(name, ())) for name in PANELS}
        self.arranger = Arranger(self, self.docks)
        self.clock = FrameClock(workspace, self.docks.values(), self.each_frame, self)

        tidy = QTimer(self, singleShot=True, interval=0)
        tidy.timeout.connect(lambda: tidy_tabs(self, self.docks))
        for dock in self.docks.values():
            for signal in (dock.visibilityChanged, dock.topLevelChanged, dock.dockLocationChanged):
                signal.connect(lambda _: tidy.start())

    @property
    def preset(self) -> str:
        return self.arranger.preset

    def each_frame(self) -> None:
        self.workspace.cures.is_automatic = self.clock.is_running and not self.tutor.lesson
        self._follow_cure()
        self.tutor.tick()
        self.editor.tick()
        self.fits.tick()
        if self.workspace.can_sample:
            self.leave_fit_layout()
        if self.arranger.shape is PRESETS["model"] and not (
            self.editor.is_in_use or self.workspace.building
        ):
            self.use_preset("teach" if self.is_projected else "overview")
        if self.workspace.front == "evidence" and self.workspace.finding:
            self.leave_cure_layout()
            self._place_evidence()
        self._fit_panels()
        self._bring_forward()
        self.arranger.keep_shares()

    def _follow_cure(self) -> None:
        """A cure needs most of the window. The layout from before comes back when it closes."""
        cures = self.workspace.cures
        if self._before_cure and (not cures.is_shown or self.docks["cure"].isHidden()):
            self.leave_cure_layout()
        elif cures.is_open and cures.is_shown and not self._before_cure:
            self._before_cure = self.arranger.save()
            self.arranger.arrange(CURE, folded=True)
            self.workspace.point_to_lines()

    def leave_cure_layout(self) -> None:
        if self._before_cure:
            self.workspace.cures.put_away()
            self.arranger.restore(self._before_cure)
            self._before_cure = None

    def lay_out_fit(self) -> None:
        """The layout from before comes back when the fit is left."""
        self.leave_cure_layout()
        self.tutor.close()
        self._before_fit = self._before_fit or self.arranger.save()
        self.arranger.arrange(FIT, folded=True)
        self._fit_panels()
        self.arranger.withheld |= {"evidence": True, "step": True}

    def leave_fit_layout(self) -> None:
        if self._before_fit:
            self.leave_cure_layout()
            self.arranger.restore(self._before_fit)
            self._before_fit = None

    def _place_evidence(self) -> None:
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
        applicable = applicable_panels(self.workspace, self.editor)
        if self._takes_turns:
            applicable["step"] = self.tutor.is_narrating
        if (
            self.is_projected
            and self.tutor.is_narrating
            and self.tutor.stage is not Stage.EXPLAINING
        ):
            applicable |= dict.fromkeys(_OF_MANY_DRAWS, False)  # the step is the picture
        self.arranger.show_only(applicable, self.workspace.building and not self._takes_turns)

    @property
    def _takes_turns(self) -> bool:
        """At a projector, a lesson's narration leaves the pictures the whole height."""
        return bool(self.is_projected and self.tutor.lesson and self.tutor.page.can_take_turns)

    def action(self, name: str) -> QAction:
        found = self.findChild(QAction, name)
        assert found is not None, name
        return found

    def show_panel(self, name: str) -> None:
        self.docks[name].show()
        self.docks[name].raise_()

    def toggle_settings(self) -> None:
        if self.docks["settings"].is_seen:
            self.docks["settings"].hide()
        else:
            self.show_panel("settings")

    def show_narration(self) -> None:
        """For a step that the user took. A closed panel stays closed, and a lesson as it is."""
        if not (self.docks["step"].isHidden() or self.tutor.lesson):
            self.docks["step"].raise_()

    def lay_out_lesson_again(self) -> None:
        if self.tutor.lesson:
            self.lay_out(self.tutor.page.scene.layout, with_lesson=True)

    def current_layout(self) -> SceneLayout:
        if self._before_cure:  # a scene has no cure
            return SceneLayout.of(preset="model")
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
                tabs = [key for key in tabs if key not in ("evidence", "cure")]  # nor a finding
                if not tabs:
                    continue
                boxes.append(Box(" ".join(tabs), (at.left(), at.right()), (top, at.bottom())))
                front += [name] if name in tabs[1:] else []
        return SceneLayout.of(
            preset=None if self.preset == "model" and not self.editor.is_in_use else self.preset,
            docks=lists_of(boxes) if boxes else None,
            front=front,
            floating=[name for name, dock in seen.items() if dock.isFloating()],
        )

    def lay_out(self, wanted: SceneLayout, with_lesson: bool = False) -> None:
        self.leave_cure_layout()
        preset = wanted.preset or ("teach" if with_lesson else None)
        layout = from_lists(wanted.docks) if wanted.docks else preset and PRESETS[preset]
        self.arranger.preset = preset or self.preset
        if layout:
            self._before_fit = None
            has_source = self.tutor.lesson and self.tutor.page.scene.run.code
            if with_lesson and has_source and stands_alone(layout, "step"):
                layout = beside_source(layout)
            elif with_lesson:
                layout = beside_lesson(layout, self.is_projected, self._takes_turns)
            self.arranger.arrange(layout, folded=not (wanted.docks or with_lesson))
        for name in wanted.floating:
            self.docks[name].setFloating(True)
        for name in (*wanted.floating, *wanted.front):
            self.show_panel(name)

    def _lay_out_lesson(self, page: SceneLayout | None) -> None:
        """The layout from before a lesson comes back when it closes."""
        self.leave_cure_layout()
        if page is not None:
            self._before_lesson = self._before_lesson or self.arranger.save()
            self.lay_out(page, with_lesson=True)
        elif self._before_lesson is not None:
            self.arranger.restore(self._before_lesson)
            self._before_lesson = None
