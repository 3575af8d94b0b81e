"""A fit of the centred eight schools, as Stan would have written it."""

from functools import cache

import leapscope
from sim.formats.stan_csv.writing import write_stan
from sim.models.examples import examples
from sim.progress import Progress

SCHOOLS = next(path for path in examples().values() if path.stem == "eight_schools")


@cache
def schools_run(metric="diagonal"):
    return leapscope.sample(SCHOOLS, draws=400, warmup=300, seed=1, metric=metric)


def stan_files(run, folder):
    write_stan(folder / "fit.csv", run, run.length, Progress())
    return sorted(folder.glob("fit_*.csv"))
