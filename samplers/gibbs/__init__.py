"""Gibbs sampling: each coordinate in turn is drawn from its conditional, or takes a slice step."""

from collections.abc import Mapping
from typing import Annotated

from samplers.interface import Family, Sampler
from samplers.settings import Adapt, Warmup, setting

MOST_TRIES = 200  # points drawn from one interval, after which the coordinate stays
_WIDTH = "The length w of the first interval, and of each step out; adaptation starts from it."
_EXACT = "Draw from each conditional, on a target that knows them. Otherwise take a slice step."
_LIMIT = "An interval grows to at most m widths."


class Gibbs(Sampler):
    title = short_name = "Gibbs"
    family, use = Family.WALK, "No tuning, if the parameters are little correlated"
    stepper, story = "samplers.gibbs.kernel:GibbsStepper", "samplers.gibbs.conditional:gibbs_story"
    statistics = {"gave_up": "?"}
    symbols = {"slice_width": "w", "max_widths": "m"}
    alerts = {
        "gave_up": (
            "slice not found",
            f"In {{count}} of {{total}} sweeps, {MOST_TRIES} tries found no point in a "
            "coordinate's slice, so it stayed where it was.",
            "Check that the density gives the same value each time and has no spike, or lower "
            "the slice width.",
        )
    }

    slice_width: Annotated[
        float, setting("Slice width w", _WIDTH, gt=0, le=1e6, slider=[0.05, 20.0])
    ] = 1.0
    max_widths: Annotated[int, setting("Most widths m", _LIMIT, ge=1, le=1000, slider=[1, 100])] = (
        100
    )
    warmup: Warmup = 1000
    adapt: Adapt = True
    exact_conditionals: Annotated[bool, setting("Exact conditionals", _EXACT)] = False

    @classmethod
    def defaults_for(cls, is_model: bool, given: Mapping[str, object]) -> dict[str, object]:
        return cls.defaults() | {"exact_conditionals": bool(given.get("has_conditionals"))}

    @property
    def adapts(self) -> bool:
        return super().adapts and not self.exact_conditionals

    @property
    def idle(self) -> set[str]:
        return {"slice_width", "max_widths", "adapt"} if self.exact_conditionals else set()

    def label_parts(self) -> list[str]:
        if self.exact_conditionals:
            return ["exact conditionals"]
        width = "adapted widths" if self.adapts else f"w = {self.slice_width:.3g}"
        return ["slice steps", width, f"m = {self.max_widths}"]
