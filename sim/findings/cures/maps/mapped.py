"""A target that is sampled through a map, and reports what it always did."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.maps.kinds import Map, Pinning
from sim.models import pointer
from sim.models.callback import Callbacks
from sim.models.function import central_differences
from sim.targets.target import Target, Transform


def mapped(target: Target, through: Map, sampled: tuple[str, ...]) -> Target:
    """A model with no gradient is differenced in the new space, as it would be once rewritten:
    steps in the old one may be far too long, or cross an edge."""
    assert target.source

    def value(z: Array) -> float:
        x = through.to_model(z)
        if not np.isfinite(x).all():
            return -math.inf
        return target.log_value(x, target.params) + through.log_factor(z, x)

    def with_gradient(z: Array) -> tuple[float, Array]:
        assert target.log_density
        x, gradient = through.to_model(z), np.empty(target.dim)
        if not np.isfinite(x).all():
            return -math.inf, np.zeros(len(z))
        found = target.log_density(x, target.params, gradient) + through.log_factor(z, x)
        return found, through.pull(z, x, gradient)

    def with_differences(z: Array) -> tuple[float, Array]:
        found = value(z)
        return found, central_differences(value, z) if math.isfinite(found) else np.zeros(len(z))

    both = with_differences if target.gradient_notice else with_gradient
    callbacks = Callbacks(value, both, len(sampled), target.source.file)
    transform = Transform(
        lambda points: target.reported(by_rows(through.to_model, points, target.dim)),
        lambda values: by_rows(through.from_model, target.sampled(values), len(sampled)),
        sampled,
    )
    return replace(
        target,
        log_value=pointer.log_value,
        log_density=pointer.log_density,
        params=callbacks.params(),
        start=None,
        vectorised=callbacks.values,
        transform=transform,
        constants_dropped=True,
        coordinates=_coordinates(target, through),
        find_fault=callbacks.find_fault,
    )


@np.errstate(all="ignore")
def by_rows(function: Callable[[Array], Array], points: Array, width: int) -> Array:
    rows = np.asarray(points, float).reshape(-1, np.shape(points)[-1])
    return np.reshape([function(row) for row in rows], (*np.shape(points)[:-1], width))


def _coordinates(target: Target, through: Map) -> tuple[range, ...] | None:
    if not isinstance(through, Pinning):
        return target.coordinates
    spans, gone = (
        target.coordinates or [range(at, at + 1) for at in range(target.dim)],
        through.place,
    )
    return tuple(range(it.start - (it.start > gone), it.stop - (it.stop > gone)) for it in spans)
