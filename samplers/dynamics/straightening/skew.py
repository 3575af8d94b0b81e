"""Evens out the log of a scale. With weak data it has a long tail toward zero and a wall on the
other side, and the step that the wall allows is too short for the tail."""

from itertools import product

import numpy as np

from samplers.core.records import Array
from samplers.dynamics.straightening.layers import SKEW
from samplers.dynamics.straightening.map import Layer
from samplers.dynamics.straightening.view import View

_GRID = np.arange(-6.0, 6.1, 0.25)
_NARROWEST = 0.2  # an sd that the grid resolves; a scale that is better known is hardly skewed
_WORTHWHILE = 0.05  # off the product of the variances, which is 1 for a normal
# Each row is tried: a centre and a width, in sds from the mean, and β. The first changes nothing.
_SHAPES = np.array(
    [(0, 1, 0), *product((-0.5, 0.25, 1), (0.5, 1), (-0.3, 0.2, 0.35, 0.5, 0.65, 0.8))]
)


def skew_layer(view: View, scales: set[int]) -> Layer | None:
    """Once its effects are straightened, a slice along a scale is nearly its marginal."""
    rows = []
    for scale in sorted(scales):
        points = view.shifted([scale], _GRID)
        slopes = view.gradients(points)[:, scale]
        is_known = np.abs(slopes) < 1e6
        if is_known.any() and (shape := _best_shape(points[is_known, scale], slopes[is_known])):
            rows.append([scale, *shape])
    return Layer(SKEW, np.array(rows)) if rows else None


def _best_shape(x: Array, slopes: Array) -> tuple[float, float, float] | None:
    """The one that leaves the least Var(z)·Var(∇), as `layers` defines z."""
    heights = np.concatenate([[0], np.cumsum(np.diff(x) * (slopes[1:] + slopes[:-1]) / 2)])
    weights = np.exp(heights - heights.max())
    weights /= weights.sum()

    def variance(values: Array) -> Array:
        return (weights * values**2).sum(axis=-1) - (weights * values).sum(axis=-1) ** 2

    mean, sd = (weights * x).sum(), np.sqrt(variance(x))
    if not sd > _NARROWEST:
        return None
    centre, width, beta = (_SHAPES * [sd, sd, 1] + [mean, 0, 0]).T[:, :, None]
    u = (x - centre) / width
    z = (u + beta * np.sqrt(u * u + 1 - beta**2)) / (1 - beta**2)
    root = np.sqrt(1 + z * z)
    slope = 1 - beta * z / root
    products = variance(z) * variance(slopes * width * slope - beta / (root**3 * slope))
    best = products.argmin()
    is_better = products[best] < products[0] - _WORTHWHILE
    return (centre[best, 0], width[best, 0], beta[best, 0]) if is_better else None
