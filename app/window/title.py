"""A dock's title bar. It carries the panel's own controls, since height is scarce on a laptop."""

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QLabel, QWidget

from app.panels.base import on_paper, plain_label
from app.panels.widgets import GAP, in_row, tool_button


def toggle_floating(dock: QDockWidget) -> None:
    """A panel that comes loose also shrinks and shifts, or nothing would seem to have happened."""
    middle, size = dock.window().geometry().center(), dock.size() * 0.85
    dock.setFloating(not dock.isFloating())
    if dock.isFloating():
        dock.resize(size.expandedTo(QSize(360, 240)))
        dock.move(middle - QPoint(dock.width() // 2, dock.height() // 2))


class TitleBar(QWidget):
    def __init__(self, dock: QDockWidget) -> None:
        super().__init__()
        on_paper(self)
        self._controls: QWidget | None = None
        self._is_tab = self._is_bare = False
        name = plain_label(dock.windowTitle(), "title")
        buttons = (
            tool_button("↗", "Float or dock this panel", lambda: toggle_floating(dock), "title"),
            tool_button("×", "Close this panel; View > Panels reopens it", dock.close, "title"),
        )
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._own = name, *buttons
        self._row = in_row(name, GAP, *buttons, on=self, margins=(8, 1, 2, 0), spacing=0)

    def carry(self, controls: QWidget) -> None:
        self._controls = controls
        self._row.insertWidget(1, controls, 1)
        self._show_parts()

    def set_tabbed(self, is_tab: bool) -> None:
        """A tab already names its panel."""
        if is_tab != self._is_tab:
            self._is_tab = is_tab
            self._show_parts()

    def set_bare(self, is_bare: bool) -> None:
        """On a projector, only a headline stays."""
        self._is_bare = is_bare
        self._show_parts()

    def _show_parts(self) -> None:
        for widget in self._own:
            widget.setVisible(not (self._is_tab or self._is_bare))
        if self._controls:
            self._controls.setVisible(not self._is_bare or isinstance(self._controls, QLabel))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        is_empty = self._own[0].isHidden() and (not self._controls or self._controls.isHidden())
        return QSize(0, 0) if is_empty else self._row.sizeHint()
