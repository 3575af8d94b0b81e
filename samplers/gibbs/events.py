"""The events of a sweep, and one coordinate's update as far as a frame shows it.

A sweep holds two states, its start and its end: every point between them is part one and part the
other. So an event holds a place on one axis, and a recording grows only as fast as the dimension.
"""

from enum import IntEnum

import numpy as np

from samplers.core.records import OWN, Array, Event, Records
from samplers.recording import Frame


class Slicing(IntEnum):
    """`other` is the coordinate, and the products are the interval's ends after the event.
    `probability` is a place on the axis, `weight` log f there, and `outcome` that it is inside."""

    LEVEL = OWN  # the place is the coordinate's value, and `uniform` the level
    PLACE = OWN + 1  # `left` and `right` are the steps out that each end may take
    STEP_OUT = OWN + 2  # an end is tested, and moves if it is inside; `index` is its side
    MISS = OWN + 3
    SHRINK = OWN + 4  # `index` is the side of the end that moves
    GIVE_UP = OWN + 5


# In an exact update, the products are the conditional's mean and sd, and the `uniform` of its
# `TAKE` is the standard normal that was drawn.
CONDITION = Slicing.LEVEL  # the place is the coordinate's value
TAKE = Event.PROPOSE  # the place becomes that coordinate of state 1


class Update:
    """The coordinate in hand. Before the first it is the first, and after the last the last."""

    def __init__(self, frame: Frame) -> None:
        events, path = frame.recording.events, frame.recording.path
        self.axis = int(events[min(max(frame.number, 1), len(events) - 2)]["other"])
        own = 1 + np.flatnonzero(events["other"][1:-1] == self.axis)
        self.events: Records = events[own]
        self.shown: Records = events[own[own <= frame.number]]
        self.origin = np.r_[path.position[1, : self.axis], path.position[0, self.axis :]]
        first = self.events[0]
        self.value, self.height = float(first["probability"]), float(first["weight"])
        self.level = float(first["uniform"])

    def of_kind(self, kind: int) -> Records:
        return self.shown[self.shown["kind"] == kind]

    @property
    def intervals(self) -> Array:
        """A row of two ends for each interval so far."""
        return ends(self.shown[1:])

    def at(self, places: Array) -> Array:
        """The positions at those places on the axis."""
        points = np.tile(self.origin, (len(places), 1))
        points[:, self.axis] = places
        return points


def ends(events: Records) -> Array:
    return np.stack([events["left_product"], events["right_product"]], axis=-1)
