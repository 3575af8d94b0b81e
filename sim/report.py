"""Everything measured about some kept draws."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplers import typed
from samplers.errors import InputError
from sim.diagnostics.estimate import EXACT_LIMIT, Estimate, estimate
from sim.diagnostics.quantile_check import FAR, SHARES, QuantileCheck, check_quantiles
from sim.diagnostics.weighted import Weighing, Weights
from sim.draws import Draws, Origin
from sim.draws.edges import Edges
from sim.posterior import Posterior
from sim.progress import Progress
from sim.targets.truth import Marginal, Truth

_LONG_RUN = 1000  # kept draws per chain
_BATCHES, _SHORTEST_BATCH = 10, 50


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    estimate: Estimate
    truth: Marginal | None
    check: QuantileCheck | None  # None if the truth is unknown or it is too early to tell


@dataclass(frozen=True, eq=False)
class Report:
    """NaN stands for a value that is undefined or does not apply. A count is 0 if its statistic
    is not among `statistics`."""

    origin: Origin
    statistics: frozenset[str]
    chains: int
    warmup: int
    draws: int  # kept, a chain; like `warmup`, it counts every walker's
    parameters: tuple[Parameter, ...]
    truth: Truth
    acceptance: float  # the share of proposals accepted or, failing that, the mean probability
    step_size: float  # after warm-up, averaged over chains
    seconds: float  # of the kept draws, summed over chains
    warmup_seconds: float
    evaluations: int  # of the kept draws
    warmup_evaluations: int
    divergences: int
    edges: Edges  # of the support, which some of them may have crossed
    saturated: int  # draws that stopped at the depth limit
    mean_depth: float
    bfmi: float  # the lowest chain's
    violations: int  # rejection proposals at which f > M·g
    alerts: tuple[tuple[str, str, str], ...]  # the sampler's own: topic, problem and remedy
    declared: int | None = None  # as `Draws` has it
    weighing: Weighing | None = None  # if the draws are weighted
    log_evidence: float = math.nan  # the log of the integral of the density as given
    log_evidence_error: float = math.nan
    barrier: float = math.nan  # of a ladder: the swaps that fail in a scan, were all tried
    round_trips: int = 0
    walkers: int = 1

    @property
    def sweeps(self) -> int:
        """The kept draws as a user counts them: with walkers, one moves each of them once."""
        return self.draws // self.walkers

    @property
    def total_draws(self) -> int:
        return self.draws * self.chains

    @property
    def gradients(self) -> int:
        return self.evaluations * self.origin.uses_gradient

    @cached_property
    def judged(self) -> tuple[Parameter, ...]:
        """Those that tell how the chains mix. While the parameters move, a constant is ordinary,
        such as a correlation matrix's 1, and so is a derived quantity that is not finite."""
        declared = self.parameters[: self.declared]
        ran_away = self.declared and not all(math.isfinite(each.estimate.mean) for each in declared)
        if ran_away or all(each.estimate.undefined for each in declared):
            return declared
        return tuple(each for each in self.parameters if not each.estimate.undefined)

    @cached_property
    def biased(self) -> tuple[Parameter, ...]:
        """The parameters that are further from the truth than their error allows."""
        return tuple(each for each in self.parameters if each.check and each.check.biased)

    @property
    def stalled(self) -> tuple[Parameter, ...]:
        """The parameters that a long run has still not explored enough to be judged on."""
        unjudged = (each for each in self.parameters if each.truth and each.check is None)
        return tuple(unjudged) if self.sweeps >= _LONG_RUN and not self.weighing else ()


