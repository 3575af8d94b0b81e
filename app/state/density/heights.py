"""The density under the draws: a grid of heights, its contours, and where a sampler fails."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.state.density.projection import Limits, Projection
from samplers.core.records import Array
from samplers.story import Story

_COLUMNS, _ROWS = 190, 150
# A normal would have its contours at every half standard deviation.
_DROPS = np.arange(0.5, 4.6, 0.5) ** 2 / 2


@dataclass(frozen=True, eq=False)
class Heights:
    limits: Limits
    shades: NDArray[np.uint8]  # the first row is the top
    contours: list[Array]
    peak: float
    violated: Array  # grid points that break an assumption of the sampler's


def survey(
    projection: Projection,
    layer: str,
    limits: Limits,
    story: Story | None,
    last: Heights | None,
) -> Heights:
    """Heights are measured from the highest one seen, so contours stay put under a zoom."""
    from contourpy import contour_generator

    x, y = (
        low + (high - low) * (np.arange(count) + 0.5) / count
        for (low, high), count in zip(limits, (_COLUMNS, _ROWS), strict=True)
    )
    points, target = np.stack(np.meshgrid(x, y), axis=-1), projection.target
    assert target is not None
    with np.errstate(all="ignore"):
        heights = posterior = projection.log_heights(points)
        if target.log_prior and layer != "posterior":
            prior = target.log_prior(projection.along(points))
            heights = prior if layer == "prior" else posterior - prior
        violated = None
        if story and target.dim <= 2 and projection.shows_dynamics:
            violated = story.violations(projection.positions(points), posterior)
        peak = max(float(heights.max()), last.peak if last else -math.inf)
        depths = np.clip(np.nan_to_num(peak - heights, nan=50.0), 0.0, 50.0)
    lines = contour_generator(x, y, depths, line_type="Separate")
    contours = [np.asarray(line) for drop in _DROPS for line in lines.lines(drop)]
    shades = (255 * np.exp(-0.45 * depths)).astype(np.uint8)[::-1].copy()
    marked = np.zeros((0, 2)) if violated is None else points[::2, ::2][violated[::2, ::2]]
    return Heights(limits, shades, contours, peak, marked)
