"""The estimates that a page shows. However many parameters there are, it shows only so many."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np

from app.export.pages.drawings import Drawing, of_evidence, of_forest
from app.state.evidence import evidence, trace
from app.state.forest import forest
from samplers.formatting import counted, figure, to_error
from sim.diagnostics.symptoms import Parameter
from sim.draws import Draws
from sim.findings.finding import Axis, Finding, Pair, Trace
from sim.parameter_groups import worst_first
from sim.report import Report

HEADER = ("Parameter", "Median", "5%", "95%", "Mean", "sd", "MCSE", "Least ESS", "R-hat")


class Estimates:
    """A derived column that never changes is left out: it is the data, or made from it alone."""

    def __init__(self, draws: Draws, report: Report) -> None:
        self._draws, self._report = draws, report
        self._shown = {
            at: each
            for at, each in enumerate(report.parameters)
            if report.draws and (each.kind != "constant" or each.is_declared)
        }

    @cached_property
    def _worst_first(self) -> list[int]:
        """Each array's worst comes before any array's next."""
        ranks = zip_longest(*(group.members for group in worst_first(self._report)))
        return [at for at in chain.from_iterable(ranks) if at in self._shown]

    def rows(self, most: int) -> list[tuple[str, ...]]:
        """Under `HEADER`, in the model's own order."""
        return [_cells(self._shown[at]) for at in sorted(self._worst_first[:most])]

    def left_out(self, most: int) -> str:
        said, count = [], len(self._shown)
        if count > most:
            said.append(f"These are {most} of {count:,}: the worst sampled of each variable.")
        if self._report.draws and (constants := len(self._report.parameters) - count):
            said.append(f"Left out: {counted(constants, 'constant column')}.")
        return " ".join(said)

    def forests(self) -> Iterator[Drawing]:
        for array, columns in self._report.naming.arrays.items():
            labels = {self._shown[at].label for at in columns if at in self._shown}
            if len(labels) > 1:
                whole = forest(self._report, array)
                kept = [at for at, label in enumerate(whole.labels) if label in labels]
                yield of_forest(
                    replace(
                        whole,
                        labels=tuple(whole.labels[at] for at in kept),
                        quantiles=whole.quantiles[kept],
                        figures=tuple(whole.figures[at] for at in kept),
                        doubtful=whole.doubtful[kept],
                    )
                )

    def traces(self, most: int) -> Iterator[tuple[Drawing, str]]:
        """The worst, each with its caption. Weighted draws are no chains, so have none."""
        stop = self._report.warmup + self._report.draws
        for at in islice(self._worst_first, 0 if self._report.weighing else most):
            each = self._shown[at]
            if found := trace(self._draws, Trace(Axis(each.name)), stop):
                *_, ess, r_hat = _cells(each)
                yield of_evidence(found), f"{each.label}: R-hat {r_hat}, least ESS {ess}"

    def scatter(self) -> Iterator[tuple[Drawing, str]]:
        """What stands in for a trace, if the draws are weighted."""
        weighing, names = self._report.weighing, [each.name for each in self._shown.values()]
        if weighing and names and np.isfinite(self._report.parameters[0].estimate.mean):
            draws = self._draws.resampled(self._report.warmup + self._report.draws)
            shown = Pair(Axis(names[0]), Axis(names[1])) if names[1:] else Trace(Axis(names[0]))
            about = Finding("unexplained", "note", "", (), "", "", shown)
            if found := evidence(draws, about, draws.length):
                yield of_evidence(found), "Resampled by their weights"


def _cells(parameter: Parameter) -> tuple[str, ...]:
    found, (low, median, high) = parameter.estimate, parameter.interval
    values = (
        to_error(it, found.mcse, found.sd) for it in (median, low, high, found.mean, found.sd)
    )
    ess = figure(round(parameter.least_ess) if parameter.least_ess else None)
    return parameter.label, *values, figure(found.mcse, 2), ess, figure(parameter.r_hat, 4)
