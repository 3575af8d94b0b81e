"""The map from straightened coordinates to a model's own, as layers that are each one-to-one.

Whatever their numbers, the straightened density is exact. Poor ones cost only speed.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array, Density
from samplers.dynamics.straightening import kernels
from samplers.dynamics.straightening.layers import FIRST_HEAD, HEAD, TAPED

Indices = NDArray[np.intp]


class Scaling(NamedTuple):
    """A factor exp(power · (x[coordinate] − origin)) in a precision. By default it is 1."""

    coordinate: int = 0
    power: float = 0.0
    origin: float = 0.0


class Part(NamedTuple):
    """Of each member's normal given the rest, at the scale's origin: its precision, and that
    times its mean, as a constant plus a slope in every coordinate."""

    precisions: Array
    constants: Array
    slopes: Array


class Layer(NamedTuple):
    """`layers` and `pair_layers` give each kind's formula."""

    kind: int
    table: Array  # a row for each coordinate that it changes, led by that coordinate's index
    prior: Scaling = Scaling()
    noise: Scaling = Scaling()
    second: Scaling = Scaling()  # of a pair's prior
    correlation: Scaling = Scaling()  # whose exponent is atanh ρ

    def parts(self, dim: int) -> tuple["Part", "Part"]:
        """Of a conditional layer: the data's, and the prior's."""
        own, terms = self.table[:, :5], self.table[:, 5:].reshape(len(self.table), -1, 3)
        rows, slopes = np.arange(len(own))[:, None], np.zeros((len(own), dim, 2))
        np.add.at(slopes, (rows, terms[:, :, 0].astype(np.intp)), terms[:, :, 1:])
        data, prior = (Part(own[:, 1 + it], own[:, 3 + it], slopes[:, :, it]) for it in (0, 1))
        return data, prior


class Hierarchy(NamedTuple):
    """What was found about one array. Indices are those of the sampled coordinates."""

    members: Indices
    scale: int  # the coordinate that sets their spread
    # Those that they are centred on. In a non-centred array: those that they trade off against.
    locations: Indices
    is_centred: bool  # as the model has it
    # For each member, the data's share of its precision. Near 1, centring suits it; near 0, not.
    centredness: Array


@dataclass(frozen=True, eq=False)
class Straightening:
    layers: tuple[Layer, ...] = ()  # from the model's side outward
    hierarchies: tuple[Hierarchy, ...] = ()

    def then(self, layer: Layer, *found: Hierarchy) -> "Straightening":
        return Straightening((*self.layers, layer), (*self.hierarchies, *found))

    @cached_property
    def changed(self) -> set[int]:
        leading = (layer.table[:, 0] for layer in self.layers)
        return {int(at) for at in chain(*leading, *(each.members for each in self.hierarchies))}

    def to_model(self, points: Array) -> Array:
        return self._applied(points, undo=False)

    def to_straight(self, points: Array) -> Array:
        return self._applied(points, undo=True)

    def restore(self, rows: Array) -> Array:
        """`to_model` in place. Returns what the map added to each row's log density."""
        return kernels.apply_to_rows(self._packed, rows, False)

    def density(self, model: Density) -> Density:
        """In the straightened coordinates. The caller keeps the model's own `params` alive."""
        params = np.concatenate([self._packed, model.params])
        params[0] = kernels.address_of(model.function)
        return Density(params, kernels.log_density)

    def _applied(self, points: Array, undo: bool) -> Array:
        moved = np.array(points, float, order="C")
        kernels.apply_to_rows(self._packed, moved.reshape(-1, moved.shape[-1]), undo)
        return moved

    @cached_property
    def _packed(self) -> Array:
        heads: list[float] = []
        first, taped = FIRST_HEAD + HEAD * len(self.layers), 0
        for kind, table, *scalings in self.layers:
            heads += [kind, first, *table.shape, taped, *chain(*scalings)]
            first, taped = first + table.size, taped + table.size + TAPED * (len(table) + 2)
        tables = (layer.table.ravel() for layer in self.layers)
        return np.concatenate([[0.0, first, taped, len(self.layers), *heads], *tables])
