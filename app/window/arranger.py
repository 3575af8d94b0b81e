"""Gives the room to the panels that apply, in the shares that their layout asks for."""

from typing import NamedTuple

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtWidgets import QMainWindow

from app.scenes.layouts import SIDE, SIDE_SHARE, Layout, panels_in, row, without
from app.theme import theme
from app.window.docks import Dock, arrange, share_out

_VERSION = 2  # of saved states: an older one knows nothing of the panels that fold away


class Arrangement(NamedTuple):
    state: QByteArray
    shape: Layout | None
    withheld: dict[str, bool]
    preset: str


class Arranger(QObject):
    def __init__(self, window: QMainWindow, docks: dict[str, Dock]) -> None:
        super().__init__(window)
        self._window, self._docks = window, docks
        self.preset = "overview"  # the last that was asked for
        self.shape: Layout | None = None  # None once the user has moved or resized a panel
        self.withheld: dict[str, bool] = {}  # and whether each was in front
        self._shared: object = None
        self._is_arranging = False
        window.installEventFilter(self)
        for dock in docks.values():
            dock.topLevelChanged.connect(self._let_go)

    def arrange(self, layout: Layout, folded: bool) -> None:
        """If `folded`, the side is closed until it is called, as it is if it has no place."""
        missing = [name for name in SIDE.split() if name not in panels_in(layout)]
        if missing:
            layout = row((SIDE_SHARE, " ".join(missing)), (100 - SIDE_SHARE, layout))
        self._is_arranging = True
        arrange(self._window, self._docks, layout)
        self._is_arranging = False
        for name in SIDE.split() if folded else missing:
            self._docks[name].hide()
        self.shape, self.withheld, self._shared = layout, {}, None

    def save(self) -> Arrangement:
        return Arrangement(
            self._window.saveState(_VERSION), self.shape, {**self.withheld}, self.preset
        )

    def restore(self, arrangement: Arrangement) -> None:
        if self._window.restoreState(arrangement.state, _VERSION):
            self.shape, self.preset = arrangement.shape, arrangement.preset
            self.withheld, self._shared = dict(arrangement.withheld), None

    def show_only(self, applicable: dict[str, bool], is_building: bool) -> None:
        """Close the panels that do not apply, and reopen them when they do."""
        docks = self._docks
        for name, applies in applicable.items():
            dock = docks[name]
            dock.toggleViewAction().setVisible(applies)
            if applies and name in self.withheld:
                fronts = [each for each in docks.values() if each.is_seen]
                dock.show()
                for front in [dock] if self.withheld.pop(name) else fronts:
                    front.raise_()
            elif not (applies or dock.isHidden()):
                is_awaited = dock.is_seen and is_building and name not in ("evidence", "cure")
                if not is_awaited:  # or the layout would jump twice
                    self.withheld[name] = dock.is_seen and self._window.isVisible()
                    dock.hide()
                    if all(each.isHidden() for each in docks.values()):
                        docks["density"].show()

    def keep_shares(self) -> None:
        """Qt would give a closed panel's room to one neighbour, and never take it back."""
        docks = {name: dock for name, dock in self._docks.items() if not dock.isHidden()}
        least = [dock.minimumSizeHint() for dock in docks.values()]
        state = (self._window.size(), theme.key, list(docks), least)
        if state == self._shared or self.shape is None:
            return
        self._shared, shape = state, without(self.shape, self._docks.keys() - docks.keys())
        if not shape:
            return
        share_out(self._window, docks, shape, self._window.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress and self._is_on_separator():
            self._let_go()
        return False

    def _is_on_separator(self) -> bool:
        splits = (Qt.CursorShape.SplitHCursor, Qt.CursorShape.SplitVCursor)
        return self._window.cursor().shape() in splits

    def _let_go(self) -> None:
        if not self._is_arranging:
            self.shape = None
