"""The density over two parameters, with all the others held at one point."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from app.state.density.projection import Projection
from app.state.density.spaces import counterparts
from samplers.core.records import Array
from sim.progress import Progress

if TYPE_CHECKING:
    from sim.targets.target import Target

_SECONDS, _MOST_SECONDS = 0.12, 2.0  # that a slice should take, and that the coarsest may
_FEWEST_POINTS = 120
_NUDGE = 1e-5  # of a cell, for differencing the transform


def affordable_points(target: "Target", through: Array) -> int:
    """How many points a slice may have; none if the model is too slow for even a coarse one."""
    cost = np.inf
    for count in (1, 2, 16, 128):
        began = perf_counter()
        target.log_values(np.tile(through, (count, 1)))
        seconds = perf_counter() - began
        cost = min(cost, max(seconds, 1e-9) / count)
        if count > 1 and seconds > _SECONDS / 30:
            break
    if cost * _FEWEST_POINTS > _MOST_SECONDS:
        return 0
    return max(int(_SECONDS / cost), _FEWEST_POINTS)


class _Axis(NamedTuple):
    coordinate: int
    values: Array
    log_stretch: Array  # of the sampled coordinate, for a step along the axis


def log_slice(
    projection: Projection, through: Array, places: list[Array], progress: Progress
) -> Array | None:
    """A row for each of the second axis's `places`, or one row for a line. None if the reported
    parameters cannot be moved one at a time, as when one is worked out from others."""
    target = projection.target
    assert target is not None
    transform = None if projection.sampled else target.transform
    evaluate: Callable[[Array], Array] = target.log_values
    if transform and transform.reported_log_density:
        through, evaluate = target.reported(through), transform.reported_log_density
        transform = None
    axes = []
    for index, values in zip(projection.pair, places, strict=False):
        plain = _Axis(index, values, np.zeros(len(values)))
        if (axis := _reported_axis(target, through, index, values) if transform else plain) is None:
            return None
        axes.append(axis)

    across, up = axes[0], axes[1] if axes[1:] else None
    inside = np.isfinite(across.values)
    points = np.tile(through, (inside.sum(), 1))
    points[:, across.coordinate] = across.values[inside]
    rows = np.full((len(up.values) if up else 1, len(inside)), -np.inf)
    for row in np.flatnonzero(np.isfinite(up.values)) if up else [0]:
        progress.check()
        if up:
            points[:, up.coordinate] = up.values[row]
        stretch = across.log_stretch[inside] + (up.log_stretch[row] if up else 0.0)
        rows[row, inside] = evaluate(points) + stretch
    return np.where(np.isfinite(rows), rows, -np.inf)


def _reported_axis(target: "Target", through: Array, index: int, places: Array) -> _Axis | None:
    own = counterparts(target)
    if index >= len(own) or (coordinate := own[index]) is None:
        return None
    if target.coordinates and len(target.coordinates[index]) > 1:
        return None
    nudge = _NUDGE * (places[1] - places[0])
    points = np.tile(target.reported(through)[: target.declared], (2, len(places), 1))
    points[..., index] = places, places + nudge
    here, near = target.sampled(points)
    stretch = np.log(np.abs(near - here)[:, coordinate] / nudge)
    inside = np.isfinite(stretch)
    others = np.delete(here[inside] - through, coordinate, axis=1)
    if not inside.any() or not (np.abs(others) < 1e-6 * (1 + np.abs(through).max())).all():
        return None
    return _Axis(coordinate, np.where(inside, here[:, coordinate], np.nan), stretch)
