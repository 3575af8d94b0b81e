"""A place in a run, and the places inside one transition at which stepping stops."""

from dataclasses import dataclass, field
from typing import NamedTuple

from samplers.recording import Phase, Recording, WhatIf
from samplers.story import Place, Size, Story


class Cursor(NamedTuple):
    chain: int = 0
    iteration: int = 0  # from 0, warm-up included
    event: int | None = None  # None once the transition is over
    phase: Phase = Phase.WHOLE

    @property
    def done(self) -> int:
        """The iterations that are over at this place."""
        return self.iteration + (self.event is None)


@dataclass(frozen=True, eq=False)
class Transition:
    chain: int
    iteration: int
    recording: Recording
    story: Story
    what_if: WhatIf | None = None  # if it is a preview, and not part of the chain
    _stops: dict[tuple[Size, bool], list[Place]] = field(default_factory=dict)

    @property
    def last(self) -> int:
        return len(self.recording.events) - 1

    def stops(self, size: Size, split: bool = False) -> list[Place]:
        if (size, split) not in self._stops:
            self._stops[size, split] = self.story.stops(self.recording, size, split)
        return self._stops[size, split]


def place_name(iteration: int, warmup: int, walkers: int = 1) -> str:
    if walkers > 1:
        return place_name(iteration // walkers, warmup // walkers).replace("draw", "sweep")
    if iteration < warmup:
        return f"warm-up {iteration + 1:,} of {warmup:,}"
    return f"draw {iteration - warmup + 1:,}"
