"""A target to grade on, with many draws of it that stand for the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplers.core.records import Array
from samplers.function.examinee import Evaluate
from sim.grading.features import Features

MOST_DRAWS, FEWEST_DRAWS, MOST_NUMBERS = 200_000, 8000, 4_000_000  # of the truth


def draws_for(dim: int) -> int:
    return int(np.clip(MOST_NUMBERS // dim, FEWEST_DRAWS, MOST_DRAWS))


@dataclass(frozen=True, eq=False)
class Exam:
    title: str  # as it reads after "on"
    names: tuple[str, ...]  # of the coordinates
    draws: Array  # draw × coordinate; if they come from chains, one whole chain after another
    log_values: Callable[[Array], Array]  # of rows; −inf outside the support
    build: Callable[[], Evaluate]  # called in the student's process
    reference: str = ""  # what the draws are, if they are not exact
    share: float = 1.0  # of the steps that one target may be given
    # The same in the parameters as they are declared, if those are not what is sampled.
    as_declared: "Callable[[], Exam] | None" = None

    @cached_property
    def features(self) -> Features:
        return Features(self.names, self.draws, self.log_values)
