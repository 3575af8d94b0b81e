"""How large each study is, and the limits beyond which it is refused."""

from typing import Self

from pydantic import Field, model_validator

from samplers.settings import Settings

_SEEDS = "How many times each run is repeated, from independent random numbers."
_EVALUATIONS = "Calls of the target that each run may make, at most a fifth of them in warm-up."
MAX_WORK = 40_000_000  # seeds times evaluations
FEWEST_LANES, MOST_LANES = 2, 5  # in a race


class StudySize(Settings):
    seed: int = Field(
        42, ge=0, le=2**32 - 1, title="Seed", description="The same seed gives the same draws."
    )


class AuditSize(StudySize):
    seeds: int = Field(1000, ge=1, le=20_000, title="Seeds", description=_SEEDS)
    evaluations: int = Field(
        2_000_000,
        ge=1000,
        le=5_000_000,
        title="Long run",
        description="Calls of the target in each sampler's one long run.",
    )


class ContestSize(StudySize):
    seeds: int = Field(20, ge=2, le=200, title="Seeds", description=_SEEDS)
    evaluations: int = Field(
        100_000, ge=1000, le=2_000_000, title="Evaluations", description=_EVALUATIONS
    )

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.seeds * self.evaluations > MAX_WORK:
            raise ValueError(f"seeds times evaluations should be at most {MAX_WORK:,}")
        return self


class TuningSize(ContestSize):
    seeds: int = Field(3, ge=2, le=20, title="Seeds", description=_SEEDS)
    evaluations: int = Field(
        30_000, ge=1000, le=500_000, title="Evaluations", description=_EVALUATIONS
    )


class DimensionSize(ContestSize):
    seeds: int = Field(6, ge=2, le=50, title="Seeds", description=_SEEDS)
    evaluations: int = Field(
        100_000, ge=1000, le=500_000, title="Evaluations", description=_EVALUATIONS
    )


class RaceSize(StudySize):
    evaluations: int = Field(
        100_000, ge=1000, le=1_000_000, title="Evaluations", description=_EVALUATIONS
    )
