"""How the efficiency of MH and HMC changes with their tuning."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samplers.formatting import compact, figure
from samplers.registry import SAMPLERS
from sim.progress import Progress
from sim.run import Run
from sim.spec import TargetSpec
from sim.studies.budget import on_target
from sim.studies.catalogue import Cells, Outcome, contest_caption
from sim.studies.contest import Entry, hold_contest
from sim.studies.settings import ContestSize

STEPS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40)
_SIGMA_NOTCHES, _EPSILON_NOTCHES = range(-3, 12), range(-4, 7)
_USUAL_WIDTHS = (3.0, 16.0)  # of a view that the ladders suit as they are
_PILOT_DRAWS = 200


class TuningSweep(NamedTuple):
    mh: list[Entry]  # by σ
    hmc: list[list[Entry]]  # by L, then by ε
    cells: list[Entry]  # the same, in one list
    nuts: Entry  # adapted


def conduct(target: TargetSpec, size: ContestSize, progress: Progress) -> Outcome:
    width = _narrowest(target, progress)
    shift = round(2 * math.log2(width / float(np.clip(width, *_USUAL_WIDTHS))))
    sigmas, epsilons = _ladder("mh", _SIGMA_NOTCHES, shift), _ladder("hmc", _EPSILON_NOTCHES, shift)
    specs = [on_target(target, sampler="mh", step_size=sigma) for sigma in sigmas]
    for steps in STEPS:
        specs += [on_target(target, sampler="hmc", step_size=eps, steps=steps) for eps in epsilons]
    entries = hold_contest([*specs, on_target(target, sampler="nuts")], size, progress)
    mh, cells, nuts = entries[: len(sigmas)], entries[len(sigmas) : -1], entries[-1]
    hmc = [cells[first : first + len(epsilons)] for first in range(0, len(cells), len(epsilons))]

    lines, sentences = [], []
    for name, tried in (("MH", mh), ("HMC", cells)):
        best, poster = most_efficient(tried), at_poster_tuning(tried)
        picks = {"best": best, "the poster's": poster}
        lines += [_cells(f"{name}, {pick}", entry) for pick, entry in picks.items() if entry]
        sentences.append(_sentence(name, best, poster))
    if nuts.is_fit:
        sentences.append(f"NUTS gives {figure(nuts.ess_per_evaluation)} with no tuning by hand.")
    else:
        sentences.append(f"NUTS is not sound here ({nuts.verdict.word}).")
    return Outcome(
        TuningSweep(mh, hmc, cells, nuts),
        caption=f"{contest_caption(target, size)}, for each tuning",
        header=("Sampler", "Tuning", "Verdict", "ESS/1,000 evals", "ESS/s"),
        lines=[*lines, _cells("NUTS", nuts)],
        labels=3,
        summary=" ".join(sentences),
        rows=[entry.row(size) for entry in entries],
    )


def _narrowest(target: TargetSpec, progress: Progress) -> float:
    """The least width of the target's view or, if it has none, of a short run's draws."""
    if (view := target.build_target().sampled_view) is not None:
        return float(np.ptp(view, axis=1).min())
    pilot = Run(on_target(target, sampler="nuts", warmup=_PILOT_DRAWS))
    pilot.complete(2 * _PILOT_DRAWS, Progress(within=progress))
    draws = pilot.positions(0, pilot.warmup, pilot.length, sampled=True)
    return float(np.ptp(draws, axis=0).min()) or _USUAL_WIDTHS[0]


def most_efficient(entries: Iterable[Entry]) -> Entry | None:
    return max(
        (each for each in entries if each.is_fit),
        key=lambda it: it.ess_per_evaluation,
        default=None,
    )


def at_poster_tuning(entries: Iterable[Entry]) -> Entry | None:
    usual = (it for it in entries if it.spec.tuning.model_dump() == it.spec.tuning.defaults())
    return next(usual, None)


def _ladder(sampler: str, notches: range, shift: int) -> list[float]:
    """Step sizes √2 apart, with the poster's as one rung, moved to suit the target's width."""
    poster = SAMPLERS[sampler].defaults()["step_size"]
    shift = min(shift, math.floor(2 * math.log2(1e6 / poster)) - notches[-1])  # the largest step
    return [float(f"{poster * 2 ** ((notch + shift) / 2):.2g}") for notch in notches]


def _cells(name: str, entry: Entry) -> Cells:
    speed = compact(entry.per_second.median)
    return (
        name,
        entry.spec.tuning.label,
        str(entry.verdict),
        figure(entry.ess_per_evaluation),
        speed,
    )


def _sentence(name: str, best: Entry | None, poster: Entry | None) -> str:
    if best is None:
        return f"No tuning of {name} is sound on this budget."
    ess = best.ess_per_evaluation
    text = f"{name} does best at {best.spec.tuning.label}, with an ESS of {figure(ess)}"
    text += " per 1,000 evaluations"
    if poster and poster is not best and poster.ess_per_evaluation > 0:
        text += f", {figure(ess / poster.ess_per_evaluation, 2)} times the poster's tuning"
    return f"{text}."
