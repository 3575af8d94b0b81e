"""Projector mode: pictures and words fill the screen, and the controls come when called."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QObject, QPoint, QSize, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QLineEdit, QTabBar, QToolBar, QToolTip, QWidget

from app.scenes.layouts import PRESETS, from_lists
from app.theme import projector_scale
from app.window.arranger import Arrangement
from app.window.docked import DockedWindow

_HINT = "T, or the pointer at the top edge, calls the controls. Esc leaves."
_EDGE, _REST_SECONDS = 4, 4.0
_UNLIMITED = 16_777_215  # Qt's own greatest height
_NO_TABS = "QTabBar::tab { max-height: 0; height: 0; padding: 0; border: none; color: transparent }"
_CHILDREN = Qt.FindChildOption.FindDirectChildrenOnly


class Projector(QObject):
    """The type is the whole application's, so the study windows come and go with the main one."""

    def __init__(self, window: DockedWindow, restyle: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._restyle = window, restyle
        self.before: Arrangement | None = None  # the layout, if it gave way
        self._states: dict[QWidget, Qt.WindowState] = {}
        self._settings_were_open = self._is_pinned = False
        self._pointer, self._rests_at = QPoint(), 0.0
        self._size = QSize()
        self.has_controls = True

    @property
    def is_on(self) -> bool:
        return self._window.is_projected

    @property
    def scale(self) -> float:
        return projector_scale(self._size) if self.is_on else 1.0

    def screen_size(self) -> QSize:
        return (QApplication.activeWindow() or self._window).screen().size()

    def toggle(self) -> None:
        front = QApplication.activeWindow() or self._window
        if self.is_on:
            self._leave()
        else:
            self._enter()
            screen = front.screen().geometry()  # the hint keeps off a lesson's words, on the left
            place = screen.topLeft() + QPoint(screen.width() // 2, 0)
            QToolTip.showText(place, _HINT, None, msecShowTime=4000)
        front.raise_()
        front.activateWindow()

    def toggle_controls(self) -> None:
        if self.is_on:
            self._is_pinned = not self.has_controls
            self._show_controls(self._is_pinned)

    def tick(self) -> None:
        if not self.is_on:
            return
        for window in self._windows():
            if window not in self._states:
                self._states[window] = window.windowState()
                window.showFullScreen()
                self._show_controls(self.has_controls)
        front, pointer = QApplication.activeWindow() or self._window, QCursor.pos()
        has_moved, self._pointer = pointer != self._pointer, pointer
        if has_moved or self._is_in_use():
            self._rests_at = monotonic() + _REST_SECONDS
        at = front.mapFromGlobal(pointer)
        if has_moved and not self.has_controls and front.rect().contains(at) and at.y() < _EDGE:
            self._show_controls(True)
        elif self.has_controls and not self._is_pinned and monotonic() > self._rests_at:
            self._show_controls(False)
        self._fold_tabs()

    def _enter(self) -> None:
        """Large type needs room, so the overview gives way to the teaching layout."""
        window, arranger = self._window, self._window.arranger
        window.leave_cure_layout()
        self._size, self._pointer, self._is_pinned = self.screen_size(), QCursor.pos(), False
        if arranger.shape is None and (docks := window.current_layout().docks):
            arranger.shape = from_lists(docks)
        self._settings_were_open = window.docks["settings"].is_seen
        window.is_projected = True
        if window.preset == "overview" and window.workspace.can_sample and not window.tutor.lesson:
            self.before = arranger.save()
            window.use_preset("teach")
        window.lay_out_lesson_again()
        self._show_controls(False)
        self._restyle()
        self.tick()

    def _leave(self) -> None:
        window, before, self.before = self._window, self.before, None
        window.is_projected = False
        self._show_controls(True)
        self._restyle()
        window.lay_out_lesson_again()
        if before and window.arranger.shape is PRESETS["teach"]:
            window.arranger.restore(before)
        elif self._settings_were_open:
            window.docks["settings"].show()
        window.clock.refresh_all()  # so that the panels' least sizes shrink first
        for each in self._windows():
            each.setWindowState(self._states.get(each, Qt.WindowState.WindowNoState))
        self._states = {}

    def _windows(self) -> list[QWidget]:
        children = self._window.findChildren(QWidget, options=_CHILDREN)
        studies = (each for each in children if each.windowType() == Qt.WindowType.Window)
        return [self._window, *(each for each in studies if each.isVisible())]

    def _is_in_use(self) -> bool:
        return bool(
            QApplication.activePopupWidget()
            or QApplication.activeModalWidget()
            or isinstance(QApplication.focusWidget(), QLineEdit)
            or self._window.docks["settings"].is_seen
        )

    def _show_controls(self, shown: bool) -> None:
        """The strips lose their height and are not hidden, or their keys would stop working."""
        window, self.has_controls = self._window, shown
        bars = [bar for bar in window.findChildren(QToolBar) if bar.objectName() != "notice"]
        for strip in (window.menuBar(), window.statusBar(), *bars):
            strip.setMaximumHeight(_UNLIMITED if shown else 0)
        for dock in window.docks.values():
            dock.title.set_bare(not shown)
        for study in self._windows()[1:]:
            for part in study.findChildren(QWidget):
                if part.property("control"):
                    part.setVisible(shown)
        if not shown:
            window.docks["settings"].hide()
        self._fold_tabs()

    def _fold_tabs(self) -> None:
        """Qt makes tab bars as it needs them."""
        look = "" if self.has_controls else _NO_TABS
        for bar in self._window.findChildren(QTabBar, options=_CHILDREN):
            if bar.styleSheet() != look:
                bar.setStyleSheet(look)
                bar.setMaximumHeight(_UNLIMITED if self.has_controls else 0)
