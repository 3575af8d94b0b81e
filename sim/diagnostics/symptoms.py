"""The one measurement of how well some draws were sampled. `policy` says what it amounts to."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from samplers.core.records import Array
from sim.coordinates import Naming
from sim.diagnostics.estimate import EXACT_LIMIT, FEWEST_DRAWS, Estimate, estimate
from sim.diagnostics.intervals import Interval, interval
from sim.diagnostics.quantile_check import FAR, SHARES, QuantileCheck, check_quantiles
from sim.diagnostics.weighted import Weighing, Weights
from sim.draws import Draws, Origin
from sim.draws.series import Series
from sim.posterior import Posterior
from sim.progress import Progress
from sim.targets.truth import Marginal, Truth

# "rare" is nearly always one whole number, as an indicator is. "frozen" never moves, but differs
# between chains. "blank" has no finite draw, or none that differs from another.
Kind = Literal["moving", "constant", "rare", "frozen", "blank"]
_ROUNDING = 1e-15  # of a value: a few units in its last place
_RARE = 0.01  # of the draws; at 4 × 1,000, too few events for an ESS to mean much
_RARE_IN_A_CHAIN = 0.03  # six sds above that in 1,000 draws, so such a chain lies apart
_TINY = 1e-150  # below which squares underflow
_BEYOND_FINITE = 1000.0  # the arcsinh of any float is under 711


@dataclass(frozen=True, eq=False)
class Parameter:
    """Any column: declared, derived or generated."""

    name: str
    estimate: Estimate
    truth: Marginal | None
    check: QuantileCheck | None  # None if the truth is unknown or it is too early to tell
    kind: Kind
    mixing: Estimate  # `estimate` itself or, if the draws' squares are out of range, of their order
    is_declared: bool  # known to be sampled, and not computed from what is
    label: str  # its name as a person reads it
    interval: Interval

    @property
    def is_finite(self) -> bool:
        return self.estimate.undefined != "some draws are not finite"

    @property
    def least_ess(self) -> float:
        """The lesser of the bulk's and the tail's; 0 if there is neither."""
        return float(np.nan_to_num(np.fmin(self.mixing.ess, self.mixing.ess_tail)))

    @property
    def ess_kind(self) -> str:
        """The plots quote the bulk's, so the tail's is named."""
        return "tail ESS" if self.mixing.ess_tail < self.mixing.ess else "ESS"

    @property
    def r_hat(self) -> float:
        return self.mixing.r_hat


@dataclass(frozen=True, eq=False)
class Symptoms:
    """Of the kept draws. NaN stands for a value that is undefined or does not apply. A count is 0
    if its statistic is not among `statistics`."""

    origin: Origin
    statistics: frozenset[str]
    is_opened: bool  # not sampled here, so a statistic that is absent may have been left out
    stopped: str  # why sampling ended early, if it did
    unstarted: int  # chains for which no start was found
    chains: int
    draws: int  # kept, a chain; it counts every walker's
    walkers: int
    parameters: tuple[Parameter, ...]
    naming: Naming
    truth: Truth
    moves: int
    divergences: int
    saturated: int  # draws that stopped at the depth limit
    bfmi: float  # the lowest chain's
    violations: int  # rejection proposals at which f > M·g
    alerts: dict[str, int]  # how often each of the sampler's own was raised, by its statistic
    weighing: Weighing | None  # if the draws are weighted
    barrier: float  # of a ladder: the swaps that fail in a scan, were all tried
    round_trips: int

    @property
    def sweeps(self) -> int:
        """The kept draws as a user counts them: with walkers, one moves each of them once."""
        return self.draws // self.walkers

    @property
    def total_draws(self) -> int:
        return self.draws * self.chains

    @property
    def saturated_share(self) -> float:
        return self.saturated / max(self.total_draws, 1)

    @cached_property
    def moving(self) -> tuple[Parameter, ...]:
        """Those that tell how the chains mix, the least ESS first."""
        found = (each for each in self.parameters if each.kind == "moving")
        return tuple(sorted(found, key=lambda each: each.least_ess))

    @property
    def least_ess(self) -> float:
        """Bulk or tail, over all chains; 0 if nothing moves."""
        return self.moving[0].least_ess if self.moving else 0.0

    @property
    def iacts(self) -> float:
        """How many an ensemble lasts: a sweep's IACT is walkers × sweeps / ESS."""
        least = min((each.mixing.ess for each in self.moving), default=math.nan)
        return least / self.chains / self.walkers

    @property
    def worst_r_hat(self) -> float:
        """Infinite if a column is frozen, and NaN with one chain."""
        if any(each.kind == "frozen" for each in self.parameters):
            return math.inf
        return float(np.fmax.reduce([math.nan, *(each.r_hat for each in self.moving)]))

    @cached_property
    def biased(self) -> tuple[Parameter, ...]:
        """The parameters that are further from the truth than their error allows."""
        return tuple(each for each in self.parameters if each.check and each.check.biased)


