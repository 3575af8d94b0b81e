"""How each sampler's efficiency changes with the number of dimensions."""

from collections.abc import Iterator, Sequence

from samplers.errors import InputError
from samplers.formatting import UNDEFINED, capitalised, figure
from samplers.interface import Need
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies.budget import on_target
from sim.studies.catalogue import Outcome, Row, contest_caption
from sim.studies.contest import Entry, hold_contest
from sim.studies.settings import ContestSize

DIMENSIONS = (2, 4, 8, 16, 32, 64, 128, 256)
Curves = dict[str, list[Entry]]  # for each sampler, an entry for each of `DIMENSIONS`


def conduct(target: TargetSpec, size: ContestSize, progress: Progress) -> Outcome:
    """The target is round, so only step sizes adapt; and its parameters are alike, so measuring
    two in every dimension keeps the smallest ESS from falling merely because there are more."""
    if target.target != "normal":
        raise InputError(f"target: this sweep takes only normal, not {target.target}")
    tunings: dict[str, Row] = {"rejection": {}} | {
        sampler: {"adapt": True, "metric": "unit"} for sampler in ("mh", "hmc", "nuts")
    }
    specs = [
        on_target(target, sampler=sampler, dim=dim, **tuning)
        for dim in DIMENSIONS
        for sampler, tuning in tunings.items()
    ]
    entries = hold_contest(specs, size, progress, judged=2)
    curves = {sampler: entries[place :: len(tunings)] for place, sampler in enumerate(tunings)}
    return Outcome(
        curves,
        caption=f"{contest_caption(specs[0], size)}, for each dimension",
        header=("ESS/1,000 evals", *(f"D = {dim}" for dim in DIMENSIONS)),
        lines=[(capitalised(curve[0].name), *map(_cell, curve)) for curve in curves.values()],
        labels=1,
        summary=" ".join(_sentences(curves)),
        rows=[{"dim": it.spec.dim} | it.row(size) for curve in curves.values() for it in curve],
    )


def gradients_pay_from(curves: Curves, rate: str, over: Sequence[str] = ("rejection", "mh")) -> int:
    """The dimension from which a fit gradient sampler's whole interval always lies above those of
    the samplers in `over`, or 0. `rate` is "per_second" or "per_evaluation"."""
    found = 0
    for dim, *entries in reversed(list(zip(DIMENSIONS, *curves.values(), strict=True))):
        plain = [each for each in entries if each.spec.sampler in over and each.seeds]
        bar = max((getattr(each, rate).high for each in plain), default=0.0)
        rivals = (each for each in entries if Need.GRADIENT in each.spec.tuning.needs)
        if not any(each.is_fit and getattr(each, rate).low > bar for each in rivals):
            break
        found = dim
    return found


def _cell(entry: Entry) -> str:
    if not entry.ess_per_evaluation > 0:
        return UNDEFINED
    text = figure(entry.ess_per_evaluation)
    return text if entry.is_fit else f"({text})"


def _sentences(curves: Curves) -> Iterator[str]:
    if lost := next((entry for entry in curves["rejection"] if not entry.is_fit), None):
        yield f"Rejection gives out at {lost.spec.dim} dimensions: {lost.verdict.reason}."
    for rate, unit in (("per_evaluation", "Per evaluation"), ("per_second", "Per second")):
        over_mh, both = gradients_pay_from(curves, rate, ["mh"]), gradients_pay_from(curves, rate)
        found = f"beat MH from {over_mh} dimensions up" if over_mh else "show no clear lead"
        too = f", and rejection too from {both}" if both else ""
        yield f"{unit}, gradients {found}{too}."
