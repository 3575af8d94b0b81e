"""A small read-only table that is as tall as its rows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from app.theme import theme

Align = Qt.AlignmentFlag
_TALLEST = 250


class Table(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName("Results")
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(theme.px(20))
        self.horizontalHeader().setHighlightSections(False)

    def fill(self, header: Sequence[str], lines: Sequence[Sequence[str]], labels: int) -> None:
        """The first `labels` columns hold words. The wordiest takes the spare width, and wraps."""
        self.setColumnCount(len(header))
        self.setRowCount(len(lines))
        lengths = [max((len(line[c]) for line in lines), default=0) for c in range(len(header))]
        is_wordy, mode = max(lengths) > 30, QHeaderView.ResizeMode
        for column, title in enumerate(header):
            align = Align.AlignVCenter | (Align.AlignLeft if column < labels else Align.AlignRight)
            for row, text in enumerate([title, *(line[column] for line in lines)], start=-1):
                item = QTableWidgetItem(f"{text}   " if column < labels else f"   {text}")
                item.setTextAlignment(align)
                if row < 0:
                    self.setHorizontalHeaderItem(column, item)
                else:
                    self.setItem(row, column, item)
            fitted = column != lengths.index(max(lengths)) if is_wordy else column < labels
            resize = mode.ResizeToContents if fitted else mode.Stretch
            self.horizontalHeader().setSectionResizeMode(column, resize)
        self._fit()

    def tint(self, row: int, colour: str, columns: Sequence[int] | None = None) -> None:
        for column in range(self.columnCount()) if columns is None else columns:
            if item := self.item(row, column):
                item.setForeground(QColor(colour))

    def _fit(self) -> None:
        self.resizeRowsToContents()
        height = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 2
        self.setFixedHeight(min(height, theme.px(_TALLEST)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()
