"""Pareto k: how heavy the upper tail of some positive numbers is. Their variance is finite only
below ½, and their mean only below 1."""

import math

import numpy as np

from samplers.core.records import Array

_SHORTEST_TAIL, _PRIOR_DRAWS = 5, 10


def pareto_k(values: Array) -> float:
    """Zhang and Stephens's fit to the largest values, drawn a little toward ½ as in PSIS.
    NaN if they are too few, or too alike, to have a shape."""
    size = math.ceil(min(len(values) / 5, 3 * math.sqrt(len(values))))
    if size < _SHORTEST_TAIL:
        return math.nan
    top = np.sort(np.partition(values, -size - 1)[-size - 1 :])
    tail = (top[1:] - top[0]) / (top[-1] or 1.0)
    quartile = tail[int(size / 4 + 0.5) - 1]
    if not tail[-1] > 1e-9:
        return math.nan
    if quartile < 1e-300:  # a few hold all the weight, or few differ from the rest
        return math.inf if top[0] < 1e-9 * top[-1] else math.nan
    count = 30 + math.isqrt(size)
    rates = 1 / tail[-1] + (1 - np.sqrt(count / np.arange(0.5, count))) / (3 * quartile)
    shapes = np.log1p(-rates[:, None] * tail).mean(axis=1)
    fits = size * (np.log(-rates / shapes) - shapes - 1)
    chances = np.exp(fits - fits.max())
    shape = np.log1p(-(rates @ chances) / chances.sum() * tail).mean()
    return float((size * shape + _PRIOR_DRAWS / 2) / (size + _PRIOR_DRAWS))


def k_limit(count: int) -> float:
    """The most that an estimate from that many draws can bear."""
    return min(0.7, 1 - 1 / math.log10(max(count, 10)))
