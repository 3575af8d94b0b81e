"""A place in a run, and the places inside one transition at which stepping stops."""

from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samplers.core.records import Kind, Record, Records
from samplers.recording import Recording
from sim.preview import WhatIf


class Phase(IntEnum):
    """How much of a leapfrog step has happened."""

    KICK = 0
    DRIFT = 1
    WHOLE = 2


class Size(Enum):
    EVENT = "event"
    DOUBLING = "doubling"
    DRAW = "draw"


class Cursor(NamedTuple):
    chain: int = 0
    iteration: int = 0  # from 0, warm-up included
    event: int | None = None  # None once the transition is over
    phase: Phase = Phase.WHOLE

    @property
    def done(self) -> int:
        """The iterations that are over at this place."""
        return self.iteration + (self.event is None)


Stop = tuple[int, Phase]


@dataclass(frozen=True, eq=False)
class Transition:
    chain: int
    iteration: int
    recording: Recording
    what_if: WhatIf | None = None  # if it is a preview, and not part of the chain

    @property
    def last(self) -> int:
        return len(self.recording.events) - 1

    @cached_property
    def _stops(self) -> dict[tuple[Size, bool], list[Stop]]:
        return {}

    def stops(self, size: Size, split: bool = False) -> list[Stop]:
        """In order. The first is the transition's start, and the last its end."""
        if (size, split) not in self._stops:
            self._stops[size, split] = self._find_stops(size, split)
        return self._stops[size, split]

    def _find_stops(self, size: Size, split: bool) -> list[Stop]:
        kinds = self.recording.events["kind"]
        if size is Size.EVENT:
            return [
                (event, phase)
                for event, is_step in enumerate((kinds == Kind.LEAPFROG).tolist())
                for phase in (Phase if split and is_step else [Phase.WHOLE])
            ]
        # Without doublings, the stages are the proposal and its test.
        before = np.flatnonzero((kinds == Kind.DOUBLING) | (kinds == Kind.ACCEPT)) - 1
        events = {0, *before.tolist(), self.last - 1, self.last}
        return [(event, Phase.WHOLE) for event in sorted(events)]


class Frame(NamedTuple):
    """A transition as far as it has been shown."""

    transition: Transition
    number: int  # of the newest event
    phase: Phase

    @property
    def recording(self) -> Recording:
        return self.transition.recording

    @property
    def event(self) -> Record:
        return self.recording.events[self.number]

    @property
    def kind(self) -> Kind:
        return Kind(self.event["kind"])

    @property
    def finished(self) -> bool:
        return self.number == self.transition.last

    def so_far(self, *kinds: Kind) -> Records:
        """The events of those kinds that are complete."""
        events = self.recording.events[: self.number + (self.phase == Phase.WHOLE)]
        wanted = np.zeros(len(Kind), bool)
        wanted[list(kinds)] = True
        return events[wanted[events["kind"]]]

    @property
    def extent(self) -> tuple[int, int]:
        """The lowest and highest index of a state made so far."""
        made = self.so_far(Kind.LEAPFROG, Kind.PROPOSE)["index"]
        return int(made.min(initial=0)), int(made.max(initial=0))
