"""Makes the Windows and macOS icons from the one drawing."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

_SIDE = 1024
_MARGINS = {"ico": 0, "icns": 72}  # macOS leaves more room around an icon


def write_icons(drawing: Path, folder: Path) -> None:
    """leapscope.ico and leapscope.icns, each in every size that its system uses."""
    for kind, margin in _MARGINS.items():
        image = QImage(_SIDE, _SIDE, QImage.Format.Format_RGBA8888)
        image.fill(0)
        inside = _SIDE - 2 * margin
        with QPainter(image) as painter:
            QSvgRenderer(str(drawing)).render(painter, QRectF(margin, margin, inside, inside))
        pixels = Image.frombytes("RGBA", (_SIDE, _SIDE), bytes(image.constBits()))
        pixels.save(folder / f"leapscope.{kind}")
