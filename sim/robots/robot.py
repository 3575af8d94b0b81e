"""The poster's posterior over the proportional gains of a point mass that tracks a circle."""

import math

import numpy as np

from samplers.envelope import Envelope
from samplers.jit import LOG_DENSITY, LOG_VALUE, kernel
from samplers.records import Array
from sim.quadrature import integrate
from sim.robots.doubling import axis_reward
from sim.target import Target

_DIFFERENCE = 1e-6


@kernel(LOG_VALUE)
def log_value(gains: Array, params: Array) -> float:
    temperature, prior_variance = params[0], params[1]
    total = 0.0
    for axis in range(2):
        reward, _ = axis_reward(gains[axis], axis)
        total += reward / temperature - gains[axis] ** 2 / (2 * prior_variance)
    return total


@kernel(LOG_DENSITY)
def log_density(gains: Array, params: Array, gradient: Array) -> float:
    temperature, prior_variance = params[0], params[1]
    total = 0.0
    for axis in range(2):
        reward, slope = axis_reward(gains[axis], axis)
        total += reward / temperature - gains[axis] ** 2 / (2 * prior_variance)
        gradient[axis] = slope / temperature - gains[axis] / prior_variance
    return total


@kernel(LOG_DENSITY)
def log_density_by_differences(gains: Array, params: Array, gradient: Array) -> float:
    value = log_value(gains, params)
    for axis in range(2):
        gain = gains[axis]
        gains[axis] = gain + _DIFFERENCE
        gradient[axis] = (log_value(gains, params) - value) / _DIFFERENCE
        gains[axis] = gain
    return value


def build(temperature: float, prior_variance: float, gradient: str) -> Target:
    sd = math.sqrt(prior_variance)
    # R ≤ 0, so the prior itself lies above the posterior everywhere.
    envelope = Envelope(np.zeros(2), np.full((1, 2), sd), math.inf, 0.0, True, "the prior")
    return Target(
        parameters=("k_px", "k_py"),
        log_density=log_density if gradient == "exact" else log_density_by_differences,
        log_value=log_value,
        params=np.array([temperature, prior_variance]),
        start=np.array([0.1, 0.1]),
        view=np.array([[-2.0, 4.0], [-2.0, 4.0]]),
        find_truth=integrate,
        find_envelope=lambda _: envelope,
        unit="1/s²",
        log_prior=lambda gains: -(gains**2).sum(axis=-1) / (2 * prior_variance),
    )
