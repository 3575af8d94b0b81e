"""Bulk ESS and R-hat, which are those of the normal scores of the draws' ranks."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array, Records
from sim.diagnostics.bulk.ess import split, split_ess, tail_ess

_TABULATED = 500_000  # the most draws whose normal scores are kept for the next parameter


class Ranked:
    """One parameter's chains, each split in two, and ranked together."""

    def __init__(self, draws: Array) -> None:
        halves = split(np.asarray(draws, dtype=float))
        self._draws, self._shape = draws, halves.shape
        self._order, self._sorted = _in_order(halves.ravel())

    def bulk_ess(self) -> float:
        return self._bulk[0]

    def tail_ess(self) -> float:
        is_whole = self._draws.size == len(self._sorted)
        return tail_ess(self._draws, self._sorted if is_whole else np.sort(self._draws, axis=None))

    def r_hat(self) -> float:
        """The worse of that for the ranks, and that for the ranks of distances from the median."""
        middle = len(self._sorted) // 2
        median = (self._sorted[middle - 1] + self._sorted[middle]) / 2
        # Outwards from the median both sides rise, so a stable sort has only to merge them.
        distances = np.abs(_outwards(self._sorted) - median)
        order = distances.view(np.int64).argsort(kind="stable")
        folded = self._scored(distances[order], _outwards(self._order)[order])
        length, means = self._shape[1], folded.sum(axis=1) / self._shape[1]
        centred = folded - means[:, None]
        within = float(np.einsum("ij,ij->", centred, centred)) / (len(means) * (length - 1))
        total = float(means.var(ddof=1)) + within * (length - 1) / length
        return max(self._bulk[1], math.sqrt(total / within) if within else math.inf * total)

    @property
    def scores(self) -> Array:
        """A row for each half of each chain."""
        return self._scored(self._sorted, self._order)

    @cached_property
    def _bulk(self) -> tuple[float, float]:
        return next(split_ess(self.scores[None]))

    def _scored(self, rising: Array, places: NDArray[np.int64]) -> Array:
        """Normal scores, each put in its draw's place. Ties share their mean rank."""
        count = len(rising)
        scores = (_score_table if count <= _TABULATED else _untied_scores)(count).copy()
        if len(tied := np.flatnonzero(rising[1:] == rising[:-1])):
            gaps = np.flatnonzero(tied[1:] - tied[:-1] > 1)
            firsts, lasts = tied[np.append(0, gaps + 1)], tied[np.append(gaps, -1)] + 1
            scores[lasts] = shared = _score((firsts + lasts) / 2 + 1, count)
            scores[tied] = shared.repeat(lasts - firsts)
        placed = np.empty(count)
        placed[places] = scores
        return placed.reshape(self._shape)


def _outwards(rising: Records) -> Records:
    middle = len(rising) // 2
    return np.concatenate([rising[:middle][::-1], rising[middle:]])


def _in_order(values: Array) -> tuple[NDArray[np.int64], Array]:
    """The order that sorts them, and the result. `sort` is several times as fast as `argsort`, so
    each value carries its index in its last bits. Values that differ only there are then mended."""
    bits, spare = values.view(np.int64), (1 << len(values).bit_length()) - 1
    keys = bits ^ ((bits >> 63) & np.iinfo(np.int64).max)  # integers that rise as the values do
    keys &= ~spare
    keys |= np.arange(len(values))
    keys.sort()
    order = keys & spare
    rising = values[order]
    if (rising[1:] < rising[:-1]).any():
        mended = rising.argsort(kind="stable")
        return order[mended], rising[mended]
    return order, rising


def _score(ranks: Array, count: int) -> Array:
    from scipy.special import ndtri

    return ndtri((ranks - 3 / 8) / (count + 1 / 4))


def _untied_scores(count: int) -> Array:
    return _score(np.arange(1.0, count + 1), count)


_score_table = lru_cache(maxsize=2)(_untied_scores)
