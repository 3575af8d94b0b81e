"""Bounded functions of a point whose means a right sampler keeps, and what a shift in each means.

Most are of normal scores, so that one set serves a target of any scale, skew or tails.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from samplers.core.records import Array

Kind = Literal["variance", "mean", "correlation", "end", "centre", "density", "spread of density"]

_CLIP = 3.0  # in scores; further out, a few draws would decide a mean
_KNOTS = np.linspace(-_CLIP, _CLIP, 61)
_QUARTILE = 0.6745
_ENDS = {0.05: 1.645, 0.01: 2.326}  # the shares at each end that are looked at, and their scores
_MOST_ENDS, _MOST_PAIRS = 12, 66  # coordinates and pairs with features of their own: all, to 12-D
_BATCHES = 200  # of the true draws, from whose means their error is taken
_NUMBERS_AT_ONCE = 1_000_000
_CONSTANT = 1e-9  # an sd below which a feature is rounding, as log f's is on a flat target


class Feature(NamedTuple):
    kind: Kind
    about: tuple[int, ...] = ()  # the coordinates; none if it is of all together
    share: float = 0.0  # of an end: negative for the lower


class Features:
    def __init__(
        self, names: tuple[str, ...], draws: Array, log_values: Callable[[Array], Array]
    ) -> None:
        from scipy.special import ndtr

        self._names, self._log_values, dim = names, log_values, len(names)
        self.heights = log_values(draws)
        some = slice(None, None, max(1, draws.size // _NUMBERS_AT_ONCE))
        self._knots = np.quantile(np.c_[draws[some], self.heights[some]], ndtr(_KNOTS), axis=0).T
        self._correlations = np.atleast_2d(np.corrcoef(self._scores(draws[some]).T))
        first, second = np.triu_indices(dim, 1)
        strongest = np.argsort(-np.abs(self._correlations[first, second]))[:_MOST_PAIRS]
        self._pairs = first[strongest], second[strongest]
        self._ended = np.unique(np.linspace(0, dim - 1, _MOST_ENDS).round().astype(int))
        ends = [side * share for share in _ENDS for side in (-1, 1)]
        self.all = [
            *(Feature("mean", (at,)) for at in range(dim)),
            *(Feature("variance", (at,)) for at in range(dim)),
            *(Feature("correlation", pair) for pair in zip(*self._pairs, strict=True)),
            *(Feature("end", (at,), share) for share in ends for at in self._ended),
            *(Feature(kind) for kind in ("variance", "centre", "density", "spread of density")),
        ]
        batches = np.array_split(np.arange(len(draws)), _BATCHES)
        each = (self.of(draws[rows], self.heights[rows]) for rows in batches)
        moments = np.array([(it.mean(0), it.var(0), it.min(0), it.max(0)) for it in each])
        means, variances, lows, highs = moments.swapaxes(0, 1)
        self.means, self.sds = means.mean(axis=0), np.sqrt(variances.mean(0) + means.var(axis=0))
        self.reaches = np.maximum(highs.max(axis=0) - self.means, self.means - lows.min(axis=0))
        self.sds[self.sds < _CONSTANT] = 1.0
        self.errors = means.std(axis=0, ddof=1) / np.sqrt(_BATCHES)
        self.ess = float(1 / max(((self.errors / self.sds) ** 2).max(), 1 / len(draws)))
        self.scales = np.subtract(*np.quantile(draws[some], [0.75, 0.25], axis=0)) / (2 * _QUARTILE)

    def of(self, points: Array, heights: Array) -> Array:
        """A last axis of features, for one of coordinates."""
        scores, (first, second) = self._scores(points), self._pairs
        squares, height = scores**2, np.interp(heights, self._knots[-1], _KNOTS)
        # So made, a product is blind to a change of scale, and sharp where the correlation is high.
        products = scores[..., first] * scores[..., second]
        products -= (
            self._correlations[self._pairs] * (squares[..., first] + squares[..., second]) / 2
        )
        ends = [side * scores[..., self._ended] > at for at in _ENDS.values() for side in (-1, 1)]
        whole = [squares.mean(axis=-1), (np.abs(scores) < _QUARTILE).mean(axis=-1)]
        whole += [height, height**2]
        return np.concatenate([scores, squares, products, *ends, np.stack(whole, axis=-1)], axis=-1)

    def _scores(self, points: Array) -> Array:
        columns = zip(np.moveaxis(points, -1, 0), self._knots, strict=False)
        return np.stack([np.interp(values, knots, _KNOTS) for values, knots in columns], axis=-1)

    def describe(self, at: int, shift: float) -> str:
        kind, about, share = self.all[at]
        named = " and ".join(self._names[each] for each in about)
        way = "high" if shift > 0 else "low"
        if kind == "mean":
            size = f"{abs(shift):.2g}" if abs(shift) < _CLIP - 1 else f"over {_CLIP - 1:g}"
            return f"the mean of {named} is {size} sd too {way}"
        if kind == "variance":
            size = (
                f"{abs(shift):.{int(abs(shift) < 0.095)}%} too {'large' if shift > 0 else 'small'}"
            )
            return f"the variance of {named} is {size}" if named else f"the variance is {size}"
        if kind == "correlation":
            truth = round(self._correlations[about], 2) + 0
            return (
                f"the correlation of {named} is {abs(shift):.2g} too {way} (it should be {truth})"
            )
        seen = max(self.means[at] + shift, 0.0)
        if kind == "end":
            cut = np.interp(np.copysign(_ENDS[abs(share)], share), _KNOTS, self._knots[about[0]])
            place = f"{named} {'<' if share < 0 else '>'} {cut:.3g}"
            return f"{seen:.1%} of the draws have {place}, where {abs(share):.0%} should"
        if kind == "centre":
            return f"{seen:.1%} of the draws lie in the middle half of the mass"
        if kind == "density":
            return f"the mean log density of the draws is too {way}"
        return f"the density at the draws varies too {'much' if shift > 0 else 'little'}"
