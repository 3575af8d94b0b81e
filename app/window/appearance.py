"""The View menu: layouts, panels, theme and projector mode, all remembered between launches."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt
from PySide6.QtGui import QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu

from app.scenes.layouts import PANELS, PRESETS
from app.theme import theme
from app.window.arranger import Arrangement
from app.window.docked import DockedWindow
from app.window.menus import add_action
from app.window.projector import Projector
from app.window.saved_settings import recalled

_THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


class Appearance(QObject):
    def __init__(self, window: DockedWindow, menu: QMenu, saved_settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._settings = window, saved_settings
        self.theme_name = "system"
        self.projector = Projector(window, self._restyle)

        for number, name in enumerate(PRESETS, start=1):
            use = partial(window.use_preset, name)
            add_action(menu, f"layout {name}", f"&{name.title()} layout", use, f"Ctrl+{number}")
        add_action(menu, "reset layout", "R&eset the layout", self.reset, "Ctrl+0")
        add_action(menu, "settings", "Se&ttings", window.toggle_settings, ",")
        guide = add_action(menu, "guide", "&Guide", self._on_guide)
        guide.setCheckable(True)
        guide.setChecked(True)
        panels = menu.addMenu("Pa&nels")
        for dock in window.docks.values():
            panels.addAction(dock.toggleViewAction())
            dock.toggleViewAction().triggered.connect(dock.raise_)
        menu.addSeparator()
        look = window.workspace.look

        add_action(menu, "follow path", "&Zoom to the path", window.workspace.toggle_framing, "Z")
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
        for action in (
            add_action(menu, "projector", "&Projector mode", self.projector.toggle, "F11"),
            add_action(menu, "controls", "Its &controls", self.projector.toggle_controls, "T"),
        ):
            action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    @property
    def is_projector(self) -> bool:
        return self.projector.is_on

    def recall(self) -> None:
        window, saved = self._window, partial(recalled, self._settings)
        name, preset = (saved(key, "").strip().lower() for key in ("theme", "preset"))
        self.use_theme(name if name in _THEMES else "system")
        window.restoreGeometry(saved("geometry", QByteArray()))
        window.use_preset(preset if preset in PRESETS else "overview")
        shape = window.arranger.shape if saved("shares", "") == "preset" else None
        withheld = {name: False for name in saved("withheld", "").split() if name in PANELS}
        state = saved("docks", QByteArray())
        window.arranger.restore(Arrangement(state, shape, withheld, window.preset))
        window.action("guide").setChecked(saved("guide", "") != "closed")

    def remember(self) -> None:
        """Projector mode is for one lecture, so what stood before it is what is kept."""
        window = self._window
        arrangement = self.projector.before or window.arranger.save()
        for key, value in {
            "theme": self.theme_name,
            "preset": arrangement.preset,
            "docks": arrangement.state,
            "shares": "preset" if arrangement.shape is PRESETS[arrangement.preset] else "own",
            "withheld": " ".join(arrangement.withheld),
            "guide": "open" if window.action("guide").isChecked() else "closed",
        }.items():
            self._settings.setValue(key, value)
        if not self.is_projector:
            self._settings.setValue("geometry", window.saveGeometry())

    def reset(self) -> None:
        if self._window.workspace.can_sample:
            self._window.use_preset("overview")
        else:
            self._window.lay_out_fit()

    def _on_guide(self) -> None:
        """It describes the overview, and so comes with it."""
        window = self._window
        if window.action("guide").isChecked() and window.preset != "overview":
            self.reset()

    def use_theme(self, name: str) -> None:
        self.theme_name = name
        self._window.action(f"theme {name}").setChecked(True)
        self._restyle()

    def _restyle(self) -> None:
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = is_dark if self.theme_name == "system" else self.theme_name == "dark"
        theme.apply(dark, self.projector.scale)
        self._window.action("controls").setVisible(self.is_projector)
