"""What lies under the transition: the density, the draws so far, and their marginals."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage

from app.panels.drawing.canvas import Sketch
from app.state.density.heights import Heights
from app.state.density.histogram import History, Trail
from app.state.density.projection import Projection
from app.state.view import Strip
from app.theme import faded, theme
from samplers.canvas import ACCENT, DASHED, HEAT, MUTED, pairs
from samplers.core.weights import weighted_dots
from sim.targets.truth import Marginal

STRIP = 26  # the depth of a marginal, in pixels
RECEDED = 0.25  # of their usual opacity, for the draws behind a transition that is being explained
_LINKED_DRAWS = 8
_DOT, _HEAD, _HEAVIEST_DOT = 4, 17, 18  # pixels


def tinted(shades: NDArray[np.uint8], colour: str, opacity: float) -> QImage:
    rows, columns = shades.shape
    image = QImage(shades.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    rgb = QColor(colour).rgb() & 0xFFFFFF
    image.setColorTable([int(opacity * alpha) << 24 | rgb for alpha in range(256)])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def paint_heights(heights: Heights, sketch: Sketch) -> None:
    colours = theme.colours
    if heights.shades is not None:
        sketch.image(tinted(heights.shades, colours.heat, 0.5), *heights.limits)
    if heights.curve is not None:
        x, y = heights.curve[:, 0], np.exp(heights.curve[:, 1] - heights.peak)
        sketch.band(x, 0, y, HEAT.faded(0.16))
        sketch.line(pairs(x, y), ACCENT, 2)
    for contour in heights.contours:
        sketch.line(contour, faded(colours.heat, 0.6), 1 / theme.scale)
    sketch.dots(heights.violated, faded(colours.bad, 0.5), 2)


def paint_caption(sketch: Sketch, *parts: str, on_top: bool = False) -> None:
    corner = sketch.x[1], sketch.y[on_top]
    for text in filter(None, parts):
        sketch.text(corner, text, MUTED, (1, 1 - on_top), (-2, -2), 0.85, backed=True)


def paint_strips(sketch: Sketch, strips: tuple[Strip, ...], projection: Projection) -> None:
    for strip in strips:
        if (axis := projection.axis_of(strip.parameter)) is None:
            continue
        spans = [sketch.x, sketch.y]
        low, high = np.clip(strip.within, *spans[axis]).tolist()
        if low < high:
            spans[axis] = low, high
            sketch.box(spans[0], spans[1], faded(theme.colours.force, 0.16))
            middle = (low + high) / 2
            at = (sketch.x[0], middle) if axis else (middle, sketch.y[0])
            anchor, shift = ((0, 0.5), (4, 0)) if axis else ((0.5, 1), (0, -18))
            sketch.text(at, strip.label, theme.colours.force, anchor, shift, 1.2, bold=True)


def paint_bars(history: History, heights: Heights | None, sketch: Sketch) -> None:
    """One parameter's draws, with the same area as its curve has in view."""
    bars = history.marginals[0]
    edges, scale = np.linspace(*history.limits[0], len(bars) + 1), 1 / (bars.max() or 1.0)
    if heights and heights.curve is not None and bars.any():
        scale = np.exp(heights.curve[:, 1] - heights.peak).mean() / bars.mean()
    sketch.histogram(edges, scale * bars, faded(theme.chain(0), 0.25))
    sketch.level(0, theme.colours.border)


def paint_history(history: History, exact: list[Marginal | None], sketch: Sketch) -> None:
    colours, frame, depth = theme.colours, sketch.frame, theme.px(STRIP - 3)
    sketch.image(tinted(history.shades, theme.chain(0), 0.75), *history.limits)
    top = QRectF(frame.left(), frame.top() - depth - 1, frame.width(), depth)
    right = QRectF(frame.right() + 1, frame.top(), depth, frame.height())
    for axis, strip in enumerate((top, right)[: len(exact)]):
        bars, span = history.marginals[axis], (sketch.x, sketch.y)[axis]
        edges = np.linspace(*history.limits[axis], len(bars) + 1)
        outline = pairs(np.repeat(edges, 2), np.r_[0, np.repeat(bars, 2), 0])
        places = np.linspace(*span, 160)
        true = exact[axis]
        curve = np.interp(places, true.points, true.density, 0, 0) if true else bars
        # A young histogram is spiky, and must not flatten the exact curve.
        heights = (0.0, 1.08 * min(max(bars.max(), curve.max()), 1.8 * curve.max()) or 1.0)
        order = slice(None, None, -1 if axis else 1)
        across, up = (heights, span) if axis else (span, heights)
        with sketch.inset(strip, across, up) as inset:
            inset.fill(outline[:, order], faded(theme.chain(0), 0.45))
            if true:
                seen = np.flatnonzero(curve > 0.004 * curve.max())
                shown = slice(seen.min(initial=len(curve)), seen.max(initial=0) + 1)
                inset.line(pairs(places, curve)[shown, order], colours.ink, 1.2, DASHED)


def paint_draws(sketch: Sketch, trails: list[Trail], linked: bool, dimmed: bool) -> None:
    """Draws recede while a transition is being explained."""
    opacity = 0.75 * (RECEDED if dimmed else 1.0)
    weights = np.concatenate([[], *(each.weights for each in trails if each.weights is not None)])
    largest = min(_DOT / np.sqrt(weights.mean()), _HEAVIEST_DOT) if weights.any() else _DOT
    for chain, trail in enumerate(trails):
        colour = theme.chain(chain)
        sketch.dots(trail.points[: trail.warming], faded(theme.colours.muted, opacity), 2.5)
        kept, ink = trail.points[trail.warming :], faded(colour, opacity)
        if trail.weights is not None:
            weighted_dots(sketch, kept, trail.weights, ink, largest)
            continue
        sketch.dots(kept, ink, _DOT)
        if linked:
            sketch.line(trail.points[-_LINKED_DRAWS:], faded(colour, opacity / 2), 1 / theme.scale)


def paint_heads(sketch: Sketch, trails: list[Trail], small: bool) -> None:
    """Where heads crowd, only the first is numbered."""
    is_numbered, side = 1 < len(trails) <= 16 and not small, theme.px(_HEAD)
    numbered = []
    for chain, trail in enumerate(trails):
        if not len(trail.points) or trail.weights is not None:  # a head would look like a weight
            continue
        x, y = sketch.pixels(trail.points[-1])[0] - side / 2
        place = QRectF(x, y, side, side)
        if (
            is_numbered
            and sketch.frame.contains(place)
            and not any(map(place.intersects, sketch.plates))
        ):
            sketch.plates.append(place)
            numbered.append((chain, trail.points[-1]))
        else:
            sketch.marks(
                trail.points[-1:], "dot", faded(theme.chain(chain), 0.4 if small else 1), 8
            )
    for chain, head in numbered:
        sketch.marks(head, "dot", theme.chain(chain), _HEAD)
        sketch.text(head, str(chain + 1), theme.colours.paper, size=0.8, bold=True)
