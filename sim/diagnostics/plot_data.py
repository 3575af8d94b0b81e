"""The diagnostic plots' numbers. Each result has a bounded size, however long the run."""

import bisect
import math
from dataclasses import dataclass

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.autocorrelation import autocorrelation
from sim.diagnostics.estimate import FEWEST_DRAWS, ess_from_block_means, estimate
from sim.diagnostics.weighted import Weights
from sim.draws import Draws
from sim.targets.truth import Marginal, Modes

_TRACE_POINTS = 1600  # over all chains
_SAMPLE = 100_000  # draws that a histogram or an autocorrelation looks at
_EXACT_RUNG = 40_000  # draws; a longer stretch has its ESS estimated from blocks
RANK_BINS = 20


@dataclass(frozen=True, eq=False)
class Trace:
    iterations: Array
    values: list[Array]  # for each parameter, a row a chain
    block: int  # above 1, the values alternate between a block's lowest and highest
    divergences: Array


def trace(run: Draws, pair: tuple[int, int], start: int, stop: int) -> Trace:
    """An ensemble's is the mean of its walkers, placed at the end of each sweep."""
    start, stop = run.whole_sweeps(start, stop)
    count, chains = (stop - start) // run.walkers, run.chains
    most = max(_TRACE_POINTS // chains, 100)
    block = 1 if count <= most else math.ceil(2 * count / most)
    values = []
    for index in pair:
        series = run.series(index, start, stop).sweep_means()
        if block == 1:
            values.append(series.whole())
            continue
        blocks = (piece.reshape(chains, -1, block) for piece in series.pieces(block))
        extremes = [np.stack([each.min(axis=-1), each.max(axis=-1)], axis=-1) for each in blocks]
        values.append(np.concatenate(extremes, axis=1).reshape(chains, -1))
    middles = block * np.arange(count // block) + (block - 1) / 2
    iterations = np.repeat(start + (middles + 1) * run.walkers - 1, 1 + (block > 1))
    marks = [at for _, at in some_divergences(run, start, stop, 400)]
    return Trace(iterations, values, block, np.array(marks, float))


def some_divergences(run: Draws, start: int, stop: int, most: int) -> list[tuple[int, int]]:
    """An even sample of the draws that diverged, each as its chain and its iteration."""
    places = []
    for chain in range(run.chains):
        diverged = run.divergences(chain)
        first, last = (bisect.bisect_left(diverged, at) for at in (start, stop))
        stride = 1 + max(last - first, 0) * run.chains // most
        places += [(chain, iteration) for iteration in diverged[first:last:stride]]
    return places


@dataclass(frozen=True, eq=False)
class Curves:
    """A list of arrays for each of a panel's plots."""

    plots: list[list[Array]]


def correlations(run: Draws, pair: tuple[int, int], stop: int) -> Curves:
    """Each chain's autocorrelation over its latest draws, out to where it has died away. An
    ensemble's is that of the mean of its walkers, and its lags are sweeps."""
    start = max(run.warmup, stop - _SAMPLE // run.chains * min(run.walkers, 32))
    plots = []
    for index in pair:
        series = run.series(index, start, stop).sweep_means()
        rows = autocorrelation(series.whole())[:, : max(series.length // 2, 2)]
        rows = rows[np.isfinite(rows[:, 0])]
        alive = np.logical_and.accumulate(rows.sum(axis=0) > 0.05 * len(rows))
        lags = min(20 * 2 ** math.ceil(math.log2(max(alive.sum() / 12, 1))), 1280)
        plots.append([rows[:, : lags + 1]])
    return Curves(plots)


def ess_growth(run: Draws, pair: tuple[int, int], stop: int, last: Curves | None) -> Curves:
    """Rows of kept draws per chain, bulk ESS and tail ESS. Only new rungs are worked out."""
    kept = stop - run.warmup
    rungs = [int(FEWEST_DRAWS * 1.5**rung) * run.walkers for rung in range(45)]
    plots = []
    for plot, index in enumerate(pair):
        known = {int(row[0]): row for row in last.plots[plot][0]} if last else {}
        rows = []
        for count in [*(rung for rung in rungs if kept / 40 < rung < kept), kept]:
            if count not in known:
                series = run.series(index, run.warmup, run.warmup + count)
                found = estimate(series, exact_limit=_EXACT_RUNG)
                known[count] = np.array([count, found.ess, found.ess_tail])
            rows.append(known[count])
        plots.append([np.array(rows)])
    return Curves(plots)


def rank_shares(run: Draws, pair: tuple[int, int], stop: int) -> Curves:
    """For each chain, its share of draws in each band of the pooled ranks, times the bands."""
    plots = []
    for index in pair:
        values = _thinned(run, index, stop)
        pooled = np.sort(values, axis=None)
        ranks = (pooled.searchsorted(values) + pooled.searchsorted(values, "right")) / 2
        counts = [np.histogram(row, RANK_BINS, (0, pooled.size))[0] for row in ranks]
        plots.append([np.array(counts) * RANK_BINS / values.shape[1]])
    return Curves(plots)


def energies(run: Draws, stop: int) -> Curves:
    """Histograms of the energy and of its jumps; then of the tree depth, or of the acceptance."""
    start = max(run.warmup, stop - _SAMPLE // run.chains)
    energy = np.clip(run.statistic("energy", start, stop), -1e100, 1e100)
    both = [energy - energy.mean(axis=1, keepdims=True), np.diff(energy)]
    reach = max(float(np.quantile(np.abs(each), 0.995)) for each in both) or 1.0
    edges = np.linspace(-reach, reach, int(np.clip(energy.size**0.4, 7, 50)) + 1)
    heights = [np.histogram(each, edges)[0] / (each.size * np.ptp(edges[:2])) for each in both]
    name, bins = "acceptance", np.linspace(0, 1, 21)
    if "tree_depth" in run.statistics:
        name, deepest = "tree_depth", run.statistic("tree_depth", start, stop).max()
        bins = np.arange(0.5, run.origin.settings.get("max_depth", deepest) + 1)
    values = run.statistic(name, start, stop) if name in run.statistics else np.zeros(0)
    shares = np.histogram(values, bins)[0] / energy.size
    return Curves([[edges, *heights], [bins, shares]])


def adaptation(run: Draws, pair: tuple[int, int], stop: int) -> Curves:
    """log₁₀ of each chain's step size; then of the pair's scales √M⁻¹, from each window's end."""
    stop = min(stop, run.warmup + 1)
    stride = 1 + stop * run.chains // _TRACE_POINTS
    steps = np.log10(run.statistic("step_size", 0, stop)[:, ::stride])
    learnt = [run.learnt_scales(chain) for chain in range(run.chains)]
    ends = learnt[0][0][learnt[0][0] <= stop]
    scales = np.log10([rows[: len(ends)].take(pair, axis=1, mode="clip") for _, rows in learnt])
    scales = np.concatenate([np.zeros((run.chains, 1, 2)), scales], axis=1)
    return Curves([[np.arange(0.0, stop, stride), steps], [np.r_[0.0, ends, stop], scales]])


@dataclass(frozen=True, eq=False)
class Running:
    """An estimate as the run grew, and the standard error that an exact sampler would have."""

    draws: Array
    estimates: Array
    errors: Array
    truth: float

    @property
    def surprise(self) -> float:
        return float(np.nan_to_num(abs(self.estimates[-1] - self.truth) / self.errors[-1]))


def running_moments(run: Draws, index: int, stop: int, truth: Marginal) -> dict[str, Running]:
    if run.is_weighted:
        return _weighted_moments(run, index, stop, truth)
    series = run.series(index, run.warmup, stop)

    def powers(piece: Array) -> list[Array]:
        offsets = np.clip((piece - truth.mean) / truth.sd, -1e50, 1e50)
        squares = offsets * offsets
        return [offsets, squares, squares * squares]

    first, second, fourth = series.block_means(powers, 300)
    counts = np.arange(1, first.shape[1] + 1)
    draws = counts * series.block_for(300) * float(series.chains)
    mean, square = (np.cumsum(each.mean(axis=0)) / counts for each in (first, second))

    def errors(means: Array, mean_squares: Array) -> Array:
        variance = max(float(mean_squares.mean() - means.mean() ** 2), 0.0)
        ess = ess_from_block_means(means, variance)
        return truth.sd * np.sqrt(variance / ess * counts[-1] / counts)

    sds = truth.sd * np.sqrt(np.maximum(square - mean**2, 0))
    return {
        "mean": Running(draws, truth.mean + truth.sd * mean, errors(first, second), truth.mean),
        "sd": Running(draws, sds, errors(second, fourth) / 2, truth.sd),
    }


@np.errstate(all="ignore")
def _weighted_moments(run: Draws, index: int, stop: int, truth: Marginal) -> dict[str, Running]:
    weights, values = Weights.of(run, stop), run.values(index, run.warmup, stop)
    shares, kept = weights.shares.reshape(values.shape), values.shape[1]
    offsets = np.where(shares > 0, np.clip((values - truth.mean) / truth.sd, -1e50, 1e50), 0.0)
    counts = np.unique(np.linspace(1, kept, 300).astype(int))
    total, mean, square = (
        np.cumsum((shares * offsets**power).sum(axis=0))[counts - 1] for power in range(3)
    )
    mean, square, draws = mean / total, square / total, counts * float(run.chains)
    first, second = (
        truth.sd * np.sqrt(weights.variance_of_mean(offsets**power) * kept / counts)
        for power in (1, 2)
    )
    sds = truth.sd * np.sqrt(np.maximum(square - mean**2, 0))
    return {
        "mean": Running(draws, truth.mean + truth.sd * mean, first, truth.mean),
        "sd": Running(draws, sds, second / 2, truth.sd),
    }


def mode_shares(run: Draws, stop: int, modes: Modes) -> Curves:
    if run.is_weighted and Weights.of(run, stop).summary.ess:
        run = run.resampled(stop)
        stop = run.length
    draws = np.stack([_thinned(run, index, stop) for index in (0, 1)], axis=-1)
    return Curves([[modes.membership(draws).mean(axis=(0, 1)), modes.weights]])


def _thinned(run: Draws, index: int, stop: int) -> Array:
    series = run.series(index, run.warmup, stop)
    stride = 1 + series.size // _SAMPLE
    return np.hstack([piece[:, ::stride].copy() for piece in series.pieces(stride)])
