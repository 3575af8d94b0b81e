"""Where a chain starts, or the reason that it cannot."""

import math
from collections.abc import Sequence

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import listed
from samplers.interface import Need
from sim.models.errors import ModelError
from sim.spec import RunSpec
from sim.targets.target import Target

_GRADIENT_TRIES = 100
_STAN_TRIES, _STAN_REACH = 100, 2.0


class StanCannotStart(ModelError):
    """With the `stan` metric, a chain's tries all failed, as Stan's would."""


def start_of(chain: int, spec: RunSpec, target: Target, rng: np.random.Generator) -> Array:
    """In the sampled space."""
    if spec.start is not None:
        return _given(target, spec.start)
    if spec.tuning.in_use.get("metric") == "stan":
        if (found := stan_start(target, rng)) is None:
            raise _stan_cannot_start(chain, target, rng)
        return found
    if (chain or target.start is None) and (point := target.dispersed_start(rng)) is not None:
        if target.source and Need.GRADIENT in spec.tuning.needs:
            return _with_gradient(target, point, rng)
        return point
    if target.start is None:
        raise _no_start(target, rng.uniform(-2.0, 2.0, target.dim))
    return target.sampled(target.start)


def stan_start(target: Target, rng: np.random.Generator) -> Array | None:
    """The first of Stan's tries at which the log density and its gradient are finite, if any."""
    tries = (rng.uniform(-_STAN_REACH, _STAN_REACH, target.dim) for _ in range(_STAN_TRIES))
    return next((point for point in tries if _is_finite(target, point)), None)


def _is_finite(target: Target, point: Array) -> bool:
    assert target.log_density
    value = target.log_density(point, target.params, gradient := np.empty(target.dim))
    return math.isfinite(value) and bool(np.isfinite(gradient).all())


def _stan_cannot_start(chain: int, target: Target, rng: np.random.Generator) -> StanCannotStart:
    cause = (
        f"chain {chain + 1} cannot start as Stan would start it: the log density or its gradient "
        f"is not finite at any of {_STAN_TRIES} points in (−2, 2)"
    )
    fault = target.find_fault(rng.uniform(-_STAN_REACH, _STAN_REACH, target.dim), True)
    if fault is None:
        return StanCannotStart(cause, target.source.file if target.source else "start")
    return StanCannotStart(f"{cause}. {fault.cause}", fault.file, fault.line)


def _given(target: Target, start: Sequence[float]) -> Array:
    if len(start) != (needed := target.declared):
        order = f" ({listed(target.parameters[:needed], 12)})" if target.source else ""
        hint = "; write decimals with a point" if len(start) > needed else ""
        raise InputError(f"start: the target needs {needed} numbers{order}, not {len(start)}{hint}")
    with np.errstate(all="ignore"):
        point = target.sampled(np.array(start))
    if target.source and not np.isfinite(point).all():
        raise InputError("start: it must lie strictly inside the parameters' declared constraints")
    if fault := target.find_fault(point, True):
        raise ModelError(f"the model rejects this start: {fault.cause}", fault.file, fault.line)
    return point


def _with_gradient(target: Target, point: Array, rng: np.random.Generator) -> Array:
    """This start or, if the gradient is not finite there, another."""
    for _ in range(_GRADIENT_TRIES):
        if _is_finite(target, point):
            return point
        if (another := target.dispersed_start(rng)) is not None:
            point = another
    raise _no_start(target, point)


def _no_start(target: Target, point: Array) -> InputError:
    fault = target.find_fault(point, True)
    if fault is None:
        return InputError("start: the density is zero at every point tried; give a start")
    advice = "Declare the bounds that the parameters need, or give a start"
    cause = f"the model rejects every start that was tried: {fault.cause.rstrip('.!')}. {advice}"
    return ModelError(cause, fault.file, fault.line)
