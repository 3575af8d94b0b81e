"""How large each study is, and the limits beyond which it is refused."""

from typing import Any, Self

from pydantic import Field, model_validator

from samplers.settings import Settings
from sim.spec import Seed

MAX_WORK = 40_000_000  # seeds times evaluations
FEWEST_LANES, MOST_LANES = 2, 5  # in a race
_SEEDS = "How many times each run is repeated, from independent random numbers."
_EVALUATIONS = "Calls of the target that each run may make, at most a fifth of them in warm-up."
_LONG_RUN = "Calls of the target in each sampler's one long run."


def _seeds(default: int, most: int, fewest: int = 2) -> Any:
    return Field(default, ge=fewest, le=most, title="Seeds", description=_SEEDS)


def _budget(default: int, most: int, title: str = "Evaluations", text: str = _EVALUATIONS) -> Any:
    return Field(default, ge=1000, le=most, title=title, description=text)


class StudySize(Settings):
    seed: Seed = 42


class AuditSize(StudySize):
    seeds: int = _seeds(1000, 20_000, fewest=1)
    evaluations: int = _budget(2_000_000, 5_000_000, "Long run", _LONG_RUN)


class ContestSize(StudySize):
    seeds: int = _seeds(20, 200)
    evaluations: int = _budget(100_000, 2_000_000)

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.seeds * self.evaluations > MAX_WORK:
            raise ValueError(f"seeds times evaluations should be at most {MAX_WORK:,}")
        return self


class TuningSize(ContestSize):
    seeds: int = _seeds(3, 20)
    evaluations: int = _budget(30_000, 500_000)


class DimensionSize(ContestSize):
    seeds: int = _seeds(6, 50)
    evaluations: int = _budget(100_000, 500_000)


class RaceSize(StudySize):
    evaluations: int = _budget(100_000, 1_000_000)
