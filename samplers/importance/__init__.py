"""Importance sampling: independent draws from the reference g, each weighted by f / g."""

from enum import IntEnum

from samplers.core.records import OWN
from samplers.core.reference import ReferenceSd, label_of
from samplers.interface import Family, Sampler

RECALLED = 60  # weights that a recording holds of earlier draws


class Weighing(IntEnum):
    WEIGH = OWN  # `weight` is log f − log g. That of the PROPOSE event before it is log g


class Importance(Sampler):
    title, short_name = "Importance sampling", "importance sampling"
    family, use = Family.INDEPENDENT, "Weighted draws, if a simple density is close to the target"
    stepper = "samplers.importance.kernel:ImportanceStepper"
    story = "samplers.importance.story:ImportanceStory"
    statistics = {"log_weight": "f8", "log_evidence": "f8"}
    is_markov = False

    reference_sd: ReferenceSd = None

    def label_parts(self) -> list[str]:
        return label_of(self.reference_sd) or ["default reference"]
