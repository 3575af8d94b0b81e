"""Rows of the tree panel, which share one horizontal axis."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QRectF

from app.panels.drawing.canvas import Axes, Range, Sketch
from app.theme import theme
from samplers.core.records import Array
from samplers.formatting import figure

GUTTER = 58  # pixels to the left of the rows, for their names


def band_frame(axes: Axes, top: float, bottom: float) -> QRectF:
    """`top` and `bottom` are shares of the height."""
    frame = axes.frame
    height = (bottom - top) * frame.height() - theme.px(3)
    return QRectF(frame.left(), frame.top() + top * frame.height(), frame.width(), height)


@contextmanager
def band(
    sketch: Sketch,
    rows: Range,
    y: Range,
    name: str,
    scale: Range | None = None,
    is_cut: bool = False,
) -> Iterator[Sketch]:
    """A named row. If it has room, the two values of `scale` are marked beside it.

    `is_cut` says that some values lie above the scale.
    """
    frame, colours = band_frame(sketch, *rows), theme.colours
    gutter = frame.adjusted(-theme.px(GUTTER), -theme.px(5), -frame.width(), theme.px(5))
    with sketch.inset(gutter, (0, 1), (0, 1)) as side:
        side.text((0, 0.5), name, anchor=(0, 0.5), size=0.85)
        if scale and frame.height() > theme.px(30):
            for text, height in zip(_labels(*scale, is_cut), (0, 1), strict=True):
                anchor, shift = (1, 1 - height), (0, 4 if height else -5)
                side.text((1, height), text, colours.muted, anchor, shift, 0.75)
    with sketch.inset(frame, sketch.x, y) as row:
        row.level(y[0], colours.border)
        yield row


def _labels(low: float, high: float, is_cut: bool) -> tuple[str, str]:
    """If four digits cannot tell the two apart, the upper one is given as a rise."""
    for digits in (2, 3, 4):
        if figure(low, digits) != figure(high, digits):
            return figure(low, digits), "≥" * is_cut + figure(high, digits)
    return figure(low), f"+{high - low:.0e}" if high > low else ""


def mark_off_scale(row: Sketch, states: Array) -> None:
    for x in states[:: 1 + len(states) // 40].tolist():
        row.text((x, row.y[1]), "↑", theme.colours.bad, (0.5, 0), (0, -2), bold=True)
