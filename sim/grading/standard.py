"""The four targets on which a sampler is graded if none is chosen.

They are plain Python, so a student's process need not load Numba. None has steep walls, so no
reasonable step size overflows.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.function.examinee import Evaluate
from samplers.function.probe import Answer
from sim.grading.exam import MOST_DRAWS, Exam

_MEAN, _SCALE, _SLOPE, _WIDTH = (1.0, -0.5), 1.5, 0.5, 0.9
_NARROW, _WIDE = 0.4, 2.0  # the sds of the two equal normals in each peaked coordinate
_POWER = 0.6  # the skewed x has the distribution function of a logistic, to this power


class Density(NamedTuple):
    evaluate: Callable[[float, float], tuple[float, float, float]]  # log f and its two slopes
    shape: Callable[[Array], Array]  # from independent standard normals to exact draws
    whiten: Callable[[Array], Array]  # and back
    share: float  # of the steps: subtle mistakes show best on the first two


def _normal(x: float, y: float) -> tuple[float, float, float]:
    return -(x * x + y * y) / 2, -x, -y


def _correlated(x: float, y: float) -> tuple[float, float, float]:
    first = (x - _MEAN[0]) / _SCALE
    second = (y - _MEAN[1] - _SLOPE * (x - _MEAN[0])) / _WIDTH
    slope = -first / _SCALE + _SLOPE * second / _WIDTH
    return -(first * first + second * second) / 2, slope, -second / _WIDTH


def _skewed(x: float, y: float) -> tuple[float, float, float]:
    softplus, offset = max(x, 0.0) + math.log1p(math.exp(-abs(x))), (y - _SLOPE * x) / _WIDTH
    slope = _POWER - (_POWER + 1) * (1 + math.tanh(x / 2)) / 2 + _SLOPE * offset / _WIDTH
    return _POWER * x - (_POWER + 1) * softplus - offset * offset / 2, slope, -offset / _WIDTH


def _peak(x: float) -> tuple[float, float]:
    odds = _WIDE / _NARROW * math.exp(x * x * (_WIDE**-2 - _NARROW**-2) / 2)
    slope = -x * (_WIDE**-2 + odds * _NARROW**-2) / (1 + odds)
    return math.log1p(odds) - x * x / (2 * _WIDE**2), slope


def _peaked(x: float, y: float) -> tuple[float, float, float]:
    """Acceptance varies widely over it, which shows up any rule that depends on a rejection."""
    (first, slope_x), (second, slope_y) = _peak(x), _peak(y)
    return first + second, slope_x, slope_y


def _whiten_peaked(points: Array) -> Array:
    from scipy.special import ndtr, ndtri

    below = -np.abs(points)
    return np.copysign(ndtri((ndtr(below / _NARROW) + ndtr(below / _WIDE)) / 2), points)


def _shape_peaked(normals: Array) -> Array:
    grid = np.linspace(-8 * _WIDE, 8 * _WIDE, 16_001)
    return np.interp(normals, _whiten_peaked(grid), grid)


_FACTOR = np.array([[_SCALE, _SLOPE * _SCALE], [0.0, _WIDTH]])


def _shape_skewed(normals: Array) -> Array:
    from scipy.special import logit, ndtr

    x = logit(ndtr(normals[..., 0]) ** (1 / _POWER))
    return np.stack([x, _SLOPE * x + _WIDTH * normals[..., 1]], axis=-1)


def _whiten_skewed(points: Array) -> Array:
    from scipy.special import expit, ndtri

    x, y = points[..., 0], points[..., 1]
    return np.stack([ndtri(expit(x) ** _POWER), (y - _SLOPE * x) / _WIDTH], axis=-1)


DENSITIES = {
    "the normal": Density(_normal, np.array, np.array, 0.5),
    "a peaked density": Density(_peaked, _shape_peaked, _whiten_peaked, 0.7),
    "a correlated normal": Density(
        _correlated,
        lambda normals: normals @ _FACTOR + _MEAN,
        lambda points: (points - _MEAN) @ np.linalg.inv(_FACTOR),
        0.1,
    ),
    "a skewed density": Density(_skewed, _shape_skewed, _whiten_skewed, 0.1),
}


def _build(name: str) -> Evaluate:
    evaluate = DENSITIES[name].evaluate

    def answer(point: Array, _wants_gradient: bool) -> Answer:
        value, *slopes = evaluate(*point.tolist())
        return value, slopes

    return answer


def _depth(density: Density, points: Array) -> Array:
    """It serves for log f, and can be taken of many points at once."""
    return -(np.clip(density.whiten(np.clip(points, -1e3, 1e3)), -100, 100) ** 2).sum(axis=-1) / 2


@cache
def standard_exams(seed: int = 0) -> tuple[Exam, ...]:
    rng = np.random.default_rng(seed)
    return tuple(
        Exam(
            name,
            ("x", "y"),
            each.shape(rng.standard_normal((2 * MOST_DRAWS, 2))),
            partial(_depth, each),
            partial(_build, name),
            share=each.share,
        )
        for name, each in DENSITIES.items()
    )
