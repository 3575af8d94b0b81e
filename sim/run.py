"""A run: a spec with its draws. One thread may extend it while others read it."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from samplers.core.records import Array, Records
from samplers.core.stepper import NO_LIMIT, Model, Runner, new_stream
from samplers.errors import InputError
from samplers.recording import Recording
from sim.chain import NO_SCRIPT, Track
from sim.cores import cores
from sim.diagnostics.series import Series
from sim.spec import RunSpec
from sim.targets.target import Target

_START_TRIES = 1000
_PROGRESS_SECONDS = 0.1


class Run:
    """Iterations count from 0 and include warm-up. Making a run compiles what it needs."""

    def __init__(
        self, spec: RunSpec, target: Target | None = None, script: Array = NO_SCRIPT
    ) -> None:
        self.spec = spec
        self.target = target or spec.build_target()
        self.warmup = spec.warmup_draws
        envelope = self.target.envelope if spec.envelope_scale is not None else None
        model = Model(self.target.log_density, self.target.log_value, self.target.params, envelope)
        streams = map(new_stream, np.random.SeedSequence(spec.seed).spawn(spec.chains))
        self.tracks = [
            Track(Runner.at(self._start(chain, rng), spec, model, rng), script)
            for chain, rng in enumerate(streams)
        ]
        self.starts = np.array([track.runner.chain.position for track in self.tracks])

    @property
    def length(self) -> int:
        """The iterations that every chain has made."""
        return min(track.store.length for track in self.tracks)

    def advance(
        self,
        until: int,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
        pool: Executor | None = None,
    ) -> None:
        """Take each chain to iteration `until`, unless it first samples for `seconds` or has
        made `evaluations` in all."""
        until = min(until, self.spec.draw_limit)
        behind = [track for track in self.tracks if track.store.length < until]
        each = pool.map if pool and len(behind) > 1 else map
        list(each(lambda track: track.advance(until, seconds, evaluations), behind))

    def positions(self, chain: int, start: int, stop: int, sampled: bool = False) -> Array:
        """A row an iteration, in the reported space unless the `sampled` one is asked for."""
        positions = self.tracks[chain].store.positions(start, stop)
        return positions if sampled else self.target.reported(positions)

    def values(self, parameter: int, start: int, stop: int, sampled: bool = False) -> Array:
        """One parameter, with a row a chain."""
        if self.target.transform and not sampled:
            chains = range(self.spec.chains)
            return np.stack([self.positions(chain, start, stop)[:, parameter] for chain in chains])
        return np.stack([track.store.positions(start, stop, parameter) for track in self.tracks])

    def series(self, parameter: int, start: int, stop: int) -> Series:
        """As `values`, to be read a piece at a time."""
        return Series(
            lambda first, last: self.values(parameter, start + first, start + last),
            self.spec.chains,
            max(stop - start, 0),
        )

    def statistic(self, name: str, start: int, stop: int) -> Records:
        """One field of `samplers.core.records.DRAW`, with a row a chain."""
        return np.stack([track.store.statistic(name, start, stop) for track in self.tracks])

    def replay(self, chain: int, iteration: int) -> Recording:
        """Rerun one transition with the recorder on. The run is left alone."""
        return self.tracks[chain].replay(iteration)

    def _start(self, chain: int, rng: np.random.Generator) -> Array:
        target, start = self.target, self.spec.start
        if start is not None:
            if len(start) != target.dim:
                raise InputError(f"start: the target needs {target.dim} numbers, not {len(start)}")
            with np.errstate(all="ignore"):
                return target.sampled(np.array(start))
        if chain > 0:
            low, high = target.sampled_view.T
            for _ in range(_START_TRIES):
                point = low + (high - low) * rng.uniform(0.2, 0.8, target.dim)
                if np.isfinite(target.log_value(point, target.params)):
                    return point
        return target.sampled(target.start)


def sample(
    spec: RunSpec,
    draws: int = 1000,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Run:
    """Run warm-up and `draws` more iterations per chain. `progress` hears the count so far."""
    spec.check_draws(draws)
    if threads is not None and threads < 1:
        raise InputError(f"threads: should be at least 1, not {threads}")
    run, total = Run(spec), spec.warmup_draws + draws
    threads = min(threads or cores(), spec.chains)
    with ThreadPoolExecutor(threads) as pool:
        while run.length < total:
            run.advance(total, _PROGRESS_SECONDS, pool=pool if threads > 1 else None)
            if progress:
                progress(run.length)
    return run
