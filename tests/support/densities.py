"""Targets made for the tests: two that can be drawn from exactly, and some that misbehave."""

import math
from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
from scipy.special import gammainc, ndtri

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, inlined, kernel
from samplers.registry import SAMPLERS
from sim.targets.target import Target

_NORMAL, _SKEWED, _NAN_PAST_ONE, _FLAT, _STRETCHED, _WALLED, _SPIKED = range(7)
_SHAPE, _SLOPE, _WIDTH = 1.5, 0.6, 0.7
SCALES = np.array([1e-4, 10.0])


@inlined
def _value_and_slopes(x, y, which):
    if which == _SKEWED:  # x is the log of a gamma variable, and y follows it
        offset = (y - _SLOPE * x) / _WIDTH
        slope = _SHAPE - math.exp(x) + _SLOPE * offset / _WIDTH
        return _SHAPE * x - math.exp(x) - offset**2 / 2, slope, -offset / _WIDTH
    if which == _NAN_PAST_ONE and x > 1:
        return math.nan, math.nan, math.nan
    if which == _FLAT:
        return 0.0, 0.0, 0.0
    if which == _STRETCHED:
        x, y = x / SCALES[0], y / SCALES[1]
        return -(x * x + y * y) / 2, -x / SCALES[0], -y / SCALES[1]
    if which == _SPIKED:
        return -y * y / 2 if x == 0 else -math.inf, 0.0, -y
    if which == _WALLED:  # x is all but uniform on (−1, 1)
        return -(1e-9 * x * x + y * y) / 2 if abs(x) < 1 else -math.inf, -1e-9 * x, -y
    return -(x * x + y * y) / 2, -x, -y


@kernel(LOG_DENSITY)
def _log_density(position, params, gradient):
    value, gradient[0], gradient[1] = _value_and_slopes(position[0], position[1], params[0])
    return value


@kernel(LOG_VALUE)
def _log_value(position, params):
    return _value_and_slopes(position[0], position[1], params[0])[0]


NORMAL, SKEWED, NAN_PAST_ONE, FLAT, STRETCHED, WALLED, SPIKED = (
    Target(("x", "y"), _log_value, _log_density, np.array([float(which)])) for which in range(7)
)


class Exact(NamedTuple):
    model: Target
    draw: Callable  # (rng, count) to independent points
    whiten: Callable  # turns such points into independent standard normals


def _draw_skewed(rng, count):
    x = np.log(rng.gamma(_SHAPE, size=count))
    return np.column_stack([x, rng.normal(_SLOPE * x, _WIDTH)])


def _whiten_skewed(points):
    x, y = points.T
    return np.column_stack([ndtri(gammainc(_SHAPE, np.exp(x))), (y - _SLOPE * x) / _WIDTH])


EXACT = {
    "normal": Exact(NORMAL, lambda rng, count: rng.standard_normal((count, 2)), np.asarray),
    "skewed": Exact(SKEWED, _draw_skewed, _whiten_skewed),
}
INVERSE_MASSES = {
    "unit": np.eye(2),
    "diagonal": np.diag([1.6, 0.5]),
    "dense": np.array([[1.2, 0.6], [0.6, 0.8]]),
}


def new_stream(seed):
    return np.random.Generator(np.random.SFC64(seed))


def stepper_on(model, start=(0.0, 0.0), seed=0, sampler="nuts", **settings):
    tuning = SAMPLERS[sampler].of(**settings)
    return resolve_name(tuning.stepper)(tuning, model, np.array(start), new_stream(seed))


def scripted(stepper, *rows):
    """A copy whose next transitions take each row's D normals and uniform."""
    twin = stepper.copy()
    twin.script = np.vstack([np.zeros((stepper.iteration, stepper.dim + 1)), *rows])
    return twin


def fixed_stepper(model, inverse_mass, seed=0, **tuning):
    """A chain as warm-up would leave it, had it learnt `inverse_mass`."""
    if np.array_equal(inverse_mass, np.eye(2)):
        learns = "adapt" in SAMPLERS[tuning.get("sampler", "nuts")].model_fields
        return stepper_on(model, seed=seed, **({"adapt": False} if learns else {}), **tuning)
    metric = "dense" if inverse_mass[0, 1] else "diagonal"
    stepper = stepper_on(model, seed=seed, adapt=True, metric=metric, **tuning)
    chain, stored = stepper.chain, np.asarray if metric == "dense" else np.diag
    chain.state.adapt_until = 0
    if "needs_search" in chain.state.dtype.names:
        chain.state.needs_search = False
    chain.metric.inverse_mass[:] = stored(inverse_mass)
    chain.metric.factor[:] = stored(np.linalg.cholesky(inverse_mass))
    return stepper
