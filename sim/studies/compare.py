"""Which sampler gives the most effective draws per second, once the unsound ones are set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sim.progress import Crew
from sim.spec import TargetSpec
from sim.studies.budget import on_target
from sim.studies.contest import Entry, Row, hold_contest
from sim.studies.settings import ContestSize

# A sampler's default tuning is the poster's.
CONTESTANTS: tuple[dict[str, Any], ...] = (
    {"sampler": "rejection"},
    *({"sampler": sampler} for sampler in ("mh", "hmc", "nuts-slice")),
    *({"sampler": sampler, "adapt": True} for sampler in ("mh", "hmc", "nuts")),
)


@dataclass(frozen=True, eq=False)
class Comparison:
    size: ContestSize
    entries: tuple[Entry, ...]  # the sound ones first, and the fastest of them first

    @property
    def ranks(self) -> list[int | None]:
        """An entry shares the rank of its group's leader if their intervals overlap."""
        ranks: list[int | None] = []
        leader = 0
        for place, entry in enumerate(self.entries):
            if entry.per_second.high < self.entries[leader].per_second.low:
                leader = place
            ranks.append(leader + 1 if entry.sound else None)
        return ranks

    @property
    def winners(self) -> list[Entry]:
        return [entry for entry, rank in zip(self.entries, self.ranks, strict=True) if rank == 1]

    def rows(self) -> list[Row]:
        ranks = self.ranks
        return [
            {"rank": rank, **entry.row(self.size), "tied": rank and ranks.count(rank) > 1}
            for entry, rank in zip(self.entries, ranks, strict=True)
        ]


def compare(
    target: TargetSpec,
    size: ContestSize,
    crew: Crew,
    contestants: Sequence[dict[str, Any]] = CONTESTANTS,
) -> Comparison:
    entries = hold_contest([on_target(target, **each) for each in contestants], size, crew)
    entries.sort(key=lambda each: (not each.sound, -each.per_second.median if each.trials else 1))
    return Comparison(size, tuple(entries))
