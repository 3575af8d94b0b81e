"""Any widget under a title, as a PNG, SVG or PDF file, with or without a display."""

import os
import re
import sys
from pathlib import Path

from PySide6.QtCore import (
    QBuffer,
    QIODevice,
    QMarginsF,
    QPoint,
    QPointF,
    QRect,
    QSize,
    QSizeF,
    Qt,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFont, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsView, QWidget

from app.export.slide import Slide, check_picture_name
from app.panels.typeset.block import Block, block
from app.theme import theme
from samplers.markup import with_formulas
from sim.formats.atomic import write_file

_WINDOW_ROOM = QSize(600, 450)  # a slide is magnified from this much of the window
_TITLE_PIXELS, _MARGIN = 18, 8  # before that
_DPI = 96
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # a name may hold control characters


def offscreen_application(dark: bool = False) -> QApplication:
    """The application for a command that draws but opens no window."""
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        qInstallMessageHandler(_pass_on)
        # Only on Windows does the offscreen platform lack fonts, and there a display is certain.
        application = QApplication([] if os.name == "nt" else ["", "-platform", "offscreen"])
        theme.apply(dark)
    return application


def _pass_on(_kind: object, _context: object, message: str) -> None:
    """Offscreen, Qt remarks on every call that would need a window manager."""
    if not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


def room_on(slide: Slide, least: QSize) -> QSize:
    """The size for a widget to have, so that it fills the slide with type that can be read."""
    room = QSizeF(slide.width, slide.height - _title_height(slide)) * theme.scale / _zoom(slide)
    return (room * max(1, least.width() / room.width(), least.height() / room.height())).toSize()


def slide_image(widget: QWidget, slide: Slide) -> QImage:
    image = QImage(slide.width, slide.height, QImage.Format.Format_RGB888)
    with QPainter(image) as painter:
        _paint_slide(widget, slide, painter)
    return image


def save_picture(widget: QWidget, path: Path, slide: Slide | None = None) -> None:
    """The widget is magnified to fit. With no slide, it keeps its size."""
    check_picture_name(path)
    data = encoded(widget, slide or Slide(widget.width(), widget.height()), path.suffix.lower())
    write_file(path, data)


def encoded(widget: QWidget, slide: Slide, suffix: str, description: str = "") -> bytes:
    if suffix == ".pdf":
        booklet = Booklet(slide)
        booklet.add(widget)
        return booklet.close()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        image = slide_image(widget, slide)
        image.setText("Description", description)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
    svg.setOutputDevice(buffer)
    svg.setSize(QSize(slide.width, slide.height))
    svg.setViewBox(QRect(0, 0, slide.width, slide.height))
    svg.setTitle(slide.title or "Leapscope")
    svg.setDescription(description)
    with QPainter(svg) as painter:
        _paint_slide(widget, slide, painter)
    return _NOT_XML.sub(b" ", buffer.data().data())


class Booklet:
    """A PDF in memory, with a page for each picture."""

    def __init__(self, slide: Slide) -> None:
        self._slide, self._buffer, self._painter = slide, QBuffer(), QPainter()
        self._buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self._pdf = pdf = QPdfWriter(self._buffer)
        inches, exactly = QSizeF(*slide[:2]) / _DPI, QPageSize.SizeMatchPolicy.ExactMatch
        pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
        pdf.setPageMargins(QMarginsF())
        pdf.setResolution(_DPI)
        pdf.setTitle(slide.title)
        pdf.setCreator("Leapscope")

    def add(self, widget: QWidget) -> None:
        if self._painter.isActive():
            self._pdf.newPage()
        else:
            self._painter.begin(self._pdf)
        _paint_slide(widget, self._slide, self._painter)

    def close(self) -> bytes:
        if self._painter.isActive():
            self._painter.end()
        return bytes(self._buffer.data().data())


def _zoom(slide: Slide) -> float:
    return max(1, min(slide.width / _WINDOW_ROOM.width(), slide.height / _WINDOW_ROOM.height()))


def _title(slide: Slide) -> Block:
    """A long one shrinks until it leaves the picture most of the room."""
    font, zoom = QFont(theme.font(bold=True)), _zoom(slide)
    for pixels in range(round(_TITLE_PIXELS * zoom), 4, -1):
        font.setPixelSize(pixels)
        title = block(with_formulas(slide.title), font, slide.width - 2 * _MARGIN * zoom)
        if title.height < slide.height / 4:
            break
    return title


def _title_height(slide: Slide) -> int:
    return round(_title(slide).height + 1.5 * _MARGIN * _zoom(slide)) if slide.title else 0


def _paint_slide(widget: QWidget, slide: Slide, painter: QPainter) -> None:
    painter.fillRect(0, 0, slide.width, slide.height, theme.colours.paper)
    if top := _title_height(slide):
        margin = _MARGIN * _zoom(slide)
        _title(slide).paint(painter, QPointF(margin, margin), theme.colours.ink)
    room = QSizeF(slide.width, slide.height - top)
    fitted = QSizeF(widget.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
    painter.save()
    painter.translate((slide.width - fitted.width()) // 2, top)
    painter.scale(*[fitted.width() / widget.width()] * 2)
    _paint(widget, painter)
    painter.restore()


def _paint(widget: QWidget, painter: QPainter) -> None:
    """Cached layers are painted afresh, or a vector file would get their pixels."""
    items = [item for view in widget.findChildren(QGraphicsView) for item in view.items()]
    cached = [(item, item.cacheMode()) for item in items if item.cacheMode().value]
    for item, _ in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    QWidget.render(widget, painter, QPoint())  # a plot has a `render` of its own
    for item, mode in cached:
        item.setCacheMode(mode)
