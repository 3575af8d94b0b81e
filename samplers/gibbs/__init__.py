"""Gibbs sampling: each coordinate in turn is updated by slice sampling, with stepping out."""

from typing import Annotated

from samplers.interface import Family, Sampler
from samplers.settings import Adapt, Warmup, setting

MOST_TRIES = 200  # points drawn from one interval, after which the coordinate stays
_WIDTH = "The length w of the first interval, and of each step out; adaptation starts from it."
_LIMIT = "An interval grows to at most m widths."


class Gibbs(Sampler):
    title = short_name = "Gibbs"
    family, use = Family.WALK, "No tuning, if the parameters are little correlated"
    stepper, story = "samplers.gibbs.kernel:GibbsStepper", "samplers.gibbs.story:GibbsStory"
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

    def label_parts(self) -> list[str]:
        width = "adapted widths" if self.adapts else f"w = {self.slice_width:.3g}"
        return [width, f"m = {self.max_widths}"]
