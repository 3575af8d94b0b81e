"""Everything measured about a run's kept draws."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplers.core.records import Stop
from samplers.registry import SAMPLERS
from sim.diagnostics.estimate import EXACT_LIMIT, Estimate, estimate
from sim.diagnostics.quantile_check import FAR, SHARES, QuantileCheck, check_quantiles
from sim.run import Run
from sim.spec import RunSpec
from sim.targets.truth import Marginal, Truth

_LONG_RUN = 1000  # kept draws per chain


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    estimate: Estimate
    truth: Marginal | None
    check: QuantileCheck | None  # None if the truth is unknown or it is too early to tell


@dataclass(frozen=True, eq=False)
class Report:
    """NaN stands for a value that is undefined or does not apply."""

    spec: RunSpec
    draws: int  # kept, a chain
    parameters: tuple[Parameter, ...]
    truth: Truth
    acceptance: float  # the share of proposals accepted; for NUTS, its acceptance statistic
    step_size: float  # after warm-up, averaged over chains
    seconds: float  # of the kept draws, summed over chains
    warmup_seconds: float
    evaluations: int  # of the kept draws
    warmup_evaluations: int
    divergences: int
    saturated: int  # draws that stopped at the depth limit
    mean_depth: float
    bfmi: float  # the lowest chain's
    violations: int  # rejection proposals at which f > M·g

    @property
    def total_draws(self) -> int:
        return self.draws * self.spec.chains

    @property
    def gradients(self) -> int:
        return self.evaluations if SAMPLERS[self.spec.sampler].uses_gradient else 0

    @cached_property
    def biased(self) -> tuple[Parameter, ...]:
        """The parameters that are further from the truth than their error allows."""
        return tuple(each for each in self.parameters if each.check and each.check.biased)

    @property
    def stalled(self) -> tuple[Parameter, ...]:
        """The parameters that a long run has still not explored enough to be judged on."""
        unjudged = (each for each in self.parameters if each.truth and each.check is None)
        return tuple(unjudged) if self.draws >= _LONG_RUN else ()


def analyse(
    run: Run,
    stop: int | None = None,
    estimator: str = "bulk",
    exact_limit: int = EXACT_LIMIT,
    between: Callable[[], None] = lambda: None,
) -> Report:
    """Measure the kept draws before iteration `stop`. `between` parameters, it may be cancelled."""
    stop = run.length if stop is None else min(stop, run.length)
    spec, truth, dim = run.spec, run.target.truth, run.target.dim
    parameters = []
    for index, name in enumerate(run.target.parameters):
        between()
        series = run.series(index, run.warmup, stop)
        found = estimate(series, estimator, exact_limit)
        marginal = truth.marginals[index] if truth.known else None
        check = None
        if marginal:
            check = check_quantiles(
                series, marginal.quantile(SHARES), found.ess, dim, marginal.quantile(FAR)
            )
        parameters.append(Parameter(name, found, marginal, check))

    draws = max(stop - run.warmup, 0)

    def total(name: str) -> float:
        return float(run.statistic(name, run.warmup, stop).sum())

    def stopped(reason: Stop) -> int:
        return int((run.statistic("stop", run.warmup, stop) == reason).sum())

    def mean(name: str) -> float:
        return total(name) / (draws * spec.chains) if draws else math.nan

    evaluations = int(total("evaluations"))
    if spec.envelope_scale is not None:
        acceptance = draws * spec.chains / evaluations if draws else math.nan
    else:
        acceptance = mean("acceptance" if spec.max_depth else "moved")
    step_size = spec.step_size or math.nan
    if spec.adapts:
        step_size = float(run.statistic("step_size", stop - 1, stop).mean()) if draws else math.nan
    return Report(
        spec=spec,
        draws=draws,
        parameters=tuple(parameters),
        truth=truth,
        acceptance=acceptance,
        step_size=step_size,
        seconds=sum(track.seconds_until(stop) for track in run.tracks),
        warmup_seconds=sum(track.totals.warmup_seconds for track in run.tracks),
        evaluations=evaluations,
        warmup_evaluations=int(run.statistic("evaluations", 0, min(run.warmup, stop)).sum()),
        divergences=int(total("divergent")),
        saturated=stopped(Stop.MAX_DEPTH),
        mean_depth=mean("tree_depth") if spec.max_depth else math.nan,
        bfmi=_lowest_bfmi(run, stop) if SAMPLERS[spec.sampler].uses_gradient else math.nan,
        violations=stopped(Stop.VIOLATION),
    )


def _lowest_bfmi(run: Run, stop: int) -> float:
    """E-BFMI: how far a fresh momentum moves the energy, over how far the energy ranges."""
    if stop - run.warmup < 4:
        return math.nan
    energies = (track.store.statistic("energy", run.warmup, stop) for track in run.tracks)
    with np.errstate(all="ignore"):
        return float(np.min([(np.diff(each) ** 2).mean() / each.var(ddof=1) for each in energies]))
