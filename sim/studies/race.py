"""A few samplers that advance together, always on the same number of evaluations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplers.core.records import Array
from samplers.core.stepper import NO_LIMIT
from samplers.errors import InputError, SamplingError
from sim.diagnostics.advice import ESS_A_CHAIN
from sim.diagnostics.quantile_check import SHARES, check_quantiles
from sim.diagnostics.series import Series
from sim.progress import Crew
from sim.run import Run
from sim.spec import RunSpec, TargetSpec
from sim.studies.budget import JUDGED, on_target, warm_up
from sim.studies.contest import Row, target_columns
from sim.studies.poster import BURN_IN
from sim.studies.settings import FEWEST_LANES, MOST_LANES, RaceSize
from sim.studies.trial import errors, worth
from sim.studies.verdict import DIVERGENT_SHARE, edge_explains_divergences

LAPS = 200  # each a like multiple of the last, so that the start is as watchable as the end
_FIRST_LAP = 100  # evaluations
_WARMUPS: dict[bool | None, int] = {False: BURN_IN, True: 300}  # iterations, by `adapt`
_LAPS_AN_ESS = 5  # the ESS is the slowest figure to work out
_MAX_NUMBERS = 20_000_000  # evaluations times dimensions: a race keeps every draw
_SLICE_SECONDS = 0.05
_FAULTS = ("biased", "envelope violated", "divergent")


@dataclass(frozen=True)
class Standing:
    """One lane after one lap. Warm-up and the fitting of an envelope are charged."""

    spec: RunSpec
    length: int  # iterations, warm-up included
    evaluations: int
    seconds: float
    acceptance: float
    ess: float  # the smallest over each parameter and its centred square
    ess_per_s: float
    mean_error: float
    quantile_error: float
    remark: str

    @property
    def draws(self) -> int:
        return max(self.length - self.spec.warmup_draws, 0)

    @property
    def is_fit(self) -> bool:
        """Whether it can be named a leader."""
        is_faulty = self.remark in _FAULTS or self.spec.broken
        return self.ess >= ESS_A_CHAIN and not is_faulty

    def row(self, lane: int) -> Row:
        spec = self.spec
        measured = {name: value for name, value in vars(self).items() if name not in _NOT_COLUMNS}
        return {
            "lane": lane,
            "sampler": spec.sampler,
            "tuning": spec.tuning_label,
            "draws": self.draws,
            **measured,
            "estimator": "bulk",
            **{name: getattr(spec, name) for name in _SETTINGS},
            **target_columns(spec),
        }


_NOT_COLUMNS = ("spec", "length")
_SETTINGS = ("seed", "warmup", "adapt", "step_size", "steps", "max_depth", "envelope_scale")
Lap = tuple[Standing, ...]


class Race:
    """Every lane is one chain, from the target's own start."""

    def __init__(
        self, target: TargetSpec, tunings: Sequence[dict[str, Any]], size: RaceSize, crew: Crew
    ) -> None:
        if not FEWEST_LANES <= len(tunings) <= MOST_LANES:
            raise InputError(f"a race has {FEWEST_LANES} to {MOST_LANES} contestants")
        if size.evaluations * (target.dim or 2) > _MAX_NUMBERS:
            most = _MAX_NUMBERS // (target.dim or 2)
            raise InputError(f"evaluations: a race in {target.dim} dimensions allows {most:,}")
        built = target.build_target()
        self.size, self.truth = size, built.truth
        start = tuple(built.start.tolist())
        specs = [on_target(target, seed=size.seed, start=start, **each) for each in tunings]
        specs = [spec.changed(warmup=_WARMUPS.get(spec.adapt)) for spec in specs]
        self.runs = crew.each(
            lambda spec: Run(warm_up(spec, size.evaluations, crew.pause)[0].spec), specs
        )
        self.budgets = np.geomspace(_FIRST_LAP, size.evaluations, LAPS).round().astype(int)
        self.laps: list[Lap] = []

    @property
    def finished(self) -> bool:
        return len(self.laps) == LAPS

    def lap(self, crew: Crew) -> Lap:
        """Take every lane to the next budget."""
        lap = tuple(crew.each(lambda lane: self._advance(lane, crew), range(len(self.runs))))
        self.laps.append(lap)
        return lap

    def finish(self, crew: Crew) -> Lap:
        while not self.finished:
            self.lap(crew)
        return self.laps[-1]

    def _advance(self, lane: int, crew: Crew) -> Standing:
        run, number = self.runs[lane], len(self.laps)
        track, budget, failure = run.tracks[0], int(self.budgets[number]), ""
        try:
            while track.evaluations < budget:
                crew.pause()
                run.advance(NO_LIMIT, _SLICE_SECONDS, budget)
        except SamplingError:
            failure = "improper density" if run.spec.adapts else "hopeless envelope"

        first, length, envelope = run.warmup, run.length, track.runner.model.envelope
        draws = run.target.reported(track.store.positions(first, length, slice(JUDGED)))
        seconds = track.totals.seconds + track.totals.warmup_seconds
        seconds += envelope.fit_seconds if envelope else 0.0
        was_warming = number == 0 or not self.laps[-1][lane].draws
        if was_warming or (number + 1) % _LAPS_AN_ESS == 0:
            ess = worth(draws)
            speed, remark = ess / seconds, self._remark(run, draws, ess)
        else:
            last = self.laps[-1][lane]
            ess, speed, remark = last.ess, last.ess_per_s, last.remark
        if envelope:
            acceptance = length / track.evaluations
        else:
            column = run.statistic("acceptance" if run.spec.max_depth else "moved", first, length)
            acceptance = float(column.mean()) if column.size else math.nan
        figures = (acceptance, ess, speed, *errors(draws, self.truth))
        return Standing(run.spec, length, track.evaluations, seconds, *figures, failure or remark)

    def _remark(self, run: Run, draws: Array, ess: float) -> str:
        track = run.tracks[0]
        if run.length < run.warmup:
            return "warming up"
        if not ess:
            return "stuck" if len(draws) > 100 else "too few draws"
        if track.runner.chain.state.violations:
            return "envelope violated"
        for values, true in zip(draws.T, self.truth.marginals, strict=False):
            check = check_quantiles(Series.of(values), true.quantile(SHARES), ess, run.target.dim)
            if check and check.biased:
                return "biased"
        diverged = sum(iteration >= run.warmup for iteration in track.divergences)
        if diverged > DIVERGENT_SHARE * len(draws) and not edge_explains_divergences(run.target):
            return "divergent"
        return f"{diverged:,} diverged" if diverged else "low ESS" * (ess < ESS_A_CHAIN)
