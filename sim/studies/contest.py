"""Several contestants on equal budgets over many seeds: the core of the comparison and sweeps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.errors import LeapscopeError
from sim.diagnostics.symptoms import total
from sim.diagnostics.verdict import Flag, Verdict
from sim.models.errors import ModelError
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec
from sim.studies.budget import JUDGED, cut_to_fit, errors, evaluations, seconds, spend, trial_of
from sim.studies.catalogue import Row, contestant_name, target_columns
from sim.studies.seeds import Trial, judge_seeds, thinned
from sim.studies.settings import ContestSize

_POOLED_DRAWS = 100_000  # over a contestant's seeds, for the checks that pool them
_COSTS = ("seconds", "evaluations", "warmup_evaluations")


class Interval(NamedTuple):
    """A median over seeds, and the order statistics that hold the true median."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Array) -> "Interval":
        if not len(values):
            return cls(math.nan, math.nan, math.nan)
        ordered, outside = np.sort(values), _left_outside(len(values))
        return cls(float(np.median(values)), float(ordered[outside]), float(ordered[-1 - outside]))


def confidence(seeds: int, outside: int | None = None) -> float:
    """The chance that the interval holds the true median: 95% or more, from six seeds up."""
    outside = _left_outside(seeds) if outside is None else outside
    return 1 - 2 * sum(math.comb(seeds, count) for count in range(outside + 1)) / 2**seeds


def _left_outside(seeds: int) -> int:
    return sum(confidence(seeds, count) >= 0.95 for count in range(1, seeds // 2))


@dataclass(frozen=True, eq=False)
class Entry:
    """A contestant's result. Warm-up and the fitting of an envelope are charged in both rates."""

    spec: RunSpec
    verdict: Verdict
    seeds: Sequence[dict[str, float]] = ()  # the figures of each; none if it could not run

    @property
    def name(self) -> str:
        return contestant_name(self.spec)

    @property
    def is_fit(self) -> bool:
        return self.verdict.is_fit

    @property
    def per_second(self) -> Interval:
        return Interval.of(self.each("ess_per_s"))

    @property
    def per_evaluation(self) -> Interval:
        return Interval.of(self.each("ess_per_evaluation"))

    @property
    def ess_per_evaluation(self) -> float:
        """The median ESS of 1,000 evaluations."""
        return 1000 * self.per_evaluation.median

    def each(self, figure: str) -> Array:
        return np.array([seed[figure] for seed in self.seeds])

    def typical(self, figure: str) -> float:
        return Interval.of(self.each(figure)).median

    def row(self, size: ContestSize) -> Row:
        spec, speed, per_evaluation = self.spec, self.per_second, self.per_evaluation
        return {
            "sampler": spec.sampler,
            "tuning": spec.tuning.label,
            "ess_per_s": speed.median,
            "ess_per_s_low": speed.low,
            "ess_per_s_high": speed.high,
            "ess_per_evaluation": per_evaluation.median,
            "verdict": str(self.verdict),
            "ess_per_evaluation_low": per_evaluation.low,
            "ess_per_evaluation_high": per_evaluation.high,
            "estimator": "bulk",
            "confidence": confidence(size.seeds),
            "mean_error": self.typical("mean_error"),
            "quantile_error": self.typical("quantile_error"),
            "adapt": None if spec.adapt is None else spec.tuning.adapts,
            "step_size": self.typical("step_size"),
            "steps": spec.steps,
            "max_depth": spec.max_depth,
            **{name: self.typical(name) for name in _COSTS},
            "divergences": int(self.each("divergences").sum()),
            "seeds": size.seeds,
            "seed": size.seed,
            **target_columns(spec),
        }


def hold_contest(
    specs: Sequence[RunSpec], size: ContestSize, progress: Progress, judged: int = JUDGED
) -> list[Entry]:
    """Seed by seed, every contestant takes a turn, and each seed starts with the next one, so
    that a slow spell of the machine falls on all alike."""
    import_module("scipy.special")  # now, not while another thread is being timed
    for spec in specs:  # a bad target is the user's error, not a contestant's
        progress.check()
        _ = spec.build_target().truth
    specs = [cut_to_fit(spec, size.evaluations) for spec in specs]
    seeds = np.random.SeedSequence(size.seed).generate_state(size.seeds).tolist()
    count, thin_to = len(specs), min(_POOLED_DRAWS // size.seeds, 5000)
    turns = [((turn + lap) % count, lap) for lap in range(size.seeds) for turn in range(count)]

    def take(turn: tuple[int, int]) -> tuple[Trial, dict[str, float]] | LeapscopeError:
        spec, seed = specs[turn[0]], seeds[turn[1]]
        try:
            spec = spec.changed(seed=seed, start=_dispersed_start(spec, seed))
            run = spend(spec, size.evaluations, progress, judged)
        except ModelError:
            raise  # the model's fault, not this contestant's
        except LeapscopeError as error:
            return error
        trial = trial_of(run)
        return trial._replace(draws=thinned(trial.draws, thin_to)), _figures(run, trial)

    results = dict(zip(turns, progress.each(take, turns, (0.0, 0.92)), strict=True))

    def enter(index: int) -> Entry:
        spec, own = specs[index], [results[index, lap] for lap in range(size.seeds)]
        finished = [each for each in own if isinstance(each, tuple)]
        if len(finished) < max(2, size.seeds - 1):
            error = next(each for each in own if not isinstance(each, tuple))
            reason = str(error).removeprefix("sampler: ").rstrip(".")
            return Entry(spec, Verdict.of([Flag("stopped", "problem", reason)]))
        trials, figures = zip(*finished, strict=True)
        return Entry(spec, judge_seeds(trials, spec.build_target()), figures)

    return progress.each(enter, range(count), (0.92, 1.0))


def _figures(run: Run, trial: Trial) -> dict[str, float]:
    has_step = "step_size" in run.statistics and trial.length
    return errors(trial.draws, run.truth) | {
        "draws": trial.length,
        "divergences": total(run, "divergent", run.warmup, run.length),
        "seconds": seconds(run),
        "evaluations": evaluations(run),
        "warmup_evaluations": total(run, "evaluations", 0, run.warmup),
        "ess_per_s": trial.ess / seconds(run),
        "ess_per_evaluation": trial.ess / evaluations(run),
        "step_size": run.statistic("step_size", 0, run.length)[0, -1] if has_step else math.nan,
    }


def _dispersed_start(spec: RunSpec, seed: int) -> tuple[float, ...] | None:
    """Where a run's second chain would start: seeds that began together could agree by accident."""
    target, stream = spec.build_target(), np.random.SFC64(np.random.SeedSequence(seed).spawn(2)[1])
    point = target.dispersed_start(np.random.Generator(stream))
    return None if point is None else tuple(target.reported(point)[: target.declared].tolist())
