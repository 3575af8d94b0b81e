"""Any widget as a PNG or SVG file, with or without a display."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QPoint, qInstallMessageHandler
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsView, QWidget

from app.theme import theme
from samplers.errors import InputError
from sim.formats.atomic import replacing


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


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"cannot write {path}: a picture's name must end in .png or .svg")


def image_of(widget: QWidget, scale: float = 1.0) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB888)
    image.setDevicePixelRatio(scale)
    image.fill(theme.colours.paper)
    _paint(widget, QPainter(image))
    return image


def save_picture(widget: QWidget, path: Path, scale: float = 2.0) -> None:
    """A PNG has `scale` pixels for each one of the widget's."""
    check_picture_name(path)
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".png":
        image_of(widget, scale).save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
        svg.setOutputDevice(buffer)
        svg.setSize(widget.size())
        svg.setViewBox(widget.rect())
        svg.setTitle("Leapscope")
        _paint(widget, QPainter(svg))
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())


def _paint(widget: QWidget, painter: QPainter) -> None:
    """Cached layers are painted afresh, or a vector file would get their pixels."""
    items = [item for view in widget.findChildren(QGraphicsView) for item in view.items()]
    cached = [(item, item.cacheMode()) for item in items if item.cacheMode().value]
    for item, _ in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    widget.render(painter, QPoint())
    painter.end()
    for item, mode in cached:
        item.setCacheMode(mode)
