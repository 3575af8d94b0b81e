"""A parameter's median and 90% interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.draws.series import Series

_SHARES = np.array([0.05, 0.5, 0.95])
_SORTED_WHOLE = 4_000_000  # draws, above which only those near each quantile are gathered
_PILOT, _NEAR = 100_000, 0.01  # draws that locate a quantile, and six times the error in its share


class Interval(NamedTuple):
    """NaN if there are no draws, or any is missing."""

    q5: float = math.nan
    q50: float = math.nan
    q95: float = math.nan


def interval(series: Series, weights: Array | None = None) -> Interval:
    """As NumPy gives them by default or, with `weights`, by its inverted distribution function."""
    if not series.size or (weights is not None and not weights.any()):
        return Interval()
    if weights is not None:
        values, weights = series.whole().ravel()[weights > 0], weights[weights > 0]
        if np.isnan(values).any():
            return Interval()
        found = np.quantile(values, _SHARES, weights=weights, method="inverted_cdf")
        return Interval(*found.tolist())
    places = (_SHARES * (series.size - 1)).tolist()
    if series.size > _SORTED_WHOLE and (near := _gathered(series, places)):
        return near
    ordered = np.sort(series.whole(), axis=None)
    return Interval() if math.isnan(ordered[-1]) else Interval(*(_at(ordered, it) for it in places))


def _at(ordered: Array, place: float) -> float:
    low, high = float(ordered[math.floor(place)]), float(ordered[math.ceil(place)])
    return low if low == high else low + (high - low) * (place % 1)


def _gathered(series: Series, places: Sequence[float]) -> Interval | None:
    """The same figures in little memory; None if the pilot misplaced one."""
    stride = max(series.size // _PILOT, 1)
    pilot = np.sort(np.concatenate([piece.flat[::stride] for piece in series.pieces()]))
    bands = pilot[(np.add.outer(_SHARES, [-_NEAR, _NEAR]) * len(pilot)).astype(int)]
    below, near = [0] * len(bands), [list[Array]() for _ in bands]
    for piece in series.pieces():
        if np.isnan(piece).any():
            return Interval()
        for at, (low, high) in enumerate(bands):
            below[at] += int(np.count_nonzero(piece < low))
            near[at].append(piece[(piece >= low) & (piece <= high)])
    found = []
    for place, count, pieces in zip(places, below, near, strict=True):
        ordered = np.sort(np.concatenate(pieces))
        if not 0 <= place - count <= len(ordered) - 1:
            return None
        found.append(_at(ordered, place - count))
    return Interval(*found)
