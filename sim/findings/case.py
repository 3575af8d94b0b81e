"""The draws under examination, thinned to a bounded size, with their symptoms."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from samplers.core.records import Array, Records
from samplers.formatting import figure
from sim.diagnostics.advice import BFMI_LIMIT
from sim.diagnostics.estimate import bulk_ess
from sim.diagnostics.quantile_check import ESS_A_CHAIN
from sim.findings.finding import Axis
from sim.posterior import Posterior, spread
from sim.progress import Progress
from sim.report import Parameter, Report

R_HAT_GRAVE = 1.05
MANY_DIVERGENCES = 0.005  # of the transitions
_SLOW = 0.1  # effective draws a draw
_MOST_DRAWS, _MOST_COLUMNS = 4000, 2000
FEWEST_DRAWS = 20  # a chain, below which shapes cannot be told


def variable(name: str) -> str:
    return name.partition("[")[0]


def ranks(values: Array) -> Array:
    """Along the first axis, centred, and scaled so that a mean of products is a correlation."""
    count = len(values)
    return (values.argsort(axis=0).argsort(axis=0) - (count - 1) / 2) * math.sqrt(12) / count


def least_ess(parameter: Parameter) -> float:
    found = parameter.estimate
    return 0.0 if found.undefined else float(np.fmin(found.ess, found.ess_tail))


def ess_in_words(parameter: Parameter) -> str:
    """The plots quote the bulk's, so the tail's is named."""
    kind = "a tail" if parameter.estimate.ess_tail < parameter.estimate.ess else "an"
    return f"{parameter.name} has {kind} ESS of {figure(least_ess(parameter), 2)}"


class Case:
    """A column is a continuous parameter that moves. Derived ones are left out, if known."""

    def __init__(self, posterior: Posterior, report: Report, progress: Progress) -> None:
        self.posterior, draws, declared = posterior, posterior.draws, posterior.parameters
        self.draws, self.report, self.progress = draws, report, progress
        self.start, self.stop = draws.warmup, draws.warmup + report.draws
        self.knows_declared = declared is not None
        # Weighted draws do not show the density's shape, and walkers are not chains.
        self.has_shape = "log_weight" not in draws.statistics and report.draws >= FEWEST_DRAWS
        self.has_chains = self.has_shape and "walker" not in draws.statistics
        self.stride = max(1, math.ceil(report.draws / max(_MOST_DRAWS // draws.chains, 250)))

        every = report.parameters
        self.declared = [every[at] for at in declared] if declared is not None else list(every)
        places = [at for at in declared or range(len(every)) if not every[at].estimate.undefined]
        if len(places) > _MOST_COLUMNS:
            places.sort(key=lambda at: ("[" in every[at].name, least_ess(every[at])))
            places = sorted(places[:_MOST_COLUMNS])
        values = np.empty((draws.chains, len(range(0, report.draws, self.stride)), len(places)))
        for column, at in enumerate(places):
            progress.check()
            values[..., column] = draws.values(at, self.start, self.stop)[:, :: self.stride]
        keep = np.array([self.knows_declared or not _is_discrete(it) for it in values.T], bool)
        self.values = values[..., keep]  # chain × draw × column
        self.places = [at for at, kept in zip(places, keep, strict=True) if kept]
        self.names = [every[at].name for at in self.places]
        self.judged = [every[at] for at in self.places] or [every[at] for at in places]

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
    def divergent(self) -> list[tuple[int, int]]:
        """The chain and iteration of each kept divergence."""
        each = ((c, at) for c in range(self.draws.chains) for at in self.draws.divergences(c))
        return [(chain, at) for chain, at in each if self.start <= at < self.stop]

    @property
    def diverges_often(self) -> bool:
        return self.report.divergences > MANY_DIVERGENCES * self.report.total_draws

    @cached_property
    def unmixed(self) -> list[Parameter]:
        """Those that need more draws, the worst first."""
        return sorted(self._short_of(ESS_A_CHAIN), key=least_ess)

    @property
    def is_untrusted(self) -> bool:
        """An ESS near the wanted one is itself noisy, and the least of many is lower still."""
        return bool(self._short_of(ESS_A_CHAIN / 2))

    def _short_of(self, ess_a_chain: float) -> list[Parameter]:
        wanted = ess_a_chain * self.report.chains
        return [e for e in self.judged if least_ess(e) < wanted or e.estimate.r_hat > R_HAT_GRAVE]

    @cached_property
    def slow(self) -> set[str]:
        """Those that are unmixed through the sampler's crawling, and not through a short run."""
        total = self.report.total_draws
        return {each.name for each in self.unmixed if least_ess(each) < _SLOW * total}

    def crawls(self, name: str) -> bool:
        """Whether it is slow even within a typical chain."""
        if name not in self.slow or name not in self.names:
            return False
        chains = self.values[..., self.names.index(name)]
        own = np.nan_to_num([bulk_ess(chain[None]) for chain in chains])
        return bool(np.median(own) < _SLOW * self.report.draws)

    @property
    def has_low_bfmi(self) -> bool:
        return self.report.bfmi < BFMI_LIMIT

    @property
    def is_ill(self) -> bool:
        report = self.report
        faults = report.divergences or report.saturated or self.has_low_bfmi
        return bool(faults or self.unmixed or not self.judged)

    def symptoms(self, names: Iterable[str] = (), divergences: bool = True) -> str:
        """A sentence on what went wrong, with the mixing of the worst of these parameters."""
        report, wanted, parts = self.report, set(names), []
        if report.divergences and divergences:
            parts.append(f"{report.divergences:,} of {report.total_draws:,} transitions diverged")
        if report.saturated:
            parts.append(f"{report.saturated:,} trees hit the depth limit")
        if self.has_low_bfmi:
            parts.append(f"E-BFMI is {report.bfmi:.2f}")
        if worst := next((each for each in self.unmixed if each.name in wanted), None):
            r_hat = f" and an R-hat of {worst.estimate.r_hat:.2f}" * (worst.estimate.r_hat > 0)
            parts.append(ess_in_words(worst) + r_hat)
        return "; ".join(parts) + "." * bool(parts)

    def axis(self, name: str) -> Axis:
        """On the scale that shows its draws best."""
        if name not in self.names:
            return Axis(name)
        values = self.pooled[:, self.names.index(name)]
        low, middle, high = np.quantile(values, [0.01, 0.5, 0.99])
        if values.min() > 0:
            return Axis(name, "log" if high - middle > 2 * (middle - low) else "linear")
        return Axis(name, "symlog" if np.ptp(values) > 50 * spread(values) > 0 else "linear")


def _is_discrete(values: Array) -> bool:
    """It keeps returning to a few values, or takes only whole ones."""
    changes, kinds = np.count_nonzero(np.diff(values, axis=0)), len(np.unique(values))
    is_whole = (values == np.round(values)).all() and np.median(np.abs(values)) < 1e4
    return bool(is_whole or (kinds <= 20 and changes > 2 * kinds))
