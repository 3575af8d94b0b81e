"""The poster's protocol over many seeds, with one long run of each sampler to compare it with."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.autocorrelation import poster_iact
from sim.progress import Crew
from sim.run import Run
from sim.spec import RunSpec, TargetSpec
from sim.studies.budget import on_target, spend
from sim.studies.poster import BURN_IN, DRAWS, PRINTED, START, scripts
from sim.studies.settings import AuditSize

POSTER_COST_RATIO = float(PRINTED["hmc"].ms_per_sample) / float(PRINTED["mh"].ms_per_sample)
DUEL_BUDGET = 8000  # what the protocol's HMC run spends: 400 iterations of 20 steps
_TIMED_SEEDS = 50  # enough to time the other kind of gradient


class Measured(NamedTuple):
    """Of one run or, with one more axis in front, of every seed's."""

    acceptance: Array
    iact: Array  # of the first two parameters, by the poster's estimator; ∞ if it never moved
    seconds: Array  # a draw


@dataclass(frozen=True, eq=False)
class Audit:
    spec: RunSpec  # its target is the one audited
    size: AuditSize
    parameters: tuple[str, ...]
    spread: dict[str, Measured]  # for "mh" and "hmc"
    long_run: dict[str, Measured]
    cost_ratios: dict[str, float]  # an HMC draw's time over an MH draw's, by kind of gradient
    duels: Array  # each seed's ESS of adapted MH over that of adapted NUTS, on equal budgets

    @property
    def on_poster_target(self) -> bool:
        return _is_posters(self.spec)


def audit(target: TargetSpec, size: AuditSize, crew: Crew) -> Audit:
    """The seeds count up from `size.seed`, so by default the first is the poster's own."""
    spec = on_target(target)
    parameters = spec.build_target().parameters[:2]
    seeds = [(size.seed + offset) % 2**32 for offset in range(size.seeds)]

    def long_run(sampler: str) -> Measured:
        fixed = on_target(spec, sampler=sampler, seed=size.seed)
        spent = spend(fixed, size.evaluations, crew.pause, 2)
        kept = len(spent.draws)
        seconds = spent.seconds * (1 - spent.warmup_evaluations / spent.evaluations)
        return _measure(spent.draws, spent.moves / kept, seconds / kept)

    spread = _spread(spec, seeds, crew, (0.0, 0.42))
    ratios: dict[str, float] = {spec.gradient or "exact": _cost_ratio(spread)}
    if spec.gradient:
        other = "forward-difference" if spec.gradient == "exact" else "exact"
        timed = _spread(spec.changed(gradient=other), seeds[:_TIMED_SEEDS], crew, (0.42, 0.45))
        ratios[other] = _cost_ratio(timed)
    duels = crew.each(lambda seed: _duel(spec, seed, crew.pause), seeds, (0.45, 0.92))
    long_runs = dict(zip(spread, crew.each(long_run, list(spread), (0.92, 1.0)), strict=True))
    ratios = dict(sorted(ratios.items()))
    return Audit(spec, size, parameters, spread, long_runs, ratios, np.array(duels))


def _is_posters(spec: TargetSpec) -> bool:
    return spec.target == "robot" and on_target(spec, gradient="exact") == on_target(TargetSpec())


def _spread(
    spec: RunSpec, seeds: list[int], crew: Crew, span: tuple[float, float]
) -> dict[str, Measured]:
    start = START if _is_posters(spec) else None
    specs = {name: on_target(spec, sampler=name, warmup=BURN_IN, start=start) for name in PRINTED}

    def protocol(seed: int) -> dict[str, Measured]:
        found = {}
        for sampler, script in scripts(seed, spec.dim or 2).items():
            run = Run(specs[sampler])
            runner = run.tracks[0].runner
            runner.draw(BURN_IN, script)
            positions, draws, seconds = runner.draw(DRAWS, script[BURN_IN:])
            reported = run.target.reported(positions)
            found[sampler] = _measure(reported, draws["moved"].mean(), seconds / DRAWS)
        return found

    runs = crew.each(protocol, seeds, span)
    return {
        sampler: Measured(*map(np.array, zip(*(run[sampler] for run in runs), strict=True)))
        for sampler in specs
    }


def _measure(draws: Array, acceptance: float, seconds: float) -> Measured:
    return Measured(np.array(acceptance), _iact(draws[:, :2].T), np.array(seconds))


def _iact(rows: Array) -> Array:
    return np.nan_to_num(poster_iact(rows), nan=math.inf)


def _cost_ratio(spread: dict[str, Measured]) -> float:
    """Interruptions only add time, and more often to the longer run, so the quick runs are used."""
    return float(np.quantile(spread["hmc"].seconds, 0.1) / np.quantile(spread["mh"].seconds, 0.1))


def _duel(spec: RunSpec, seed: int, pause: Callable[[], None]) -> float:
    """Each side's ESS is its smallest over the parameters and their centred squares."""
    sizes = []
    for sampler in ("mh", "nuts"):
        tuned = on_target(spec, sampler=sampler, adapt=True, seed=seed)
        values = spend(tuned, DUEL_BUDGET, pause, 2).draws.T
        squares = (values - values.mean(axis=1, keepdims=True)) ** 2
        sizes.append(values.shape[1] / _iact(np.vstack([values, squares])).max())
    with np.errstate(all="ignore"):
        return float(sizes[0] / sizes[1])
