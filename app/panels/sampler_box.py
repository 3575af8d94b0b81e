"""The menu of samplers: grouped by family, each with a line on when to use it."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QComboBox, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.theme import faded, theme
from samplers.interface import Family
from samplers.registry import SAMPLERS

_MARGIN, _INDENT, _GAP = 8, 18, 20  # pixels
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_Index = QModelIndex | QPersistentModelIndex


class SamplerBox(QComboBox):
    """Headings are painted, so that every item is a sampler and the keys skip nothing."""

    def __init__(self) -> None:
        super().__init__()
        for family in Family:
            for name, kind in SAMPLERS.items():
                if kind.family is family:
                    self.addItem(kind.title, name)
                    self.setItemData(
                        self.count() - 1, kind.use, Qt.ItemDataRole.AccessibleDescriptionRole
                    )
        self.setMaxVisibleItems(self.count())
        self.setAccessibleName("Sampler")
        self._rows = _Rows(self)
        self.setItemDelegate(self._rows)

    def showPopup(self) -> None:
        widest = max(self.fontMetrics().horizontalAdvance(it.use) for it in SAMPLERS.values())
        self.view().setMinimumWidth(self._rows.use_offset() + widest + theme.px(_GAP))
        super().showPopup()


class _Rows(QStyledItemDelegate):
    def __init__(self, box: QComboBox) -> None:
        super().__init__(box)
        self._box = box

    def use_offset(self) -> int:
        advance = self._box.fontMetrics().horizontalAdvance
        return max(advance(kind.title) for kind in SAMPLERS.values()) + theme.px(_INDENT + _GAP)

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(self.use_offset(), self._line() * (1 + bool(self._heading(index.row()))))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        kind, colours = SAMPLERS[self._box.itemData(index.row())], theme.colours
        own = option.rect.adjusted(0, option.rect.height() - self._line(), 0, 0)
        font = self._box.font()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(own, faded(colours.accent, 0.22))
        painter.setFont(font)
        for text, colour, offset in (
            (kind.title, colours.ink, theme.px(_INDENT)),
            (kind.use, colours.muted, self.use_offset()),
        ):
            painter.setPen(QColor(colour))
            painter.drawText(own.adjusted(offset, 0, 0, 0), _MIDDLE, text)
        if heading := self._heading(index.row()):
            font.setWeight(QFont.Weight.Bold)
            painter.setFont(font)
            painter.drawText(own.translated(theme.px(_MARGIN), -self._line()), _MIDDLE, heading)
        painter.restore()

    def _line(self) -> int:
        return self._box.fontMetrics().height() + theme.px(6)

    def _heading(self, row: int) -> str:
        family = SAMPLERS[self._box.itemData(row)].family
        is_first = not row or SAMPLERS[self._box.itemData(row - 1)].family is not family
        return family.value if is_first else ""
