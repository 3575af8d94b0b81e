"""The No-U-Turn Sampler: multinomial, as in Stan, and slice, with the poster's fixed tuning."""

from typing import Annotated, ClassVar

from samplers.dynamics import STATISTICS, Hamiltonian
from samplers.interface import Family
from samplers.settings import Adapt, StepSize, setting

_DEPTH = "The most doublings per draw; depth d allows 2ᵈ − 1 steps."
MaxDepth = Annotated[int, setting("Max depth", _DEPTH, ge=1, le=12, slider=[1, 12])]


class Nuts(Hamiltonian):
    title = short_name = "NUTS"
    family, use = Family.GRADIENT, "The first choice for a smooth target"
    stepper, story = "samplers.nuts.kernel:NutsStepper", "samplers.nuts.story:NutsStory"
    statistics = STATISTICS | {"tree_depth": "i1", "saturated": "?", "stop": "i1"}
    symbols = {"step_size": "ε", "max_depth": "depth"}
    has_slice: ClassVar[bool] = False
    fits_paths = True

    step_size: StepSize = 0.3
    max_depth: MaxDepth = 10
    adapt: Adapt = True

    def label_parts(self) -> list[str]:
        return [*super().label_parts(), f"depth {self.max_depth}"]


class SliceNuts(Nuts):
    title, short_name, has_slice = "Slice NUTS", "slice NUTS", True
    use = "The original NUTS, at the poster's fixed tuning"
    fits_paths = False
    story = "samplers.nuts.story:SliceNutsStory"

    max_depth: MaxDepth = 5
    adapt: Adapt = False
