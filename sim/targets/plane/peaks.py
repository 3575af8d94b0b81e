"""Looks over the whole plane for a density's peaks, knowing nothing of its place or scale."""

import math

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.targets.target import PointFunction

REACH = 1e8  # nothing is looked for beyond this, in x or in y

_PROBES, _MOST_PEAKS = 40_000, 24
_HEATS = ((1500, 20), (192, 160))  # climbers and rounds: many set out, and the best go on
_NEGLIGIBLE = 30.0  # in log density, below the highest peak


def plane(*axes: Array) -> Array:
    """Every pairing of the axes' values, indexed by x and then by y."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def covering(box: Array, count: int) -> Array:
    """`count` × `count` evenly spaced points over a box, which has a row of (low, high) an axis."""
    return plane(*np.linspace(box[:, 0], box[:, 1], count).T)


def rounded_out(box: Array) -> Array:
    """A box with a little room around it and round numbers at its ends."""
    widths = np.ptp(box, axis=1, keepdims=True)
    units = 10 ** np.floor(np.log10(widths / 4))
    low, high = ((box + 0.06 * widths * [-1, 1]) / units).T
    return np.column_stack([np.floor(low), np.ceil(high)]) * units


def find_peaks(log_values: PointFunction) -> Array:
    """Distinct local peaks, the highest first; none if the density was zero wherever tried."""
    rng = np.random.default_rng(0)
    sizes = np.repeat([[0.5, 0.7], [0.0, 3.0]], _PROBES // 2, axis=0)  # everyday scales, then any
    points = 10 ** rng.normal(sizes[:, :1], sizes[:, 1:], (_PROBES, 2))
    points = np.minimum(points, REACH) * rng.choice([-1, 1], points.shape)
    return climb_from(log_values, points)


def climb_from(log_values: PointFunction, points: Array) -> Array:
    """The distinct peaks that probes at `points` lead to, the highest first."""
    values = log_values(points)
    # The best probe of each region climbs, so that one tall hill does not take every climber.
    for climbers, rounds in _HEATS:
        chosen = _best_in_each(np.round(1.5 * np.arcsinh(points)), values)[:climbers]
        if not len(chosen):
            return points[:0]
        points, values = _climb(log_values, points[chosen], values[chosen], rounds)
    chosen = _best_in_each(np.round(20 * np.arcsinh(points)), values)[:_MOST_PEAKS]
    return points[chosen[values[chosen] >= values.max() - _NEGLIGIBLE]]


def highest_on_rim(log_values: PointFunction) -> Array:
    """The best point on the square at `REACH`, found finely enough to catch a thin ridge."""
    sides, offsets = np.arange(4), np.linspace(-1, 1, 33)
    along, span = np.zeros(4), REACH
    while span > 1e-6:
        tried = np.clip(along[:, None] + span * offsets, -REACH, REACH)
        points = np.stack(np.broadcast_arrays(tried, REACH * (-1) ** sides[:, None]), axis=-1)
        points[2:] = points[2:, :, ::-1].copy()
        values = log_values(points)
        along, span = tried[sides, values.argmax(axis=1)], span / 16
    return points.reshape(-1, 2)[values.argmax()]


def _best_in_each(cells: Array, values: Array) -> NDArray[np.intp]:
    """The index of each cell's highest finite value, the highest first."""
    order = np.argsort(-values)[: np.isfinite(values).sum()]
    _, firsts = np.unique(cells[order] @ [1, 10_000][: cells.shape[1]], return_index=True)
    return order[np.sort(firsts)]


def _climb(
    log_values: PointFunction, points: Array, values: Array, rounds: int
) -> tuple[Array, Array]:
    """Step along x and y in turn. A stride doubles when it gains, and shrinks and turns if not."""
    strides = np.random.default_rng(0).uniform(0.2, 0.4, points.shape) * (np.abs(points) + 0.1)
    for turn in range(rounds):
        axis, tried = turn % points.shape[1], points.copy()
        tried[:, axis] = np.clip(tried[:, axis] + strides[:, axis], -REACH, REACH)
        found = log_values(tried)
        higher = found > values
        points[higher], values[higher] = tried[higher], found[higher]
        strides[:, axis] *= np.where(higher, 2.0, -1 / math.e)
        strides[np.abs(strides) < 1e-9] *= 1e3  # a pole must not swallow the climber
    return points, values
