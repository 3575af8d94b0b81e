"""The poster's protocol, run through the product's own transitions."""

from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.report import Report, analyse
from sim.run import Run
from sim.spec import RunSpec

SEED, START, BURN_IN, DRAWS = 42, (0.1, 0.1), 100, 300


class Printed(NamedTuple):
    """A row of the poster's table, as it is printed. It is only ever quoted."""

    acceptance: str
    iact: tuple[str, str]
    ess: tuple[str, str]
    ess_per_s: tuple[str, str]
    ms_per_sample: str


PRINTED = {
    "mh": Printed("0.907", ("39.1", "75.5"), ("7.7", "4.0"), ("1.70", "0.88"), "15.3"),
    "hmc": Printed("0.973", ("4.9", "8.2"), ("61.9", "36.6"), ("0.66", "0.39"), "313.5"),
}


def poster_spec(sampler: str, seed: int = SEED, gradient: str = "exact") -> RunSpec:
    """A sampler's default tuning is the poster's."""
    warmup = None if sampler == "rejection" else BURN_IN
    return RunSpec.of(
        sampler=sampler, chains=1, seed=seed, start=START, warmup=warmup, gradient=gradient
    )


def scripts(seed: int = SEED, dim: int = 2) -> dict[str, Array]:
    """One stream serves HMC and then MH. Each iteration takes its normals, then one uniform."""
    stream, rows = np.random.RandomState(seed), np.empty((2, BURN_IN + DRAWS, dim + 1))
    for row in rows.reshape(-1, dim + 1):
        row[:dim], row[dim] = stream.standard_normal(dim), stream.random_sample()
    return {"hmc": rows[0], "mh": rows[1]}


def poster_runs(seed: int = SEED, gradient: str = "exact") -> list[Run]:
    """HMC and MH as the poster ran them, then the two samplers that it did not tabulate."""
    runs = [
        Run(poster_spec(sampler, seed, gradient), script=script)
        for sampler, script in scripts(seed).items()
    ]
    runs += [Run(poster_spec(sampler, seed, gradient)) for sampler in ("nuts-slice", "rejection")]
    for run in runs:
        run.advance(run.warmup + DRAWS)
    return runs


def reproduce(gradient: str = "exact") -> list[Report]:
    return [analyse(run, estimator="poster") for run in poster_runs(gradient=gradient)]
