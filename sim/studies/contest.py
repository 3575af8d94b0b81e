"""Several contestants on equal budgets over many seeds: the core of the comparison and sweeps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.errors import LeapscopeError
from sim.diagnostics.estimate import stats
from sim.progress import Crew
from sim.run import Run
from sim.spec import TARGET_FIELDS, RunSpec
from sim.studies.budget import JUDGED, on_target
from sim.studies.names import short_name
from sim.studies.settings import ContestSize
from sim.studies.trial import Trial, run_trial
from sim.studies.verdict import Verdict, judge

Row = dict[str, Any]
_POOLED_DRAWS = 100_000  # over a contestant's seeds, for the checks that pool them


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


def _median(values: list[float]) -> float:
    return float(np.median(values or math.nan))


@dataclass(frozen=True, eq=False)
class Entry:
    """A contestant's result. Warm-up and the fitting of an envelope are charged in both rates."""

    spec: RunSpec
    verdict: Verdict
    trials: tuple[Trial, ...] = ()  # none if it could not run

    @property
    def name(self) -> str:
        return short_name(self.spec)

    @property
    def sound(self) -> bool:
        return not self.verdict.fault

    def rates(self, cost: str) -> Array:
        """Each seed's ESS for one of its "seconds" or "evaluations"."""
        return np.array([trial.ess / getattr(trial.spent, cost) for trial in self.trials])

    @property
    def per_second(self) -> Interval:
        return Interval.of(self.rates("seconds"))

    @property
    def per_evaluation(self) -> Interval:
        return Interval.of(self.rates("evaluations"))

    @property
    def mean_error(self) -> float:
        return _median([trial.mean_error for trial in self.trials])

    @property
    def quantile_error(self) -> float:
        return _median([trial.quantile_error for trial in self.trials])

    def typical(self, name: str) -> float:
        """The median over seeds of a field of `Spent`."""
        return _median([getattr(trial.spent, name) for trial in self.trials])

    def row(self, size: ContestSize) -> Row:
        spec, speed, thrift = self.spec, self.per_second, self.per_evaluation
        return {
            "sampler": spec.sampler,
            "tuning": spec.tuning_label,
            "ess_per_s": speed.median,
            "ess_per_s_low": speed.low,
            "ess_per_s_high": speed.high,
            "ess_per_evaluation": thrift.median,
            "verdict": str(self.verdict),
            "ess_per_evaluation_low": thrift.low,
            "ess_per_evaluation_high": thrift.high,
            "estimator": "bulk",
            "confidence": confidence(size.seeds),
            "mean_error": self.mean_error,
            "quantile_error": self.quantile_error,
            "adapt": None if spec.adapt is None else spec.adapts,
            "step_size": self.typical("step_size"),
            "steps": spec.steps,
            "max_depth": spec.max_depth,
            "seconds": self.typical("seconds"),
            "evaluations": self.typical("evaluations"),
            "warmup_evaluations": self.typical("warmup_evaluations"),
            "divergences": sum(trial.spent.divergences for trial in self.trials),
            "seeds": size.seeds,
            "seed": size.seed,
            **target_columns(spec),
        }


def target_columns(spec: RunSpec) -> Row:
    return {name: getattr(spec, name) for name in ("target", *TARGET_FIELDS)}


def hold_contest(
    specs: Sequence[RunSpec], size: ContestSize, crew: Crew, judged: int = JUDGED
) -> list[Entry]:
    """Seed by seed, every contestant takes a turn, and each seed starts with the next one, so
    that a slow spell of the machine falls on all alike."""
    stats()
    for spec in specs:  # a bad target is the user's error, not a contestant's
        crew.pause()
        _ = spec.build_target().truth
    seeds = np.random.SeedSequence(size.seed).generate_state(size.seeds).tolist()
    count, thin_to = len(specs), min(_POOLED_DRAWS // size.seeds, 5000)
    turns = [((turn + lap) % count, lap) for lap in range(size.seeds) for turn in range(count)]

    def take(turn: tuple[int, int]) -> Trial | LeapscopeError:
        spec, seed = specs[turn[0]], seeds[turn[1]]
        try:
            spec = spec.changed(seed=seed, start=_dispersed_start(spec, seed))
            return run_trial(spec, size.evaluations, crew.pause, judged, thin_to)
        except LeapscopeError as error:
            return error

    results = dict(zip(turns, crew.each(take, turns, (0.0, 0.92)), strict=True))

    def enter(index: int) -> Entry:
        spec, own = specs[index], [results[index, lap] for lap in range(size.seeds)]
        trials = tuple(each for each in own if isinstance(each, Trial))
        if len(trials) < max(2, size.seeds - 1):
            error = next(each for each in own if not isinstance(each, Trial))
            return Entry(spec, Verdict("failed", str(error).rstrip(".")))
        return Entry(spec, judge(spec, spec.build_target(), trials), trials)

    return crew.each(enter, range(count), (0.92, 1.0))


def _dispersed_start(spec: RunSpec, seed: int) -> tuple[float, ...]:
    """Where a run's second chain would start: seeds that began together could agree by accident."""
    run = Run(on_target(spec, sampler="mh", chains=2, seed=seed))
    return tuple(run.target.reported(run.starts[1]).tolist())
