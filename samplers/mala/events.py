"""The events of a Langevin transition, besides the shared ones."""

from enum import IntEnum

from samplers.core.records import OWN


class Langevin(IntEnum):
    DRIFT = OWN  # the gradient at state 0 sets the proposal's centre
    REVERSE = OWN + 1  # the way back from state 1 is weighed; `weight` is the whole log ratio
