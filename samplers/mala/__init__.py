"""The Metropolis-adjusted Langevin algorithm. Without its test it is ULA, which is biased."""

from samplers.dynamics import TargetAcceptance
from samplers.interface import Adaptive, Family, Need
from samplers.settings import Adapt, SkipMetropolis, StepSize, Straighten


class Mala(Adaptive):
    title = short_name = "MALA"
    family, use = Family.GRADIENT, "One gradient a draw: a random walk that drifts uphill"
    stepper, story = "samplers.mala.kernel:MalaStepper", "samplers.mala.story:MalaStory"
    statistics = {"acceptance": "f8", "step_size": "f8", "energy": "f8", "accepted": "?"}
    needs, symbols = frozenset({Need.GRADIENT}), {"step_size": "ε"}

    step_size: StepSize = 0.5
    adapt: Adapt = True
    target_acceptance: TargetAcceptance = 0.574
    straighten: Straighten = True
    skip_metropolis: SkipMetropolis = False

    @property
    def adapts(self) -> bool:
        return super().adapts and not self.skip_metropolis  # ULA has no acceptance to steer by

    @property
    def broken(self) -> dict[str, str]:
        return {
            name: f"{text} (this is ULA, which is biased)" for name, text in super().broken.items()
        }

    def label_parts(self) -> list[str]:
        return (["ULA (biased)"] if self.skip_metropolis else []) + super().label_parts()
