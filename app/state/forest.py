"""The rows of a forest plot: an array's elements, each with its median and 90% interval."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from samplers.core.records import Array, Records
from samplers.formatting import to_error

if TYPE_CHECKING:
    from sim.report import Report

MOST_IN_ORDER = 40  # elements; more cannot each have a name, and are easier to read when sorted


@dataclass(frozen=True, eq=False)
class Forest:
    name: str
    labels: tuple[str, ...]
    quantiles: Array  # q5, q50 and q95, in a row for each label; NaN if it has none
    figures: tuple[tuple[float, float], ...]  # each one's MCSE and sd, which set its digits
    doubtful: Records  # whether the verdict names it
    is_sorted: bool

    def words(self, row: int) -> str:
        low, median, high = (
            to_error(it, *self.figures[row]) for it in self.quantiles[row].tolist()
        )
        return f"{median} ({low} to {high})"


def forest(report: "Report", array: str, by_median: bool | None = None) -> Forest:
    """By default, the elements are sorted only if they are many."""
    rows = [report.parameters[at] for at in report.naming.arrays[array]]
    if by_median := len(rows) > MOST_IN_ORDER if by_median is None else by_median:
        rows = [rows[at] for at in np.argsort([-it.interval.q50 for it in rows], kind="stable")]
    named = {name for flag in report.verdict.flags for name in flag.columns}
    return Forest(
        array,
        tuple(each.label for each in rows),
        np.array([each.interval for each in rows]),
        tuple((each.estimate.mcse, each.estimate.sd) for each in rows),
        np.array([each.name in named for each in rows]),
        bool(by_median),
    )
