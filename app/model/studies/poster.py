"""The poster's table, with the runs behind it."""

from itertools import pairwise
from typing import NamedTuple

from app.model.poster_table import HEADER, NOTES, Line, poster_lines
from app.model.studies.catalogue import Findings
from samplers.core.records import Array
from samplers.settings import Settings
from sim.metrics import metrics_rows
from sim.progress import Crew
from sim.report import Report, analyse
from sim.spec import TargetSpec
from sim.studies.poster import BURN_IN, DRAWS, SEED, poster_runs


class Reproduction(NamedTuple):
    reports: list[Report]
    traces: list[Array]  # each run's kept draws


def conduct(target: TargetSpec, size: Settings, crew: Crew) -> Findings:
    """Only the kind of gradient is taken from `target`: the rest is the poster's."""
    runs = poster_runs(gradient=str(target.gradient))
    reports = crew.each(lambda run: analyse(run, estimator="poster"), runs)
    numbered, lines = enumerate(reports, start=1), poster_lines(reports)
    return Findings(
        Reproduction(reports, [run.positions(0, run.warmup, run.length) for run in runs]),
        caption=f"Seed {SEED}: {DRAWS} draws after {BURN_IN} of burn-in, on robot with "
        f"{target.gradient} gradients",
        header=HEADER,
        lines=[line.cells for line in lines],
        labels=2,
        notes=NOTES,
        summary=_summary(lines),
        rows=[row for run, report in numbered for row in metrics_rows(report, run)],
        aside=tuple(place for place, line in enumerate(lines) if line.quoted),
    )


def _summary(lines: list[Line]) -> str:
    """Each quotation stands under the computed line that it is compared with."""
    columns = [HEADER.index(name) for name in ("Acceptance", "IACT", "ESS")]
    agreeing = [
        ours == theirs
        for computed, printed in pairwise(lines)
        if printed.quoted
        for column in columns
        for ours, theirs in zip(
            *(line.cells[column].split(" / ") for line in (computed, printed)), strict=True
        )
    ]
    return (
        f"{sum(agreeing)} of the poster's {len(agreeing)} figures for acceptance, IACT and ESS are "
        "reproduced to the last printed digit. These runs are now in the main metrics table."
    )