def analyse(
    run: Draws | Posterior,
    stop: int | None = None,
    estimator: str = "bulk",
    exact_limit: int = EXACT_LIMIT,
    between: Callable[[], None] = lambda: None,
    *,
    truth: Truth | None = None,
    progress: Progress | None = None,
) -> Report:
    """Measure the kept draws before iteration `stop`, against their own truth or another."""
    if not isinstance(run, Draws | Posterior):
        raise InputError(f"give a run, as `sample` returns, and not a {type(run).__name__}")
    posterior = run if isinstance(run, Posterior) else Posterior(run)
    run = posterior.draws
    stop = run.length if stop is None else min(typed.whole(stop, "stop"), run.length)
    if stop < 0:
        raise InputError(f"stop: should be at least 0, not {stop}")
    if stop > run.warmup:
        _, stop = run.whole_sweeps(run.warmup, stop)
    estimator = typed.word(estimator, ("bulk", "poster"), "estimator")
    truth, progress = truth or posterior.truth, progress or Progress(lambda _: between())
    count, parameters = len(run.names), []
    weights = Weights.of(run, stop) if run.is_weighted else None
    for index, series in enumerate(run.each_series(run.warmup, stop)):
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
        parameters.append(Parameter(run.names[index], found, marginal, check))

    seconds = np.sum([run.seconds(chain, stop) for chain in range(run.chains)], axis=0).tolist()
    log_evidence, log_evidence_error = _log_evidence(run, stop, weights)
    return Report(
        origin=run.origin,
        statistics=run.statistics,
        chains=run.chains,
        warmup=run.warmup,
        draws=max(stop - run.warmup, 0),
        parameters=tuple(parameters),
        truth=truth,
        acceptance=acceptance(run, stop),
        step_size=_step_size(run, stop),
        seconds=seconds[0],
        warmup_seconds=seconds[1],
        evaluations=total(run, "evaluations", run.warmup, stop),
        warmup_evaluations=total(run, "evaluations", 0, min(run.warmup, stop)),
        divergences=total(run, "divergent", run.warmup, stop),
        edges=run.edges(stop),
        saturated=total(run, "saturated", run.warmup, stop),
        mean_depth=_mean(run, "tree_depth", run.warmup, stop),
        bfmi=_lowest_bfmi(run, stop),
        declared=run.declared,
        walkers=run.walkers,
        weighing=weights.summary if weights else None,
        log_evidence=log_evidence,
        log_evidence_error=log_evidence_error,
        barrier=_mean(run, "barrier", run.warmup, stop),
        round_trips=total(run, "round_trip", run.warmup, stop),
        violations=total(run, "violation", run.warmup, stop),
        alerts=tuple(
            (topic, problem.format(count=times, total=run.chains * (stop - run.warmup)), remedy)
            for name, (topic, problem, remedy) in run.origin.alerts.items()
            if (times := total(run, name, run.warmup, stop))
        ),
    )


def total(draws: Draws, name: str, start: int, stop: int) -> int:
    return int(draws.statistic(name, start, stop).sum()) if name in draws.statistics else 0


def acceptance(draws: Draws, stop: int) -> float:
    if proposals := total(draws, "proposals", draws.warmup, stop):
        return draws.chains * (stop - draws.warmup) / proposals
    name = "accepted" if "accepted" in draws.statistics else "acceptance"
    return _mean(draws, name, draws.warmup, stop)


def _mean(draws: Draws, name: str, start: int, stop: int) -> float:
    is_known = name in draws.statistics and stop > start
    return float(draws.statistic(name, start, stop).mean()) if is_known else math.nan


def _log_evidence(draws: Draws, stop: int, weights: Weights | None) -> tuple[float, float]:
    """With its error, which comes from the weights or else from how chains and batches differ."""
    if math.isnan(_mean(draws, "log_evidence", max(stop - 1, draws.warmup), stop)):
        return math.nan, math.nan
    if weights:
        return weights.log_evidence()
    running = draws.statistic("log_evidence", draws.warmup, stop)
    last, kept = running[:, -1], running.shape[1]
    if not np.isfinite(last).all():
        return math.nan, math.nan
    # To first order a running estimate is a mean, so its steps give an estimate for each batch.
    ends = kept // _BATCHES * np.arange(1, _BATCHES + 1)
    with np.errstate(invalid="ignore"):
        batches = np.diff(running[:, ends - 1] * np.arange(1, _BATCHES + 1), prepend=0.0)
        groups = [last] * (draws.chains > 1) + [batches] * (kept >= _BATCHES * _SHORTEST_BATCH)
        errors = [each.std(ddof=1) / math.sqrt(each.size) for each in groups]
    return float(last.mean()), float(np.fmax.reduce([math.nan, *errors]))


def _step_size(draws: Draws, stop: int) -> float:
    settings = draws.origin.settings
    if settings.get("adapt") is False and "step_size" in settings:
        return settings["step_size"]
    return _mean(draws, "step_size", max(stop - 1, draws.warmup), stop)


def _lowest_bfmi(draws: Draws, stop: int) -> float:
    """E-BFMI: how far a fresh momentum moves the energy, over how far the energy ranges."""
    if stop - draws.warmup < 4 or "energy" not in draws.statistics:
        return math.nan
    chains = range(draws.chains)
    energies = (draws.read_statistic(chain, draws.warmup, stop, "energy") for chain in chains)
    with np.errstate(all="ignore"):
        return float(np.min([(np.diff(each) ** 2).mean() / each.var(ddof=1) for each in energies]))
