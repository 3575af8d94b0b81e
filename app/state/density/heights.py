"""The density under the draws: a grid of heights, its contours, and where a sampler fails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from app.state.density.projection import Limits, Projection
from app.state.density.slices import affordable_points, log_slice
from samplers.canvas import Range, pairs
from samplers.core.records import Array
from samplers.errors import LeapscopeError
from samplers.story import Story
from sim.progress import Progress

_COLUMNS, _ROWS, _CURVE_POINTS = 190, 150, 400
# A normal would have its contours at every half standard deviation.
_DROPS = np.arange(0.5, 4.6, 0.5) ** 2 / 2


@dataclass(frozen=True, eq=False)
class Heights:
    limits: Limits
    label: str = ""  # what is shown, or why nothing is, unless it is the whole density
    shades: NDArray[np.uint8] | None = None  # the first row is the top
    contours: list[Array] = field(default_factory=list)
    peak: float = -math.inf
    # Grid points that break an assumption of the sampler's.
    violated: Array = field(default_factory=lambda: np.zeros((0, 2)))
    curve: Array | None = None  # of one parameter: a row of place and log density


def survey(
    projection: Projection,
    layer: str,
    limits: Limits,
    story: Story | None,
    through: Array,
    progress: Progress,
    last: Heights | None,
) -> Heights:
    """Heights are measured from the highest one seen, so contours stay put under a zoom. Above two
    dimensions, they are a slice `through` that point of the sampled space."""
    target = projection.target
    assert target is not None
    counts = np.array([_CURVE_POINTS] if projection.is_line else [_COLUMNS, _ROWS])
    label, violated = "slice through the current point" if projection.is_slice else "", None
    try:
        if not projection.has_formula:
            share = min(affordable_points(target, through) / counts.prod(), 1.0)
            if not share:
                return Heights(limits, "the model is too slow for its density to be drawn")
            counts = np.ceil(counts * share ** (1 / len(counts))).astype(int)
        places = [_centres(*each) for each in zip(limits, counts, strict=False)]
        with np.errstate(all="ignore"):
            if projection.has_formula:
                points = np.stack(np.meshgrid(*places, *[[0.0]] * projection.is_line), axis=-1)
                heights, violated = _layer(projection, layer, story, points)
            elif (sliced := log_slice(projection, through, places, progress)) is None:
                return Heights(limits, "this pair's density is drawn in the sampled space")
            else:
                heights = sliced
    except LeapscopeError as error:  # a picture reaches where no chain goes, and must not stop one
        progress.check()
        return Heights(limits, f"no density is drawn: {error}"[:80])

    peak = max(float(heights.max()), last.peak if last and not projection.is_slice else -math.inf)
    marked = np.zeros((0, 2)) if violated is None else points[::2, ::2][violated[::2, ::2]]
    if projection.is_line:
        return Heights(limits, label, None, [], peak, marked, pairs(places[0], heights[0]))
    with np.errstate(invalid="ignore"):
        depths = np.clip(np.nan_to_num(peak - heights, nan=50.0), 0.0, 50.0)
    return Heights(limits, label, shaded(depths), contours(places, depths, _DROPS), peak, marked)


def shaded(depths: Array) -> NDArray[np.uint8]:
    return (255 * np.exp(-0.45 * depths)).astype(np.uint8)[::-1].copy()


def contours(places: Sequence[Array], depths: Array, levels: Array) -> list[Array]:
    from contourpy import contour_generator

    lines = contour_generator(places[0], places[1], depths, line_type="Separate")
    return [np.asarray(line) for level in levels for line in lines.lines(level)]


def energy_heights(heights: Heights, momenta: Range, inverse_mass: float) -> tuple[Heights, Array]:
    """Of position against momentum, given the curve of one parameter; and the energy itself."""
    assert heights.curve is not None
    (q, logs), p = heights.curve.T, _centres(momenta, _ROWS)
    depths = np.nan_to_num(heights.peak - logs, nan=1e3) + inverse_mass * p[:, None] ** 2 / 2
    depths = np.clip(depths, 0.0, 1e3)
    lines = contours((q, p), depths, _DROPS)
    grid = np.stack([*np.meshgrid(q, p), depths - heights.peak])
    return Heights((heights.limits[0], momenta), "", shaded(depths), lines), grid


def _centres(span: Range, count: int) -> Array:
    return span[0] + (span[1] - span[0]) * (np.arange(count) + 0.5) / count


def _layer(
    projection: Projection, layer: str, story: Story | None, points: Array
) -> tuple[Array, np.ndarray | None]:
    target, heights = projection.target, projection.log_heights(points)
    assert target is not None
    violated = None
    if story and target.dim <= 2 and projection.shows_dynamics:
        violated = story.violations(projection.positions(points), heights)
    if target.log_prior and layer != "posterior":
        prior = target.log_prior(projection.along(points))
        heights = prior if layer == "prior" else heights - prior
    return heights, violated
