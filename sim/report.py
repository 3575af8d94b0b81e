"""Everything measured about some kept draws: their symptoms, their verdict and their cost."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplers import typed
from samplers.errors import InputError
from sim.diagnostics.estimate import EXACT_LIMIT
from sim.diagnostics.policy import judge
from sim.diagnostics.symptoms import Symptoms, mean, measure, total
from sim.diagnostics.verdict import Verdict
from sim.diagnostics.weighted import Weights
from sim.draws import Draws
from sim.posterior import Posterior
from sim.progress import Progress
from sim.targets.truth import Truth

_BATCHES, _SHORTEST_BATCH = 10, 50  # for the error of a running log evidence


@dataclass(frozen=True, eq=False)
class Report(Symptoms):
    warmup: int  # like `draws`, it counts every walker's
    acceptance: float  # the share of proposals accepted or, failing that, the mean probability
    step_size: float  # after warm-up, averaged over chains
    seconds: float  # of the kept draws, summed over chains
    warmup_seconds: float
    evaluations: int  # of the kept draws
    warmup_evaluations: int
    mean_depth: float
    log_evidence: float  # the log of the integral of the density as given
    log_evidence_error: float

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self)

    @property
    def gradients(self) -> int:
        return self.evaluations if self.origin.uses_gradient else 0


def analyse(
    run: Draws | Posterior,
    stop: int | None = None,
    estimator: str = "bulk",
    exact_limit: int = EXACT_LIMIT,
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
    symptoms = measure(
        posterior, stop, progress, estimator=estimator, exact_limit=exact_limit, truth=truth
    )
    seconds = np.sum([run.seconds(chain, stop) for chain in range(run.chains)], axis=0).tolist()
    log_evidence, log_evidence_error = _log_evidence(run, stop)
    return Report(
        **vars(symptoms),
        warmup=run.warmup,
        acceptance=acceptance(run, stop),
        step_size=_step_size(run, stop),
        seconds=seconds[0],
        warmup_seconds=seconds[1],
        evaluations=total(run, "evaluations", run.warmup, stop),
        warmup_evaluations=total(run, "evaluations", 0, min(run.warmup, stop)),
        mean_depth=mean(run, "tree_depth", run.warmup, stop),
        log_evidence=log_evidence,
        log_evidence_error=log_evidence_error,
    )


def acceptance(draws: Draws, stop: int) -> float:
    if proposals := total(draws, "proposals", draws.warmup, stop):
        return draws.chains * (stop - draws.warmup) / proposals
    name = "accepted" if "accepted" in draws.statistics else "acceptance"
    return mean(draws, name, draws.warmup, stop)


def _log_evidence(draws: Draws, stop: int) -> tuple[float, float]:
    """With its error, which comes from the weights or else from how chains and batches differ."""
    if math.isnan(mean(draws, "log_evidence", max(stop - 1, draws.warmup), stop)):
        return math.nan, math.nan
    if draws.is_weighted:
        return Weights.of(draws, stop).log_evidence()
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
    return mean(draws, "step_size", max(stop - 1, draws.warmup), stop)
