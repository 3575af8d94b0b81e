"""Estimates from weighted draws. They are no chain, so they have no autocorrelation or R-hat.

Draws are independent, unless long stretches share one weight. Each stretch is then a population,
whose particles are related, and errors come from how the populations differ.
"""

import math
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array, Records
from samplers.core.weights import kish, log_mean, relative, systematic
from sim.diagnostics.estimate import FEWEST_DRAWS, Estimate
from sim.diagnostics.pareto import k_limit, pareto_k
from sim.diagnostics.quantile_check import QuantileCheck, check_shares
from sim.draws import Draws

_SMALLEST_POPULATION = 20
_FEWEST_UNITS = 1.5  # independent ones, by their weight, that can show an error
_FEWEST_EFFECTIVE = 50  # draws, below which the error is too uncertain to judge the truth by
_FEWEST_FOR_EVIDENCE = 10  # effective draws
_UNDERSTATED = 0.05  # the chance that the populations' spread is really above the one allowed for


class Weighing(NamedTuple):
    """What the weights alone say."""

    ess: float  # Kish's
    pareto_k: float  # NaN for populations, whose weights are too few to have a tail
    k_limit: float
    populations: int  # 0 if the draws are independent

    @property
    def is_heavy(self) -> bool:
        return self.pareto_k > self.k_limit


class Weights:
    def __init__(self, log_weights: Array) -> None:
        """They have a row a chain, as the values given to the methods do."""
        self._logs, weights = log_weights, relative(log_weights).ravel()
        self._counted = weights > 0  # a draw of no weight may hold anything
        self.shares = weights / (weights.sum() or 1.0)
        is_first = np.ones(log_weights.shape, bool)
        is_first[:, 1:] = log_weights[:, 1:] != log_weights[:, :-1]
        stretches = int((is_first.ravel() & self._counted).sum())
        # A chain that has just begun its first population is too short to show one by its length.
        are_level = log_weights.shape[1] > 1 and not is_first[:, 1:].any() and stretches > 0
        is_grouped = are_level or 0 < stretches * _SMALLEST_POPULATION <= int(self._counted.sum())
        self._firsts = np.flatnonzero(is_first) if is_grouped else None
        self._units = kish(self._by_unit(self.shares))
        k = math.nan if is_grouped or not weights.any() else pareto_k(weights)
        self.summary = Weighing(kish(weights), k, k_limit(weights.size), stretches * is_grouped)

    @classmethod
    def of(cls, draws: Draws, stop: int) -> "Weights":
        """Of the kept draws before `stop`, which must be weighted."""
        return cls(draws.statistic("log_weight", draws.warmup, stop))

    def mean(self, values: Array) -> float:
        return float(self.shares[self._counted] @ values.ravel()[self._counted])

    def resampled(self, count: int) -> Records:
        """Places in the flattened draws, in order, that stand for them all with equal weights."""
        return systematic(self.shares, 0.5, count) if self._counted.any() else np.zeros(0, int)

    def variance_of_mean(self, values: Array) -> float:
        """By the delta method, over the independent units."""
        if self._units < _FEWEST_UNITS:
            return math.nan
        offsets = np.where(self._counted, values.ravel() - self.mean(values), 0.0)
        return float((self._by_unit(self.shares * offsets) ** 2).sum() / (1 - 1 / self._units))

    def ess(self, values: Array) -> float:
        """Kish's; for populations, as much of it as their agreement on the mean bears out."""
        return self._worth(values) if self.summary.populations else self.summary.ess

    @np.errstate(all="ignore")
    def ranking_ess(self, columns: Array) -> float:
        """As a chain's: the least over each of some parameters and its centred square."""
        both = (each for x in columns for each in (x, (x - self.mean(x)) ** 2))
        return float(np.min(list(map(self._worth, both))))

    def _worth(self, values: Array) -> float:
        spread = self.mean((values - self.mean(values)) ** 2)
        return float(
            np.minimum(spread / np.float64(self.variance_of_mean(values)), self.summary.ess)
        )

    @np.errstate(all="ignore")
    def estimate(self, values: Array) -> Estimate:
        estimator, worth = "populations" if self.summary.populations else "kish", self.summary.ess
        if values.shape[1] < FEWEST_DRAWS:
            return Estimate(estimator, undefined=f"fewer than {FEWEST_DRAWS} draws")
        if not worth:
            return Estimate(estimator, undefined="no draw has any weight")
        first = values.flat[self.shares.argmax()]
        mean = first + self.mean(values - first)
        spread = self.mean((values - mean) ** 2)
        if not math.isfinite(spread):
            return Estimate(estimator, undefined="some draws are not finite")
        if self._units < _FEWEST_UNITS:
            one = "population" if self.summary.populations else "draw"
            sd = math.sqrt(spread) if self.summary.populations else math.nan
            return Estimate(estimator, mean, sd, undefined=f"one {one} holds nearly all the weight")
        if not spread:
            return Estimate(estimator, mean, 0.0, undefined="the draws are all the same")
        sd, ess = math.sqrt(spread / (1 - 1 / worth)), self.ess(values)
        error = (
            sd / math.sqrt(ess)
            if self.summary.populations
            else self.variance_of_mean(values) ** 0.5
        )
        return Estimate(estimator, mean, sd, ess, mcse=error)

    @np.errstate(all="ignore")
    def check(self, values: Array, quantiles: Array, parameters: int) -> QuantileCheck | None:
        """As `check_quantiles`. Weights with too heavy a tail have no error to judge by."""
        from scipy.special import chdtri

        summary = self.summary
        if summary.is_heavy or summary.ess < _FEWEST_EFFECTIVE or self._units < _FEWEST_UNITS:
            return None
        below = [(values < each).astype(float) for each in quantiles]
        shares = np.array([self.mean(each) for each in below])
        variances = np.array([self.variance_of_mean(each) for each in below])
        effective = np.fmin(shares * (1 - shares) / variances, summary.ess)
        effective[(shares < 1e-12) | (shares > 1 - 1e-12)] = summary.ess
        if summary.populations:  # a few of them may agree by luck
            freedom = self._units - 1
            effective[:] = effective.min() * chdtri(freedom, 1 - _UNDERSTATED) / freedom
        return check_shares(np.clip(shares, 0, 1), effective, parameters)

    def log_evidence(self) -> tuple[float, float]:
        """The log of the mean weight, and its standard error."""
        if not self._counted.any():
            return math.nan, math.nan
        sizes = self._by_unit(np.full(self.shares.size, 1 / self.shares.size))
        units, misses = kish(sizes), self._by_unit(self.shares) - sizes
        variance = (misses**2).sum() / (1 - 1 / units) if units >= _FEWEST_UNITS else math.nan
        is_known = not self.summary.is_heavy and self.summary.ess >= _FEWEST_FOR_EVIDENCE
        return log_mean(self._logs), math.sqrt(variance) if is_known else math.nan

    def _by_unit(self, values: Array) -> Array:
        return values if self._firsts is None else np.add.reduceat(values, self._firsts)
