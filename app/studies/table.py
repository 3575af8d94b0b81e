"""A small read-only table that is as tall as its rows."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from app.panels.typeset.controls import Cells
from app.theme import theme

Align = Qt.AlignmentFlag


class Table(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self._wordy: int | None = None  # the column that wraps
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setItemDelegate(Cells(self))
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName("Results")
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(theme.px(20))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def fill(self, header: Sequence[str], lines: Sequence[Sequence[str]], labels: int) -> None:
        """The first `labels` columns hold words. The wordiest takes the spare width, and wraps."""
        self.setColumnCount(len(header))
        self.setRowCount(len(lines))
        lengths = [max((len(line[c]) for line in lines), default=0) for c in range(len(header))]
        self._wordy = lengths.index(max(lengths)) if max(lengths) > 30 else None
        for column, title in enumerate(header):
            align = Align.AlignVCenter | (Align.AlignLeft if column < labels else Align.AlignRight)
            for row, text in enumerate([title, *(line[column] for line in lines)], start=-1):
                item = QTableWidgetItem(f"{text}   " if column < labels else f"   {text}")
                item.setTextAlignment(align)
                if row < 0:
                    self.setHorizontalHeaderItem(column, item)
                else:
                    self.setItem(row, column, item)
        self._fit()

    def tint(self, row: int, colour: str, columns: Sequence[int] | None = None) -> None:
        for column in range(self.columnCount()) if columns is None else columns:
            if item := self.item(row, column):
                item.setForeground(QColor(colour))

    @property
    def needs(self) -> list[int]:
        """The width at which each column is whole, on one line."""
        advance, margin = self.fontMetrics().horizontalAdvance, theme.px(9)
        return [
            margin + max(advance(item.text()) for item in self._items(column) if item)
            for column in range(self.columnCount())
        ]

    def _items(self, column: int) -> list[QTableWidgetItem | None]:
        cells = (self.item(row, column) for row in range(self.rowCount()))
        return [self.horizontalHeaderItem(column), *cells]

    def _fit(self) -> None:
        self.ensurePolished()
        widths = self.needs
        spare = self.viewport().width() - sum(widths)
        for column, width in enumerate(widths):
            share = (
                max(spare, 0) // len(widths)
                if self._wordy is None
                else spare * (column == self._wordy)
            )
            self.setColumnWidth(column, max(width + share, min(width, theme.px(90))))
        self.resizeRowsToContents()
        self.setMaximumHeight(self.sizeHint().height())
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        height = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 2
        return QSize(super().sizeHint().width(), height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()
