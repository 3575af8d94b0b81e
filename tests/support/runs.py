"""Short ways to make a run and read it."""

import numpy as np

from sim.run import sample
from sim.spec import RunSpec


def sampled(draws, threads=1, **settings):
    return sample(RunSpec.of(**settings), draws, threads)


def kept(run, parameter):
    return run.values(parameter, run.warmup, run.length)


def kept_statistic(run, name):
    return run.statistic(name, run.warmup, run.length)


def all_positions(run):
    """Chain × iteration × parameter, warm-up included."""
    return np.stack([run.positions(chain, 0, run.length) for chain in range(run.spec.chains)])
