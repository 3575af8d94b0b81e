"""A few samplers that advance together, always on the same number of evaluations."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samplers.core.records import NO_LIMIT
from samplers.errors import InputError, LeapscopeError, SamplingError
from samplers.formatting import capitalised, compact, figure
from sim.models.errors import ModelError
from sim.progress import Progress
from sim.report import acceptance
from sim.run import Run
from sim.spec import RunSpec, TargetSpec
from sim.studies import budget
from sim.studies.catalogue import Cells, Row, contestant_name, target_columns
from sim.studies.poster import BURN_IN
from sim.studies.settings import FEWEST_LANES, MOST_LANES, RaceSize

LAPS = 200  # each a like multiple of the last, so that the start is as watchable as the end
_FIRST_LAP = 100  # evaluations
_WARMUPS: dict[bool | None, int] = {False: BURN_IN, True: 300}  # iterations, by `adapt`
_LAPS_AN_ESS = 5  # the ESS is the slowest figure to work out
_MAX_NUMBERS = 20_000_000  # evaluations times dimensions: a race keeps every draw
_SETTINGS = ("seed", "warmup", "adapt", "step_size", "steps", "max_depth", "envelope_scale")


class Standing(NamedTuple):
    """One lane after one lap. Warm-up and the fitting of an envelope are charged."""

    length: int  # iterations, warm-up included
    is_fit: bool  # to be named a leader; the fields after it are columns
    draws: int
    evaluations: int
    seconds: float
    acceptance: float
    ess: float  # the smallest over each parameter and its centred square
    ess_per_s: float
    mean_error: float
    quantile_error: float
    remark: str


Lap = tuple[Standing, ...]
_ABSENT = Standing._make((0, False, 0, 0, *[math.nan] * 6, "cannot run"))


class Race:
    """Every lane is one chain, and all have the same start."""

    header = ("Lane", "Warning", "Draws", "Accept.", "ESS", "ESS/s", "Error")

    def __init__(
        self, target: TargetSpec, tunings: Sequence[Row], size: RaceSize, progress: Progress
    ) -> None:
        if not FEWEST_LANES <= len(tunings) <= MOST_LANES:
            raise InputError(f"a race has {FEWEST_LANES} to {MOST_LANES} contestants")
        built = target.build_target()
        if size.evaluations > (most := _MAX_NUMBERS // max(built.dim, len(built.parameters))):
            raise InputError(f"evaluations: a race in {built.dim} dimensions allows {most:,}")

        def line_up(lane: int) -> Run | None:
            spec = self.specs[lane].changed(warmup=_WARMUPS.get(self.specs[lane].adapt))
            try:
                run = Run(budget.warm_up(spec, size.evaluations, progress).spec)
            except ModelError:
                raise  # the model's fault, not this lane's
            except LeapscopeError as error:
                self.failures[lane] = str(error)
                return None
            self.specs[lane] = run.spec
            return run

        self.specs = [budget.on_target(target, seed=size.seed, **tuning) for tuning in tunings]
        self.failures: dict[int, str] = {}  # why a lane could not start, or has stopped
        self.size, self.runs = size, progress.each(line_up, range(len(tunings)))
        self.has_truth = any(map(built.truth.of, range(budget.JUDGED)))
        self.names = list(map(_lane_name, self.specs))
        self.budgets = np.geomspace(_FIRST_LAP, size.evaluations, LAPS).round().astype(int)
        self.laps: list[Lap] = []

    @property
    def finished(self) -> bool:
        return len(self.laps) == LAPS

    def lap(self, progress: Progress) -> Lap:
        """Take every lane to the next budget."""
        lanes = range(len(self.runs))
        self.laps.append(tuple(progress.each(lambda lane: self._stand(lane, progress), lanes)))
        return self.laps[-1]

    def finish(self, progress: Progress) -> Lap:
        while not self.finished:
            self.lap(progress)
        return self.laps[-1]

    def rows(self, lap: Lap) -> list[Row]:
        return [
            {"lane": lane + 1, "sampler": spec.sampler, "tuning": spec.tuning.label}
            | dict(zip(Standing._fields[2:], lap[lane][2:], strict=True))
            | {"estimator": "bulk", **{name: getattr(spec, name) for name in _SETTINGS}}
            | target_columns(spec)
            for lane, spec in enumerate(self.specs)
        ]

    def cells(self, lane: int, glyph: str, standing: Standing) -> Cells:
        return (
            f"{glyph} {capitalised(contestant_name(self.specs[lane]))}",
            standing.remark,
            figure(standing.draws),
            figure(standing.acceptance) + ("*" if _accepts_along_path(self.runs[lane]) else ""),
            compact(standing.ess or math.nan),
            compact(standing.ess_per_s or math.nan),
            figure(standing.quantile_error, 2),
        )

    def excuse(self, lane: int) -> str:
        """Why that lane is out of the race, if it is."""
        if lane not in self.failures:
            return ""
        name, reason = contestant_name(self.specs[lane]), self.failures[lane]
        what = "stopped" if self.runs[lane] else "cannot run"
        return f"{capitalised(name)} {what}: {reason.removeprefix('sampler: ').rstrip('.')}."

    def summary(self, lap: Lap) -> str:
        caution = "That is one seed; Compare ranks over many."
        if any(map(_accepts_along_path, self.runs)):
            caution += " * This acceptance is a mean along the path, not a rate of moves."
        for lane in sorted(self.failures):
            caution += f" {self.excuse(lane)}"
        fit = [each for each in zip(self.names, lap, strict=True) if each[1].is_fit]
        if not fit:
            return f"No lane gave draws that can be trusted. {caution}"
        name, fastest = max(fit, key=lambda each: each[1].ess_per_s)
        text = f"The highest ESS/s: {name}, with {compact(fastest.ess_per_s)}. "
        if self.has_truth:
            name, closest = min(fit, key=lambda each: each[1].quantile_error)
            text += f"Closest to the truth: {name}, whose shares of draws below the true quantiles "
            text += f"are out by {figure(closest.quantile_error, 2)}. "
        return text + caution

    def _stand(self, lane: int, progress: Progress) -> Standing:
        run, number, failure = self.runs[lane], len(self.laps), ""
        if run is None:
            return _ABSENT
        tuning, last = run.spec.tuning, self.laps[-1][lane] if self.laps else None
        try:
            run.complete(NO_LIMIT, Progress(within=progress), int(self.budgets[number]))
        except SamplingError as error:
            self.failures[lane] = str(error)
            failure = "improper density" if "improper" in str(error) else "stopped"
            failure = failure if tuning.is_markov else "hopeless envelope"
            failure = "poor reference" if run.is_weighted else failure
        draws, spent = budget.judged_draws(run), budget.evaluations(run)
        seconds, errors = budget.seconds(run), budget.errors(draws, run.truth)
        if last and last.draws and (number + 1) % _LAPS_AN_ESS:
            ess, speed, is_fit, remark = last.ess, last.ess_per_s, last.is_fit, last.remark
        else:
            trial = budget.trial_of(run, run.truth)
            ess, speed = trial.ess, trial.ess / seconds
            is_fit, remark = trial.verdict.is_fit, next(iter(trial.verdict.topics), "")
            if not ess and (len(draws) <= 100 * run.walkers or run.is_weighted):
                remark = "warming up" if run.length < run.warmup else "too few draws"
        rate = run.length / spent if "proposals" in run.statistics else acceptance(run, run.length)
        figures = (len(draws), spent, seconds, rate, ess, speed, *errors.values())
        return Standing._make((run.length, is_fit and not failure, *figures, failure or remark))


def _lane_name(spec: RunSpec) -> str:
    """With the figures of a tuning that is fixed."""
    parts = [] if spec.tuning.adapts else spec.tuning.label_parts()
    figures = (part for part in parts if any(map(str.isdigit, part)))
    return ", ".join([capitalised(contestant_name(spec)), *figures])


def _accepts_along_path(run: Run | None) -> bool:
    statistics = run.statistics if run else frozenset()
    return "acceptance" in statistics and not {"accepted", "proposals"} & statistics
