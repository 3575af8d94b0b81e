"""Whether draws are further from the truth, or seeds from each other, than their error allows.

Shares of draws below true quantiles are compared, since moments raise false alarms on heavy tails.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.autocorrelation import poster_iact
from sim.diagnostics.estimate import bulk_ess, each_ess_from_block_means, r_hat
from sim.draws.series import Series
from sim.targets.truth import Marginal

SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
FAR = np.array([1e-6, 1 - 1e-6])  # shares at whose quantiles the far tails begin
FALSE_ALARM_RATE = 0.01  # a run, over all its parameters and however often it is looked at
_LOOKS = 150  # independent chances, by measurement, for a run watched up to its greatest length
_FEWEST_DRAWS, _FEWEST_EFFECTIVE = 50, 20  # below these, the error is too uncertain to judge by
_DOUBT = 50  # the ESS that is taken at half its value
_BLOCKS = 4000
R_HAT_LIMIT, ESS_A_CHAIN = 1.01, 100
_R_HAT_CHANCE, _MEDIAN_CHANCE = 1e-4, 2e-3  # of a false alarm
_SKEW = 0.15  # in sds: how far an exact sampler's median share of a tail may lie from the mean


@dataclass(frozen=True, eq=False)
class QuantileCheck:
    shares: Array  # of the draws that fell below each true quantile
    effective: Array  # the ESS behind each share
    chances: Array  # of an exact sampler straying so far, either way
    threshold: float
    chain: int | None = None  # the one chain that all this is about; None for all together
    strays: float = 0.0  # the share of draws in the far tails, if that alone shows a bias

    @property
    def worst(self) -> int:
        return int(self.chances.argmin())

    @property
    def biased(self) -> bool:
        return bool(self.strays or self.chances.min() < self.threshold)


def check_quantiles(
    series: Series, quantiles: Array, ess: float, parameters: int, far: Array | None = None
) -> QuantileCheck | None:
    """Check one of a run's `parameters`. The answer is None while it is too early to tell.

    It is about all the chains together, unless they pass and one chain alone does not: one that
    is stuck for a while widens the joint error enough to hide another that misses a whole tail.
    The quantiles at `FAR` convict chains that have wandered off, and so have no ESS to speak of.
    """
    if series.sweeps < _FEWEST_DRAWS or math.isnan(ess):
        return None

    def features(piece: Array) -> list[Array]:
        place = np.arctan((piece - quantiles[2]) / (quantiles[3] - quantiles[1]))
        spread = place**2
        return [*(piece < value for value in quantiles), place, spread, spread**2]

    means = series.block_means(features, max(_BLOCKS // series.chains, 250))
    threshold = _threshold(parameters)
    if far is not None and (strays := _strays(series, far, parameters)):
        return replace(_together(means, ess, threshold), strays=strays)
    together = _together(means, ess, threshold) if ess >= _FEWEST_EFFECTIVE else None
    if series.chains == 1 or (together and together.biased):
        return together
    alone = _worst_chain(means, threshold / series.chains)
    return alone if alone.biased else together


def check_shares(shares: Array, effective: Array, parameters: int) -> QuantileCheck:
    """The same check, of shares whose ESS is already known."""
    effective = effective**2 / (effective + _DOUBT)
    return QuantileCheck(shares, effective, _chances(shares, effective), _threshold(parameters))


class Replicates(NamedTuple):
    """One parameter's draws. Each test gives the reason that they fail it, or nothing."""

    name: str
    values: Array  # a row a seed
    truth: Marginal | None
    ess: float  # of the median seed
    parameters: int  # how many share the chance of a false alarm

    def without_stray(self) -> "Replicates":
        """Of three seeds or more, all but the one that strayed furthest."""
        if len(self.values) < 3:
            return self
        shares = (self.values[..., None] < np.quantile(self.values, SHARES)).mean(axis=1)
        distances = np.abs(shares - np.median(shares, axis=0)) / np.sqrt(SHARES * (1 - SHARES))
        return self._replace(values=np.delete(self.values, distances.max(axis=1).argmax(), axis=0))

    def pooled_bias(self) -> str:
        if not self.truth:
            return ""
        series, ess = Series.of(self.values), bulk_ess(self.values) if self.are_many else self.ess
        check = check_quantiles(series, self.truth.quantile(SHARES), ess, self.parameters)
        return share_below(self.name, check.shares, check.worst) if check and check.biased else ""

    def typical_bias(self) -> str:
        """Most seeds may miss a tail in which a few get trapped. Pooled, that only looks noisy, but
        the median seed is wrong."""
        from scipy.special import ndtri

        if not self.truth or self.ess < ESS_A_CHAIN or not self.are_many:
            return ""
        shares = (self.values[..., None] < self.truth.quantile(SHARES)).mean(axis=1)
        typical, (seeds, length) = np.median(shares, axis=0), self.values.shape
        claimed = np.sqrt(SHARES * (1 - SHARES) * (1 / self.ess + 1 / length))
        seen = np.median(np.abs(shares - typical), axis=0) / ndtri(0.75)
        scores = np.abs(typical - SHARES) / np.maximum(claimed, seen)
        by_chance = -ndtri(_MEDIAN_CHANCE / (2 * len(SHARES) * self.parameters))
        is_biased = scores.max() >= _SKEW + by_chance * math.sqrt(math.pi / 2 / seeds)
        return share_below(self.name, typical, int(scores.argmax())) if is_biased else ""

    def disagreement(self) -> str:
        by_chance = r_hat_by_chance(len(self.values), self.ess, _R_HAT_CHANCE)
        found = r_hat(self.values)
        reason = f"the seeds disagree: R-hat is {found:.2f} for {self.name}"
        return reason if found > max(R_HAT_LIMIT, by_chance) else ""

    @property
    def are_many(self) -> bool:
        return len(self.values) > 1


def r_hat_by_chance(chains: int, ess_a_chain: float, chance: float) -> float:
    """For m half-chains that agree, R̂² − 1 is about (2 / ESS) · χ²(m − 1) / (m − 1)."""
    from scipy.special import chdtri

    freedom = 2 * chains - 1
    return math.sqrt(1 + 2 / ess_a_chain * chdtri(freedom, chance) / freedom)


def share_below(name: str, shares: Array, worst: int) -> str:
    return f"{shares[worst]:.1%} of {name} lies below its true {SHARES[worst]:.0%} quantile"


def _threshold(parameters: int) -> float:
    return FALSE_ALARM_RATE / (len(SHARES) * parameters * _LOOKS)


def _strays(series: Series, far: Array, parameters: int) -> float:
    """The share of draws in the far tails, or 0 if it is no proof. However slowly a right chain
    mixes, its chance of ever having a share s in a region of probability p is at most p / s."""
    outside = sum(np.count_nonzero((part < far[0]) | (part > far[1])) for part in series.pieces())
    share, proof = outside / series.size, 2 * FAR[0] * parameters / (FALSE_ALARM_RATE / 10)
    return float(share) if share > max(proof, SHARES[0]) else 0.0


def _together(means: Array, ess: float, threshold: float) -> QuantileCheck:
    averages = means.mean(axis=(1, 2))
    sizes = each_ess_from_block_means(means[:-1], _variances(averages))
    shares, effective = averages[: len(SHARES)], _trusted(np.append(sizes, ess))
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
