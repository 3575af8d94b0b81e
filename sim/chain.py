"""One chain of a run: its stepper, its draws, its times, and the checkpoints that replay it."""

import bisect
import math
import time
from typing import NamedTuple

import numpy as np

from samplers.core.records import NO_LIMIT
from samplers.interface import Stepper
from sim.draws.store import Store
from sim.targets.target import PointFunction

# A batch also bounds the work between checkpoints, and so the cost of a replay. A model's is
# longer, since its data push Python out of the processor's caches, which makes each pause dear.
BATCH_SECONDS, MODEL_BATCH_SECONDS = 0.008, 0.025
_BATCHES_PER_CHECKPOINT = 0.5
_CHUNK_BYTES = 1 << 20
_DISK_CHUNK_BYTES = 1 << 27  # each holds a file open, and macOS allows only 256
MAX_WIDTH_IN_MEMORY = 10_000  # numbers in a reported draw, at which a default run takes 640 MB


class Totals(NamedTuple):
    """The kernel's time over a chain's first `length` iterations, kept and warm-up apart."""

    length: int = 0
    seconds: float = 0.0
    warmup_seconds: float = 0.0


class Chain:
    def __init__(
        self,
        stepper: Stepper,
        report: PointFunction | None,
        width: int,
        keeps_sampled: bool,
        batch_seconds: float,
    ) -> None:
        """`report` turns positions into the `width` numbers that are kept, if they differ."""
        self.stepper, self._report, self._batch_seconds = stepper, report, batch_seconds
        self._warmup = stepper.tuning.warmup_draws * stepper.tuning.walkers_in(stepper.dim)
        rows = max(16, _CHUNK_BYTES // (8 * max(width, stepper.dim) + stepper.statistics.itemsize))
        if width > MAX_WIDTH_IN_MEMORY and report:
            whole = rows * math.ceil(_DISK_CHUNK_BYTES / (8 * width * rows))  # so that chunks align
            self.reported = Store(whole, width, on_disk=True)
        else:
            self.reported = Store(rows, width)
        self.sampled = Store(rows, stepper.dim) if report else self.reported
        self.statistics = Store(rows, dtype=stepper.statistics)
        self._keeps_sampled = keeps_sampled
        self.totals = Totals()  # its length rises only after the rows below it are written
        self.divergences: list[int] = []  # iterations, warm-up included
        self._checkpoints = [stepper.copy()]
        self._unsaved_seconds = 0.0

    def advance(self, until: int, seconds: float = math.inf, evaluations: int = NO_LIMIT) -> None:
        """Sample up to iteration `until`, or until the time or the evaluations are spent."""
        while self.totals.length < until and seconds > 0 and self.stepper.evaluations < evaluations:
            seconds -= self._batch(until, min(seconds, self._batch_seconds), evaluations)
            self.stepper.raise_if_failed()

    def stepper_before(self, iteration: int) -> Stepper:
        """A separate stepper whose next transition is `iteration`."""
        after = bisect.bisect_right(self._checkpoints, iteration, key=_first_whole)
        stepper = self._checkpoints[after - 1].copy()
        stepper.draw(iteration - stepper.iteration)
        return stepper

    def seconds_until(self, length: int) -> float:
        """The kernel's time for the kept draws before `length`, pro rata if the chain is ahead."""
        totals, warmup = self.totals, self._warmup
        if totals.length <= length:
            return totals.seconds
        return totals.seconds * max(length - warmup, 0) / max(totals.length - warmup, 1)

    def _batch(self, until: int, seconds: float, evaluations: int) -> float:
        (first, kept, warming), stepper = self.totals, self.stepper
        is_warming = first < self._warmup
        statistics = self.statistics.room(first, min(until, self._warmup) if is_warming else until)
        at = first if self._keeps_sampled else 0
        positions = self.sampled.room(at, at + len(statistics))
        rows, took = stepper.fill(positions, statistics, seconds, evaluations)
        began = time.perf_counter()
        if self._report:
            self.reported.room(first, first + rows)[:] = self._report(positions[:rows])
        reporting = time.perf_counter() - began
        if "divergent" in stepper.tuning.statistics:
            self.divergences += (first + np.flatnonzero(statistics["divergent"][:rows])).tolist()
        spent = (kept, warming + took) if is_warming else (kept + took, warming)
        self.totals = Totals(first + rows, *spent)

        self._unsaved_seconds += took
        if rows and self._unsaved_seconds >= _BATCHES_PER_CHECKPOINT * self._batch_seconds:
            # A checkpoint may hold a whole metric, and must not outweigh the draws.
            unsaved = first + rows - self._checkpoints[-1].iteration
            if unsaved * (positions[0].nbytes + statistics.itemsize) >= stepper.copy_bytes:
                self._checkpoints.append(stepper.copy())
                self._unsaved_seconds = 0.0
        return took + reporting


def _first_whole(checkpoint: Stepper) -> int:
    """The first iteration that can be rerun whole from there."""
    return checkpoint.iteration + (checkpoint.unfinished > 0)
