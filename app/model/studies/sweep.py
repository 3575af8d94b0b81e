"""The two sweeps as tables, and as a few sentences made from their numbers."""

from collections.abc import Iterator

from app.model.studies.catalogue import Cells, Findings, contest_caption, sentence, texts
from samplers.formatting import UNDEFINED, compact, figure
from sim.progress import Crew
from sim.spec import TargetSpec
from sim.studies.contest import Entry
from sim.studies.settings import ContestSize
from sim.studies.sweep import (
    DIMENSIONS,
    DimensionSweep,
    at_poster_tuning,
    most_efficient,
    sweep_dimension,
    sweep_tuning,
)

_RIVALS = (("mh",), ("mh", "rejection"))


def conduct_tuning(target: TargetSpec, size: ContestSize, crew: Crew) -> Findings:
    result = sweep_tuning(target, size, crew)
    lines, sentences = [], []
    for name, entries in (("MH", result.mh), ("HMC", result.cells)):
        best, poster = most_efficient(entries), at_poster_tuning(entries)
        picks = {"best": best, "the poster's": poster}
        lines += [_tuning_cells(f"{name}, {pick}", entry) for pick, entry in picks.items() if entry]
        sentences.append(_tuning_sentence(name, best, poster))
    nuts = result.nuts
    if nuts.sound:
        sentences.append(f"NUTS gives {_per_thousand(nuts)} with no tuning by hand.")
    else:
        sentences.append(f"NUTS is not sound here ({nuts.verdict.fault}).")
    return Findings(
        result,
        caption=f"{contest_caption(target, size)}, for each tuning",
        header=("Sampler", "Tuning", "Verdict", "ESS/1,000 evals", "ESS/s"),
        lines=[*lines, _tuning_cells("NUTS", nuts)],
        labels=3,
        notes=texts("sweep-tuning")["notes"],
        summary=" ".join(sentences),
        rows=result.rows(),
    )


def _per_thousand(entry: Entry) -> str:
    return figure(1000 * entry.per_evaluation.median)


def _tuning_cells(name: str, entry: Entry) -> Cells:
    speed = compact(entry.per_second.median)
    return name, entry.spec.tuning_label, str(entry.verdict), _per_thousand(entry), speed


def _tuning_sentence(name: str, best: Entry | None, poster: Entry | None) -> str:
    if best is None:
        return f"No tuning of {name} is sound on this budget."
    text = f"{name} does best at {best.spec.tuning_label}, with an ESS of {_per_thousand(best)}"
    text += " per 1,000 evaluations"
    if poster and poster is not best and poster.per_evaluation.median > 0:
        gain = best.per_evaluation.median / poster.per_evaluation.median
        text += f", {figure(gain, 2)} times the poster's tuning"
    return f"{text}."


def conduct_dimension(target: TargetSpec, size: ContestSize, crew: Crew) -> Findings:
    result = sweep_dimension(target, size, crew)
    return Findings(
        result,
        caption=f"{contest_caption(result.curves['mh'][0].spec, size)}, for each dimension",
        header=("ESS/1,000 evals", *(f"D = {dim}" for dim in DIMENSIONS)),
        lines=[
            (sentence(curve[0].name), *map(_dimension_cell, curve))
            for curve in result.curves.values()
        ],
        labels=1,
        notes=texts("sweep-dimension")["notes"],
        summary=" ".join(_dimension_sentences(result)),
        rows=result.rows(),
    )


def _dimension_cell(entry: Entry) -> str:
    if not entry.per_evaluation.median > 0:
        return UNDEFINED
    return _per_thousand(entry) if entry.sound else f"({_per_thousand(entry)})"


def _dimension_sentences(result: DimensionSweep) -> Iterator[str]:
    if lost := next((entry for entry in result.curves["rejection"] if not entry.sound), None):
        yield f"Rejection gives out at {lost.spec.dim} dimensions: {lost.verdict.reason}."
    for rate, unit in (("per_evaluation", "Per evaluation"), ("per_second", "Per second")):
        over_mh, over_both = (result.gradients_pay_from(rate, over) for over in _RIVALS)
        found = f"beat MH from {over_mh} dimensions up" if over_mh else "show no clear lead"
        yield (
            f"{unit}, gradients {found}"
            + f", and rejection too from {over_both}" * bool(over_both)
            + "."
        )
