"""Where the parts of a density peak or vanish, which is where its modes, ridges and edges lie.

The exponent of a mixture's component leads to that component from anywhere, even where the others
drown it out, so the mode is found however narrow and far it is.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.targets.plane.lines import Indices, OnLines, crests

_FURTHER = 2.0**20


class Part(NamedTuple):
    evaluate: Callable[[Array, Array], Array]  # of x and y, which broadcast
    axes: tuple[int, ...]  # that it depends on


class Landmarks:
    def __init__(self, parts: Sequence[Part], peaks: Array) -> None:
        self._joint = [part for part in parts if len(part.axes) > 1]
        self._fixed = [
            _distinct(
                [_on_lines(part, axis, np.zeros(1), 4) for part in parts if part.axes == (axis,)]
            )
            for axis in range(2)
        ]
        summits = np.vstack([np.zeros((0, 2)), *map(_summits, self._joint)])
        self.of_axis = [_distinct([self._fixed[axis], summits[:, axis]]) for axis in range(2)]
        self._peaks = peaks[:6]

    def along(self, axis: int, others: Array) -> Array:
        """A row of landmarks, padded with NaN, for each line along `axis` through `others`."""
        fixed = _distinct([self._fixed[axis], self._peaks[:, axis]])
        moving = [_on_lines(part, axis, others, 2) for part in self._joint]
        return np.hstack([np.tile(fixed, (len(others), 1)), *moving])

    def across(self, axis: int) -> Array:
        """The landmarks of an axis's marginal."""
        return _distinct([self.of_axis[axis], self._peaks[:, axis]])


def distant(parts: Sequence[Part]) -> list[Array]:
    """Each axis's landmarks, from a search that reaches `_FURTHER` times as far."""

    def shrunk(part: Part) -> Part:
        return Part(lambda x, y: part.evaluate(_FURTHER * x, _FURTHER * y), part.axes)

    return [_FURTHER * each for each in Landmarks([*map(shrunk, parts)], np.zeros((0, 2))).of_axis]


def _distinct(groups: list[Array]) -> Array:
    places = np.concatenate([np.zeros(0), *(group.ravel() for group in groups)])
    return np.unique(places[np.isfinite(places)])


def _two_ways(part: Part, axis: int, others: Array, for_zeros: Indices) -> OnLines:
    """The part itself on some lines, and on the rest minus its size, which peaks at its zeros."""

    def function(line: Indices, along: Array) -> Array:
        values = part.evaluate(*((others[line], along) if axis else (along, others[line])))
        return np.where(for_zeros[line], -np.abs(values), values)

    return function


def _on_lines(part: Part, axis: int, others: Array, most: int) -> Array:
    count = 2 * len(others)
    function = _two_ways(part, axis, np.repeat(others, 2), np.arange(count) % 2)
    return crests(function, count, most)[0].reshape(len(others), -1)


def _summits(part: Part) -> Array:
    """Points where a part of both x and y peaks, or is nearest to zero."""

    def best_in_y(way: Indices, x: Array) -> tuple[Array, Array]:
        ways, xs = np.broadcast_arrays(way, x)
        places, heights = crests(_two_ways(part, 1, xs.ravel(), ways.ravel()), xs.size, 1)
        return places.reshape(xs.shape), heights.reshape(xs.shape)

    x = crests(lambda way, x: best_in_y(way, x)[1], 2, 2)[0]
    points = np.stack([x, best_in_y(np.arange(2)[:, None], x)[0]], axis=-1).reshape(-1, 2)
    return points[np.isfinite(points).all(axis=1)]
