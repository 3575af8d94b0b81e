"""Qt's rows, columns, buttons and bars, each made in one call."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QScrollArea, QToolBar, QToolButton, QWidget

GAP = None  # room that grows
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # it may come with its stretch
Margins = tuple[int, int, int, int]  # left, top, right, bottom


def in_row(
    *parts: Part, on: QWidget | None = None, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QBoxLayout:
    """With no `spacing`, it has that of the layout round it, or else the style's."""
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, on)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def in_column(
    *parts: Part, on: QWidget | None = None, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QBoxLayout:
    layout = in_row(*parts, on=on, margins=margins, spacing=spacing)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout


def scrolling(sheet: QWidget, within: QWidget) -> QScrollArea:
    """Up and down only, with no frame, on the background of the widget that it lies within."""
    area = QScrollArea()
    area.setWidget(sheet)
    area.setWidgetResizable(True)
    area.setFrameShape(area.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setBackgroundRole(within.backgroundRole())
    sheet.setAutoFillBackground(False)
    return area


def tool_button(
    text: str,
    tip: str = "",
    do: Callable[..., object] | None = None,
    role: str = "",
    toggles: bool = False,
) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    button.setCheckable(toggles)
    button.setProperty("role", role)
    if do:
        button.clicked.connect(do)
    return button


def give_role(widget: QWidget, role: str) -> None:
    """Qt does not restyle a widget when a property changes."""
    widget.setProperty("role", role)
    widget.style().polish(widget)


class FixedBar(QToolBar):
    """The user can neither move it nor close it."""

    def __init__(self, title: str, name: str) -> None:
        super().__init__(title, movable=False)
        self.setObjectName(name)
        self.toggleViewAction().setVisible(False)
