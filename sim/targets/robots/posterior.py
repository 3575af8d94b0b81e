"""Makes a target from a robot's reward: log π̃ = R / temperature − |gains|² / (2·prior variance)."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from samplers.core.envelope import Envelope
from samplers.core.jit import LOG_DENSITY, LOG_VALUE, inlined, kernel
from samplers.core.records import Array
from sim.targets.plane.envelopes import fit_envelope
from sim.targets.plane.peaks import covering, rounded_out
from sim.targets.plane.quadrature import integrate
from sim.targets.robots.plant import Plant
from sim.targets.target import PointFunction, Target

RewardAndSlopes = Callable[[float, float], tuple[float, float, float]]

_START = np.array([0.1, 0.1])  # the poster's
_DIFFERENCE = 1e-6
_VIEW_FALL = 4.5  # the view holds every point whose log density is within this of the peak
_LEAST_ACCEPTANCE = 0.01  # below this the prior is too loose an envelope to be of use


@inlined
def _log_posterior(reward: Any, gain_x: Any, gain_y: Any, params: Array) -> Any:
    temperature, prior_variance = params[0], params[1]
    return reward / temperature - (gain_x * gain_x + gain_y * gain_y) / (2 * prior_variance)


@cache
def compiled(evaluate: RewardAndSlopes, kind: str) -> Any:
    """The "value" kernel, or the one with an "exact" or "forward-difference" gradient. Where the
    slopes go unused the compiler drops them, so a value costs one bare rollout."""

    def log_value(gains: Array, params: Array) -> float:
        return _log_posterior(evaluate(gains[0], gains[1])[0], gains[0], gains[1], params)

    def exact(gains: Array, params: Array, gradient: Array) -> float:
        reward, gradient[0], gradient[1] = evaluate(gains[0], gains[1])
        for axis in range(2):
            gradient[axis] = gradient[axis] / params[0] - gains[axis] / params[1]
        return _log_posterior(reward, gains[0], gains[1], params)

    def by_differences(gains: Array, params: Array, gradient: Array) -> float:
        value = 0.0
        for axis in range(-1, 2):  # the gains as they are, then with each nudged
            x, y = gains[0] + _DIFFERENCE * (axis == 0), gains[1] + _DIFFERENCE * (axis == 1)
            nudged = _log_posterior(evaluate(x, y)[0], x, y, params)
            if axis < 0:
                value = nudged
            else:
                gradient[axis] = (nudged - value) / _DIFFERENCE
        return value

    function: Any = {"value": log_value, "exact": exact, "forward-difference": by_differences}[kind]
    function.__qualname__ = f"{evaluate.__module__}.{function.__name__}"  # names its cache file
    return kernel(LOG_VALUE if kind == "value" else LOG_DENSITY)(function)


def posterior(
    evaluate: RewardAndSlopes,
    plant: Plant,
    unit: str,
    temperature: float,
    prior_variance: float,
    gradient: str,
    rewards: PointFunction | None = None,
) -> Target:
    """`evaluate` is an inlined function. `rewards`, if given, is faster for rows of gains."""
    params = np.array([temperature, prior_variance])

    def log_values(rows: Array) -> Array:
        assert rewards
        with np.errstate(all="ignore"):
            return _log_posterior(rewards(rows), rows[:, 0], rows[:, 1], params)

    target = Target(
        parameters=("k_px", "k_py"),
        log_density=compiled(evaluate, gradient),
        log_value=compiled(evaluate, "value"),
        params=params,
        start=_START,
        find_truth=integrate,
        find_envelope=_envelope,
        unit=unit,
        log_prior=lambda gains: -(gains**2).sum(axis=-1) / (2 * prior_variance),
        prior_sd=math.sqrt(prior_variance),
        vectorised=log_values if rewards else None,
        plant=plant,
    )
    view, peak = _view_and_peak(target)
    in_view = ((view[:, 0] < _START) & (view[:, 1] > _START)).all()
    return replace(target, view=view, start=_START if in_view else peak)


def _view_and_peak(target: Target) -> tuple[Array, Array]:
    """Zoom in on the peak. R ≤ 0, so all that matters lies where the prior alone is high enough."""
    lowest = float(target.log_values(_START)) - _VIEW_FALL
    box = math.sqrt(-2 * target.params[1] * lowest) * np.array([[-1.0, 1.0], [-1.0, 1.0]])
    while True:
        points = covering(box, 41)
        values = target.log_values(points)
        high, widths = points[values > values.max() - _VIEW_FALL], np.ptp(box, axis=1)
        box = np.column_stack([high.min(axis=0) - widths / 40, high.max(axis=0) + widths / 40])
        if (np.ptp(box, axis=1) > widths / 2).all():
            return rounded_out(box), points.reshape(-1, 2)[values.argmax()]


def _envelope(target: Target) -> Envelope:
    """R ≤ 0, so the prior provably lies above the posterior; but it may lie far above."""
    variance = target.params[1]
    assert target.view is not None
    heights = np.exp(target.log_values(covering(target.view, 41)))
    acceptance = heights.mean() * np.ptp(target.view, axis=1).prod() / (2 * math.pi * variance)
    if acceptance < _LEAST_ACCEPTANCE:
        return fit_envelope(target)
    sds = np.full((1, 2), math.sqrt(variance))
    return Envelope(np.zeros(2), sds, math.inf, 0.0, True, "the prior")
