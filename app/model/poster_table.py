"""The poster's table as text: each computed row, with the poster's printed row beneath it."""

from typing import NamedTuple

from samplers.formatting import figure
from samplers.registry import SAMPLERS
from sim.metrics import metrics_rows
from sim.report import Report
from sim.studies.poster import PRINTED

HEADER = ("Sampler", "Source", "Acceptance", "IACT", "ESS", "ESS/s", "ms/sample")
NOTES = (
    "Pairs are k_px / k_py, from 300 draws, by the poster's IACT estimator. Rows marked 'poster' "
    "are quotations, and their times belong to the poster's machine and code. The poster does not "
    "tabulate slice NUTS or rejection. Slice NUTS's acceptance is a mean acceptance probability "
    "along the path, not a rate of moves."
)


class Line(NamedTuple):
    cells: tuple[str, ...]
    quoted: bool


def poster_lines(reports: list[Report]) -> list[Line]:
    lines = []
    for report in reports:
        rows, title = metrics_rows(report), SAMPLERS[report.spec.sampler].title
        computed = (
            f"{report.acceptance:.3f}",
            *(" / ".join(f"{row[name]:.1f}" for row in rows) for name in ("iact", "ess")),
            " / ".join(figure(row["ess_per_s"]) for row in rows),
            figure(rows[0]["ms_per_sample"]),
        )
        lines.append(Line((title, "computed", *computed), quoted=False))
        if printed := PRINTED.get(report.spec.sampler):
            cells = (each if isinstance(each, str) else " / ".join(each) for each in printed)
            lines.append(Line(("", "poster", *cells), quoted=True))
    return lines
