"""An ensemble's rows in whole sweeps, however its walkers were saved."""

from dataclasses import replace

import numpy as np

from samplers.core.records import Array, Records
from samplers.errors import InputError
from sim.draws.parts import STAN_CSV, HeldChain, Part

_ROWS_TRIED, _COLUMNS_TRIED = 1 << 16, 5
_CLEAR_PEAK = 5  # standard errors of an autocorrelation
_DEEPEST_DIP = 0.45  # of the peak; a chain that swings to and fro dips further
_FEWEST_WALKERS = 4  # three stuck ones look just like a swing


def as_ensembles(part: Part, walkers: int) -> Part:
    """Its chains are really walkers, so many to an ensemble."""
    length, ensembles = min(len(chain.rows) for chain in part.chains), []

    def by_turns(each: list[Array]) -> Array:
        return np.stack([it[:length] for it in each], 1).reshape(-1, *each[0].shape[1:])

    for first in range(0, len(part.chains), walkers):
        one, *_ = own = part.chains[first : first + walkers]
        statistics = {name: by_turns([c.statistics[name] for c in own]) for name in one.statistics}
        statistics["walker"] = np.arange(length * walkers, dtype=float) % walkers
        rows = by_turns([chain.rows for chain in own])
        ensembles.append(HeldChain(rows, one.columns, statistics, one.warmup * walkers))
    return replace(part, chains=ensembles)


def with_walkers_found(part: Part) -> Part:
    """In emcee's flat chain, walkers take turns and nothing says so. Taken for one point's path, it
    would seem to mix almost perfectly."""
    first = part.chains[0]
    if part.kind == STAN_CSV or first.statistics.keys() & {"walker", "log_weight"}:
        return part
    tried = first.rows[first.warmup :][-_ROWS_TRIED:, first.columns[:_COLUMNS_TRIED]].T
    periods = [_period(values) for values in tried if (values != values[:1]).any()]
    # A parameter that mixes well may show none, and a slow one a multiple.
    found = [period for period in periods if period > 1]
    if 2 * len(found) < max(len(periods), 1) or any(period % min(found) for period in found):
        return part
    walkers = min(found)
    chains = [
        replace(
            c, statistics={**c.statistics, "walker": np.arange(len(c.rows), dtype=float) % walkers}
        )
        for c in part.chains
    ]
    return part.noting(
        f"In {part.label}, each row follows on from the one {walkers:,} before it, as in emcee's "
        f"flat chain, so it is read as {walkers:,} walkers that take turns.",
        chains,
    )


def _period(values: Array) -> int:
    """The lag at which the ranks' autocorrelation has a peak that stands alone, or else 1."""
    if (count := len(values)) < 4 * _CLEAR_PEAK**2:
        return 1
    ranks = values.argsort(kind="stable").argsort() - (count - 1) / 2
    sums = np.fft.irfft(np.abs(np.fft.rfft(ranks, 2 * count)) ** 2)
    rho = sums[: count // 4] / sums[0]
    lag = int(rho[2:].argmax()) + 2
    stands_out = lag >= _FEWEST_WALKERS and rho[lag] - rho[1:lag].max() > _CLEAR_PEAK / count**0.5
    return lag if stands_out and -rho[1:lag].min() < _DEEPEST_DIP * rho[lag] else 1


def in_sweeps(label: str, chains: list[HeldChain]) -> tuple[list[HeldChain], int]:
    """The chains, and how many walkers each has."""
    if "walker" not in chains[0].statistics:
        return chains, 1
    counts = sorted({len(np.unique(chain.statistics["walker"])) for chain in chains})
    if len(counts) > 1:
        raise InputError(
            f"{label} has ensembles of {counts[0]:,} and of {counts[-1]:,} walkers. Open those of "
            "one size together"
        )
    return [_ordered(label, chain) for chain in chains], max(counts[0], 1)


def _ordered(label: str, chain: HeldChain) -> HeldChain:
    walkers, warmup = chain.statistics["walker"], chain.warmup
    order = np.r_[_order(label, walkers[:warmup]), warmup + _order(label, walkers[warmup:])]
    if (order[1:] > order[:-1]).all():
        return chain
    statistics = {name: values[order] for name, values in chain.statistics.items()}
    return replace(chain, rows=chain.rows[order], statistics=statistics)


def _order(label: str, walkers: Array) -> Records:
    """A walker's nth row belongs to the nth sweep. Only the last sweep may be unfinished."""
    _, counts = np.unique(walkers, return_counts=True)
    if len(counts) and np.ptp(counts) > 1:
        raise InputError(
            f"{label}: one walker has {counts.min():,} draws and another {counts.max():,}. Every "
            "walker needs a row in every sweep"
        )
    sweeps = np.empty(len(walkers), np.intp)
    sweeps[walkers.argsort(kind="stable")] = np.arange(len(walkers)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    return sweeps.argsort(kind="stable")
