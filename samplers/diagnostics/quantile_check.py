"""Whether draws are further from the truth than their own Monte Carlo error allows.

Shares of draws below true quantiles are compared, since moments raise false alarms on heavy tails.
"""

import math
from dataclasses import dataclass

import numpy as np

from samplers.diagnostics.estimate import ess_from_block_means
from samplers.diagnostics.series import Series
from samplers.records import Array

SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
FALSE_ALARM_RATE = 0.01  # a run, over all its parameters and however often it is looked at
_LOOKS = 30  # a run that is watched as it grows gets about this many independent chances
_FEWEST_EFFECTIVE = 20  # below this, the error is itself too uncertain to judge by
_BLOCKS = 8000


@dataclass(frozen=True, eq=False)
class QuantileCheck:
    shares: Array  # of the draws that fell below each true quantile
    effective: Array  # the ESS behind each share
    chances: Array  # of an exact sampler straying so far, either way
    threshold: float

    @property
    def errors(self) -> Array:
        return np.sqrt(SHARES * (1 - SHARES) / self.effective)

    @property
    def worst(self) -> int:
        return int(self.chances.argmin())

    @property
    def biased(self) -> bool:
        return bool(self.chances.min() < self.threshold)


def check_quantiles(
    series: Series, quantiles: Array, bulk_ess: float, parameters: int
) -> QuantileCheck | None:
    """Check one of a run's `parameters`. The answer is None while it is too early to tell."""
    from scipy.special import betainc

    if not bulk_ess >= _FEWEST_EFFECTIVE:
        return None
    blocks = max(_BLOCKS // series.chains, 500)
    below = series.block_means(lambda piece: [piece < value for value in quantiles], blocks)
    shares = below.mean(axis=(1, 2))
    sizes = [
        ess_from_block_means(means, share * (1 - share)) if 0 < share < 1 else math.nan
        for means, share in zip(below, shares, strict=True)
    ]
    # A tail that has hardly been visited cannot show how slowly it mixes.
    effective = np.fmin(sizes, bulk_ess)
    hits, misses = effective * shares, effective * (1 - shares)
    at_most, at_least = betainc(misses, hits + 1, 1 - SHARES), betainc(hits, misses + 1, SHARES)
    chances = np.minimum(2 * np.where(shares < SHARES, at_most, at_least), 1.0)
    threshold = FALSE_ALARM_RATE / (len(SHARES) * parameters * _LOOKS)
    return QuantileCheck(shares, effective, chances, threshold)
