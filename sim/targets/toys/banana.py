"""x is standard normal, and y follows the parabola x² − 1: no one metric fits the whole curve."""

import numpy as np

from sim.targets.target import Target
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Truth, normal_density

WIDTH = 0.5


def value_and_slopes(x: float, y: float) -> tuple[float, float, float]:
    offset = (y - x * x + 1) / WIDTH
    return -(x * x + offset * offset) / 2, -x + 2 * x * offset / WIDTH, -offset / WIDTH


def _truth(_: Target) -> Truth:
    x, y = np.linspace(-6.5, 6.5, 401), np.sinh(np.linspace(-2.4, 4.4, 4001))
    density = normal_density(y[:, None], x**2 - 1, WIDTH) @ normal_density(x, 0.0, 1.0)
    marginal = Marginal.tabulated(y, density, (0.0, 2 + WIDTH**2))
    return Truth((Marginal.normal(), marginal), "formula")


def build() -> Target:
    return plane_target(value_and_slopes, (0.5, 0.0), ((-4.0, 4.0), (-3.0, 8.0)), _truth)
