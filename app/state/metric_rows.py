"""One run's rows of the metrics table, and the few that stand for them on screen."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.report import Report

Row = dict[str, Any]
Fold = tuple[int, str]  # a run's number, and an array's name or "" for all that did not fit
_MOST_UNGROUPED, _MOST_GROUPS = 4, 12


class Rows(list[Row]):
    """The CSV columns, and the tuning in words, in the parameters' own order."""

    def __init__(self, report: "Report", number: int) -> None:
        from sim.metrics import metrics_rows
        from sim.parameter_groups import worst_first

        tuning = {"tuning": report.origin.tuning}
        super().__init__(row | tuning for row in metrics_rows(report, number))
        self.number, self.groups = number, worst_first(report)
        self._labels = report.naming.labels

    def _shown(self, at: int) -> Row:
        return self[at] | {"label": self._labels[at]}

    def folded(self, opened: Collection[Fold]) -> list[Row]:
        """An array's worst element stands for it. Its row names the `fold` that a click opens."""
        if len(self) <= _MOST_UNGROUPED or len(self.groups) == len(self) <= _MOST_GROUPS:
            return [*map(self._shown, range(len(self)))]
        groups = self.groups if (self.number, "") in opened else self.groups[:_MOST_GROUPS]
        rows: list[Row] = []
        for variable, members in groups:
            worst, fold = self._shown(members[0]), (self.number, variable)
            if len(members) == 1:
                rows.append(worst)
                continue
            is_open = fold in opened
            label = f"{'▾' if is_open else '▸'} {worst['label']}, worst of {len(members):,}"
            rows.append(worst | {"label": label, "fold": fold})
            rows += [self._shown(member) for member in members[1:] if is_open]
        if (more := len(self.groups) - _MOST_GROUPS) > 0:
            label = f"▸ {more:,} more" if len(groups) < len(self.groups) else "▴ fewer"
            rows.append({"run": self.number, "label": label, "fold": (self.number, "")})
        return rows
