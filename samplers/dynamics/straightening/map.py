"""The map from straightened coordinates to a model's own, as layers that are each one-to-one.

Whatever their numbers, the straightened density is exact. Poor ones cost only speed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array, Density
from samplers.dynamics.straightening import kernels
from samplers.dynamics.straightening.block_layers import SQUARES
from samplers.dynamics.straightening.layers import FIRST_HEAD, FIRST_TAPED, HEAD, TAPED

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
    """`layers` and `block_layers` give each kind's formula."""

    kind: int
    table: Array
    prior: Scaling = Scaling()
    noise: Scaling = Scaling()
    size: int = 1  # the coordinates that a row changes, and begins with
    hubs: tuple[int, ...] = ()
    angle: float = 0.0  # a correlation is the tanh of this multiple of its coordinate

    @property
    def members(self) -> list[int]:
        return self.table[:, : self.size].astype(int).ravel().tolist()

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
    is_noise: bool = False  # the scale is the data's, and the prior's was too slight to be found


@dataclass(frozen=True, eq=False)
class Straightening:
    layers: tuple[Layer, ...] = ()  # from the model's side outward
    hierarchies: tuple[Hierarchy, ...] = ()

    def then(self, layer: Layer, *found: Hierarchy) -> "Straightening":
        return Straightening((*self.layers, layer), (*self.hierarchies, *found))

    @cached_property
    def changed(self) -> set[int]:
        return {at for layer in self.layers for at in layer.members}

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
        first, taped = FIRST_HEAD + HEAD * len(self.layers), FIRST_TAPED
        for kind, table, prior, noise, size, hubs, angle in self.layers:
            first += len(hubs)
            heads += [kind, first, *table.shape, taped, *prior, *noise, size, angle]
            first += table.size
            taped += table.size + TAPED * size * (len(table) + 1) + SQUARES * size**2
        tables = (part for layer in self.layers for part in (layer.hubs, layer.table.ravel()))
        blocks = 0
        if any(layer.hubs for layer in self.layers):
            from samplers.dynamics.straightening.block_kernel import serve  # which compiles it

            blocks = kernels.address_of(serve)
        return np.concatenate([[0.0, first, taped, len(self.layers), blocks, *heads], *tables])
