"""What every reader gives: the chains of one file or object, and what it says of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from samplers.errors import InputError
from sim.coordinates import Axes

if TYPE_CHECKING:
    from sim.draws.arviz import Groups

MOST_BYTES, MOST_NUMBERS, MOST_COLUMNS, MOST_CHAINS = 8 * 10**9, 500_000_000, 500_000, 4096

STAN_CSV = "a Stan CSV file"

Settings = Mapping[str, str | float]  # by their columns in the metrics
Tell = Callable[[float], None]  # hears the share done, and may cancel


@dataclass(frozen=True, eq=False)
class HeldChain:
    rows: Array  # a row an iteration, warm-up first
    columns: NDArray[np.intp]  # where each parameter is in a row
    statistics: Mapping[str, Array]
    warmup: int = 0  # the rows of warm-up that it has, or will have
    seconds: tuple[float, float] = (math.nan, math.nan)  # of the kept draws, and of warm-up
    step_size: float | None = None
    inverse_metric: Array | None = None

    @property
    def kept(self) -> int:
        return max(len(self.rows) - self.warmup, 0)


@dataclass(frozen=True, eq=False)
class Part:
    label: str  # what messages call it
    kind: str  # such as "a table"
    names: tuple[str, ...]
    chains: Sequence[HeldChain]
    settings: Settings = field(default_factory=dict)
    notices: Sequence[str] = ()
    data: str = ""  # the name of the model's data file
    # For a file that is still being written: the part as it now stands, or None if it is the same.
    newer: Callable[[], "Part | None"] | None = None
    axes: Axes = field(default_factory=dict)
    # For a fit of ArviZ's: a copy of all its groups as they came, or None if its file has changed.
    original: Callable[[], "Groups | None"] | None = None

    def noting(self, notice: str, chains: Sequence[HeldChain]) -> "Part":
        return replace(self, chains=chains, notices=[*self.notices, notice])


def check_size(label: str, rows: int, columns: int, chains: int = 1) -> None:
    for count, most, what in (
        (columns, MOST_COLUMNS, "columns"),
        (chains, MOST_CHAINS, "chains"),
        (rows * columns, MOST_NUMBERS, "numbers"),
    ):
        if count > most:
            raise InputError(
                f"{label} is too large: it holds at least {count:,} {what}, and the limit is "
                f"{most:,}. Thin it, or save less of it"
            )
