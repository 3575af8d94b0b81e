"""What a fit is worth. Every tool's draws are scored by this code."""

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.estimate import ranking_ess

SUSPECTS = 40
_BATCH = 20


def least_ess(draws: Array) -> float:
    """The least bulk ESS over the parameters and their centred squares. Ranking thousands of
    them would take longer than sampling, so batch means first pick the slowest few."""
    draws = draws[..., np.ptp(draws, axis=(0, 1)) > 0]  # a correlation matrix has constants
    if draws.shape[-1] > SUSPECTS:
        distance = np.abs(draws - draws.mean(axis=(0, 1)))
        sides = (draws > np.median(draws, axis=(0, 1)), distance > np.median(distance, axis=(0, 1)))
        slowness = np.max([_slowness(series) for series in (draws, distance, *sides)], axis=0)
        draws = draws[..., np.argsort(slowness)[-SUSPECTS:]]
    return ranking_ess(draws)


def _slowness(series: np.ndarray) -> Array:
    means = series.reshape(-1, _BATCH, series.shape[-1]).mean(axis=1)
    return means.var(axis=0) / series.var(axis=(0, 1))
