"""The map in compiled code. It travels as one array, so that it can be a density's `params`:

the address of the model's kernel, where its params begin, the tape's length, the layers' count,
the address of `block_kernel`; a `HEAD` for each layer, from the model's side outward; their hubs
and tables; the model's params.
"""

import math
from functools import lru_cache

import numpy as np
from numba import types
from numba.extending import intrinsic

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, MATRIX, VECTOR, inlined, kernel
from samplers.core.mass_matrix import copy, dot
from samplers.core.records import Array, LogDensity
from samplers.dynamics.straightening.layers import (
    BLOCK,
    CONDITIONAL,
    FIRST_HEAD,
    FORWARD,
    HEAD,
    PULL,
    SKEW,
    UNDO,
    WHITEN,
    conditional,
    pull_conditional,
    pull_skew,
    rotate,
    skew,
)

_ADDRESS, _INNER, _TAPE, _LAYERS, _BLOCKS = range(FIRST_HEAD)


@intrinsic
def _call(_typing, address, position, params, gradient):  # type: ignore[no-untyped-def]
    """Call a `LOG_DENSITY` kernel as Numba would, so that a model's exception passes through."""

    def generate(context, builder, _signature, values):  # type: ignore[no-untyped-def]
        convention, kinds = context.call_conv, (LOG_DENSITY.return_type, LOG_DENSITY.args)
        function = builder.inttoptr(values[0], convention.get_function_type(*kinds).as_pointer())
        status, value = convention.call_function(builder, function, *kinds, values[1:])
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return value

    return types.float64(types.int64, *LOG_DENSITY.args), generate


@inlined
def _blocks(packed: Array, number: int, values: Array, tape: Array, way: int) -> float:
    tape[0], tape[1] = number, way
    return _call(int(packed[_BLOCKS]), values, packed, tape)


@inlined
def _apply(packed: Array, x: Array, tape: Array, undo: bool) -> float:
    """Take x to the model's space and return the log Jacobian, up to a constant; or `undo` that."""
    total, count = 0.0, int(packed[_LAYERS])
    for step in range(count):
        number = step if undo else count - 1 - step
        kind = packed[FIRST_HEAD + HEAD * number]
        if kind == CONDITIONAL:
            total += conditional(packed, number, x, tape, undo)
        elif kind == SKEW:
            total += skew(packed, number, x, tape, undo)
        elif kind in (BLOCK, WHITEN):
            total += _blocks(packed, number, x, tape, UNDO if undo else FORWARD)
        else:
            rotate(packed, number, x, tape, UNDO if undo else FORWARD)
    return total


@kernel(LOG_DENSITY, _nrt=True)
def log_density(position: Array, packed: Array, gradient: Array) -> float:
    work = np.empty(len(position) + int(packed[_TAPE]))  # threads may share one map
    x, tape = work[: len(position)], work[len(position) :]
    copy(position, x)
    log_jacobian = _apply(packed, x, tape, False)
    if not math.isfinite(log_jacobian + dot(x, x)):
        gradient[:] = 0.0
        return -math.inf
    value = _call(int(packed[_ADDRESS]), x, packed[int(packed[_INNER]) :], gradient)
    for number in range(int(packed[_LAYERS])):
        kind = packed[FIRST_HEAD + HEAD * number]
        if kind == CONDITIONAL:
            pull_conditional(packed, number, tape, gradient)
        elif kind == SKEW:
            pull_skew(packed, number, tape, gradient)
        elif kind in (BLOCK, WHITEN):
            _blocks(packed, number, gradient, tape, PULL)
        else:
            rotate(packed, number, gradient, tape, PULL)
    return value + log_jacobian


@kernel(LOG_VALUE, _nrt=True)
def log_value(position: Array, packed: Array) -> float:
    return log_density(position, packed, np.empty(len(position)))


@kernel(VECTOR(VECTOR, MATRIX, types.boolean), _nrt=True)
def apply_to_rows(packed: Array, rows: Array, undo: bool) -> Array:
    tape, log_jacobians = np.empty(int(packed[_TAPE])), np.empty(len(rows))
    for row in range(len(rows)):
        log_jacobians[row] = _apply(packed, rows[row], tape, undo)
    return log_jacobians


@kernel(MATRIX(types.int64, VECTOR, MATRIX), _nrt=True)
def gradients_at(address: int, params: Array, points: Array) -> Array:
    out = np.empty(points.shape)
    for row in range(len(points)):
        if not math.isfinite(_call(address, points[row], params, out[row])):
            out[row] = math.nan
    return out


@lru_cache(maxsize=16)
def address_of(function: LogDensity) -> int:
    """Passing the kernel itself costs as much as 50 gradients of a small model."""
    compiled = function.get_compile_result(LOG_DENSITY)  # type: ignore[attr-defined]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
