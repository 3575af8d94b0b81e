"""The draws under examination, thinned to a bounded size, with their symptoms."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from samplers.core.records import Array, Records
from samplers.formatting import figure
from sim.diagnostics import policy
from sim.diagnostics.estimate import bulk_ess
from sim.diagnostics.verdict import MIXING
from sim.findings.finding import Axis
from sim.findings.words import sentence
from sim.posterior import Place, Posterior, spread
from sim.progress import Progress
from sim.report import Report

_SLOW = 0.1  # effective draws a draw; NUTS gets several times that on a healthy model
_MOST_DRAWS, _FEWEST_THINNED, _MOST_COLUMNS = 4000, 250, 2000  # they bound the memory, at 64 MB
_FEWEST_DRAWS = 20  # a chain, below which shapes cannot be told
_SKEWED, _FAR_FLUNG = 2, 50  # ratios of reach, from which a plain axis hides most of the draws
_FEW_VALUES, _LARGEST_COUNT = 20, 1e4  # above that size, a file's six figures can look whole


def variable(name: str) -> str:
    return name.partition("[")[0]


def ranks(values: Array) -> Array:
    """Along the first axis, centred, and scaled so that a mean of products is a correlation."""
    count = len(values)
    return (values.argsort(axis=0).argsort(axis=0) - (count - 1) / 2) * math.sqrt(12) / count


class Case:
    """`names` are the continuous columns that move. Derived ones are left out, if known."""

    MOST_NAMED = 10  # parameters, in a finding

    def __init__(self, posterior: Posterior, report: Report, progress: Progress) -> None:
        self.posterior, draws, declared = posterior, posterior.draws, posterior.parameters
        self.draws, self.report, self.progress = draws, report, progress
        self.start, self.stop = draws.warmup, draws.warmup + report.draws
        self.knows_declared = declared is not None
        # Weighted draws do not show the density's shape, and walkers are not chains.
        self.has_shape = not draws.is_weighted and report.draws >= _FEWEST_DRAWS
        self.has_chains = self.has_shape and "walker" not in draws.statistics
        each = max(_MOST_DRAWS // draws.chains, _FEWEST_THINNED)
        self.stride = max(1, math.ceil(report.draws / each))

        every = report.parameters
        self.declared = [every[at] for at in declared or range(len(every))]
        places = [at for at in declared or range(len(every)) if not every[at].estimate.undefined]
        places = [at for at in places if every[at].kind == "moving"]
        if len(places) > _MOST_COLUMNS:
            places.sort(key=lambda at: ("[" in every[at].name, every[at].least_ess))
            places = sorted(places[:_MOST_COLUMNS])
        values = np.empty((draws.chains, len(range(0, report.draws, self.stride)), len(places)))
        for column, at in enumerate(places):
            progress.check()
            values[..., column] = draws.values(at, self.start, self.stop)[:, :: self.stride]
        keep = np.array([self.knows_declared or not _is_discrete(it) for it in values.T], bool)
        self.values = values[..., keep]  # chain × draw × column
        self.places = [at for at, kept in zip(places, keep, strict=True) if kept]
        self.names = [every[at].name for at in self.places]

        topics, total = report.verdict.topics, report.total_draws
        self.is_ill, self.has_low_bfmi = bool(topics), "low E-BFMI" in topics
        self.diverges_often = report.divergences > policy.GRAVE_DIVERGENCES * total
        self.saturates_often = report.saturated > policy.GRAVE_SATURATED * total
        # Those of `names` that need more draws, the worst first.
        apart = {it.name for it in policy.apart(report) if it.r_hat > policy.GRAVE_R_HAT}
        poor = (apart | {it.name for it in policy.short_of_ess(report)}) & set(self.names)
        self.unmixed = [it for it in report.moving if it.name in poor]
        # Those that are unmixed through the sampler's crawling, and not through a short run.
        self.slow = {it.name for it in self.unmixed if it.least_ess < _SLOW * total}

    @property
    def pooled(self) -> Array:
        return self.values.reshape(math.prod(self.values.shape[:2]), len(self.names))

    def statistic(self, name: str) -> Records | None:
        """Beside `pooled`, if it is known."""
        if name not in self.draws.statistics:
            return None
        found = self.draws.statistic(name, self.start, self.stop)[:, :: self.stride].ravel()
        return found if np.isfinite(found).all() else None

    @cached_property
    def divergent(self) -> list[Place]:
        return self.posterior.divergent(self.stop)

    def crawls(self, name: str) -> bool:
        """Whether it is slow even within a typical chain."""
        if name not in self.slow:
            return False
        chains = self.values[..., self.names.index(name)]
        own = np.nan_to_num([bulk_ess(chain[None]) for chain in chains])
        return bool(np.median(own) < _SLOW * self.report.draws)

    def symptoms(self, names: Iterable[str] = ()) -> str:
        """A sentence on what went wrong, with the mixing of the worst of these parameters."""
        flags, wanted = self.report.verdict.flags, set(names)
        parts = [it.reason for it in flags if it.topic in ("divergences", "depth limit")]
        if self.has_low_bfmi:
            parts.append(f"E-BFMI is {self.report.bfmi:.2f}")
        wanted &= {name for flag in flags if flag.topic in MIXING for name in flag.columns}
        if worst := next((it for it in self.report.moving if it.name in wanted), None):
            parts.append(f"the {worst.ess_kind} of {worst.name} is {figure(worst.least_ess, 2)}")
            if worst.r_hat > 0:
                parts[-1] += f", and its R-hat {worst.r_hat:.2f}"
        if self.report.stopped and not self.report.draws:
            return "Warm-up stopped."
        return sentence("; ".join(parts))

    def axis(self, name: str) -> Axis:
        """On the scale that shows its draws best."""
        if name not in self.names:
            return Axis(name)
        values = self.pooled[:, self.names.index(name)]
        low, middle, high = np.quantile(values, [0.01, 0.5, 0.99])
        if values.min() > 0:
            return Axis(name, "log" if high - middle > _SKEWED * (middle - low) else "linear")
        return Axis(
            name, "symlog" if np.ptp(values) > _FAR_FLUNG * spread(values) > 0 else "linear"
        )


def _is_discrete(values: Array) -> bool:
    """It keeps returning to a few values, or takes only whole ones."""
    changes, kinds = np.count_nonzero(np.diff(values, axis=0)), len(np.unique(values))
    is_whole = (values == np.round(values)).all() and np.median(np.abs(values)) < _LARGEST_COUNT
    return bool(is_whole or (kinds <= _FEW_VALUES and changes > 2 * kinds))
