"""Non-reversible parallel tempering: a ladder of densities from the reference g up to f."""

from enum import IntEnum
from typing import Annotated

from samplers.core.records import OWN, Event
from samplers.core.reference import FAR_ALERT, ReferenceSd, label_of
from samplers.gibbs import Gibbs
from samplers.interface import Family, Sampler
from samplers.settings import Adapt, Warmup, setting

RECALLED = 120  # scans that a recording holds of the past
SWEPT = 2  # a path's states from here on are the rungs', after their sweeps and before the swaps
_RUNGS = "The densities on the ladder, from g to the target. Use at least twice the barrier."
_PARITY = "Toss a coin for which pairs may swap. It is still exact, but replicas wander."


class Climbing(IntEnum):
    REFRESH = OWN  # rung 0 is drawn from g
    SWEEP = Event.PROPOSE.value  # every other rung has moved; `index` is the top one's state
    SWAP = OWN + 1  # rungs `index` and `index` + 1 are tested; the products are their V


class Tempering(Sampler):
    title, short_name = "Parallel tempering", "tempering"
    family, use = Family.POPULATION, "Modes that lie far apart"
    stepper = "samplers.tempering.kernel:TemperingStepper"
    story = "samplers.tempering.story:TemperingStory"
    statistics = {
        "log_evidence": "f8",
        "barrier": "f4",
        "round_trip": "?",
        "gave_up": "?",
        "far_out": "?",
    }
    alerts = {
        **FAR_ALERT,
        "gave_up": (*Gibbs.alerts["gave_up"][:2], "Check the density for a spike."),
    }

    rungs: Annotated[int, setting("Rungs", _RUNGS, ge=2, le=200, slider=[2, 60])] = 10
    reference_sd: ReferenceSd = None
    random_parity: Annotated[bool, setting("Random parity", _PARITY)] = False
    warmup: Warmup = 1022
    adapt: Adapt = True

    def label_parts(self) -> list[str]:
        ladder = f"{self.rungs} {'adapted' if self.adapts else 'even'} rungs"
        parity = ["random parity"] if self.random_parity else []
        return [ladder, *label_of(self.reference_sd), *parity]
