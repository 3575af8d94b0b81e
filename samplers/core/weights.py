"""Weights that are held as logarithms: their sums, their resampling and their dots."""

import math
from typing import Any

import numpy as np

from samplers.canvas import Canvas
from samplers.core.records import Array

_SIZES, _SPECK = 12, 1.5  # classes of dot; pixels


def relative(log_weights: Array) -> Array:
    """Each weight over the largest. NaN counts as no weight."""
    logs = np.where(np.isfinite(log_weights), log_weights, -math.inf)
    top = logs.max(initial=-math.inf)
    return np.exp(logs - top) if top > -math.inf else np.zeros_like(logs)


def log_mean(log_weights: Array) -> float:
    weights = relative(log_weights)
    if not weights.any():
        return -math.inf
    return float(log_weights.flat[weights.argmax()] + math.log(weights.mean()))


def kish(weights: Array) -> float:
    """(Σw)² / Σw²: how many equal weights these are worth."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def systematic(weights: Array, uniform: float, count: int) -> Any:
    """The rows that a comb of `count` teeth picks from the cumulative weights."""
    cumulative = np.cumsum(weights)
    teeth = (uniform + np.arange(count)) / count * cumulative[-1]
    return np.minimum(cumulative.searchsorted(teeth, "right"), np.flatnonzero(weights)[-1])


def by_weight(log_weights: Array) -> Any:
    """As many places in the flattened weights, each repeated in proportion to its own."""
    weights = relative(log_weights).ravel()
    return systematic(weights, 0.5, weights.size) if weights.any() else np.arange(weights.size)


def weighted_dots(canvas: Canvas, points: Array, weights: Array, colour: Any, size: float) -> None:
    """A weight of 1 is `size` pixels across, and area follows weight, down to a speck."""
    classes = np.round(_SIZES * np.sqrt(np.minimum(weights, 1.0)))
    for each in np.unique(classes).tolist():
        canvas.dots(points[classes == each], colour, max(size * each / _SIZES, _SPECK))
