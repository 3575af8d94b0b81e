"""The Pairs panel's picture: a triangle of scatters, with a histogram for each parameter."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

from app.panels.drawing.canvas import Axes, Sketch
from app.state.density.scatter import Scatter
from app.theme import faded, theme
from samplers.canvas import BAD, BORDER, INK, MUTED, Range, pairs

_LEFT, _FOOT, _GAP = 36, 16, 5  # pixels
_BARS = 28
_UNIT = (0.0, 1.0)


def cells(found: Scatter, frame: QRectF) -> dict[tuple[int, int], Axes]:
    """By column and row."""
    count, gap = len(found.names), theme.px(_GAP)
    room = frame.adjusted(theme.px(_LEFT), 0, gap, gap - theme.px(_FOOT))
    width, height = room.width() / count, room.height() / count
    return {
        (x, y): Axes(
            QRectF(room.left() + x * width, room.top() + y * height, width - gap, height - gap),
            found.spans[x],
            found.spans[y] if x < y else _UNIT,
        )
        for y in range(count)
        for x in range(y + 1)
    }


def cell_at(found: Scatter, frame: QRectF, pixel: QPointF) -> tuple[int, int, Axes] | None:
    under = (it for it in cells(found, frame).items() if it[1].frame.contains(pixel))
    return next(((*place, axes) for place, axes in under), None)


def paint_grid(found: Scatter, notes: list[str], sketch: Sketch) -> None:
    colour, last = theme.chain(0), len(found.names) - 1
    for (x, y), axes in cells(found, sketch.frame).items():
        whole = Sketch(sketch.painter, axes.frame, axes.x, axes.y)
        with sketch.inset(axes.frame, axes.x, axes.y) as cell:
            if x == y:
                _paint_histogram(found, x, cell)
            else:
                cell.box(axes.x, axes.y, faded(theme.colours.window, 0.7))
                cell.dots(found.points[:, [x, y]], faded(colour, 0.3), 2.4)
                cell.marks(found.divergent[:, [x, y]], "triangle", BAD, 8)
        if x == y:
            name = f"{found.names[x]} (log scale)" if found.logs[x] else found.names[x]
            whole.text((axes.x[0], 1), name, INK, (0, 0), bold=True)
        if y == last:
            for at, text in _ticks(axes.x, found.logs[x], axes.frame.width() / theme.px(38)):
                whole.text((at, axes.y[0]), text, MUTED, (0.5, 0), (0, 1), 0.8)
        if x == 0 and y:
            for at, text in _ticks(axes.y, found.logs[y], axes.frame.height() / theme.px(24)):
                whole.text((axes.x[0], at), text, MUTED, (1, 0.5), size=0.8)
    _paint_notes(notes, sketch.frame.width() * last / (last + 1) - theme.px(_LEFT), sketch)


def _paint_notes(notes: list[str], room: float, sketch: Sketch) -> None:
    """In the empty corner, a line below the first name, which may run into it."""
    measure = QFontMetricsF(theme.font(0.85)).horizontalAdvance
    for line, note in enumerate(notes, start=1):
        text = note if measure(note) < room else note.partition(":")[0]
        sketch.text((1, 1), text, BAD if "▲" in note else MUTED, (1, 0), (0, 15 * line), 0.85)


def _paint_histogram(found: Scatter, column: int, cell: Sketch) -> None:
    edges = np.linspace(*cell.x, _BARS + 1)
    counts = np.histogram(found.points[:, column], edges)[0]
    top = max(1 - theme.px(18) / cell.frame.height(), 0.3)
    cell.histogram(edges, top * counts / max(counts.max(), 1), faded(theme.chain(0), 0.4))
    cell.level(0, BORDER, 2)
    places = found.divergent[:, column]
    cell.segments(pairs(places, 0), pairs(places, -6 / cell.unit[1]), BAD, 1)


def _ticks(span: Range, is_log: bool, room: float) -> list[tuple[float, str]]:
    low, high = span
    if is_log and high - low < 1.3:  # too short for whole decades
        return [
            (np.log10(at), text) for at, text in _ticks((10**low, 10**high), False, 2) if at > 0
        ]
    rough = (high - low) / max(min(room, 4), 1.5)
    power = 10.0 ** np.floor(np.log10(rough))
    step = max(next(power * nice for nice in (1, 2, 5, 10) if power * nice >= rough), is_log)
    margin = 0.04 * (high - low)
    places = step * np.arange(np.ceil((low + margin) / step), (high - margin) / step)[:8] + 0.0
    return [(at, f"{10.0**at if is_log else at:.6g}".replace("-", "−")) for at in places.tolist()]
