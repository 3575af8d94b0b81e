"""The main window. It joins the parts, and owns nothing that a panel draws."""

from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEvent, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

from app.panels.dialogs import Button, ask, ask_to_abandon
from app.panels.model.saving import RERUN_KEYS, save_model
from app.state.workspace import Workspace
from app.window.appearance import Appearance
from app.window.docked import DockedWindow
from app.window.docks import focus_by_keyboard_only
from app.window.exports import Exports
from app.window.fit_bar import FitBar
from app.window.guide import Guide
from app.window.help import fill_help_menu
from app.window.lessons import fill_lesson_menu
from app.window.menus import add_action, fill_run_menu, fill_study_menu
from app.window.models import fill_example_menu, rerun_model, show_model
from app.window.opening import Opening
from app.window.own_sampler import write_starter
from app.window.progress import ProgressStrip
from app.window.scenes import save_scene
from app.window.status import NoticeBar, Status
from app.window.toolbar import Toolbar
from app.window.unsaved import Typed, Unsaved
from sim.spec import RunSpec

if TYPE_CHECKING:
    from app.panels.findings.panel import FindingsPanel
    from app.panels.settings import SettingsPanel

_SIZE, _FRAME = QSize(1560, 940), QSize(8, 40)
_Key = Qt.Key
_CONTROL_KEYS = {_Key.Key_Space, _Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End}
_NARRATED = (
    *(f"{way} {size}" for way in ("forward", "back") for size in ("event", "doubling")),
    *("next divergence", "previous divergence", "rewind", "what if"),
)


