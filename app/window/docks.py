"""The panels by name, each in a dock that builds it when it is first seen, and their layouts."""

from collections.abc import Iterator
from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QDockWidget,
    QMainWindow,
    QSlider,
    QTabBar,
    QWidget,
)

from app.panels.base import Panel
from app.panels.drawing.paint_errors import kept_from_qt
from app.scenes.layouts import PANELS, Layout, Split, panels_in
from app.theme import theme
from app.window.title import TitleBar, toggle_floating

_AREA = Qt.DockWidgetArea.LeftDockWidgetArea
_BUILDERS = {
    "settings": "settings:SettingsPanel",
    "lesson": "lesson:LessonPanel",
    "density": "density.panel:DensityPanel",
    "model": "model.panel:ModelPanel",
    "pairs": "pairs.panel:PairsPanel",
    "intervals": "intervals:IntervalsPanel",
    "step": "step:StepPanel",
    "tree": "transition:TransitionPanel",
    "robot": "robot.panel:RobotPanel",
    "trace": "diagnostics.trace:TracePanel",
    "autocorrelation": "diagnostics.mixing:AutocorrelationPanel",
    "ess": "diagnostics.mixing:EssPanel",
    "rank": "diagnostics.mixing:RankPanel",
    "energy": "diagnostics.dynamics:EnergyPanel",
    "warmup": "diagnostics.warmup:WarmupPanel",
    "truth": "diagnostics.truth:TruthPanel",
    "metrics": "metrics:MetricsPanel",
    "warnings": "findings.panel:FindingsPanel",
    "evidence": "findings.evidence:EvidencePanel",
    "cure": "findings.cure:CurePanel",
}


def new_panel(name: str, *models: object) -> Panel[object]:
    return resolve_name(f"app.panels.{_BUILDERS[name]}")(*models)


def focus_by_keyboard_only(parent: QWidget) -> None:
    """After a click on a control, Space and the arrows should still play and step."""
    for kind in (QAbstractButton, QComboBox, QSlider, QAbstractScrollArea):
        for control in parent.findChildren(kind):
            if control.focusPolicy() != Qt.FocusPolicy.NoFocus:
                control.setFocusPolicy(Qt.FocusPolicy.TabFocus)


class Dock(QDockWidget):
    def __init__(self, name: str, window: QMainWindow, *models: object) -> None:
        """`models` are what its panel is made with."""
        super().__init__(PANELS[name], window)
        self.setObjectName(name)
        self._models = models
        self._panel: Panel[object] | None = None
        self.title = TitleBar(self)
        self.setTitleBarWidget(self.title)
        self.setWidget(QWidget())
        self.setAllowedAreas(_AREA)  # one area, nested freely, fills the window
        self.topLevelChanged.connect(lambda floats: self.setContentsMargins(*[2 * floats] * 4))

    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        """A floating dock has no frame from the system."""
        if self.isFloating():
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), theme.colours.muted)

    @property
    def is_seen(self) -> bool:
        """Open, and not behind another tab: Qt parks those outside the window."""
        return self.isVisible() and (self.isFloating() or self.geometry().right() > 0)

    @property
    def panel(self) -> Panel[object]:
        if self._panel is None:
            self._panel = new_panel(self.objectName(), *self._models)
            self.widget().deleteLater()
            self.setWidget(self._panel)
            self._panel.show()
            if self._panel.controls:
                self.title.carry(self._panel.controls)
            focus_by_keyboard_only(self)
        return self._panel


def tidy_tabs(window: QMainWindow, docks: dict[str, Dock]) -> None:
    """Drop the titles that tabs repeat. A double click on a tab then floats its panel."""
    for dock in docks.values():
        others = window.tabifiedDockWidgets(dock)
        dock.title.set_tabbed(not dock.isFloating() and any(not it.isHidden() for it in others))

    def float_tab(bar: QTabBar, tab: int) -> None:
        for dock in docks.values():
            if dock.windowTitle() == bar.tabText(tab):
                toggle_floating(dock)
                return

    for bar in window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if not bar.accessibleName():
            bar.setAccessibleName("Panels")
            bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            bar.setElideMode(Qt.TextElideMode.ElideNone)
            bar.tabBarDoubleClicked.connect(partial(float_tab, bar))


def arrange(window: QMainWindow, docks: dict[str, Dock], layout: Layout) -> None:
    """Put the docks as `layout` says. Those that it leaves out are closed."""

    def first(part: Layout) -> Dock:
        return first(part.parts[0][1]) if isinstance(part, Split) else docks[part.split()[0]]

    def place(part: Layout) -> None:
        if isinstance(part, str):
            for name in part.split()[1:]:
                window.tabifyDockWidget(first(part), docks[name])
            return
        along = Qt.Orientation.Horizontal if part.across else Qt.Orientation.Vertical
        for (_, before), (_, after) in zip(part.parts, part.parts[1:], strict=False):
            window.splitDockWidget(first(before), first(after), along)
            first(after).show()
        for _, child in part.parts:
            place(child)

    window.setFocus()  # or a control that is hidden would pass the keys on to the toolbar
    for dock in docks.values():
        dock.setFloating(False)
        window.removeDockWidget(dock)
    window.addDockWidget(_AREA, first(layout))
    first(layout).show()
    place(layout)
    height, shown = window.height() - 3 * window.menuBar().sizeHint().height(), panels_in(layout)
    fronts = [front for front, _, _ in _places(layout, 1, 1)]
    for name, dock in docks.items():
        if name not in shown:  # it reopens as a tab beside the last panel
            window.tabifyDockWidget(docks[fronts[-1]], dock)
        dock.setVisible(name in shown)
    tidy_tabs(window, docks)
    for front in fronts:
        docks[front].raise_()
    share_out(window, docks, layout, height)


def share_out(window: QMainWindow, docks: dict[str, Dock], layout: Layout, height: int) -> None:
    names, widths, heights = zip(*_places(layout, window.width(), height), strict=True)
    for sizes, along in ((widths, Qt.Orientation.Horizontal), (heights, Qt.Orientation.Vertical)):
        window.resizeDocks([docks[name] for name in names], [*map(int, sizes)], along)


def _places(layout: Layout, width: float, height: float) -> Iterator[tuple[str, float, float]]:
    """The first panel of each group of tabs, with the group's size."""
    if isinstance(layout, str):
        yield layout.split()[0], width, height
        return
    total = sum(weight for weight, _ in layout.parts)
    for weight, part in layout.parts:
        share = weight / total
        size = (width * share, height) if layout.across else (width, height * share)
        yield from _places(part, *size)
