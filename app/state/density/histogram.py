"""The draws on the density. Old ones are counted into an image, and only recent ones are points,
so a frame costs the same however long the run. They must be in the projection's space."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from app.state.density.projection import Limits, Projection
from samplers.canvas import Canvas
from samplers.core.records import Array
from samplers.core.weights import relative
from sim.diagnostics.plot_data import some_divergences
from sim.draws import Draws
from sim.progress import Progress

if TYPE_CHECKING:
    from sim.run import Run

_RECENT_DRAWS, _MARKED_DIVERGENCES = 600, 150
_CELLS_A_BAR = 6
_CELL_PIXELS = 1.6
_NUMBERS_AT_ONCE = 1 << 17


def recent_count(run: Draws) -> int:
    return max(_RECENT_DRAWS // run.chains, 8)


def cells_for(width: float, height: float) -> tuple[int, int]:
    """Nearly square ones, or lone draws would look like rain. They change in coarse steps, so
    that a small change of size needs no new count."""
    x, y = (30 * min(max(round(side / _CELL_PIXELS / 30), 4), 16) for side in (width, height))
    return x, y


@dataclass(frozen=True, eq=False)
class History:
    limits: Limits
    stop: int  # `counts` holds the kept draws before this iteration
    counts: Array  # x cell × y cell, with a border for draws that are out of sight
    shades: NDArray[np.uint8]  # the first row is the top
    marginals: tuple[Array, Array]  # densities in equal bars, over every kept draw


def accumulate(
    run: Draws,
    projection: Projection,
    limits: Limits,
    shown: int,
    progress: Progress,
    last: History | None,
    cells: tuple[int, int],
) -> History:
    stop = max(shown - recent_count(run), run.warmup)
    # The heaviest draw counts as one, and a newer one may outweigh it.
    weights = relative(run.statistic("log_weight", 0, shown)) if run.is_weighted else None
    count = partial(_count, run, projection, limits, cells, weights, progress)
    is_alike = last and last.limits == limits and last.shades.shape == cells[::-1]
    if last and is_alike and last.stop <= stop and weights is None:
        counts = last.counts + count(last.stop, stop)
    else:
        counts = count(run.warmup, stop)
    seen = counts[1:-1, 1:-1]
    # One draw is a visible speck, and a crowd is shaded by its density.
    full = max(float(seen[seen > 0].mean()) * 5, 4.0) if seen.any() else 1.0
    shades = (255 * np.sqrt(np.minimum(seen / full, 1.0))).astype(np.uint8).T[::-1].copy()

    every = counts + count(stop, shown)
    x, y = (
        every.sum(axis=1 - axis)[1:-1].reshape(-1, _CELLS_A_BAR).mean(axis=1)
        * (cells[axis] / (high - low) / max(every.sum(), 1))
        for axis, (low, high) in enumerate(limits)
    )
    return History(limits, stop, counts, shades, (x, y))


def _count(
    run: Draws,
    projection: Projection,
    limits: Limits,
    cells: tuple[int, int],
    weights: Array | None,
    progress: Progress,
    start: int,
    stop: int,
) -> Array:
    counts = np.zeros((cells[0] + 2, cells[1] + 2))
    step = _NUMBERS_AT_ONCE // (run.chains * 2)
    for first in range(start, stop, step):
        progress.check()
        x, y = (
            _cells(values, *span, count)
            for values, span, count in zip(
                _values(run, projection, first, min(first + step, stop)),
                limits,
                cells,
                strict=True,
            )
        )
        own = None if weights is None else weights[:, first : min(first + step, stop)].ravel()
        counts.ravel()[:] += np.bincount(x * counts.shape[1] + y, own, counts.size)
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
    weights: Array | None = None  # of the rest, over the heaviest of any trail


def trails(run: Draws, projection: Projection, stop: int, starts: Array | None) -> list[Trail]:
    start = max(stop - recent_count(run), 0 if stop <= run.warmup else run.warmup - 1)
    if stop == run.warmup:  # a run that opens here has a clean slate
        start = max(stop - 1, 0)
    points = np.stack(_values(run, projection, start, stop), axis=-1)
    warming = max(min(run.warmup, stop) - start, 0)
    if run.is_weighted:  # such draws owe nothing to a start
        warming = max(min(run.warmup, stop) - max(start, 0), 0)
        weights = relative(run.statistic("log_weight", max(start, run.warmup), stop))
        return [Trail(chain, warming, own) for chain, own in zip(points, weights, strict=True)]
    if start == 0 and starts is not None:
        points, warming = np.hstack([projection.points(starts)[:, None], points]), warming + 1
    return [Trail(chain, warming) for chain in points]


def _values(run: Draws, projection: Projection, start: int, stop: int) -> tuple[Array, Array]:
    x, y = (run.values(index, start, stop) for index in projection.pair)
    return x, y if projection.pair[0] != projection.pair[1] else np.zeros_like(x)


@dataclass(frozen=True, eq=False)
class Divergences:
    places: list[tuple[int, int]]  # chain and iteration
    points: Array


def marked_divergences(run: Draws, projection: Projection, shown: int) -> Divergences:
    places = some_divergences(run, run.warmup, shown, _MARKED_DIVERGENCES)
    rows = [run.positions(chain, at, at + 1)[0] for chain, at in places]
    return Divergences(places, projection.along(np.reshape(rows, (-1, len(run.names)))))


def leftovers(
    run: "Run", projection: Projection, chain: int, stop: int
) -> Callable[[Canvas], None]:
    """A run keeps no events, so its latest transitions are made again."""
    costs = run.read_statistic(chain, max(stop - recent_count(run), 0), stop, "evaluations")
    count = int((np.cumsum(costs[::-1]) <= run.story.recalls).sum())
    stepper = run.each_chain[chain].stepper_before(stop - count)
    return run.story.leftovers((stepper.record() for _ in range(count)), projection)


def nearest_draw(
    run: Draws,
    projection: Projection,
    point: tuple[float, float],
    gain: Array,
    shown: int,
    progress: Progress,
) -> tuple[int, int]:
    """The chain and iteration drawn nearest to `point`, where `gain` is pixels per unit."""
    best, step = (np.inf, 0, 0), _NUMBERS_AT_ONCE // run.chains
    for first in range(run.warmup if shown > run.warmup else 0, shown, step):
        progress.check()
        x, y = (
            (values - at) * scale
            for values, at, scale in zip(
                _values(run, projection, first, min(first + step, shown)), point, gain, strict=True
            )
        )
        distances = np.abs(x) + np.abs(y)
        chain, offset = divmod(int(distances.argmin()), distances.shape[1])
        best = min(best, (distances[chain, offset], chain, first + offset))
    return best[1], best[2]
