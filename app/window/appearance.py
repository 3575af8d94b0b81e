"""The View menu: layouts, panels, theme and projector mode, all remembered between launches."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QCoreApplication, QEvent, QObject, QSettings, QSize, Qt
from PySide6.QtGui import QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu

from app.scenes.layouts import PRESETS
from app.theme import PROJECTOR_SCALE, theme
from app.window.docked import DockedWindow
from app.window.docks import arrange
from app.window.memory import recalled
from app.window.menus import add_action

_THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


class _Before(NamedTuple):
    docks: QByteArray
    preset: str
    state: Qt.WindowState
    size: QSize


class Appearance(QObject):
    def __init__(self, window: DockedWindow, menu: QMenu, memory: QSettings) -> None:
        super().__init__(window)
        self._window, self._memory = window, memory
        self.theme_name = "system"
        self._before_projector: _Before | None = None
        self._awaited: _Before | None = None  # until the window is back at its size

        for number, name in enumerate(PRESETS, start=1):
            use = partial(self.use_preset, name)
            add_action(menu, f"layout {name}", f"&{name.title()} layout", use, f"Ctrl+{number}")
        add_action(menu, "reset layout", "R&eset the layout", self.reset, "Ctrl+0")
        panels = menu.addMenu("Pa&nels")
        for dock in window.docks.values():
            panels.addAction(dock.toggleViewAction())
            dock.toggleViewAction().triggered.connect(dock.raise_)
        menu.addSeparator()
        look = window.workspace.look

        def follow_path() -> None:
            look(follow_path=not window.workspace.view.follow_path, limits=None)

        add_action(menu, "follow path", "&Zoom to the path", follow_path, "Z")
        add_action(
            menu, "fit", "&Fit the density", lambda: look(follow_path=False, limits=None), "F"
        )

        def switch_space() -> None:
            look(space="reported" if window.workspace.projection.sampled else "sampled")

        add_action(
            menu, "space", "&Switch between the reported and sampled spaces", switch_space, "S"
        )
        menu.addSeparator()
        themes, group = menu.addMenu("T&heme"), QActionGroup(self)
        for name, text in _THEMES.items():
            action = add_action(themes, f"theme {name}", text, partial(self.use_theme, name))
            action.setCheckable(True)
            group.addAction(action)
        add_action(menu, "projector", "&Projector mode", self.toggle_projector, "F11")
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    @property
    def is_projector(self) -> bool:
        return self._before_projector is not None

    def recall(self) -> None:
        memory, window = self._memory, self._window
        name, preset = (recalled(memory, key, "").strip().lower() for key in ("theme", "preset"))
        self.use_theme(name if name in _THEMES else "system")
        window.restoreGeometry(recalled(memory, "geometry", QByteArray()))
        self.use_preset(preset if preset in PRESETS else "overview")
        window.restoreState(recalled(memory, "docks", QByteArray()))

    def remember(self) -> None:
        """Projector mode is for one lecture, so what stood before it is what is kept."""
        window = self._window
        docks, preset, *_ = self._before_projector or self._now()
        for key, value in {"theme": self.theme_name, "docks": docks, "preset": preset}.items():
            self._memory.setValue(key, value)
        if not self.is_projector:
            self._memory.setValue("geometry", window.saveGeometry())

    def use_preset(self, name: str) -> None:
        self._window.preset, self._awaited = name, None
        arrange(self._window, self._window.docks, PRESETS[name])

    def reset(self) -> None:
        if self._window.workspace.fit:
            self._window.lay_out_fit()
        else:
            self.use_preset("overview")

    def use_theme(self, name: str) -> None:
        self.theme_name = name
        self._window.action(f"theme {name}").setChecked(True)
        self._restyle()

    def toggle_projector(self) -> None:
        """Large type needs room, so the crowded overview gives way to the teaching layout."""
        window = self._window
        if self._before_projector is None:
            self._before_projector = self._now()
            self._restyle()
            window.showFullScreen()
            if window.preset == "overview" and not window.workspace.fit:
                self.use_preset("teach")
        else:
            before, self._before_projector = self._before_projector, None
            self._window.preset = before.preset
            self._restyle()
            window.clock.refresh_all()  # so that the panels' least sizes shrink first
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            window.restoreState(before.docks)
            if window.size() != before.size:
                self._awaited = before
                window.installEventFilter(self)
            window.setWindowState(before.state)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Docks that were restored in the large window lose their proportions as it shrinks."""
        if self._awaited and event.type() == QEvent.Type.Resize:
            self._window.restoreState(self._awaited.docks)
            self._window.removeEventFilter(self)
        return False

    def _now(self) -> _Before:
        window = self._window
        return _Before(window.saveState(), self._window.preset, window.windowState(), window.size())

    def _restyle(self) -> None:
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = is_dark if self.theme_name == "system" else self.theme_name == "dark"
        theme.apply(dark, PROJECTOR_SCALE if self.is_projector else 1.0)
