"""Tempered sequential Monte Carlo: a population is reweighted, resampled and moved from g to f."""

from enum import IntEnum
from typing import Annotated

from samplers.core.records import OWN, Event
from samplers.core.reference import FAR_ALERT, ReferenceSd, label_of
from samplers.interface import Family, Sampler
from samplers.settings import setting

_PARTICLES = "The size of a population. Each further population is an independent run."
_MOVES = (
    "Metropolis steps for each particle at each stage. If empty, 5 a dimension and at least 10."
)


class Staging(IntEnum):
    """`other` is the stage, and `index` the state that is the draw's ancestor in it."""

    REWEIGHT = OWN
    RESAMPLE = OWN + 1
    MOVE = Event.PROPOSE.value  # it makes the next state


class Smc(Sampler):
    title, short_name = "Sequential Monte Carlo", "SMC"
    family, use = Family.POPULATION, "Several modes, and the evidence"
    stepper, story = "samplers.smc.stepper:SmcStepper", "samplers.smc.story:SmcStory"
    statistics = {"log_weight": "f8", "log_evidence": "f8", "far_out": "?"}
    alerts, is_markov = FAR_ALERT, False

    particles: Annotated[
        int, setting("Particles", _PARTICLES, ge=50, le=100_000, slider=[50, 10_000])
    ] = 2000
    moves: Annotated[
        int | None, setting("Moves a stage", _MOVES, ge=1, le=10_000, slider=[1, 100])
    ] = None
    reference_sd: ReferenceSd = None

    def rows_for(self, draws: int, dim: int) -> int:
        """Whole populations."""
        return -(-draws // self.particles) * self.particles

    def label_parts(self) -> list[str]:
        moves = [f"{self.moves} moves"] if self.moves else []
        return [f"{self.particles:,} particles", *moves, *label_of(self.reference_sd)]
