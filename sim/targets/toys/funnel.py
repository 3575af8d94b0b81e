"""Neal's funnel, whose neck no one step size can enter, and a change of variable that cures it."""

import math
from dataclasses import replace

import numpy as np

from samplers.core.records import Array
from sim.targets.target import Target, Transform
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Truth, normal_density

SD = 3.0
_START, _VIEW = (0.5, 0.5), ((-14.0, 14.0), (-10.0, 9.0))


def centred(x: float, y: float) -> tuple[float, float, float]:
    precision = math.exp(-y)
    spread = x * x * precision / 2
    return -y * y / (2 * SD**2) - y / 2 - spread, -x * precision, -y / SD**2 - 0.5 + spread


def noncentred(z: float, y: float) -> tuple[float, float, float]:
    return -(z * z + y * y / SD**2) / 2, -z, -y / SD**2


def _stretch(positions: Array, power: float) -> Array:
    x, y = positions[..., 0], positions[..., 1]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.stack([x * np.exp(power * y), y], axis=-1)


def _truth(_: Target) -> Truth:
    x, y = 1e-3 * np.sinh(np.linspace(-18, 18, 8001)), np.linspace(-24, 21, 181)
    density = normal_density(x[:, None], 0.0, np.exp(y / 2)) @ normal_density(y, 0.0, SD)
    marginal = Marginal.tabulated(x, density, (0.0, math.exp(SD**2 / 2)))
    return Truth((marginal, Marginal.normal(SD)), "formula")


def build() -> Target:
    return plane_target(centred, _START, _VIEW, _truth)


def build_noncentred() -> Target:
    transform = Transform(
        to_reported=lambda positions: _stretch(positions, 0.5),
        to_sampled=lambda positions: _stretch(positions, -0.5),
        reported_log_density=build().log_values,
        sampled_parameters=("x·exp(−y/2)", "y"),
        sampled_view=np.array([[-4.0, 4.0], [-11.0, 11.0]]),
    )
    return replace(plane_target(noncentred, _START, _VIEW, _truth), transform=transform)
