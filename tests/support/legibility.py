"""Finds text that is clipped, overprinted or too small, by watching a window paint itself."""

from itertools import combinations
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QFontMetricsF, QPaintDevice, QPaintEngine, QPainter, QRegion
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QGraphicsItem,
    QGraphicsView,
    QLabel,
    QPlainTextEdit,
    QWidget,
)

SLACK = 1.5  # pixels
_UNSCROLLED = ("lesson", "warnings")  # at a projector, since a clicker cannot scroll
_METRIC = QPaintDevice.PaintDeviceMetric


class Word(NamedTuple):
    text: str
    ink: QRectF
    room: QRectF  # what it was clipped to
    pixels: float
    widget: QWidget


class _Engine(QPaintEngine):
    """It draws nothing, and notes each run of text."""

    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.seen = []

    def drawTextItem(self, point, item):
        painter, text, font = self.painter(), item.text(), item.font()
        if text.strip():
            ink = QFontMetricsF(font).tightBoundingRect(text).translated(point)
            ink.setRight(min(ink.right(), point.x() + item.width()))
            place = painter.combinedTransform().mapRect
            clip = place(painter.clipBoundingRect()) if painter.hasClipping() else None
            self.seen.append((text, place(ink), clip, font.pixelSize()))

    def type(self):
        return QPaintEngine.Type.User

    def _ignore(self, *_):
        return True

    begin = end = _ignore

    def _skip(self, *_):
        pass

    updateState = drawPixmap = drawImage = drawPath = drawPolygon = drawTiledPixmap = _skip
    drawLines = drawRects = drawPoints = drawEllipse = _skip


class _Device(QPaintDevice):
    def __init__(self):
        super().__init__()
        self.engine = _Engine()

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        if metric in (_METRIC.PdmWidth, _METRIC.PdmHeight):
            return 4000
        if metric == _METRIC.PdmDevicePixelRatioScaled:
            return int(self.devicePixelRatioFScale())
        return {_METRIC.PdmDevicePixelRatio: 1, _METRIC.PdmDepth: 32}.get(metric, 96)


def words_in(window, part=None):
    """Every run of text that the window paints, in the window's pixels."""
    views = [view for view in window.findChildren(QGraphicsView) if view.isVisible()]
    cached = [(it, it.cacheMode()) for view in views for it in view.items() if it.cacheMode().value]
    for item, _ in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    device, words = _Device(), []
    for widget in _in_sight(window, part):
        with QPainter(device) as painter:
            QWidget.render(widget, painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
        corner, shown = widget.mapTo(window, QPoint()), QRectF(_bounds(widget, window))
        for text, ink, clip, pixels in device.engine.seen:
            room = shown if clip is None else shown & clip.translated(corner)
            words.append(Word(text, ink.translated(corner), room, pixels, widget))
        device.engine.seen.clear()
    for item, mode in cached:
        item.setCacheMode(mode)
    return words


def faults(window, size, smallest=0, part=None):
    """What is wrong with the window's text, in words. It must fit a screen of `size`."""
    found, words = [], []
    if window.width() > size[0] or window.height() > size[1]:
        found.append(f"off the screen: the window is {window.width()}x{window.height()}")
    for word in words_in(window, part):
        ink, room = word.ink, word.room.adjusted(-SLACK, -SLACK, SLACK, SLACK)
        area = _scrolled_by(word.widget)
        is_whole = room.left() <= ink.left() and ink.right() <= room.right()
        is_whole &= bool(area) or (room.top() <= ink.top() and ink.bottom() <= room.bottom())
        is_plotted = isinstance(word.widget.parent(), QGraphicsView)
        if not room.intersects(ink) and (area or is_plotted):  # scrolled or panned out of view
            continue
        if not (is_whole or isinstance(area, QPlainTextEdit)) or _is_elided(word):
            found.append(f"clipped: {_named(word)}")
        if word.pixels < smallest and word.text not in ("px", "py"):  # a gain's subscript
            found.append(f"too small, at {word.pixels} pixels: {_named(word)}")
        words.append(word._replace(ink=ink & word.room))
    for first, second in combinations(words, 2):
        if first.ink.intersects(second.ink) and first[:2] != second[:2]:
            shared = first.ink & second.ink
            if min(shared.width(), shared.height()) > SLACK:
                found.append(f"overprinted: {_named(first)} and {second.text!r}")
    for widget in _in_sight(window, part):
        if isinstance(widget, QLabel) and _is_cut_short(widget):
            found.append(f"clipped: {widget.text()[:60]!r} in {_place(widget)}")
        is_prose = not isinstance(widget, QPlainTextEdit | QGraphicsView)  # code is never wrapped
        if isinstance(widget, QAbstractScrollArea) and is_prose:
            is_out_of_reach = smallest and _place(widget) in _UNSCROLLED
            if is_out_of_reach and (more := widget.verticalScrollBar().maximum()):
                found.append(f"clipped: {more} pixels of {_place(widget)}")
            found += [f"scrolls sideways: {_place(widget)}"] * bool(
                widget.horizontalScrollBar().maximum()
            )
    return list(dict.fromkeys(found))


def _in_sight(window, part):
    """Qt parks a dock that is behind another tab outside the window. A message covers its panel."""
    seen = [
        each
        for each in (part or window).findChildren(QWidget)
        if each.isVisible() and each.window() is window and not _bounds(each, window).isEmpty()
    ]
    covers = [each for each in seen if each.property("role") == "empty"]
    return [
        each
        for each in seen
        if not any(
            it is not each and it.size() == it.parent().size() and it.parent().isAncestorOf(each)
            for it in covers
        )
    ]


def _bounds(widget, window):
    bounds = window.rect()
    while widget is not window:
        bounds &= widget.rect().translated(widget.mapTo(window, QPoint()))
        widget = widget.parentWidget()
    return bounds


def _scrolled_by(widget):
    while widget := widget.parentWidget():
        if isinstance(widget, QAbstractScrollArea) and not isinstance(widget, QGraphicsView):
            can_scroll = widget.verticalScrollBar().maximum() or isinstance(widget, QPlainTextEdit)
            return widget if can_scroll else None
    return None


def _is_elided(word):
    """A button's own dots say that it asks for more, and are no fault."""
    owner = word.widget
    own = owner.text() if hasattr(owner, "text") and callable(owner.text) else ""
    own = owner.currentText() if hasattr(owner, "currentText") else own
    is_control = bool(own) or owner.inherits("QTabBar") or owner.parent().inherits("QTableView")
    return is_control and "…" in word.text and "…" not in own


def _is_cut_short(label):
    """Lines that fall wholly outside a label are never painted, and formulas are not text."""
    if hasattr(label, "is_clipped"):
        return label.is_clipped
    return label.wordWrap() and label.heightForWidth(label.width()) > label.height() + SLACK


def _place(widget):
    while widget.parentWidget() and not widget.inherits("QDockWidget"):
        if widget.inherits("QToolBar") or widget.inherits("QStatusBar"):
            break
        widget = widget.parentWidget()
    return widget.objectName() or type(widget).__name__


def _named(word):
    return f"{word.text[:60]!r} in {_place(word.widget)}"
