"""A run: a spec with its draws. One thread may extend it while others read it."""

import copy
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cached_property
from pkgutil import resolve_name

import numpy as np

from samplers import typed
from samplers.core.learning import Learning
from samplers.core.records import NO_LIMIT, Array, Metric, Records
from samplers.core.warmup import MAX_DENSE_DIM
from samplers.errors import InputError, LeapscopeError, SamplingError
from samplers.interface import EVERY_DRAW, NO_SCRIPT, Need
from samplers.recording import Recording, WhatIf
from samplers.story import Story
from sim.chain import BATCH_SECONDS, MAX_WIDTH_IN_MEMORY, MODEL_BATCH_SECONDS, Chain
from sim.draws import Draws, Origin
from sim.models.escape import AbandonableThreads, abandonably
from sim.progress import Progress
from sim.spec import RunSpec
from sim.starts import start_of
from sim.targets.target import PointFunction, Target
from sim.targets.truth import UNKNOWN, Truth

_ROUND_SECONDS = 0.1  # over all chains, between looks at whether the work is still wanted
_DISK_ALLOWANCE = 10  # times as many numbers may be kept on disk as in memory: 12 GB


class Run(Draws):
    """Making a run compiles what it needs."""

    target: Target

    def __init__(
        self,
        spec: RunSpec,
        target: Target | None = None,
        script: Array = NO_SCRIPT,
        kept: Sequence[int] | None = None,
    ) -> None:
        """A `script` gives each iteration its normals and its uniform, in place of the stream's.
        With `kept`, the run holds those parameters alone."""
        self.spec, self.target = spec, target or spec.build_target()
        tuning, names = spec.tuning, self.target.parameters
        for field, words in (need.value for need in tuning.needs):
            if getattr(self.target, field) is None:
                raise InputError(f"sampler: {spec.sampler} needs {words}, and this target has none")
        self._kept, self._is_sampled, self.has_failed = kept, False, False
        self.names = names if kept is None else tuple(names[index] for index in kept)
        self.declared = sum(index < self.target.declared for index in kept or range(len(names)))
        self.chains, self.walkers = spec.chains, tuning.walkers_in(self.target.dim)
        self.warmup = tuning.warmup_draws * self.walkers
        self.statistics = frozenset({*EVERY_DRAW, *tuning.statistics})
        width = len(self.names)
        width //= _DISK_ALLOWANCE if width > MAX_WIDTH_IN_MEMORY and self.target.transform else 1
        self.numbers = max(width, self.target.dim * (kept is None))  # in a draw, against the limit
        self.limit = spec.draw_limit(self.numbers)
        if self.walkers > 1:  # whose number may not have been known until now
            spec.check_draws(1, self.numbers, self.walkers)
        self.starts = np.empty((spec.chains, self.target.dim))
        seeds = np.random.SeedSequence(spec.seed).spawn(spec.chains)
        self.each_chain = [self._new_chain(*each, script) for each in enumerate(seeds)]
        settings = spec.model_dump(include={"target", "sampler", "seed", "start"}) | tuning.in_use
        settings |= spec.target_options | {
            "warmup": tuning.warmup_draws,
            "target": spec.target_name,
        }
        has_gradient, notice = Need.GRADIENT in tuning.needs, self.target.gradient_notice
        self.notices: tuple[str, ...] = (notice,) if notice and has_gradient else ()
        if self.notices:
            settings["gradient"] = "central-difference"
        self.notices += spec.model.notices if spec.model else ()
        self.origin = Origin(settings, tuning.label, tuning.broken, has_gradient, tuning.alerts)

    @property
    def length(self) -> int:
        return min(chain.totals.length for chain in self.each_chain)

    @property
    def truth(self) -> Truth:
        truth = UNKNOWN if self._is_sampled else self.target.truth
        return (
            truth if self._kept is None else Truth(tuple(map(truth.of, self._kept)), truth.method)
        )

    @property
    def stopped(self) -> str:
        try:
            for chain in self.each_chain:
                chain.stepper.raise_if_failed()
        except SamplingError as error:
            return str(error)
        return ""

    def reached(self, chain: int) -> int:
        return self.each_chain[chain].totals.length

    def step_size(self, chain: int) -> float | None:
        if "step_size" not in self.statistics or (stop := self.length) <= self.warmup:
            return None
        return float(self.read_statistic(chain, stop - 1, stop, "step_size")[0])

    def metric(self, chain: int) -> Metric | None:
        state = getattr(self.each_chain[chain].stepper, "chain", None)
        is_own = self.origin.uses_gradient and not self._is_straightened(chain)
        return getattr(state, "metric", None) if is_own else None

    @cached_property
    def story(self) -> Story:
        return resolve_name(self.spec.tuning.story)(self.spec.tuning, self.target)

    def space(self, sampled: bool) -> "Run":
        if not (sampled and self.target.transform):
            return self
        twin = copy.copy(self)
        twin.names, twin._is_sampled = self.target.sampled_parameters, True
        twin.declared = self.target.dim
        return twin

    def advance(
        self,
        until: int,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
        pool: Executor | None = None,
    ) -> None:
        """Take each chain to iteration `until`, unless it first samples for `seconds` or has
        made `evaluations` in all."""
        behind = self._behind(until, evaluations)
        each = pool.map if pool and (len(behind) > 1 or self.target.source) else map
        try:
            list(each(lambda it: it.advance(min(until, self.limit), seconds, evaluations), behind))
        except LeapscopeError:
            self.has_failed = True
            raise

    def length_for(self, draws: int) -> int:
        """Its length with that many kept draws, which is refused if it cannot hold them."""
        rows = self.spec.tuning.rows_for(draws, self.target.dim)
        self.spec.check_draws(rows // self.walkers, self.numbers, self.walkers)
        return self.warmup + rows

    def complete(self, until: int, progress: Progress, evaluations: int = NO_LIMIT) -> None:
        """Advance on all cores, in rounds between which `progress` is told and may cancel."""
        source = self.target.source
        is_python = source and source.language == "python"  # whose threads would only take turns
        threads = 1 if is_python else min(progress.threads, self.chains)
        seconds = _ROUND_SECONDS * threads / self.chains
        with AbandonableThreads(threads, "leapscope-chain") as pool:
            while self._behind(until, evaluations):
                self.advance(until, seconds, evaluations, pool if threads > 1 or source else None)
                progress.tell(self.length / until)

    def replay(self, chain: int, iteration: int, what_if: WhatIf | None = None) -> Recording:
        """Rerun one transition with the recorder on. The run is left alone."""
        return self.each_chain[chain].stepper_before(iteration).record(what_if)

    def inverse_metric(self, chain: int) -> Array | None:
        """A low-rank one is given whole if a dense one could be, and otherwise by its diagonal."""
        if self._is_straightened(chain):
            return None
        if (learning := self.learning(chain)) and learning.refits:
            metric, dim = learning.refits[-1].metric, self.target.dim
            is_whole = len(metric.stretches) and dim <= MAX_DENSE_DIM
            return metric.block([*range(dim)]) if is_whole else metric.variances[None]
        if self.origin.settings.get("metric") not in ("unit", "diagonal", "dense", "stan"):
            return None
        return self.replay(chain, self.length - 1).before.metric.inverse_mass

    def learning(self, chain: int) -> Learning | None:
        """What that chain's warm-up has found so far, with the `auto` or `low-rank` metric."""
        return self.each_chain[chain].stepper.learning

    def positions(self, chain: int, start: int, stop: int, sampled: bool = False) -> Array:
        return Draws.positions(self.space(sampled), chain, start, stop)

    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        held = self.each_chain[chain]
        return (held.sampled if self._is_sampled else held.reported).read(start, stop, parameters)

    def read_statistic(self, chain: int, start: int, stop: int, name: str) -> Records:
        return self.each_chain[chain].statistics.read(start, stop, name)

    def divergences(self, chain: int) -> Sequence[int]:
        return self.each_chain[chain].divergences

    def seconds(self, chain: int, stop: int) -> tuple[float, float]:
        held = self.each_chain[chain]
        return held.seconds_until(stop), held.totals.warmup_seconds

    def learnt_scales(self, chain: int) -> tuple[Array, Array]:
        return self.each_chain[chain].stepper.learnt_scales

    def _is_straightened(self, chain: int) -> bool:
        """Its metric is then of no use in the target's own coordinates."""
        learning = self.learning(chain)
        return bool(learning and learning.refits and learning.refits[-1].straightening)

    def _behind(self, until: int, evaluations: int) -> list[Chain]:
        short = (each for each in self.each_chain if each.totals.length < min(until, self.limit))
        return [chain for chain in short if chain.stepper.evaluations < evaluations]

    def _new_chain(self, number: int, seed: np.random.SeedSequence, script: Array) -> Chain:
        rng, tuning, kept = np.random.Generator(np.random.SFC64(seed)), self.spec.tuning, self._kept
        self.starts[number] = start_of(number, self.spec, self.target, rng)
        stepper = resolve_name(tuning.stepper)(tuning, self.target, self.starts[number], rng)
        stepper.may_leave_start = self.spec.start is None
        stepper.script, transform = script, self.target.transform
        report: PointFunction = self.target.reported
        if transform and transform.seeded:
            report = transform.seeded(int(seed.spawn(1)[0].generate_state(1)[0]))
        seconds = MODEL_BATCH_SECONDS if self.target.source else BATCH_SECONDS
        if kept is not None:
            return Chain(stepper, lambda rows: report(rows)[:, kept], len(kept), False, seconds)
        return Chain(stepper, report if transform else None, len(self.names), True, seconds)


def sample(
    spec: RunSpec,
    draws: int = 1000,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Run:
    """Run warm-up and `draws` more iterations per chain. `progress` hears the count so far."""
    if not isinstance(spec, RunSpec):
        raise InputError(f"spec: should come from RunSpec.of(...), not be {spec!r:.60}")
    if not (progress is None or callable(progress)):
        raise InputError(f"progress: should be a function of the count, not {progress!r:.60}")
    draws = typed.whole(draws, "draws")
    spec.check_draws(draws)
    told = Progress(lambda _: progress(run.length) if progress else None, threads)
    if spec.model and spec.model.language == "python":
        spec.build_target()  # the user's file runs in their own thread
    run = abandonably(lambda: Run(spec)) if spec.model else Run(spec)
    run.complete(run.length_for(draws), told)
    return run
