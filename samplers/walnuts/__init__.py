"""WALNUTS: NUTS in which each step of the tree is halved until it keeps the energy."""

from enum import IntEnum
from typing import Annotated, ClassVar

from samplers.core.records import OWN
from samplers.dynamics import Hamiltonian, TargetAcceptance
from samplers.interface import Adaptive, Family
from samplers.nuts import MaxDepth, Nuts
from samplers.settings import Adapt, StepSize, Straighten, setting

_ERROR = "A step is halved until it changes the energy by no more than this."
_HALVINGS = "A step that fails even as 2ᴷ micro steps is a divergence."
_SKIP = "Keep steps that the way back would have taken differently. The draws are then biased."


class Refining(IntEnum):
    """An attempt at state `index`, in 2 ** `other` micro steps. `left` up to `right` are its rows
    of the path's `trail`, and `left_product` is its change in energy. The attempt that is kept is
    an `Event.LEAPFROG` with the same fields."""

    GHOST = OWN + 10  # it failed
    REVERSE = OWN + 11  # it went back from that state; `outcome`: it passed, which is a fault


class Walnuts(Adaptive):
    guards_step = False
    title = short_name = "WALNUTS"
    family, use = Family.GRADIENT, "Funnels, and other targets on which NUTS diverges"
    stepper = "samplers.walnuts.kernel:WalnutsStepper"
    story = "samplers.walnuts.story:WalnutsStory"
    statistics, needs, auto_warmup = Nuts.statistics, Nuts.needs, Hamiltonian.auto_warmup
    symbols = {"step_size": "ε", "max_error": "δ"}
    has_slice: ClassVar[bool] = False

    step_size: StepSize = 0.5
    max_depth: MaxDepth = 10
    straighten: Straighten = True
    max_error: Annotated[
        float, setting("Tolerance δ", _ERROR, gt=0, le=100, slider=[0.05, 5.0])
    ] = 0.5
    max_halvings: Annotated[
        int, setting("Most halvings K", _HALVINGS, ge=0, le=12, slider=[0, 12])
    ] = 10
    adapt: Adapt = True
    target_acceptance: TargetAcceptance = 0.8
    skip_reverse_check: Annotated[
        bool, setting("Break it: skip reverse check", _SKIP, breaks="the reverse check is skipped")
    ] = False

    def label_parts(self) -> list[str]:
        return [*super().label_parts(), f"δ = {self.max_error:.3g}"]
