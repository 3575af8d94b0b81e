"""The affine-invariant ensemble sampler: each walker stretches toward or away from another."""

from enum import IntEnum
from typing import Annotated

from samplers.core.records import OWN
from samplers.errors import InputError
from samplers.interface import Family, Sampler
from samplers.settings import Warmup, setting

_WALKERS = "The points of one chain; a draw moves each once. If empty, 4 a dimension, or 32."
_STRETCH = "A move multiplies the distance between two walkers by 1/a to a."


class Stretching(IntEnum):
    """`Event.START`'s `other` is the walker that moves, and `Event.PROPOSE`'s `weight` is z."""

    PARTNER = OWN  # walker `other` is picked


class Ensemble(Sampler):
    title, short_name = "Ensemble (stretch move)", "ensemble"
    family, use = Family.POPULATION, "No gradient and no tuning, in a few dimensions"
    stepper = "samplers.ensemble.kernel:EnsembleStepper"
    story = "samplers.ensemble.story:EnsembleStory"
    statistics = {"acceptance": "f8", "accepted": "?", "walker": "i2"}
    symbols = {"stretch": "a"}

    walkers: Annotated[
        int | None, setting("Walkers", _WALKERS, ge=4, le=10_000, slider=[4, 200])
    ] = None
    stretch: Annotated[float, setting("Stretch a", _STRETCH, gt=1, le=100, slider=[1.1, 10.0])] = (
        2.0
    )
    warmup: Warmup = 1000

    def walkers_in(self, dim: int) -> int:
        if self.walkers and self.walkers < 2 * dim:
            raise InputError(
                f"walkers: {dim:,} dimensions need at least {2 * dim:,}, not {self.walkers:,}"
            )
        return self.walkers or max(32, 4 * dim)

    def label_parts(self) -> list[str]:
        walkers = [f"{self.walkers:,} walkers"] if self.walkers else []
        return [*walkers, *super().label_parts()]
