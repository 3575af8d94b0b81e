"""The poster's protocol, run through the product's own transitions, and its table."""

from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure
from samplers.interface import NO_SCRIPT
from samplers.registry import SAMPLERS
from samplers.settings import Settings
from sim.metrics import metrics_rows
from sim.progress import Progress
from sim.report import analyse
from sim.run import Run
from sim.spec import RunSpec, TargetSpec
from sim.studies.catalogue import Cells, Outcome, Row

SEED, START, BURN_IN, DRAWS = 42, (0.1, 0.1), 100, 300


class Printed(NamedTuple):
    """A row of the poster's table, to the digits that it prints."""

    acceptance: str
    iact: Cells
    ess: Cells
    ess_per_s: Cells
    ms_per_sample: str

    @property
    def cells(self) -> Cells:
        return tuple(each if isinstance(each, str) else " / ".join(each) for each in self)

    @property
    def untimed(self) -> Cells:
        return self.acceptance, *self.iact, *self.ess


PRINTED = {  # only ever quoted
    "mh": Printed("0.907", ("39.1", "75.5"), ("7.7", "4.0"), ("1.70", "0.88"), "15.3"),
    "hmc": Printed("0.973", ("4.9", "8.2"), ("61.9", "36.6"), ("0.66", "0.39"), "313.5"),
}


def scripts(seed: int = SEED, dim: int = 2) -> dict[str, Array]:
    """One stream serves HMC and then MH. Each iteration takes its normals, then one uniform."""
    stream, rows = np.random.RandomState(seed), np.empty((2, BURN_IN + DRAWS, dim + 1))
    for row in rows.reshape(-1, dim + 1):
        row[:dim], row[dim] = stream.standard_normal(dim), stream.random_sample()
    return {"hmc": rows[0], "mh": rows[1]}


def conduct(target: TargetSpec, size: Settings, progress: Progress) -> Outcome:
    """HMC and MH as the poster ran them, then the two samplers that it did not tabulate. Only the
    kind of gradient is taken from `target`. The result is each run, with its report."""
    scripted = scripts()

    def complete(sampler: str) -> Run:
        warmup = BURN_IN if SAMPLERS[sampler].is_markov else None
        protocol = {"chains": 1, "seed": SEED, "start": START, "warmup": warmup}
        spec = RunSpec.of(sampler=sampler, gradient=target.gradient, **protocol)
        run = Run(spec, script=scripted.get(sampler, NO_SCRIPT))
        run.complete(run.warmup + DRAWS, Progress(within=progress))
        return run

    runs = list(map(complete, ("hmc", "mh", "nuts-slice", "rejection")))  # timed one at a time
    reports = progress.each(lambda run: analyse(run, estimator="poster"), runs)
    tables = [metrics_rows(report, number) for number, report in enumerate(reports, start=1)]
    lines, agreeing = list[Cells](), list[bool]()
    for run, rows in zip(runs, tables, strict=True):
        ours = _computed(rows)
        lines.append((run.spec.tuning.title, "computed", *ours.cells))
        if printed := PRINTED.get(run.spec.sampler):
            lines.append(("", "poster", *printed.cells))
            agreeing += map(str.__eq__, ours.untimed, printed.untimed)
    return Outcome(
        list(zip(runs, reports, strict=True)),
        caption=f"Seed {SEED}: {DRAWS} draws after {BURN_IN} of burn-in, on robot with "
        f"{target.gradient} gradients",
        header=("Sampler", "Source", "Acceptance", "IACT", "ESS", "ESS/s", "ms/sample"),
        lines=lines,
        labels=2,
        summary=f"{sum(agreeing)} of the poster's {len(agreeing)} figures for acceptance, IACT and "
        "ESS are reproduced to the last printed digit.",
        rows=[row for rows in tables for row in rows],
        aside=tuple(place for place, line in enumerate(lines) if line[1] == "poster"),
        reports=reports,
    )


def _computed(rows: list[Row]) -> Printed:
    iact, ess = (tuple(f"{row[name]:.1f}" for row in rows) for name in ("iact", "ess"))
    speeds, first = tuple(figure(row["ess_per_s"]) for row in rows), rows[0]
    return Printed(f"{first['acceptance']:.3f}", iact, ess, speeds, figure(first["ms_per_sample"]))
