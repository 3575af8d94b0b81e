"""Three normals far enough apart for a chain to miss one; or so far that none ever crosses."""

import math
from functools import partial

import numpy as np

from samplers.core.jit import inlined
from samplers.core.records import Array
from sim.targets.target import Target
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Modes, Truth, normal_density

WEIGHTS = np.array([0.5, 0.3, 0.2])
CENTRES = np.array([[-2.0, -1.0], [2.0, -1.0], [0.0, 2.5]])
SDS = np.array([0.8, 0.6, 0.5])
_FAR = 4.0
_LOG_PEAKS = np.log(WEIGHTS / (2 * math.pi * SDS**2))


@inlined
def _evaluate(x: float, y: float, spacing: float) -> tuple[float, float, float]:
    # Terms are summed relative to the largest so far, so that far tails do not underflow.
    largest, total, slope_x, slope_y = -math.inf, 0.0, 0.0, 0.0
    for mode in range(len(WEIGHTS)):
        to_x, to_y = spacing * CENTRES[mode, 0] - x, spacing * CENTRES[mode, 1] - y
        variance = SDS[mode] ** 2
        term = _LOG_PEAKS[mode] - (to_x**2 + to_y**2) / (2 * variance)
        ratio = math.exp(-abs(term - largest))
        old, new = (ratio, 1.0) if term > largest else (1.0, ratio)
        largest, total = max(largest, term), old * total + new
        slope_x = old * slope_x + new * to_x / variance
        slope_y = old * slope_y + new * to_y / variance
    return largest + math.log(total), slope_x / total, slope_y / total


def value_and_slopes(x: float, y: float) -> tuple[float, float, float]:
    return _evaluate(x, y, 1.0)


def far_value_and_slopes(x: float, y: float) -> tuple[float, float, float]:
    return _evaluate(x, y, _FAR)


def _membership(centres: Array, positions: Array) -> Array:
    distances = ((positions[..., None, :] - centres) ** 2).sum(axis=-1)
    terms = _LOG_PEAKS - distances / (2 * SDS**2)
    return np.exp(terms - np.logaddexp.reduce(terms, axis=-1, keepdims=True))


def _truth(modes: Array, reach: int, _: Target) -> Truth:
    points, marginals = np.linspace(-reach, reach, 1000 * reach + 1), []
    for centres in modes.T:
        mean = WEIGHTS @ centres
        variance = WEIGHTS @ (centres**2 + SDS**2) - mean**2
        density = normal_density(points[:, None], centres, SDS) @ WEIGHTS
        marginals.append(Marginal.tabulated(points, density, (float(mean), float(variance))))
    return Truth(tuple(marginals), "formula", Modes(WEIGHTS, modes, partial(_membership, modes)))


def build() -> Target:
    truth = partial(_truth, CENTRES, 9)
    return plane_target(value_and_slopes, (-1.0, 0.0), ((-5.0, 4.5), (-4.0, 4.5)), truth)


def build_far() -> Target:
    truth = partial(_truth, _FAR * CENTRES, 18)
    return plane_target(far_value_and_slopes, (-7.0, -3.5), ((-14.0, 14.0), (-9.0, 14.0)), truth)
