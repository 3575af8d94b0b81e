"""Controls whose text Qt can only draw plain, with the gains' subscripts."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionToolButton,
    QStyleOptionViewItem,
    QToolButton,
)

from app import gains
from app.panels.drawing.paint_errors import kept_from_qt
from app.panels.typeset.block import UNBOUNDED, block

_INSET = 3  # pixels, as Qt leaves beside a cell's text


def paint_within(
    painter: QPainter, room: QRect, text: str, font: QFont, colour: QColor, align: Qt.AlignmentFlag
) -> None:
    """It wraps only if the room has a second line."""
    wraps = room.height() > 2 * block("k", font).height - _INSET
    words = block(text, font, room.width() if wraps else UNBOUNDED)
    size = QRect(0, 0, round(words.width), round(words.height)).size()
    place = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, align, size, room)
    words.paint(painter, place.topLeft().toPointF(), colour)


class Button(QToolButton):
    @kept_from_qt()
    def paintEvent(self, event: QPaintEvent) -> None:
        if not gains.found_in(text := self.text().replace("&&", "&")):
            super().paintEvent(event)
            return
        self.initStyleOption(look := QStyleOptionToolButton())
        look.text, colour = "", self.palette().buttonText().color()
        with QPainter(self) as painter:
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ToolButton, look, painter, self
            )
            paint_within(
                painter, self.rect(), text, self.font(), colour, Qt.AlignmentFlag.AlignCenter
            )


class Cells(QStyledItemDelegate):
    """Of a table or a list."""

    @kept_from_qt()
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        if not gains.found_in(text := str(index.data())):
            super().paint(painter, option, index)
            return
        self.initStyleOption(look := QStyleOptionViewItem(option), index)
        look.text, style = "", (look.widget or QApplication).style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, look, painter, look.widget)
        is_selected = look.state & QStyle.StateFlag.State_Selected
        role = QPalette.ColorRole.HighlightedText if is_selected else QPalette.ColorRole.Text
        room, colour = look.rect.adjusted(_INSET, 0, -_INSET, 0), look.palette.color(role)
        paint_within(painter, room, text, look.font, colour, look.displayAlignment)