def measure(
    posterior: Posterior,
    stop: int | None = None,
    progress: Progress | None = None,
    *,
    estimator: str = "bulk",
    exact_limit: int = EXACT_LIMIT,
    truth: Truth | None = None,
) -> Symptoms:
    """The kept draws before iteration `stop`, against the posterior's truth or another."""
    draws, truth, progress = posterior.draws, truth or posterior.truth, progress or Progress()
    start, stop = draws.whole_sweeps(draws.warmup, draws.length if stop is None else stop)
    weights = Weights.of(draws, stop) if draws.is_weighted else None
    count, declared, parameters = len(draws.names), set(posterior.parameters or ()), []
    for index, series in enumerate(draws.each_series(start, stop)):
        progress.tell(index / count)
        marginal, check = truth.of(index), None
        if weights:
            found = weights.estimate(values := series.whole())
            if marginal:
                check = weights.check(values, marginal.quantile(SHARES), count)
        else:
            found = estimate(series, estimator, exact_limit)
            if marginal:
                quantiles, far = marginal.quantile(SHARES), marginal.quantile(FAR)
                check = check_quantiles(series, quantiles, found.ess, count, far)
        mixing, is_declared = found, index in declared
        if series.size and math.isnan(found.mean) and not weights:
            mixing = estimate(_mapped(series, _made_finite), estimator, exact_limit)
        elif found.sd < _TINY and abs(found.mean) < _TINY and not weights:
            mixing = estimate(_mapped(series, lambda it: it / _TINY), estimator, exact_limit)
        kind = _kind(series, found, mixing, is_declared)
        name, label = draws.names[index], draws.labels[index]
        ends = interval(series, weights.shares if weights else None)
        parameters.append(
            Parameter(name, found, marginal, check, kind, mixing, is_declared, label, ends)
        )
    return Symptoms(
        origin=draws.origin,
        statistics=draws.statistics,
        is_opened=draws.target is None,
        stopped=posterior.stopped,
        unstarted=draws.unstarted,
        chains=draws.chains,
        draws=stop - start,
        walkers=draws.walkers,
        parameters=tuple(parameters),
        naming=draws.naming,
        truth=truth,
        moves=total(draws, "moved", start, stop),
        divergences=total(draws, "divergent", start, stop),
        saturated=total(draws, "saturated", start, stop),
        bfmi=_lowest_bfmi(draws, start, stop),
        violations=total(draws, "violation", start, stop),
        alerts={name: total(draws, name, start, stop) for name in draws.origin.alerts},
        weighing=weights.summary if weights else None,
        barrier=mean(draws, "barrier", start, stop),
        round_trips=total(draws, "round_trip", start, stop),
    )


def total(draws: Draws, name: str, start: int, stop: int) -> int:
    return int(draws.statistic(name, start, stop).sum()) if name in draws.statistics else 0


def mean(draws: Draws, name: str, start: int, stop: int) -> float:
    is_known = name in draws.statistics and stop > start
    return float(draws.statistic(name, start, stop).mean()) if is_known else math.nan


def _mapped(series: Series, function: Callable[[Array], Array]) -> Series:
    shape = series.chains, series.length, series.walkers
    return Series(lambda start, stop: function(series.read(start, stop)), *shape)


def _made_finite(values: Array) -> Array:
    """In the same order, so with the same ranks. NaN is put below all else."""
    far = _BEYOND_FINITE
    return np.nan_to_num(np.arcsinh(values), nan=-2 * far, posinf=far, neginf=-far)


def _kind(series: Series, found: Estimate, mixing: Estimate, is_declared: bool) -> Kind:
    is_finite = math.isfinite(found.mean)
    if mixing.sd <= _ROUNDING * abs(mixing.mean):
        return "constant" if is_finite else "blank"
    if mixing.undefined:
        return "frozen" if mixing.undefined.endswith("never moved") else "blank"
    return "rare" if is_finite and not is_declared and _is_rare(series) else "moving"


def _is_rare(series: Series) -> bool:
    usual = float(np.median(series.read(0, min(series.length, 25))))
    if not usual.is_integer():
        return False
    shares = np.sum([(piece != usual).sum(axis=1) for piece in series.pieces()], 0) / series.length
    return bool(shares.mean() <= _RARE and shares.max() <= _RARE_IN_A_CHAIN)


def _lowest_bfmi(draws: Draws, start: int, stop: int) -> float:
    """E-BFMI: how far a fresh momentum moves the energy, over how far the energy ranges."""
    if stop - start < FEWEST_DRAWS or "energy" not in draws.statistics:
        return math.nan
    energies = (draws.read_statistic(chain, start, stop, "energy") for chain in range(draws.chains))
    with np.errstate(all="ignore"):
        each = [(np.diff(energy) ** 2).mean() / energy.var(ddof=1) for energy in energies]
    return float(np.fmin.reduce(each))
