"""The table of parameters in the terminal."""

from typing import TYPE_CHECKING

from app.cli.terminal import print_table, say
from samplers.formatting import ESTIMATES, estimated, figure

if TYPE_CHECKING:
    from sim.metrics import Row
    from sim.report import Report

_MOST_ROWS = 20
_COLUMNS = {
    "mean": "Mean",
    "true_mean": "True",
    "mcse": "MCSE",
    "sd": "sd",
    "true_sd": "True",
    "q5": "q5",
    "q50": "q50",
    "q95": "q95",
    "iact": "IACT",
    "ess": "Bulk ESS",
    "ess_tail": "Tail ESS",
    "ess_per_s": "ESS/s",
    "r_hat": "R-hat",
}


def print_parameters(report: "Report", rows: list["Row"]) -> None:
    """`rows` are the report's metrics. If they are many, each array shows its worst alone."""
    from sim.parameter_groups import worst_first

    shown = list(zip(report.naming.labels, rows, strict=True))
    if len(rows) > _MOST_ROWS:
        shown = []
        for _, members in worst_first(report)[:_MOST_ROWS]:
            among = f", worst of {len(members):,}" if len(members) > 1 else ""
            shown.append((report.naming.labels[members[0]] + among, rows[members[0]]))
    columns = [name for name in _COLUMNS if report.truth.known or not name.startswith("true")]

    if report.is_opened:  # a sampler's speed is not what its user is asking about
        columns = [name for name in columns if name not in ("iact", "ess_per_s")]
    titles = _COLUMNS
    if report.weighing:  # they are no chain
        columns = [name for name in columns if name not in ("iact", "ess_tail", "r_hat")]
        titles = _COLUMNS | {"ess": "ESS"}

    def cell(row: "Row", column: str) -> str:
        if column == "r_hat":
            return figure(row[column], 4) if report.chains > 1 else "needs two chains"
        return estimated(row, column) if column in ESTIMATES else figure(row[column])

    lines = ([label, *(cell(row, name) for name in columns)] for label, row in shown)
    print_table(["Parameter", *(titles[name] for name in columns)], lines)
    if hidden := len(rows) - len(shown):
        say(f"... and {hidden:,} more parameters, which --csv writes. The worst come first here.")
