"""Kernels that call a model through a C address, with no GIL. They compile once for all models.

The functions have BridgeStan's signatures, and return 0 unless the model rejects the point.
"""

import threading
import weakref
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, MATRIX, VECTOR, inlined, kernel
from samplers.core.records import Array

ACCEPTED, REJECTED, FAILED = 0, -1, 2
_MODEL, _VALUE, _GRADIENT = range(3)  # places in `params`

kept = threading.local()  # `error` is what this thread's last call FAILED with


class _Kept(Exception):
    """A kernel can raise only a fixed class, so making this one gives the kept error instead."""

    def __new__(cls, *_: Any) -> Any:
        return kept.error


def params_for(owner: object, model: int, value: int, gradient: int) -> Array:
    """The `params` of these kernels, which keep `owner` alive. A float holds an address exactly."""
    params = np.array([model, value, gradient], dtype=float)
    weakref.finalize(params, lambda _: None, owner).atexit = False
    return params


@intrinsic
def _call(_typing: Any, address: Any, arguments: Any) -> Any:
    """Call a C function that returns an int. Each argument is a bool or an address."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        words = [
            builder.zext(value, ir.IntType(64)) if value.type.width < 64 else value
            for value in cgutils.unpack_tuple(builder, values[1])
        ]
        kind = ir.FunctionType(ir.IntType(32), [word.type for word in words])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), words)

    return types.int32(address, arguments), generate


@intrinsic
def _new_float(_typing: Any) -> Any:
    """The address of a float on the stack."""

    def generate(_context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once(builder, ir.DoubleType()), ir.IntType(64))

    return types.int64(), generate


@intrinsic
def _float_at(_typing: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], ir.DoubleType().as_pointer()))

    return types.float64(address), generate


@inlined
def _outcome(status: int, value: float) -> float:
    if status == FAILED:
        raise _Kept  # through the sampler's kernel too, which ends its batch
    return value if status == ACCEPTED and value < np.inf else -np.inf


@kernel(LOG_VALUE)
def log_value(position: Array, params: Array) -> float:
    out = _new_float()
    arguments = (int(params[_MODEL]), True, True, position.ctypes.data, out, 0)
    status = _call(int(params[_VALUE]), arguments)
    return _outcome(status, _float_at(out))


@kernel(LOG_DENSITY)
def log_density(position: Array, params: Array, gradient: Array) -> float:
    out = _new_float()
    arguments = (
        int(params[_MODEL]),
        True,
        True,
        position.ctypes.data,
        out,
        gradient.ctypes.data,
        0,
    )
    status = _call(int(params[_GRADIENT]), arguments)
    if status != ACCEPTED:
        for i in range(len(gradient)):
            gradient[i] = 0.0
    return _outcome(status, _float_at(out))


@kernel(types.void(types.int64, types.int64, types.int64, MATRIX, MATRIX, VECTOR))
def constrain_rows(
    function: int, model: int, rng: int, points: Array, out: Array, statuses: Array
) -> None:
    for row in range(len(points)):
        arguments = (model, True, True, points[row].ctypes.data, out[row].ctypes.data, rng, 0)
        statuses[row] = _call(function, arguments)


@kernel(types.void(types.int64, types.int64, MATRIX, MATRIX, VECTOR))
def write_rows(function: int, model: int, points: Array, out: Array, statuses: Array) -> None:
    for row in range(len(points)):
        statuses[row] = _call(function, (model, points[row].ctypes.data, out[row].ctypes.data))
