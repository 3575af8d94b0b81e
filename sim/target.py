"""A target as one record, and building one from its settings."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numba import types

from samplers.envelope import Envelope
from samplers.jit import LOG_VALUE, MATRIX, VECTOR, kernel
from samplers.records import Array
from sim.registry import TARGETS
from sim.spec import TargetSpec
from sim.truth import Truth

PointFunction = Callable[[Array], Array]  # of an array whose last axis holds the parameters


@dataclass(frozen=True)
class Transform:
    """Between the space that a target is sampled in and the one that it is reported in."""

    to_reported: PointFunction
    to_sampled: PointFunction
    reported_log_density: PointFunction
    sampled_parameters: tuple[str, ...]
    sampled_view: Array


@dataclass(frozen=True, eq=False)
class Target:
    """`start` and `view` are in the reported space; the kernels work in the sampled one."""

    parameters: tuple[str, ...]
    log_density: Callable[[Array, Array, Array], float]  # a `LOG_DENSITY` kernel
    log_value: Callable[[Array, Array], float]  # a `LOG_VALUE` kernel
    start: Array
    view: Array  # a row of (low, high) for each parameter
    find_truth: Callable[["Target"], Truth]
    find_envelope: Callable[["Target"], Envelope]
    params: Array = field(default_factory=lambda: np.zeros(0))
    unit: str = ""
    log_prior: PointFunction | None = None  # the rest of the log density is the likelihood
    log_marginal: PointFunction | None = None  # of any two parameters, above two dimensions
    vectorised: PointFunction | None = None  # a faster `log_values`, for rows of points
    transform: Transform | None = None
    plant: Any = None  # a robot's `sim.robots.plant.Plant`, for drawing its rollouts
    _found: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _lock: Any = field(default_factory=threading.RLock, init=False, repr=False)

    @property
    def dim(self) -> int:
        return len(self.parameters)

    @property
    def truth(self) -> Truth:
        """Worked out on first use, which can take a second."""
        return self._once("truth", self.find_truth)

    @property
    def envelope(self) -> Envelope:
        """Worked out on first use, which can take a second."""
        return self._once("envelope", self.find_envelope)

    def log_values(self, points: Array) -> Array:
        """The log density at many points of the sampled space; −inf where it is undefined."""
        rows = np.array(points, dtype=float, order="C").reshape(-1, self.dim)
        if self.vectorised:
            values = self.vectorised(rows)
        else:
            values = np.empty(len(rows))
            _evaluate_rows(self.log_value, self.params, rows, values)
        return np.where(np.isfinite(values), values, -np.inf).reshape(np.shape(points)[:-1])

    def reported(self, positions: Array) -> Array:
        return self.transform.to_reported(positions) if self.transform else positions

    def sampled(self, positions: Array) -> Array:
        return self.transform.to_sampled(positions) if self.transform else positions

    @property
    def sampled_view(self) -> Array:
        return self.transform.sampled_view if self.transform else self.view

    def _once(self, name: str, find: Callable[["Target"], Any]) -> Any:
        if name not in self._found:
            with self._lock:
                if name not in self._found:
                    self._found[name] = find(self)
        return self._found[name]


@kernel(types.void(types.FunctionType(LOG_VALUE), VECTOR, MATRIX, VECTOR))
def _evaluate_rows(log_value: Any, params: Array, points: Array, out: Array) -> None:
    for row in range(len(points)):
        out[row] = log_value(points[row], params)


def build_target(spec: TargetSpec) -> Target:
    """The target that `spec` describes. The first use of each compiles it."""
    return _build(spec.target, **spec.target_options)


@lru_cache(maxsize=32)
def _build(name: str, **options: Any) -> Target:
    return resolve_name(TARGETS[name].builder)(**options)
