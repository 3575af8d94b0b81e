"""One chain of a run: its draws, its running totals, and the checkpoints that replay it."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array, Stop
from samplers.core.stepper import NO_LIMIT, Runner
from samplers.recording import Recording
from sim.store import Store

BATCH_SECONDS = 0.008  # also bounds the work between checkpoints, and so the cost of a replay
_CHECKPOINT_SECONDS = 0.004
NO_SCRIPT = np.zeros((0, 0))


class Totals(NamedTuple):
    """The kernel's time over a chain's first `length` iterations, kept and warm-up apart."""

    length: int = 0
    seconds: float = 0.0
    warmup_seconds: float = 0.0


class Track:
    def __init__(self, runner: Runner, script: Array = NO_SCRIPT) -> None:
        """A `script` gives each iteration its normals and its uniform, in place of the stream."""
        self.runner, self._script = runner, script
        self.store = Store(len(runner.chain.position))
        self.totals = Totals()
        self.divergences: list[int] = []  # iterations, warm-up included
        self._checkpoints = [runner.checkpoint()]
        self._unsaved_seconds = 0.0

    @property
    def evaluations(self) -> int:
        """Calls of the target so far, warm-up included."""
        return int(self.runner.chain.state.evaluations + self.runner.chain.state.spent)

    def advance(self, until: int, seconds: float = math.inf, evaluations: int = NO_LIMIT) -> None:
        """Sample up to iteration `until`, or until the time or the evaluations are spent."""
        while self.store.length < until and seconds > 0 and self.evaluations < evaluations:
            seconds -= self._batch(until, min(seconds, BATCH_SECONDS), evaluations)
            self.runner.raise_if_failed()

    def runner_before(self, iteration: int) -> Runner:
        """A separate runner whose next transition is `iteration`."""
        after = bisect.bisect_right(self._checkpoints, iteration, key=lambda kept: kept.iteration)
        runner = self.runner.resumed(self._checkpoints[after - 1])
        first = int(runner.chain.state.iteration)
        runner.draw(iteration - first, self._script[first:])
        return runner

    def replay(self, iteration: int) -> Recording:
        return self.runner_before(iteration).record(self._script[iteration:])

    def _batch(self, until: int, seconds: float, evaluations: int) -> float:
        first, warmup = self.store.length, self.runner.tuning.warmup_draws
        positions, draws = self.store.room(min(until, warmup) if first < warmup else until)
        rows, took = self.runner.fill(positions, draws, seconds, evaluations, self._script[first:])

        diverged = np.flatnonzero(draws["stop"][:rows] == Stop.DIVERGENCE)
        self.divergences.extend((first + diverged).tolist())
        self.store.length += rows
        _, kept, warming = self.totals
        spent = (kept, warming + took) if first < warmup else (kept + took, warming)
        self.totals = Totals(self.store.length, *spent)

        self._unsaved_seconds += took
        # In warm-up a checkpoint holds a whole metric, and must not outweigh the draws.
        newest = self._checkpoints[-1]
        unsaved = (self.store.length - newest.iteration) * (positions[0].nbytes + draws.itemsize)
        is_affordable = first >= warmup or unsaved >= newest.warmup_bytes
        if rows and is_affordable and self._unsaved_seconds >= _CHECKPOINT_SECONDS:
            self._checkpoints.append(self.runner.checkpoint())
            self._unsaved_seconds = 0.0
        return took

    def seconds_until(self, length: int) -> float:
        """The kernel's time for the kept draws before `length`, pro rata if the chain is ahead."""
        totals, warmup = self.totals, self.runner.tuning.warmup_draws
        if totals.length <= length:
            return totals.seconds
        return totals.seconds * max(length - warmup, 0) / max(totals.length - warmup, 1)
