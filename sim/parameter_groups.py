"""Which rows a table shows, when there are too many parameters to show them all."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sim.diagnostics.quantile_check import R_HAT_LIMIT
from sim.report import Report


class Group(NamedTuple):
    """An array's elements, or one parameter that stands alone."""

    variable: str
    members: Sequence[int]  # places in the report, the worst first


def worst_first(report: Report) -> list[Group]:
    """The worst is one whose chains disagree or, if none do, the one with the least ESS."""

    def rank(index: int) -> tuple[float, float]:
        found = report.parameters[index]
        if found.kind != "moving":
            is_harmless = found.kind != "frozen" and (found.is_finite or not found.is_declared)
            return (math.inf if is_harmless else -math.inf), 0.0
        return (-found.r_hat if found.r_hat > R_HAT_LIMIT else 0.0), found.least_ess

    groups: dict[str, list[int]] = {}
    for index in sorted(range(len(report.parameters)), key=rank):
        groups.setdefault(report.parameters[index].name.partition("[")[0], []).append(index)
    return [Group(*each) for each in groups.items()]
