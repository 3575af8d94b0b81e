"""A model run as Stan would run it, and how well that went."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samplers.core.records import NO_LIMIT
from sim.diagnostics.verdict import MIXING
from sim.findings.attempt import attempt
from sim.findings.cure import Scores
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import Report, analyse
from sim.spec import RunSpec
from sim.targets.target import Target


class Length(NamedTuple):
    chains: int
    warmup: int
    draws: int
    evaluations: int = NO_LIMIT  # a chain


FULL = Length(4, 1000, 1000)  # Stan's defaults
BRIEF = Length(2, 300, 300, 120_000)  # which a model whose trees stay under depth 8 never reaches
MANY_STARTS = Length(12, 300, 100, 120_000)  # enough to find a mode that takes one start in four

# What a cure can be expected to remove. A stray divergence is too rare to be tried against.
_SAMPLING = MIXING | {"cannot start", "stopped", "stuck", "frozen", "depth limit", "too short"}
_STRAY = 0.001  # of the transitions
_UNMIXED = 0.02  # effective draws a draw, below which an ESS says only that the chains are apart
_DIVERGENCE_WEIGHT = 400  # so one transition in 400 counts as much as twice the cost
_FAILED = 20.0
_FAR_BELOW = 20.0  # nats, at which a region holds none of the posterior
_AMPLE, _DEAR = 0.17, 300  # effective draws a draw, and gradients for each; judgements


@dataclass(frozen=True, eq=False)
class Trial:
    posterior: Posterior
    report: Report

    @cached_property
    def scores(self) -> Scores:
        return Scores.of(self.report)

    @property
    def divergent_share(self) -> float:
        return self.report.divergences / max(self.report.total_draws, 1)

    @property
    def is_troubled(self) -> bool:
        return bool(_SAMPLING & set(self.report.verdict.topics)) or self.divergent_share > _STRAY

    @property
    def is_ample(self) -> bool:
        """Whether it is so far from trouble that another seed will be clear of it too."""
        report = self.report
        is_quick = report.gradients < _DEAR * report.least_ess
        is_smooth = report.divergences <= 1 and report.least_ess > _AMPLE * report.total_draws
        return is_quick and is_smooth and not self.is_troubled

    @property
    def is_grave(self) -> bool:
        flags = self.report.verdict.flags
        return any(
            it.severity == "problem" and it.topic in {*_SAMPLING, "divergences"} for it in flags
        )

    @cached_property
    def stranded(self) -> list[int]:
        """Chains that lie far below the rest, if those are most of them and are at one height."""
        draws = self.posterior.draws
        if not (self.report.draws and "log_density" in draws.statistics):
            return []
        heights = draws.statistic("log_density", draws.warmup, draws.length)
        lows, middles, highs = np.quantile(heights, [0.05, 0.5, 0.95], axis=1)
        is_below = highs < np.median(lows) - _FAR_BELOW
        is_level = middles[~is_below].min() > lows[~is_below].max()
        return np.flatnonzero(is_below).tolist() if is_level else []

    @cached_property
    def badness(self) -> float:
        """The log of its cost, with divergences counted in. Runs of any length compare."""
        report = self.report
        if report.stopped or not (report.draws and report.gradients):
            return _FAILED
        share = max(report.least_ess / report.total_draws, _UNMIXED)
        cost = report.gradients / report.total_draws / share
        return math.log(cost) + math.log1p(_DIVERGENCE_WEIGHT * self.divergent_share)

    def promises(self, is_strict: bool) -> bool:
        """Whether a brief run is good enough to be worth a full one."""
        report = self.report
        divergences, share, r_hat = (0, 0.15, 1.04) if is_strict else (3, 0.05, 1.1)
        is_whole = report.draws >= BRIEF.draws and not report.stopped
        is_mixed = report.least_ess > share * report.total_draws and report.worst_r_hat < r_hat
        return is_whole and is_mixed and report.divergences <= divergences


def as_stan(source: Source, seed: int, length: Length = FULL) -> RunSpec:
    return RunSpec.of(
        model=source, metric="stan", seed=seed, chains=length.chains, warmup=length.warmup
    )


def run_trial(target: Target, seed: int, length: Length, progress: Progress) -> Trial:
    assert target.source
    spec = as_stan(target.source, seed, length)
    posterior = Posterior(attempt(spec, length.draws, progress, target, length.evaluations))
    return Trial(posterior, analyse(posterior, progress=progress))
