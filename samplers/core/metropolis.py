"""The accept-or-reject test that MH, HMC and rejection sampling share."""

import math

from samplers.core.jit import inlined
from samplers.core.recorder import note
from samplers.core.records import Batch, Event


@inlined
def probability_of(log_ratio: float) -> float:
    """min(1, exp(log_ratio)), and 0 for NaN, where `min` would give 1."""
    if log_ratio >= 0.0:
        return 1.0
    return math.exp(log_ratio) if log_ratio < 0.0 else 0.0


@inlined
def decide(
    batch: Batch, index: int, log_ratio: float, uniform: float, skip: bool
) -> tuple[bool, float]:
    """Whether state `index` is accepted, and with what probability. `skip` is the broken
    variant, which accepts every state that has a density at all."""
    probability = probability_of(log_ratio)
    accepted = log_ratio > -math.inf if skip else uniform < probability
    note(batch, Event.ACCEPT, index, (0, 0), log_ratio, accepted, (probability, uniform))
    return accepted, probability


@inlined
def finite_or_zero_density(log_density: float) -> float:
    return log_density if math.isfinite(log_density) else -math.inf
