"""Hamiltonian Monte Carlo with a path of fixed length. Its fixed tuning is the poster's."""

from typing import Annotated

from samplers.dynamics import STATISTICS, Hamiltonian
from samplers.interface import Family
from samplers.settings import SkipMetropolis, StepSize, setting

_STEPS = "Leapfrog steps per draw; with adaptation, each draw takes from 1 to L."


class Hmc(Hamiltonian):
    title = short_name = "HMC"
    family, use = Family.GRADIENT, "Long moves, if you tune the step and the path's length"
    stepper, story = "samplers.hmc.kernel:HmcStepper", "samplers.hmc.story:HmcStory"
    statistics = STATISTICS | {"accepted": "?"}
    symbols = {"step_size": "ε", "steps": "L"}

    step_size: StepSize = 0.2
    steps: Annotated[int, setting("Steps L", _STEPS, ge=1, le=1000, slider=[1, 100])] = 20
    skip_metropolis: SkipMetropolis = False

    def label_parts(self) -> list[str]:
        return [*super().label_parts(), f"L {'≤' if self.adapts else '='} {self.steps}"]
