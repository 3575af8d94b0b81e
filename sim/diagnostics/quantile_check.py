"""Whether draws are further from the truth than their own Monte Carlo error allows.

Shares of draws below true quantiles are compared, since moments raise false alarms on heavy tails.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.autocorrelation import poster_iact
from sim.diagnostics.estimate import ess_from_block_means
from sim.diagnostics.series import Series

SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
FAR = np.array([1e-6, 1 - 1e-6])  # shares at whose quantiles the far tails begin
FALSE_ALARM_RATE = 0.01  # a run, over all its parameters and however often it is looked at
_LOOKS = 150  # independent chances, by measurement, for a run watched up to its greatest length
_FEWEST_DRAWS, _FEWEST_EFFECTIVE = 50, 20  # below these, the error is too uncertain to judge by
_DOUBT = 50  # the ESS that is taken at half its value
_BLOCKS = 4000


@dataclass(frozen=True, eq=False)
class QuantileCheck:
    shares: Array  # of the draws that fell below each true quantile
    effective: Array  # the ESS behind each share
    chances: Array  # of an exact sampler straying so far, either way
    threshold: float
    chain: int | None = None  # the one chain that all this is about; None for all together
    strays: float = 0.0  # the share of draws in the far tails, if that alone shows a bias

    @property
    def errors(self) -> Array:
        return np.sqrt(SHARES * (1 - SHARES) / self.effective)

    @property
    def worst(self) -> int:
        return int(self.chances.argmin())

    @property
    def biased(self) -> bool:
        return bool(self.strays or self.chances.min() < self.threshold)


def check_quantiles(
    series: Series, quantiles: Array, bulk_ess: float, parameters: int, far: Array | None = None
) -> QuantileCheck | None:
    """Check one of a run's `parameters`. The answer is None while it is too early to tell.

    It is about all the chains together, unless they pass and one chain alone does not: one that
    is stuck for a while widens the joint error enough to hide another that misses a whole tail.
    The quantiles at `FAR` convict chains that have wandered off, and so have no ESS to speak of.
    """
    if series.length < _FEWEST_DRAWS or math.isnan(bulk_ess):
        return None

    def features(piece: Array) -> list[Array]:
        place = np.arctan((piece - quantiles[2]) / (quantiles[3] - quantiles[1]))
        spread = place**2
        return [*(piece < value for value in quantiles), place, spread, spread**2]

    means = series.block_means(features, max(_BLOCKS // series.chains, 250))
    threshold = FALSE_ALARM_RATE / (len(SHARES) * parameters * _LOOKS)
    if far is not None and (strays := _strays(series, far, parameters)):
        return replace(_together(means, bulk_ess, threshold), strays=strays)
    together = _together(means, bulk_ess, threshold) if bulk_ess >= _FEWEST_EFFECTIVE else None
    if series.chains == 1 or (together and together.biased):
        return together
    alone = _worst_chain(means, threshold / series.chains)
    return alone if alone.biased else together


def _strays(series: Series, far: Array, parameters: int) -> float:
    """The share of draws in the far tails, or 0 if it is no proof. However slowly a right chain
    mixes, its chance of ever having a share s in a region of probability p is at most p / s."""
    outside = sum(np.count_nonzero((part < far[0]) | (part > far[1])) for part in series.pieces())
    share, proof = outside / series.size, 2 * FAR[0] * parameters / (FALSE_ALARM_RATE / 10)
    return float(share) if share > max(proof, SHARES[0]) else 0.0


def _together(means: Array, bulk_ess: float, threshold: float) -> QuantileCheck:
    averages = means.mean(axis=(1, 2))
    sizes = np.array(list(map(ess_from_block_means, means, _variances(averages))))
    shares, effective = averages[: len(SHARES)], _trusted(np.append(sizes, bulk_ess))
    return QuantileCheck(shares, effective, _chances(shares, effective), threshold)


def _worst_chain(means: Array, threshold: float) -> QuantileCheck:
    averages = means.mean(axis=-1)
    # In pairs, so that a negative first lag does not end the sum of the autocorrelations.
    pairs = (means[:-1, :, :-1:2] + means[:-1, :, 1::2]) / 2
    with np.errstate(all="ignore"):
        sizes = pairs.shape[-1] / poster_iact(pairs) * _variances(averages) / pairs.var(axis=-1)
    shares, effective = averages[: len(SHARES)].T, _trusted(sizes).T
    chances = np.where(effective > 0, _chances(shares, effective), 1.0)
    chain = int(chances.min(axis=1).argmin())
    return QuantileCheck(shares[chain], effective[chain], chances[chain], threshold, chain)


def _variances(averages: Array) -> Array:
    """Of every feature but the last, from the averages of them all."""
    shares, (place, spread, spread_squared) = averages[: len(SHARES)], averages[len(SHARES) :]
    variances = [*(shares * (1 - shares)), spread - place**2, spread_squared - spread**2]
    return np.maximum(variances, 0.0)


def _trusted(sizes: Array) -> Array:
    """The ESS to judge each share by, given the shares' own and then those of other features.

    A tail that has hardly been visited cannot show how slowly it mixes, so the others cap it. A
    small ESS is discounted, since a chain that strays by chance tends to overstate it as well.
    """
    effective = np.fmin(sizes[: len(SHARES)], np.fmin.reduce(sizes[len(SHARES) :]))
    return effective**2 / (effective + _DOUBT)


def _chances(shares: Array, effective: Array) -> Array:
    """Two-sided binomial tails, for as many independent draws as the chains are worth."""
    from scipy.special import betainc

    hits, misses = effective * shares, effective * (1 - shares)
    at_most, at_least = betainc(misses, hits + 1, 1 - SHARES), betainc(hits, misses + 1, SHARES)
    return np.minimum(2 * np.where(shares < SHARES, at_most, at_least), 1.0)
