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
    judged = {each.name for each in report.judged}

    def rank(index: int) -> tuple[float, float]:
        name, found = report.parameters[index].name, report.parameters[index].estimate
        if found.undefined:
            return (-math.inf if name in judged else math.inf), 0.0
        least = found.ess_tail if found.ess_tail < found.ess else found.ess
        return (-found.r_hat if found.r_hat > R_HAT_LIMIT else 0.0), least

    groups: dict[str, list[int]] = {}
    for index in sorted(range(len(report.parameters)), key=rank):
        groups.setdefault(report.parameters[index].name.partition("[")[0], []).append(index)
    return [Group(*each) for each in groups.items()]
