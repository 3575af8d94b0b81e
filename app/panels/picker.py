"""Choosing a parameter by its name, or by any part of it."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCompleter,
    QLineEdit,
    QListView,
    QSizePolicy,
    QStyle,
    QStyleOptionFrame,
)

from app import gains
from app.panels.drawing.paint_errors import kept_from_qt
from app.panels.typeset.controls import Cells, paint_within
from app.theme import theme


def find(names: Sequence[str], typed: str) -> int | None:
    """The name itself or, whatever its case and spaces, the first that is it or holds it."""
    if typed in names:
        return names.index(typed)
    wanted, *plain = ("".join(text.split()).lower() for text in (typed, *names))
    if wanted in plain:
        return plain.index(wanted)
    return next((at for at, name in enumerate(plain) if wanted and wanted in name), None)


class ParameterPicker(QLineEdit):
    picked = Signal(int)
    refused = Signal(str)  # why
    emptied = Signal()

    def __init__(self, purpose: str) -> None:
        super().__init__()
        self.setAccessibleName(purpose)
        self.setToolTip(f"{purpose}. Type any part of a name.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setAcceptDrops(False)
        self._names: tuple[str, ...] = ()
        self._current, self._list = "", QStringListModel(self)
        self._search = QCompleter(self._list, self)
        self._search.setFilterMode(Qt.MatchFlag.MatchContains)
        self._search.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._search.setMaxVisibleItems(14)
        self._search.activated.connect(self._choose)
        self.setCompleter(self._search)
        if popup := self._search.popup():
            popup.setItemDelegate(Cells(self))
        self.returnPressed.connect(lambda: self._choose(self.text()) if self.isModified() else None)
        self.returnPressed.connect(lambda: self.window().setFocus())

    def offer(self, names: tuple[str, ...], current: int | None) -> None:
        if names != self._names:
            self._names = names
            self._list.setStringList(list(names))
        self._current = "" if current is None else names[current]
        wanted = self.fontMetrics().horizontalAdvance(self._current) + theme.px(14)
        self.setMinimumWidth(theme.px(36))
        self.setMaximumWidth(min(max(wanted, theme.px(56)), theme.px(150)))
        if not self.hasFocus():
            self._show_current()

    def sizeHint(self) -> QSize:
        return QSize(self.maximumWidth(), super().sizeHint().height())

    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        """A name that is being typed is shown as it is typed."""
        if self.isModified() or not gains.found_in(self.text()):
            super().paintEvent(event)
            return
        self.initStyleOption(look := QStyleOptionFrame())
        room = self.style().subElementRect(QStyle.SubElement.SE_LineEditContents, look, self)
        with QPainter(self) as painter:
            self.style().drawPrimitive(
                QStyle.PrimitiveElement.PE_PanelLineEdit, look, painter, self
            )
            colour, align = self.palette().text().color(), self.alignment()
            paint_within(
                painter, room.adjusted(2, 0, 0, 0), self.text(), self.font(), colour, align
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click lists every name, and typing narrows the list."""
        if self.isModified():
            super().mousePressEvent(event)
            return
        self.selectAll()
        if isinstance(popup := self._search.popup(), QListView):
            popup.setUniformItemSizes(True)
            popup.setMinimumWidth(theme.px(170))
        self._search.setCompletionPrefix("")
        self._search.complete()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._show_current()

    def _show_current(self) -> None:
        self.setText(self._current)
        self.setCursorPosition(0)

    def _choose(self, typed: str) -> None:
        self.setModified(False)
        if popup := self._search.popup():
            popup.hide()
        self.window().setFocus()  # so that the single-key shortcuts work again
        if not typed.strip():
            self.emptied.emit()
        elif (found := find(self._names, typed)) is None:
            self.refused.emit(f"No parameter's name holds “{typed:.60}”.")
        else:
            self.picked.emit(found)
