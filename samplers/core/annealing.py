"""The path from the reference g to the target f, for kernels: log f_β = log g + βV."""

import math

from numpy.random import Generator

from samplers.core.jit import inlined
from samplers.core.records import Array
from samplers.core.reference import Reference


@inlined
def log_reference(reference: Reference, point: Array) -> float:
    total = reference.log_peak
    for i in range(len(point)):
        total -= ((point[i] - reference.centre[i]) / reference.sds[i]) ** 2 / 2
    return total


@inlined
def draw_reference(reference: Reference, rng: Generator, out: Array) -> None:
    for i in range(len(out)):
        out[i] = reference.centre[i] + reference.sds[i] * rng.standard_normal()


@inlined
def tempered(log_f: float, log_g: float, beta: float) -> float:
    """For β > 0, so that 0·∞ never arises."""
    return beta * log_f + (1.0 - beta) * log_g


@inlined
def log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high + math.log1p(math.exp(low - high)) if low > -math.inf else high
