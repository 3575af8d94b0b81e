"""The mixture with its means four times as far apart, so that no path crosses between modes."""

import math

import numpy as np

from samplers.core.records import Array
from sim.targets.target import Target
from sim.targets.toys import mixture
from sim.targets.toys.mixture import SDS, WEIGHTS
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Modes, Truth, normal_density

CENTRES = 4 * mixture.CENTRES
_LOG_PEAKS = np.log(WEIGHTS / (2 * math.pi * SDS**2))


def value_and_slopes(x: float, y: float) -> tuple[float, float, float]:
    largest, total, slope_x, slope_y = -math.inf, 0.0, 0.0, 0.0
    for mode in range(len(WEIGHTS)):
        to_x, to_y, variance = CENTRES[mode, 0] - x, CENTRES[mode, 1] - y, SDS[mode] ** 2
        term = _LOG_PEAKS[mode] - (to_x**2 + to_y**2) / (2 * variance)
        ratio = math.exp(-abs(term - largest))
        old, new = (ratio, 1.0) if term > largest else (1.0, ratio)
        largest, total = max(largest, term), old * total + new
        slope_x = old * slope_x + new * to_x / variance
        slope_y = old * slope_y + new * to_y / variance
    return largest + math.log(total), slope_x / total, slope_y / total


def _membership(positions: Array) -> Array:
    terms = _LOG_PEAKS - ((positions[..., None, :] - CENTRES) ** 2).sum(axis=-1) / (2 * SDS**2)
    return np.exp(terms - np.logaddexp.reduce(terms, axis=-1, keepdims=True))


def _truth(_: Target) -> Truth:
    points, marginals = np.linspace(-18, 18, 18001), []
    for centres in CENTRES.T:
        mean = WEIGHTS @ centres
        variance = WEIGHTS @ (centres**2 + SDS**2) - mean**2
        density = normal_density(points[:, None], centres, SDS) @ WEIGHTS
        marginals.append(Marginal.tabulated(points, density, (float(mean), float(variance))))
    return Truth(tuple(marginals), "formula", Modes(WEIGHTS, CENTRES, _membership))


def build() -> Target:
    return plane_target(value_and_slopes, (-7.0, -3.5), ((-14.0, 14.0), (-9.0, 14.0)), _truth)
