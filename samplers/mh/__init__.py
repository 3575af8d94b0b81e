"""Metropolis–Hastings with a Gaussian random walk. Its fixed tuning is the poster's."""

from samplers.interface import Adaptive, Family
from samplers.settings import SkipMetropolis, StepSize


class Mh(Adaptive):
    title, short_name = "Metropolis–Hastings", "MH"
    family, use = Family.WALK, "The simplest chain; slow in many dimensions"
    stepper, story = "samplers.mh.kernel:MhStepper", "samplers.mh.story:MhStory"
    statistics = {"acceptance": "f8", "step_size": "f8", "accepted": "?"}
    symbols = {"step_size": "σ"}

    step_size: StepSize = 0.15
    skip_metropolis: SkipMetropolis = False
