"""One transition as the recorder saw it, and as far as it has been shown."""

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from samplers.core.records import Array, Event, Record, Records

if TYPE_CHECKING:
    from samplers.dynamics.straightening.map import Straightening


@dataclass(frozen=True, eq=False)
class Recording:
    events: Records  # of `EVENT`
    path: Any  # the states that the events name, by index; it has at least `Points`' fields
    draw: Record  # its statistics
    position: Array  # where the chain ended
    before: Any  # the kernel's chain as the transition began
    noise: Array  # the last standard normals that it drew, and the uniform after them
    uniform: float
    # If warm-up learnt a map, the positions above are the model's own, and all else is of the
    # straightened space. `straight` is then the transition as it was made there.
    straightening: "Straightening | None" = None
    straight: "Recording | None" = None

    def of_kind(self, *kinds: int) -> Records:
        return _of_kind(self.events, kinds)

    @property
    def chosen(self) -> int:
        return int(self.events[-1]["index"])

    @property
    def whole(self) -> "Frame":
        return Frame(self, len(self.events) - 1)


class WhatIf(NamedTuple):
    """Another start, velocity or step size for one transition, in the sampled space. For a random
    walk the velocity is the proposal's offset divided by σ."""

    position: tuple[float, ...]
    velocity: tuple[float, ...]
    step_size: float
    uniform: float  # for the Metropolis test, or for the slice level

    @classmethod
    def like(cls, made: Recording) -> "WhatIf":
        """The choices that were really made."""
        start, velocity = made.before.position, made.before.metric.spread(made.noise)
        return cls(tuple(start), tuple(velocity), float(made.draw.step_size), made.uniform)


class Phase(IntEnum):
    """How much of a leapfrog step has happened."""

    KICK = 0
    DRIFT = 1
    WHOLE = 2


class Frame(NamedTuple):
    """A transition as far as it has been shown."""

    recording: Recording
    number: int  # of the newest event
    phase: Phase = Phase.WHOLE

    @property
    def event(self) -> Record:
        return self.recording.events[self.number]

    @property
    def kind(self) -> int:
        return int(self.event["kind"])

    @property
    def finished(self) -> bool:
        return self.number == len(self.recording.events) - 1

    def so_far(self, *kinds: int) -> Records:
        """The events of those kinds that are complete."""
        return _of_kind(self.recording.events[: self.number + (self.phase == Phase.WHOLE)], kinds)

    @property
    def extent(self) -> tuple[int, int]:
        """The lowest and highest index of a state made so far."""
        made = self.so_far(Event.LEAPFROG, Event.PROPOSE)["index"]
        return int(made.min(initial=0)), int(made.max(initial=0))

    @property
    def states(self) -> np.ndarray:
        low, high = self.extent
        return np.arange(low, high + 1)


def _of_kind(events: Records, kinds: tuple[int, ...]) -> Records:
    return events[np.equal.outer(events["kind"], list(map(int, kinds))).any(axis=1)]
