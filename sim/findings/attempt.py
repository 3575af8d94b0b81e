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

# Stan has learnt its metric twice by iteration 150, and most of what it will by then.
_LEARNT, _LATELY, _MOSTLY = 200, 40, 0.5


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
        run = _Attempt(spec, target)
    except StanCannotStart as error:
        return _Unstarted(spec, target or spec.build_target(), error)

    def hear(share: float) -> None:
        progress.tell(share)
        run.give_up_if_hopeless()

    with suppress(SamplingError):
        run.complete(run.length_for(draws), Progress(hear, progress.threads), evaluations)
    return run


class _Attempt(Run):
    _gave_up = ""

    @property
    def stopped(self) -> str:
        return self._gave_up or super().stopped

    def give_up_if_hopeless(self) -> None:
        """Stan's full trees, with every gradient from Python, would take a small model an hour."""
        source, stop = self.target.source, self.length
        is_slow = source and source.language == "python" and self.spec.metric == "stan"
        is_due = is_slow and "saturated" in self.statistics and _LEARNT <= stop < self.warmup
        if is_due and self.statistic("saturated", stop - _LATELY, stop).mean() > _MOSTLY:
            when = f"warm-up was given up after {stop:,} iterations"
            self._gave_up = f"{when}, since most trees still hit the depth limit"
            raise SamplingError(self._gave_up)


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
