"""Rejection sampling under the target's envelope."""

from typing import Annotated

from samplers.interface import Family, Need, Sampler
from samplers.settings import setting

KEPT_PROPOSALS = 64  # the most proposals that a recording holds
ROUNDING = 1e-9  # a bound that f touches is not violated
_SCALE = "Scales the envelope's bound M; below 1 the envelope may be violated."


class Rejection(Sampler):
    title, short_name = "Rejection", "rejection"
    family, use = Family.INDEPENDENT, "Exact draws, in one or two dimensions"
    stepper = "samplers.rejection.kernel:RejectionStepper"
    story = "samplers.rejection.story:RejectionStory"
    statistics = {"acceptance": "f8", "proposals": "i4", "violation": "?"}
    needs, symbols, is_markov = frozenset({Need.ENVELOPE}), {"envelope_scale": "M ×"}, False

    envelope_scale: Annotated[
        float, setting("Multiply M by", _SCALE, ge=1e-6, le=1e6, slider=[0.05, 20.0])
    ] = 1.0

    def label_parts(self) -> list[str]:
        scale = self.envelope_scale
        return ["envelope"] if scale == 1 else ["envelope", f"M × {scale:g}"]
