"""Runs one chain on a budget of evaluations, keeping no more of it than a study needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samplers.core.records import DRAW, Array
from samplers.core.stepper import NO_LIMIT, Runner
from samplers.errors import SamplingError
from samplers.registry import SAMPLERS
from sim.run import Run
from sim.spec import RunSpec, TargetSpec

WARMUP_SHARE = 0.2
JUDGED = 8  # the most parameters measured; only `normal` has more, and its are all alike
_BUFFER_NUMBERS, _BATCH_SECONDS = 1 << 15, 0.05


@dataclass
class Stretch:
    """What some iterations of a chain made, and what they cost."""

    pieces: list[Array] = field(default_factory=list)
    length: int = 0
    seconds: float = 0.0
    moves: int = 0
    divergences: int = 0


@dataclass(frozen=True, eq=False)
class Spent:
    draws: Array  # kept draws, in the reported space
    seconds: float  # warm-up and the fitting of an envelope included
    evaluations: int  # warm-up included
    warmup_evaluations: int
    moves: int
    divergences: int
    violations: int
    step_size: float  # after warm-up


def on_target(target: TargetSpec, **tuning: Any) -> RunSpec:
    """One chain on `target`, which may be a whole run's spec: its sampler is left behind."""
    return RunSpec.of(**{"target": target.target, "chains": 1} | target.target_options | tuning)


def warm_up(spec: RunSpec, budget: int, pause: Callable[[], None]) -> tuple[Run, Stretch]:
    """A run whose warm-up is cut to fit its share of `budget`, with its runner just past it."""
    allowance = int(WARMUP_SHARE * budget)
    warmup = _planned_warmup(spec, allowance)
    while True:
        run = Run(spec if spec.warmup is None else spec.changed(warmup=warmup))
        track = run.tracks[0]
        warming = _advance(track.runner, run.warmup, allowance, pause, 0)
        if warming.length == run.warmup and track.evaluations <= allowance:
            return run, warming
        warmup = warming.length * 2 // 3  # how long NUTS's paths are is known only by trying


def spend(spec: RunSpec, budget: int, pause: Callable[[], None], judged: int = JUDGED) -> Spent:
    """Sample until `budget` evaluations are made; only the last transition may overshoot."""
    run, warming = warm_up(spec, budget, pause)
    track = run.tracks[0]
    warmup_evaluations = track.evaluations
    kept = _advance(track.runner, NO_LIMIT, budget, pause, judged)
    state, envelope = track.runner.chain.state, track.runner.model.envelope
    return Spent(
        draws=run.target.reported(np.concatenate(kept.pieces)),
        seconds=warming.seconds + kept.seconds + (envelope.fit_seconds if envelope else 0.0),
        evaluations=track.evaluations,
        warmup_evaluations=warmup_evaluations,
        moves=kept.moves,
        divergences=kept.divergences,
        violations=int(state.violations),
        step_size=float(state.step_size),
    )


def _planned_warmup(spec: RunSpec, allowance: int) -> int:
    if not SAMPLERS[spec.sampler].uses_gradient:  # a random walk needs longer as dimensions grow
        return min(spec.warmup_draws * (spec.dim or 2), allowance)
    return min(spec.warmup_draws, allowance // (spec.steps or 10))


def _advance(
    runner: Runner, iterations: int, evaluations: int, pause: Callable[[], None], columns: int
) -> Stretch:
    state, dim, stretch = runner.chain.state, len(runner.chain.position), Stretch()
    positions = np.empty((_BUFFER_NUMBERS // dim, dim))
    draws = np.empty(len(positions), DRAW)
    while stretch.length < iterations and state.evaluations + state.spent < evaluations:
        pause()
        room = iterations - stretch.length
        rows, seconds = runner.fill(positions[:room], draws[:room], _BATCH_SECONDS, evaluations)
        stretch.pieces.append(positions[:rows, :columns].copy())
        stretch.length += rows
        stretch.seconds += seconds
        stretch.moves += int(draws["moved"][:rows].sum())
        stretch.divergences += int(draws["divergent"][:rows].sum())
        try:
            runner.raise_if_failed()
        except SamplingError:
            if runner.model.envelope is None:
                raise
            break  # a hopeless envelope is a result: few draws or none
    return stretch
