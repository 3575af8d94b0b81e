"""Rows of the tree panel, which share one horizontal axis."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QRectF

from app.model.figures import figure
from app.panels.sketch import Axes, Range, Sketch
from app.theme import theme

GUTTER = 58  # pixels to the left of the rows, for their names


def band_frame(axes: Axes, top: float, bottom: float) -> QRectF:
    """`top` and `bottom` are shares of the height."""
    frame = axes.frame
    height = (bottom - top) * frame.height() - theme.px(3)
    return QRectF(frame.left(), frame.top() + top * frame.height(), frame.width(), height)


@contextmanager
def band(
    sketch: Sketch, rows: Range, y: Range, name: str, scale: Range | None = None
) -> Iterator[Sketch]:
    """A named row. If it has room, the two values of `scale` are marked beside it."""
    frame, colours = band_frame(sketch, *rows), theme.colours
    gutter = frame.adjusted(-theme.px(GUTTER), -theme.px(5), -frame.width(), theme.px(5))
    with sketch.inset(gutter, (0, 1), (0, 1)) as side:
        side.text((0, 0.5), name, anchor=(0, 0.5), size=0.85)
        if scale and frame.height() > theme.px(30):
            digits = next((n for n in range(2, 6) if len({figure(v, n) for v in scale}) > 1), 2)
            for value, height in zip(scale, (0, 1), strict=True):
                anchor, shift = (1, 1 - height), (0, 4 if height else -5)
                side.text((1, height), figure(value, digits), colours.muted, anchor, shift, 0.75)
    with sketch.inset(frame, sketch.x, y) as row:
        row.level(y[0], colours.border)
        yield row
