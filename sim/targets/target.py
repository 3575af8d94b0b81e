"""A target as one record. It needs only its parameters and a density; all else is optional."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
from numba import types

from samplers.core.envelope import Envelope
from samplers.core.jit import LOG_VALUE, MATRIX, VECTOR, kernel
from samplers.core.records import Array
from sim.coordinates import Axes
from sim.models.errors import ModelError
from sim.models.source import Source
from sim.targets.truth import UNKNOWN, Truth

if TYPE_CHECKING:
    from pymc import Model

    from sim.targets.robots.plant import Plant

_Found = TypeVar("_Found")
PointFunction = Callable[[Array], Array]  # of an array whose last axis holds the parameters
_START_TRIES = 1000


@dataclass(frozen=True, eq=False)
class Transform:
    """Between the space that a target is sampled in and the one that it is reported in. The two
    may differ in length."""

    to_reported: PointFunction
    to_sampled: PointFunction
    sampled_parameters: tuple[str, ...]
    sampled_view: Array | None = None
    reported_log_density: PointFunction | None = None
    # If reporting takes random numbers: makes one chain's own `to_reported`, given a seed.
    seeded: Callable[[int], PointFunction] | None = None


@dataclass(frozen=True, eq=False)
class Target:
    """`parameters`, `start` and `view` are in the reported space; kernels use the sampled one."""

    parameters: tuple[str, ...]
    log_value: Callable[[Array, Array], float]  # a `LOG_VALUE` kernel
    log_density: Callable[[Array, Array, Array], float] | None = None  # a `LOG_DENSITY` kernel
    params: Array = field(default_factory=lambda: np.zeros(0))
    start: Array | None = None
    view: Array | None = None  # a row of (low, high) for each parameter
    find_truth: Callable[["Target"], Truth] = lambda _: UNKNOWN
    find_envelope: Callable[["Target"], Envelope] | None = None
    unit: str = ""
    log_prior: PointFunction | None = None  # the rest of the log density is the likelihood
    prior_sd: float | None = None  # if the prior is a normal at the origin of the sampled space
    # If the target itself is one: its precision matrix, or one row for a diagonal one.
    precision: Array | None = None
    log_marginal: PointFunction | None = None  # of any two parameters, above two dimensions
    vectorised: PointFunction | None = None  # a faster `log_values`, for rows of points
    transform: Transform | None = None
    plant: "Plant | None" = None  # a robot's, for drawing its rollouts
    source: Source | None = None  # of a user's own model
    constants_dropped: bool = False  # then the density's area is not the model's evidence
    gradient_notice: str = ""  # what to tell whoever uses the gradient, if it is not exact
    printed: Sequence[str] = ()  # the first lines that the model has printed; it may grow
    # The declared parameters come first, then what follows from them, then what is `generated`.
    # For each declared one: the sampled coordinates that set it. By default, one each, in order.
    coordinates: tuple[range, ...] | None = None
    generated: int = 0
    bounds: Array | None = None  # (low, high) as declared for each declared one; NaN if not known
    # Why a point of the sampled space cannot be used. Asking for the line too can take a second.
    find_fault: Callable[[Array, bool], ModelError | None] = lambda point, with_line: None
    axes: Axes = field(default_factory=dict)  # its arrays' named dimensions and coordinates
    pymc_model: "Model | None" = None  # that it was built from
    _found: dict[str, object] = field(default_factory=dict, init=False, repr=False)
    _lock: "threading.RLock" = field(default_factory=threading.RLock, init=False, repr=False)

    @property
    def sampled_parameters(self) -> tuple[str, ...]:
        return self.transform.sampled_parameters if self.transform else self.parameters

    @property
    def dim(self) -> int:
        """Of the sampled space."""
        return len(self.sampled_parameters)

    @property
    def declared(self) -> int:
        """How many of `parameters` are neither transformed nor generated."""
        return len(self.parameters if self.coordinates is None else self.coordinates)

    @property
    def sampled_view(self) -> Array | None:
        return self.transform.sampled_view if self.transform else self.view

    @property
    def truth(self) -> Truth:
        """Worked out on first use, which can take a second."""
        return self._once("truth", self.find_truth)

    @property
    def envelope(self) -> Envelope | None:
        """Worked out on first use, which can take a second."""
        return self._once("envelope", self.find_envelope) if self.find_envelope else None

    def log_values(self, points: Array) -> Array:
        """The log density at many points of the sampled space; −inf where it is undefined."""
        rows = np.array(points, dtype=float, order="C").reshape(-1, self.dim)
        if self.vectorised:
            values = self.vectorised(rows)
        else:
            values = np.empty(len(rows))
            _evaluate_rows(self.log_value, self.params, rows, values)
        return np.where(np.isfinite(values), values, -np.inf).reshape(np.shape(points)[:-1])

    def dispersed_start(self, rng: np.random.Generator) -> Array | None:
        """A random point of the sampled space at which the density is positive, if one is found:
        in the middle of the view or, without one, in (−2, 2)."""
        view = self.sampled_view
        for _ in range(_START_TRIES):
            if view is None:
                point = rng.uniform(-2.0, 2.0, self.dim)
            else:
                point = view[:, 0] + (view[:, 1] - view[:, 0]) * rng.uniform(0.2, 0.8, self.dim)
            if np.isfinite(self.log_value(point, self.params)):
                return point
        return None

    def rejection(self, point: Array) -> str:
        """The model's own reason for rejecting a point of the sampled space, if it has one."""
        fault = self.find_fault(point, False)
        return fault.cause if fault else ""

    def reported(self, positions: Array) -> Array:
        return self.transform.to_reported(positions) if self.transform else positions

    def sampled(self, positions: Array) -> Array:
        return self.transform.to_sampled(positions) if self.transform else positions

    def _once(self, name: str, find: Callable[["Target"], _Found]) -> _Found:
        if name not in self._found:
            with self._lock:
                if name not in self._found:
                    self._found[name] = find(self)
        return cast(_Found, self._found[name])


@kernel(types.void(types.FunctionType(LOG_VALUE), VECTOR, MATRIX, VECTOR))
def _evaluate_rows(
    log_value: Callable[[Array, Array], float], params: Array, points: Array, out: Array
) -> None:
    for row in range(len(points)):
        out[row] = log_value(points[row], params)
