"""Holds a widget at the shape of a slide, without its controls, while its picture is taken."""

from PySide6.QtCore import QCoreApplication, QEvent, QSize
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider, QWidget

from app.export.picture import room_on
from app.export.slide import Slide

_CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QSlider)


class SlideShape:
    """It stays where it is, and so keeps all that the user has set in it. Its `hint`, if it has
    one, goes with the controls."""

    def __init__(self, widget: QWidget, slide: Slide, *unwanted: QWidget) -> None:
        self._widget, self._slide, self._unwanted = widget, slide, unwanted
        self._size, self._hidden = widget.size(), set[QWidget]()
        parent = None if widget.isWindow() else widget.parentWidget()
        self._layout = parent.layout() if parent else None
        if self._layout is not None:
            self._layout.setEnabled(False)

    def hold(self, least: QSize | None = None) -> bool:
        """Call it before each redraw. It says whether anything had to move."""
        widget = self._widget
        shown = [
            each
            for each in widget.findChildren(QWidget)
            if each.isVisibleTo(widget) and self._is_unwanted(each)
        ]
        for each in shown:
            each.hide()
        self._hidden.update(shown)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        before = widget.size()
        widget.resize(room_on(self._slide, widget.minimumSizeHint().expandedTo(least or QSize())))
        return bool(shown) or widget.size() != before

    def release(self) -> None:
        for each in self._hidden:
            each.show()
        self._widget.resize(self._size)
        if self._layout is not None:
            self._layout.setEnabled(True)
            self._layout.invalidate()

    def _is_unwanted(self, child: QWidget) -> bool:
        is_hint = child is getattr(self._widget, "hint", None)
        return is_hint or isinstance(child, _CONTROLS) or child in self._unwanted
