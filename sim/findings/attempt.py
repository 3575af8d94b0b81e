"""As much of a run as can be made: one that stops, or cannot start, is itself a finding."""

from contextlib import suppress

import numpy as np

from samplers.core.records import NO_LIMIT
from samplers.errors import SamplingError
from sim.draws import ArrayDraws, Draws
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec
from sim.starts import StanCannotStart, stan_start
from sim.targets.target import Target


def attempt(
    spec: RunSpec,
    draws: int,
    progress: Progress,
    target: Target | None = None,
    evaluations: int = NO_LIMIT,
) -> Draws:
    """A chain ends early once it has made that many `evaluations`."""
    spec.check_draws(draws)
    try:
        run = Run(spec, target)
    except StanCannotStart as error:
        return _Unstarted(spec, target or spec.build_target(), error)
    with suppress(SamplingError):
        run.complete(run.length_for(draws), progress, evaluations)
    return run


class _Unstarted(ArrayDraws):
    def __init__(self, spec: RunSpec, target: Target, error: StanCannotStart) -> None:
        self.target = target
        super().__init__({name: np.zeros((spec.chains, 0)) for name in target.parameters})
        seeds = np.random.SeedSequence(spec.seed).spawn(spec.chains)
        streams = (np.random.Generator(np.random.SFC64(seed)) for seed in seeds)
        self.unstarted = sum(stan_start(target, stream) is None for stream in streams)
        self.declared, self._error = target.declared, str(error)

    @property
    def stopped(self) -> str:
        return self._error
