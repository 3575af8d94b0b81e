"""The comparison as a table, and as a few sentences made from its numbers."""

from collections.abc import Iterator

from app.model.studies.catalogue import Cells, Findings, contest_caption, listed, sentence, texts
from samplers.formatting import UNDEFINED, compact, figure
from sim.progress import Crew
from sim.spec import TargetSpec
from sim.studies.compare import Comparison, compare
from sim.studies.contest import Entry, confidence
from sim.studies.settings import ContestSize


def conduct(target: TargetSpec, size: ContestSize, crew: Crew) -> Findings:
    result = compare(target, size, crew)
    level = confidence(size.seeds)
    interval = f"{level:.0%} interval"
    return Findings(
        result,
        caption=contest_caption(target, size),
        header=("Rank", "Sampler", "Tuning", "Verdict", "ESS/s", interval, "ESS/eval", "Error"),
        lines=list(map(_cells, rank_labels(result), result.entries)),
        labels=4,
        notes=texts("compare")["notes"] + f" {texts('compare')['few_seeds']}" * (level < 0.95),
        summary=" ".join(_sentences(result)),
        rows=result.rows(),
        aside=tuple(place for place, entry in enumerate(result.entries) if not entry.sound),
    )


def rank_labels(result: Comparison) -> list[str]:
    ranks = result.ranks
    return [f"{rank}{'=' * (ranks.count(rank) > 1)}" if rank else UNDEFINED for rank in ranks]


def _cells(rank: str, entry: Entry) -> Cells:
    speed = entry.per_second
    return (
        rank,
        sentence(entry.name),
        entry.spec.tuning_label,
        str(entry.verdict),
        compact(speed.median),
        f"{compact(speed.low)} to {compact(speed.high)}" if entry.trials else UNDEFINED,
        figure(entry.per_evaluation.median),
        figure(entry.mean_error, 2),
    )


def _sentences(result: Comparison) -> Iterator[str]:
    winners, sound = result.winners, [entry for entry in result.entries if entry.sound]
    if not winners:
        yield "No contestant wins: none gave draws that can be trusted on this budget."
    else:
        speed = winners[0].per_second.median
        names = sentence(listed([entry.name for entry in winners]))
        lead = f"{names} {'tie for first, with up to' if winners[1:] else 'wins, with'}"
        lead += f" {compact(speed)} effective draws per second"
        if chaser := next(iter(sound[len(winners) :]), None):
            lead += f", {figure(speed / chaser.per_second.median, 2)} times as many as"
            lead += f" {chaser.name}"
        yield f"{lead}."
        thriftiest = max(sound, key=lambda entry: entry.per_evaluation.median)
        each = figure(thriftiest.per_evaluation.median)
        yield f"{sentence(thriftiest.name)} gets the most from an evaluation: an ESS of {each}."

    unsound = [f"{entry.name} ({entry.verdict.fault})" for entry in result.entries[len(sound) :]]
    by_name = {entry.name: entry.per_second.median for entry in sound}
    if unsound:
        yield f"{sentence(listed(unsound))} cannot win."
    elif {"MH", "HMC"} <= by_name.keys():
        fast, slow = sorted(("MH", "HMC"), key=by_name.__getitem__, reverse=True)
        ratio, behind = by_name[fast] / by_name[slow], speed / by_name[fast]
        yield (
            f"At the poster's tunings {fast} has {figure(ratio, 2)} times the ESS/s of {slow}, "
            f"and {1 / behind:.0%} of the best."
        )
