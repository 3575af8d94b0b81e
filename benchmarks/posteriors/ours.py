"""Leapscope with its defaults, timed from outside as the peers are."""

from time import process_time

import numpy as np

from benchmarks.posteriors.database import Problem
from benchmarks.posteriors.peers import DRAWS, Fit, start_clock
from samplers.dynamics.straightening import block_kernel  # noqa: F401  # loading, and not charged
from sim.models.source import Source
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec
from sim.targets.target import Target


def load(posterior: Problem, seed: int, chains: int) -> tuple[RunSpec, Target]:
    """A first draw brings the kernels in from their cache, which is part of loading."""
    source = Source.read("model.stan", posterior.data, posterior.text)
    spec = RunSpec.of(model=source, seed=seed, chains=chains)
    target = spec.build_target()
    Run(spec, target).advance(1)
    return spec, target


def sample(spec: RunSpec, target: Target, draws: int = DRAWS, threads: int = 1) -> Run:
    run = Run(spec, target)
    run.complete(run.warmup + draws, Progress(threads=threads))
    return run


def leapscope(posterior: Problem, seed: int, chains: int) -> Fit:
    return timed(*load(posterior, seed, chains))


def timed(spec: RunSpec, target: Target) -> Fit:
    chains, began = spec.chains, start_clock()
    run = sample(spec, target)
    seconds = process_time() - began
    kept = (run.warmup, run.length)
    draws = np.stack([run.positions(chain, *kept)[:, : target.declared] for chain in range(chains)])
    gradients = run.statistic("evaluations", 0, run.length).sum()
    return Fit(draws, seconds, int(gradients), int(run.statistic("divergent", *kept).sum()))
