"""Which sampler gives the most effective draws per second, once the unsound ones are set aside."""

from collections.abc import Iterator, Sequence

from samplers.errors import InputError
from samplers.formatting import UNDEFINED, capitalised, compact, figure, listed
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies.budget import on_target
from sim.studies.catalogue import Cells, Outcome, Row, contest_caption, texts
from sim.studies.contest import Entry, confidence, hold_contest
from sim.studies.line_up import POSTERS, line_up
from sim.studies.settings import ContestSize

CONTESTANTS = tuple(line_up(POSTERS))


def conduct(
    target: TargetSpec, size: ContestSize, progress: Progress, tunings: Sequence[Row] = CONTESTANTS
) -> Outcome:
    """The result is the entries, each with its rank in words: the fit first, the fastest first."""
    if not tunings:
        raise InputError("samplers: choose at least one contestant")
    entries = hold_contest([on_target(target, **each) for each in tunings], size, progress)
    entries.sort(key=lambda each: (not each.is_fit, -each.per_second.median if each.seeds else 1))
    ranks, level = ranks_of(entries), confidence(size.seeds)
    labels = [f"{it}=" if it and ranks.count(it) > 1 else str(it or UNDEFINED) for it in ranks]
    interval = f"{level:.0%} interval"
    return Outcome(
        list(zip(labels, entries, strict=True)),
        caption=contest_caption(target, size),
        header=("Rank", "Sampler", "Tuning", "Verdict", "ESS/s", interval, "ESS/eval", "Error"),
        lines=list(map(_cells, labels, entries)),
        labels=4,
        notes=texts("compare")["few_seeds"] if level < 0.95 else "",
        summary=" ".join(_sentences(entries, entries[: ranks.count(1)])),
        rows=[
            {"rank": rank, **entry.row(size), "tied": rank and ranks.count(rank) > 1}
            for entry, rank in zip(entries, ranks, strict=True)
        ],
        aside=tuple(place for place, entry in enumerate(entries) if not entry.is_fit),
    )


def ranks_of(entries: Sequence[Entry]) -> list[int | None]:
    """An entry shares the rank of its group's leader if their intervals overlap."""
    ranks, leader = [], 0
    for place, entry in enumerate(entries):
        if entry.per_second.high < entries[leader].per_second.low:
            leader = place
        ranks.append(leader + 1 if entry.is_fit else None)
    return ranks


def _cells(rank: str, entry: Entry) -> Cells:
    speed = entry.per_second
    return (
        rank,
        capitalised(entry.name),
        entry.spec.tuning.label,
        str(entry.verdict),
        compact(speed.median),
        f"{compact(speed.low)} to {compact(speed.high)}" if entry.seeds else UNDEFINED,
        figure(entry.per_evaluation.median),
        figure(entry.typical("mean_error"), 2),
    )


def _sentences(entries: list[Entry], winners: list[Entry]) -> Iterator[str]:
    fit = [entry for entry in entries if entry.is_fit]
    if not winners:
        yield "No contestant wins: none gave draws that can be trusted on this budget."
    else:
        speed = winners[0].per_second.median
        names = capitalised(listed([entry.name for entry in winners], len(winners)))
        lead = f"{names} {'tie for first, with up to' if winners[1:] else 'wins, with'}"
        lead += f" {compact(speed)} effective draws per second"
        if chaser := next(iter(fit[len(winners) :]), None):
            lead += f", {figure(speed / chaser.per_second.median, 2)} times as many as"
            lead += f" {chaser.name}"
        yield f"{lead}."
        cheapest = max(fit, key=lambda entry: entry.per_evaluation.median)
        each = figure(cheapest.per_evaluation.median)
        yield f"{capitalised(cheapest.name)} gets the most from an evaluation: an ESS of {each}."

    unfit = [f"{entry.name} ({entry.verdict.word})" for entry in entries[len(fit) :]]
    by_name = {entry.name: entry.per_second.median for entry in fit}
    if unfit:
        yield f"{capitalised(listed(unfit, len(unfit)))} cannot win."
    elif {"MH", "HMC"} <= by_name.keys():
        fast, slow = sorted(("MH", "HMC"), key=by_name.__getitem__, reverse=True)
        ratio, behind = by_name[fast] / by_name[slow], speed / by_name[fast]
        yield (
            f"At the poster's tunings {fast} has {figure(ratio, 2)} times the ESS/s of {slow}, "
            f"and {1 / behind:.0%} of the best."
        )
