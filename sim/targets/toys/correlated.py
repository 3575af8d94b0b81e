"""A normal with unit variances and a strong correlation: hard for random walks."""

from dataclasses import replace

import numpy as np

from sim.targets.target import Target
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Truth

CORRELATION = 0.95


def value_and_slopes(x: float, y: float) -> tuple[float, float, float]:
    precision = 1 / (1 - CORRELATION**2)
    slope_x, slope_y = precision * (CORRELATION * y - x), precision * (CORRELATION * x - y)
    return (x * slope_x + y * slope_y) / 2, slope_x, slope_y


def build() -> Target:
    truth = Truth((Marginal.normal(),) * 2, "formula")
    target = plane_target(value_and_slopes, (1.0, 0.5), ((-4.0, 4.0), (-4.0, 4.0)), lambda _: truth)
    precision = np.array([[1, -CORRELATION], [-CORRELATION, 1]]) / (1 - CORRELATION**2)
    return replace(target, precision=precision)
