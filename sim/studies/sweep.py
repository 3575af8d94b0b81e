"""How efficiency changes with a sampler's tuning, and with the number of dimensions."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from samplers.errors import InputError
from samplers.registry import SAMPLERS
from sim.progress import Crew
from sim.spec import TargetSpec
from sim.studies.budget import on_target
from sim.studies.contest import Entry, Row, hold_contest
from sim.studies.settings import ContestSize

STEPS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40)
DIMENSIONS = (2, 4, 8, 16, 32, 64, 128, 256)
_SIGMA_NOTCHES, _EPSILON_NOTCHES = range(-3, 12), range(-4, 7)
_USUAL_WIDTHS = (3.0, 16.0)  # of a view that the ladders suit as they are


def most_efficient(entries: Iterable[Entry]) -> Entry | None:
    """The sound entry with the highest ESS per evaluation."""
    sound = [entry for entry in entries if entry.sound]
    return max(sound, key=lambda entry: entry.per_evaluation.median, default=None)


def at_poster_tuning(entries: Iterable[Entry]) -> Entry | None:
    def is_default(entry: Entry) -> bool:
        defaults = SAMPLERS[entry.spec.sampler].defaults
        return all(getattr(entry.spec, key) == defaults.get(key) for key in ("step_size", "steps"))

    return next(filter(is_default, entries), None)


@dataclass(frozen=True, eq=False)
class TuningSweep:
    size: ContestSize
    mh: list[Entry]  # by σ
    hmc: list[list[Entry]]  # by L, then by ε
    nuts: Entry  # adapted

    @property
    def cells(self) -> list[Entry]:
        return [entry for row in self.hmc for entry in row]

    def rows(self) -> list[Row]:
        return [entry.row(self.size) for entry in (*self.mh, *self.cells, self.nuts)]


def sweep_tuning(target: TargetSpec, size: ContestSize, crew: Crew) -> TuningSweep:
    width = float(np.ptp(target.build_target().sampled_view, axis=1).min())
    shift = round(2 * math.log2(width / float(np.clip(width, *_USUAL_WIDTHS))))
    sigmas, epsilons = _ladder("mh", _SIGMA_NOTCHES, shift), _ladder("hmc", _EPSILON_NOTCHES, shift)
    specs = [on_target(target, sampler="mh", step_size=sigma) for sigma in sigmas]
    for steps in STEPS:
        specs += [on_target(target, sampler="hmc", step_size=eps, steps=steps) for eps in epsilons]
    *entries, nuts = hold_contest([*specs, on_target(target, sampler="nuts")], size, crew)
    firsts = range(len(sigmas), len(entries), len(epsilons))
    hmc = [entries[first : first + len(epsilons)] for first in firsts]
    return TuningSweep(size, entries[: len(sigmas)], hmc, nuts)


def _ladder(sampler: str, notches: range, shift: int) -> list[float]:
    """Step sizes √2 apart, with the poster's as one rung, moved to suit the target's width."""
    poster = SAMPLERS[sampler].defaults["step_size"]
    shift = min(shift, math.floor(2 * math.log2(1e6 / poster)) - notches[-1])  # the largest step
    return [float(f"{poster * 2 ** ((notch + shift) / 2):.2g}") for notch in notches]


@dataclass(frozen=True, eq=False)
class DimensionSweep:
    size: ContestSize
    curves: dict[str, list[Entry]]  # for each sampler, an entry for each of `DIMENSIONS`

    def gradients_pay_from(
        self, rate: str, over: Sequence[str] = ("rejection", "mh")
    ) -> int | None:
        """The dimension from which a sound gradient sampler's whole interval always lies above
        those of the samplers in `over`. `rate` is "per_second" or "per_evaluation"."""
        found = None
        for dim, *entries in reversed(list(zip(DIMENSIONS, *self.curves.values(), strict=True))):
            plain = [each for each in entries if each.spec.sampler in over]
            bar = max((getattr(each, rate).high for each in plain if each.trials), default=0.0)
            rivals = (
                each for each in entries if each.sound and SAMPLERS[each.spec.sampler].uses_gradient
            )
            if not any(getattr(each, rate).low > bar for each in rivals):
                break
            found = dim
        return found

    def rows(self) -> list[Row]:
        entries = (entry for curve in self.curves.values() for entry in curve)
        return [{"dim": entry.spec.dim} | entry.row(self.size) for entry in entries]


def sweep_dimension(target: TargetSpec, size: ContestSize, crew: Crew) -> DimensionSweep:
    """The target is round, so only step sizes adapt; and its parameters are alike, so measuring
    two in every dimension keeps the smallest ESS from falling merely because there are more."""
    if target.target != "normal":
        raise InputError(f"target: only normal has a choice of dimensions, not {target.target}")
    tunings: dict[str, Row] = {"rejection": {}} | {
        sampler: {"adapt": True, "metric": "unit"} for sampler in ("mh", "hmc", "nuts")
    }
    specs = [
        on_target(target, sampler=sampler, dim=dim, **tuning)
        for dim in DIMENSIONS
        for sampler, tuning in tunings.items()
    ]
    entries = hold_contest(specs, size, crew, judged=2)
    curves = {sampler: entries[place :: len(tunings)] for place, sampler in enumerate(tunings)}
    return DimensionSweep(size, curves)
