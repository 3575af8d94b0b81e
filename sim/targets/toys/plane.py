"""Makes a two-dimensional target from one function that gives a log density and its slopes."""

from collections.abc import Callable

import numpy as np

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, inlined, kernel
from samplers.core.records import Array
from sim.targets.plane.envelopes import fit_envelope
from sim.targets.target import Target
from sim.targets.truth import Truth

ValueAndSlopes = Callable[[float, float], tuple[float, float, float]]


def plane_target(
    value_and_slopes: ValueAndSlopes,
    start: tuple[float, float],
    view: tuple[tuple[float, float], tuple[float, float]],
    find_truth: Callable[[Target], Truth],
) -> Target:
    """The value-only kernel pays nothing for the slopes: the compiler drops what is unused."""
    evaluate = inlined(value_and_slopes)

    def log_value(position: Array, params: Array) -> float:
        return evaluate(position[0], position[1])[0]

    def log_density(position: Array, params: Array, gradient: Array) -> float:
        value, gradient[0], gradient[1] = evaluate(position[0], position[1])
        return value

    owner = f"{value_and_slopes.__module__}.{value_and_slopes.__name__}"
    for function in (log_value, log_density):  # each target's kernels get their own cache files
        function.__qualname__ = f"{owner}.{function.__name__}"
    return Target(
        parameters=("x", "y"),
        log_density=kernel(LOG_DENSITY)(log_density),
        log_value=kernel(LOG_VALUE)(log_value),
        start=np.array(start),
        view=np.array(view),
        find_truth=find_truth,
        find_envelope=fit_envelope,
    )
