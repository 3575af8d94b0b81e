"""The draws on the density. Old ones are counted into an image, and only recent ones are points,
so a frame costs the same however long the run."""

import bisect
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from app.state.cursor import Cursor
from app.state.density.projection import Limits, Projection
from app.state.jobs import Job
from samplers.core.records import Array, Kind

if TYPE_CHECKING:
    from sim.run import Run

_RECENT_DRAWS, _MARKED_DIVERGENCES, _RECENT_PROPOSALS = 600, 150, 500
_CELLS, _CELLS_A_BAR = (360, 240), 6
_NUMBERS_AT_ONCE = 1 << 17


def recent_count(run: "Run") -> int:
    return max(_RECENT_DRAWS // run.spec.chains, 8)


@dataclass(frozen=True, eq=False)
class History:
    limits: Limits
    stop: int  # `counts` holds the kept draws before this iteration
    counts: NDArray[np.int64]  # x cell × y cell, with a border for draws that are out of sight
    shades: NDArray[np.uint8]  # the first row is the top
    marginals: tuple[Array, Array]  # densities in equal bars, over every kept draw


def accumulate(
    run: "Run", projection: Projection, limits: Limits, shown: int, job: Job, last: History | None
) -> History:
    stop = max(shown - recent_count(run), run.warmup)
    if last and last.limits == limits and last.stop <= stop:
        counts = last.counts + _count(run, projection, limits, last.stop, stop, job)
    else:
        counts = _count(run, projection, limits, run.warmup, stop, job)
    seen = counts[1:-1, 1:-1]
    # One draw is a visible speck, and a crowd is shaded by its density.
    full = max(float(seen[seen > 0].mean()) * 5, 4.0) if seen.any() else 1.0
    shades = (255 * np.sqrt(np.minimum(seen / full, 1.0))).astype(np.uint8).T[::-1].copy()

    every = counts + _count(run, projection, limits, stop, shown, job)
    x, y = (
        every.sum(axis=1 - axis)[1:-1].reshape(-1, _CELLS_A_BAR).mean(axis=1)
        * (_CELLS[axis] / (high - low) / max(every.sum(), 1))
        for axis, (low, high) in enumerate(limits)
    )
    return History(limits, stop, counts, shades, (x, y))


def _count(
    run: "Run", projection: Projection, limits: Limits, start: int, stop: int, job: Job
) -> NDArray[np.int64]:
    counts = np.zeros((_CELLS[0] + 2, _CELLS[1] + 2), np.int64)
    step = _NUMBERS_AT_ONCE // (run.spec.chains * 2)
    for first in range(start, stop, step):
        job.check()
        x, y = (
            _cells(
                run.values(index, first, min(first + step, stop), projection.sampled), *span, cells
            )
            for index, span, cells in zip(projection.pair, limits, _CELLS, strict=True)
        )
        counts.ravel()[:] += np.bincount(x * counts.shape[1] + y, minlength=counts.size)
    return counts


def _cells(values: Array, low: float, high: float, cells: int) -> NDArray[np.int64]:
    with np.errstate(all="ignore"):
        places = (values.ravel() - low) * (cells / (high - low)) + 1
    return np.fmax(np.fmin(places, cells + 1), 0).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Trail:
    """One chain's latest points, ending where the chain stands."""

    points: Array
    warming: int  # how many of them, at the front, are from warm-up


def trails(run: "Run", projection: Projection, cursor: Cursor, available: int) -> list[Trail]:
    stop = min(cursor.done, available)
    start = max(stop - recent_count(run), 0 if stop <= run.warmup else run.warmup - 1)
    if stop == run.warmup:  # a run that opens here has a clean slate
        start = max(stop - 1, 0)
    both = [run.values(index, start, stop, projection.sampled) for index in projection.pair]
    points = np.stack(both, axis=-1)
    if start == 0:
        points = np.concatenate([projection.points(run.starts)[:, None], points], axis=1)
    warming = max(min(run.warmup, stop) - start, 0) + (start == 0)
    return [Trail(chain, warming) for chain in points]


@dataclass(frozen=True, eq=False)
class Divergences:
    places: list[tuple[int, int]]  # chain and iteration
    points: Array


def marked_divergences(run: "Run", projection: Projection, shown: int) -> Divergences:
    """An even sample of the kept draws that diverged."""
    places = []
    for chain, track in enumerate(run.tracks):
        first, last = (bisect.bisect_left(track.divergences, at) for at in (run.warmup, shown))
        stride = 1 + max(last - first, 0) * run.spec.chains // _MARKED_DIVERGENCES
        places += [(chain, iteration) for iteration in track.divergences[first:last:stride]]
    rows = [run.positions(chain, at, at + 1, sampled=True)[0] for chain, at in places]
    return Divergences(places, projection.points(np.reshape(rows, (-1, run.target.dim))))


@dataclass(frozen=True, eq=False)
class Proposals:
    rejected: Array
    violating: Array  # accepted, but at f > M·g


def recent_proposals(
    run: "Run", projection: Projection, chain: int, stop: int, job: Job
) -> Proposals:
    """Rejection sampling keeps no proposals, so the latest are made again."""
    track = run.tracks[chain]
    costs = track.store.statistic("evaluations", max(stop - recent_count(run), 0), stop)
    count = int((np.cumsum(costs[::-1]) <= _RECENT_PROPOSALS).sum())
    runner = track.runner_before(stop - count)
    rejected, violating = [np.zeros((0, 2))], [np.zeros((0, 2))]
    for _ in range(count):
        job.check()
        recording = runner.record()
        tests = recording.of_kind(Kind.ACCEPT)
        points = projection.points(recording.path.position[tests["index"]])
        rejected.append(points[~tests["outcome"]])
        violating.append(points[tests["weight"] > 1e-9])
    return Proposals(np.concatenate(rejected), np.concatenate(violating))


def nearest_draw(
    run: "Run",
    projection: Projection,
    point: tuple[float, float],
    gain: Array,
    shown: int,
    job: Job,
) -> tuple[int, int]:
    """The chain and iteration drawn nearest to `point`, where `gain` is pixels per unit."""
    best, step = (np.inf, 0, 0), _NUMBERS_AT_ONCE // run.spec.chains
    for first in range(run.warmup if shown > run.warmup else 0, shown, step):
        job.check()
        x, y = (
            (run.values(index, first, min(first + step, shown), projection.sampled) - at) * scale
            for index, at, scale in zip(projection.pair, point, gain, strict=True)
        )
        distances = np.abs(x) + np.abs(y)
        chain, offset = divmod(int(distances.argmin()), distances.shape[1])
        best = min(best, (distances[chain, offset], chain, first + offset))
    return best[1], best[2]
