"""What some draws of a model, and its gradients there, say of its shape."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.posterior import spread
from sim.targets.target import Target

MOST_COUPLED = 600  # coordinates, above which the whole Hessian is too dear
_HESSIANS = 5  # draws, over which it is averaged
_STEP = 1e-3  # of a coordinate's sd given the rest, in differences of the gradient


class Survey:
    """All positions are in the sampled space. `chains` are from the run on trial, and may be
    empty; `points` lie where the posterior does, as far as any run could find it."""

    def __init__(self, target: Target, chains: Array, points: Array) -> None:
        self.target, self.chains, self.points = target, chains, points
        self.could_start = chains.size > 0
        self._elements: dict[str, dict[tuple[int, ...], int]] = defaultdict(dict)
        for column, name in enumerate(target.parameters):
            variable, _, indices = name.rstrip("]").partition("[")
            place = tuple(int(each) for each in indices.split(",") if each.isdecimal())
            self._elements[variable][place] = column

    def has(self, variable: str) -> bool:
        """One with no elements is not reported."""
        return variable in self._elements

    def columns(self, variable: str) -> NDArray[np.intp]:
        """Where it is reported, in its own shape."""
        elements = self._elements[variable]
        places = np.array(list(elements), np.intp)
        places -= places.min(axis=0)
        columns = np.empty(places.max(axis=0) + 1, np.intp)
        for place, column in zip(places, elements.values(), strict=True):
            columns[tuple(place)] = column
        return columns

    def coordinates(self, variable: str) -> NDArray[np.intp]:
        """Where a parameter is sampled: in its own shape if each element has its own coordinate."""
        columns, spans = self.columns(variable), self.target.coordinates
        if spans is None:
            return columns
        own = [spans[column] for column in columns.flat]
        if all(len(span) == 1 for span in own):
            return np.reshape([span.start for span in own], columns.shape)
        return np.unique([at for span in set(own) for at in span]).astype(np.intp)

    def values(self, variable: str) -> Array:
        """At each of `points`."""
        return self._reported[:, self.columns(variable)]

    def by_chain(self, variable: str) -> Array:
        return self._reported_chains[:, :, self.columns(variable)]

    def gradient(self, point: Array) -> Array:
        """NaN where there is no density."""
        assert self.target.log_density
        slopes = np.empty(len(point))
        value = self.target.log_density(np.ascontiguousarray(point), self.target.params, slopes)
        return slopes if np.isfinite(value) else np.full(len(point), np.nan)

    def curvature(self, point: Array, direction: Array) -> Array:
        """Minus the Hessian, times a direction."""
        size = (np.abs(direction) / self._steps).max()
        move = direction / size
        return (self.gradient(point - move) - self.gradient(point + move)) * size / 2

    def spaced(self, count: int) -> NDArray[np.intp]:
        """Rows of `points`."""
        return np.unique(np.linspace(0, len(self.points) - 1, count).astype(np.intp))

    @cached_property
    def log_values(self) -> Array:
        return self.target.log_values(self.points)

    @cached_property
    def typical(self) -> Array:
        """The points, those of middling density first."""
        return self.points[np.argsort(np.abs(self.log_values - np.median(self.log_values)))]

    @cached_property
    def spreads(self) -> Array:
        return spread(self.points)

    @cached_property
    def gradients(self) -> Array:
        return np.array([self.gradient(point) for point in self.points])

    @cached_property
    def precision(self) -> Array:
        """Minus the Hessian, as it typically is."""
        axes = np.eye(self.target.dim)
        each = np.array(
            [[self.curvature(point, axis) for axis in axes] for point in self.typical[:_HESSIANS]]
        )
        usable = each[np.isfinite(each).all(axis=(1, 2))]
        mean = usable.mean(axis=0) if len(usable) else axes
        return (mean + mean.T) / 2

    @cached_property
    def _steps(self) -> Array:
        given_rest = 1 / np.nanmedian(np.abs(self.gradients), axis=0)
        least = 1e-9 * np.median(np.abs(self.points), axis=0)
        return np.fmax(_STEP * np.fmin(given_rest, 1.0), least)

    @cached_property
    def _reported(self) -> Array:
        return self.target.reported(self.points)

    @cached_property
    def _reported_chains(self) -> Array:
        return self.target.reported(self.chains)
