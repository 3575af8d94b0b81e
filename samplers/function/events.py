"""What a recording of a student's step holds. Each event's `left` is its line of the source."""

from enum import IntEnum
from typing import NamedTuple

from samplers.core.records import OWN, Array


class Own(IntEnum):
    """A call for a value is a PROPOSE event."""

    GRADIENT = OWN
    NOTE = OWN + 1


class Calls(NamedTuple):
    """A row for the start, one for each call, and one for the result. NaN is what a call lacks."""

    position: Array
    log_density: Array  # or the number in a note
    gradient: Array
    words: list[str]
    is_faithful: bool  # whether this replay ended where the chain did
