"""A thin ring: all the mass lies away from the centre, as it does in high dimensions."""

import math

import numpy as np

from sim.targets.target import Target
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Truth, normal_density

RADIUS, WIDTH = 2.5, 0.25


def value_and_slopes(x: float, y: float) -> tuple[float, float, float]:
    radius = math.sqrt(x * x + y * y)
    offset = (radius - RADIUS) / WIDTH
    pull = -offset / (WIDTH * radius) if radius > 0 else 0.0
    return -offset * offset / 2, pull * x, pull * y


def _truth(_: Target) -> Truth:
    x, y = np.linspace(-4.5, 4.5, 6001), np.linspace(-4.5, 4.5, 121)
    density = normal_density(np.hypot(x[:, None], y), RADIUS, WIDTH).sum(axis=1)
    marginal = Marginal.tabulated(x, density, (0.0, (RADIUS**2 + 3 * WIDTH**2) / 2))
    return Truth((marginal, marginal), "formula")


def build() -> Target:
    return plane_target(value_and_slopes, (2.5, 0.0), ((-4.0, 4.0), (-4.0, 4.0)), _truth)
