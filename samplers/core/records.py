"""The data that kernels work on: NumPy records for scalars, named tuples for arrays."""

import math
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Record = Any  # one row of a structured array, which kernels change in place
Records = NDArray[Any]
LogDensity = Callable[[Array, Array, Array], float]  # position, params, gradient_out

NO_LIMIT = 2**62
_CACHE_LINE = 128  # bytes


def record(*parts: Mapping[str, str], **fields: str) -> np.dtype[Any]:
    """A record of the shared `parts` and a sampler's own `fields`, the widest first."""
    merged = {name: kind for part in (*parts, fields) for name, kind in part.items()}
    ordered = sorted(merged.items(), key=lambda field: -np.dtype(field[1]).itemsize)
    return np.dtype((np.record, ordered), align=True)


def zeros(*shape: int, dtype: Any = float) -> Any:
    """Zeros on cache lines of their own. Small arrays are otherwise packed together, and two
    threads that write to neighbours slow each other down."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 2 * _CACHE_LINE, np.uint8)
    first = -room.ctypes.data % _CACHE_LINE
    return room[first : first + size].view(dtype).reshape(shape)


def filled(dtype: np.dtype[Any], **values: Any) -> Record:
    row = zeros(1, dtype=dtype)[0]
    for name, value in values.items():
        row[name] = value
    return row


# The part of a state record that every kernel has. `spent` is the evaluations since the last draw.
COUNTS = {"iteration": "i8", "log_density": "f8", "evaluations": "i8", "spent": "i8", "failed": "?"}


class Event(IntEnum):
    """The events that the shared parts of a kernel note. A sampler's own count from `OWN`."""

    START = 0  # state 0 is ready; with a momentum, `weight` is what energies are weighed against
    PROPOSE = 1  # state `index` is proposed
    LEAPFROG = 2  # state `index` is made; `weight` is its log weight; `outcome`: it diverged
    ACCEPT = 3  # state `index` is tested; `weight` is the log ratio; `outcome`: accepted
    FINISH = 4  # state `index` is the draw


OWN = 10

EVENT = record(
    dict.fromkeys(("kind", "index", "other", "left", "right"), "i8"),
    dict.fromkeys(("weight", "probability", "uniform", "left_product", "right_product"), "f8"),
    outcome="?",
)
PROGRESS = record(
    dict.fromkeys(("rows", "events", "evaluation_limit", "next_clock_check"), "i8"),
    dict.fromkeys(("began", "time_limit", "seconds", "uniform"), "f8"),
)


class Density(NamedTuple):
    params: Array
    function: Callable[..., float]  # a `LogDensity`, or one with no gradient


class Metric(NamedTuple):
    """M⁻¹ = LLᵀ. `inverse_mass` and `factor` have one row each if diagonal, and D rows if dense.

    A diagonal σ² may be stretched by λ along orthonormal directions U, which makes it low-rank:
    M⁻¹ = σ(I + U(λ − 1)Uᵀ)σ, and L = σ(I + U(√λ − 1)Uᵀ).
    """

    inverse_mass: Array
    factor: Array
    axes: Array = np.zeros((0, 0))  # a row of σu for each direction
    stretches: Array = np.zeros(0)

    @classmethod
    def of(cls, scales: Array, directions: Array, stretches: Array) -> "Metric":
        return cls(scales[None] ** 2, scales[None], directions * scales, stretches)

    def velocity(self, momentum: Array) -> Array:
        if len(self.factor) > 1:
            return self.inverse_mass @ momentum
        return self.factor[0] * self._stretched(self.factor[0] * momentum, 1.0)

    def spread(self, noise: Array) -> Array:
        """Lz, which is the velocity that standard normals z give."""
        if len(self.factor) > 1:
            return self.factor @ noise
        return self.factor[0] * self._stretched(noise, 0.5)

    def whiten(self, velocity: Array) -> Array:
        if len(self.factor) > 1:
            return np.linalg.solve(self.factor, velocity).astype(float)
        return self._stretched(velocity / self.factor[0], -0.5)

    def block(self, indices: list[int]) -> Array:
        """The rows and columns of M⁻¹ for those coordinates."""
        if len(self.factor) > 1:
            return self.inverse_mass[np.ix_(indices, indices)]
        axes = self._axes[:, indices]
        return np.diag(self.inverse_mass[0, indices]) + (axes.T * (self.stretches - 1)) @ axes

    @property
    def variances(self) -> Array:
        """The diagonal of M⁻¹."""
        if len(self.factor) > 1:
            return self.inverse_mass.diagonal()
        return self.inverse_mass[0] + (self.stretches - 1) @ self._axes**2

    @property
    def _axes(self) -> Array:
        return self.axes.reshape(len(self.stretches), self.factor.shape[1])

    def _stretched(self, vector: Array, power: float) -> Array:
        directions = self._axes / self.factor[0]
        return vector + ((self.stretches**power - 1) * (directions @ vector)) @ directions


class Windows(NamedTuple):
    """The stretches of warm-up from which the metric is learnt."""

    edges: NDArray[np.int64]  # window k covers iterations edges[k] to edges[k + 1]
    means: Array  # running means of the position and of the gradient
    scatter: Array  # summed products of the position's deviations, shaped as the metric
    gradient_scatter: Array
    history: Array  # the diagonal of M⁻¹ after each window


# `stiffness` is the highest frequency that the path met.
VISIT = record(stiffness="f8", log_density="f8", evaluations="f8")


class Visits(NamedTuple):
    """What the warm-up of `auto` or `low-rank` has seen, at every `stride`-th iteration. A row is
    written once, so the copies of a chain share these arrays."""

    stride: int
    position: Array
    gradient: Array
    is_new: NDArray[np.bool_]  # whether the chain moved
    paths: Records  # a `VISIT` each

    def kept_before(self, iteration: float) -> int:
        return math.ceil(iteration / self.stride)


class ChainState(NamedTuple):
    """What one transition hands to the next, in a sampler that learns a step and a metric."""

    state: Record
    position: Array
    gradient: Array
    metric: Metric
    windows: Windows
    visits: Visits = Visits(
        1, np.zeros((0, 0)), np.zeros((0, 0)), np.zeros(0, bool), np.zeros(0, VISIT)
    )


class Points(NamedTuple):
    """The states of one transition, in a sampler that has no momentum."""

    position: Array
    log_density: Array


class Batch(NamedTuple):
    """One call of a kernel: where its draws go and when it must return."""

    progress: Record
    positions: Array
    draws: Records
    noise: Array  # D standard normals for the transition in hand
    script: Array  # if it has rows, each gives a transition its D normals and its uniform
    events: Records  # if it has rows, the recorder is on