class MainWindow(DockedWindow):
    """Nothing is sampled until `begin`. `saved_settings` keeps the layout between launches."""

    closing = Signal()  # all that must be saved has been; what is left is to wait for threads

    def __init__(self, workspace: Workspace, saved_settings: QSettings) -> None:
        super().__init__(workspace, saved_settings)
        self.setWindowTitle("Leapscope")
        self.resize(_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.unsaved = Unsaved(workspace, self.editor)
        bar = self.menuBar()
        files = bar.addMenu("&File")
        self.opening = Opening(self, files)
        fill_example_menu(files.addMenu("Open an e&xample model"), self)
        add_action(files, "new sampler", "&New sampler…", lambda: write_starter(self))
        save = partial(save_scene, self, self.opening.remember)
        add_action(files, "save scene", "&Save the scene…", save, "Ctrl+S")
        files.addSeparator()
        Exports(self, files)
        files.addSeparator()
        add_action(files, "quit", "&Quit", self._quit, "Ctrl+Q")
        fill_run_menu(runs := bar.addMenu("&Run"), workspace, self.tasks, self.fits)
        add_action(runs, "rerun", "Run the &model", partial(rerun_model, self), *RERUN_KEYS)
        self.appearance = Appearance(self, bar.addMenu("&View"), saved_settings)
        fill_study_menu(bar.addMenu("&Study"), workspace, self)
        fill_lesson_menu(bar.addMenu("&Lessons"), self, self.opening)
        fill_help_menu(bar.addMenu("&Help"), self)
        self.toolbar, self.notices = Toolbar(workspace, self.action), NoticeBar(workspace)
        self.status = Status(workspace, self._show_findings, lambda: self.fits.is_opening)
        self.progress = ProgressStrip(self.tasks, self.status)
        self.fit_bar = FitBar(self)
        self.addToolBar(self.toolbar)
        self.addToolBar(self.fit_bar)
        self.addToolBarBreak()
        self.guide = Guide(self)
        self.addToolBar(self.guide)
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.notices)
        self.setStatusBar(self.status)
        for strip in (self.toolbar, self.fit_bar, self.guide, self.notices, self.status):
            focus_by_keyboard_only(strip)
        for name in _NARRATED:
            self.action(name).triggered.connect(self.show_narration)
        self._model_layout = self.action("layout model")
        self.toolbar.target.activated.connect(self._offer_formula)
        QShortcut(QKeySequence("Esc"), self, self._on_escape)

        self.appearance.recall()
        self.each_frame()
        self.setFocus()

    def begin(self, draws: int = 0) -> None:
        """Start the clock, and the workspace's run, with a head start of `draws`, unless one
        is on its way."""
        if self.workspace.draws is None and not self.workspace.building:
            if draws:
                self.workspace.open_calmly(draws)
            else:
                self.workspace.start(self.workspace.spec)
        self.clock.start()
        self.unsaved.offer(self, self._restore)

    def each_frame(self) -> None:
        super().each_frame()
        for strip in (self.toolbar, self.fit_bar, self.guide, self.notices, self.status):
            strip.refresh()
        self.progress.refresh()
        self.unsaved.tick()
        self._model_layout.setVisible(self.editor.is_in_use)
        self.appearance.projector.tick()

    def _show_findings(self, is_forecast: bool) -> None:
        self.show_panel("warnings")
        cast("FindingsPanel", self.docks["warnings"].panel).scroll_to(is_forecast)

    def _restore(self, typed: Typed) -> None:
        self.workspace.typed_formula = typed.formula
        if typed.edits:
            self.editor.restore(typed.edits)
            show_model(self)
        else:
            self.workspace.start(RunSpec.of(target="formula"), lambda _: self._offer_formula())

    def _offer_formula(self) -> None:
        """What is typed next is the formula, and not a string of single-key shortcuts."""
        if self.workspace.spec.formula is not None:
            self.show_panel("settings")
            cast("SettingsPanel", self.docks["settings"].panel).edit_formula()

    def _on_escape(self) -> None:
        player = self.workspace.player
        if self.workspace.notice:
            self.notices.dismiss()
        elif self.focusWidget() not in (self, None) and _is_by_keyboard(self.focusWidget()):
            self.setFocus()
        elif player and player.what_if:
            player.set_what_if(None)
        elif self.workspace.cures.is_open:
            self.leave_cure_layout()
        elif self.fits.paths:
            self.fits.go_back()
        elif self.appearance.is_projector:
            self.appearance.projector.toggle()
        self.setFocus()

    def event(self, event: QEvent) -> bool:
        # A control that was reached with Tab keeps the keys that work it.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focused = QApplication.focusWidget()
            if event.key() in _CONTROL_KEYS and focused and _is_by_keyboard(focused):
                event.accept()
                return True
        return super().event(event)

    def close_now(self) -> None:
        """Without asking about unfinished work."""
        for task in self.tasks.needing_window:
            task.cancel()
        self.close()

    def _quit(self) -> None:
        if self._may_leave_edits():
            self.close()

    def _may_leave_edits(self) -> bool:
        editor = self.editor
        if editor.file and editor.is_edited:
            text, buttons = f"Save your edits to {editor.file.name}?", Button.Save | Button.Discard
            answer = ask(self, "Leapscope", text, buttons | Button.Cancel, Button.Save)
            if answer == Button.Discard:
                editor.text = editor.saved
            elif answer == Button.Save:
                save_model(self, editor, self.workspace)
        if not (
            editor.is_edited or cast(QGuiApplication, QApplication.instance()).isSavingSession()
        ):
            self.workspace.typed_formula = ""  # the user is leaving it, and is not logging off
        return not editor.is_edited

    def closeEvent(self, event: QCloseEvent) -> None:
        if unfinished := self.tasks.needing_window:
            event.ignore()
            ask_to_abandon(self, unfinished[0].title, self.close_now)
            return
        if event.spontaneous() and not self._may_leave_edits():
            event.ignore()
            return
        self.leave_cure_layout()
        self.leave_fit_layout()
        self.appearance.remember()
        self.saved_settings.sync()
        # Hide first: a compilation cannot be interrupted, and must be waited for.
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if child.isWindow():
                child.close()
        self.hide()
        self.unsaved.close()
        self.closing.emit()
        self.clock.stop()
        self.workspace.close()
        super().closeEvent(event)


def _is_by_keyboard(widget: QWidget) -> bool:
    return widget.focusPolicy() == Qt.FocusPolicy.TabFocus
