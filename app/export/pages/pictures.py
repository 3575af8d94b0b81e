"""The app's own widgets as pictures for a page."""

import io

from PIL import Image
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtWidgets import QWidget

from app.export.pages.drawings import SIZE, Drawing
from app.export.pages.writer import Picture
from app.export.picture import offscreen_application, slide_image
from app.export.slide import Slide
from app.panels.findings.picture import EvidencePicture
from app.panels.intervals import ForestPlot
from app.state.forest import Forest
from app.theme import theme

_SHARPNESS = 2  # pixels to each of the widget's
_PASSES = 3  # a widget's layout settles, then its plot's, and then the room for a legend


def painted(drawing: Drawing) -> Picture:
    offscreen_application()
    subject, words, size = drawing
    widget: QWidget
    if isinstance(subject, Forest):
        out_of_sight(widget := ForestPlot(), size)
        widget.show_forest(subject)
    else:
        out_of_sight(widget := EvidencePicture(), size)
        widget.show_evidence("", theme.colours.ink, "", subject)
        widget.title.hide()
    try:
        return picture_of(widget, words)
    finally:
        widget.deleteLater()
        QCoreApplication.sendPostedEvents(widget, QEvent.Type.DeferredDelete)


def out_of_sight(widget: QWidget, size: tuple[int, int] = SIZE) -> None:
    """Lay it out as if it were shown. `offscreen_application` comes before any widget."""
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(*size)
    widget.show()


def picture_of(widget: QWidget, words: str, is_shaded: bool = False) -> Picture:
    """`words` say what it shows, to a reader who cannot see it. Few colours would put false
    contours in a density, so a picture that `is_shaded` is a WebP."""
    for _ in range(_PASSES):
        QCoreApplication.processEvents()
    width, height = widget.width(), widget.height()
    image = slide_image(widget, Slide(_SHARPNESS * width, _SHARPNESS * height))
    size, file = (image.width(), image.height()), io.BytesIO()
    pixels = Image.frombytes("RGB", size, image.constBits(), "raw", "RGB", image.bytesPerLine())
    if is_shaded:
        pixels.save(file, "WEBP", quality=75, method=2)
    else:
        _in_few_colours(pixels).save(file, "PNG")
    return Picture(file.getvalue(), width, height, words, "webp" if is_shaded else "png")


def _in_few_colours(image: Image.Image) -> Image.Image:
    """A third of the bytes. The palette holds means, so the paper's own colour is put back."""
    few = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette, paper = few.getpalette() or [], few.tobytes()[0]
    palette[3 * paper : 3 * paper + 3] = image.crop((0, 0, 1, 1)).tobytes()
    few.putpalette(palette)
    return few
