"""Bulk ESS and R-hat, which are those of the normal scores of the draws' ranks."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.diagnostics.bulk.ess import split, split_ess

_TABULATED = 500_000  # the most draws whose normal scores are kept for the next parameter


class Ranked:
    """One parameter's chains, each split in two, and ranked together."""

    def __init__(self, draws: Array) -> None:
        halves = split(draws)
        self._shape = halves.shape
        self._order = halves.argsort(axis=None)
        self._sorted = halves.ravel()[self._order]

    def bulk_ess(self) -> float:
        return split_ess(self._scores)

    def r_hat(self) -> float:
        """The worse of that for the ranks, and that for the ranks of distances from the median."""
        middle = len(self._sorted) // 2
        distances = np.abs(self._sorted - (self._sorted[middle - 1] + self._sorted[middle]) / 2)
        # Both sides then rise, and a stable sort only has to merge them.
        outwards = np.concatenate([np.arange(middle - 1, -1, -1), np.arange(middle, 2 * middle)])
        order = outwards[distances[outwards].argsort(kind="stable")]
        folded = self._scored(distances[order], self._order[order])
        return max(_r_hat(self._scores), _r_hat(folded))

    @cached_property
    def _scores(self) -> Array:
        return self._scored(self._sorted, self._order)

    def _scored(self, rising: Array, places: NDArray[np.intp]) -> Array:
        """Normal scores, each put in its draw's place. Ties share their mean rank."""
        count = len(rising)
        edges = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1], [True]]))
        doubled = edges[:-1] + edges[1:] + 1
        shared = _score_table(count)[doubled] if count <= _TABULATED else _score(doubled / 2, count)
        scores = np.empty(count)
        scores[places] = shared if len(shared) == count else shared.repeat(edges[1:] - edges[:-1])
        return scores.reshape(self._shape)


def _score(ranks: Array, count: int) -> Array:
    from scipy.special import ndtri

    return ndtri((ranks - 3 / 8) / (count + 1 / 4))


@lru_cache(maxsize=2)
def _score_table(count: int) -> Array:
    """By twice the rank."""
    return _score(np.arange(2 * count + 1) / 2, count)


def _r_hat(halves: Array) -> float:
    length = halves.shape[1]
    between, within = halves.mean(axis=1).var(ddof=1), halves.var(axis=1, ddof=1).mean()
    with np.errstate(all="ignore"):
        return float(np.sqrt(between / within + (length - 1) / length))
