"""The map in compiled code. It travels as one array, so that it can be a density's `params`:

the address of the model's kernel, where its params begin, the tape's length, the layers' count;
a `HEAD` for each layer, from the model's side outward; each layer's table; the model's params.
"""

import math
from functools import lru_cache

import numpy as np
from numba import types
from numba.extending import intrinsic

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, MATRIX, VECTOR, inlined, kernel
from samplers.core.mass_matrix import copy, dot
from samplers.core.records import Array, LogDensity

CONDITIONAL, SKEW, ROTATION = range(3)
_ADDRESS, _INNER, _TAPE, _LAYERS, FIRST_HEAD = range(5)
# A head: kind, where its table begins, rows, columns, its place on the tape, and two `Scaling`s.
HEAD, _PRIOR, _NOISE = 11, 5, 8
TAPED = 3  # the numbers that a row leaves on the tape, as does a layer itself
_OWN, _TERM = 5, 3  # a conditional's row: member, a, k, b, d; and then parent, c, e for each term
_FLUSH = 1e100  # a running product saves a logarithm for each row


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
def _at(number: float) -> int:
    return np.uint64(np.int64(number))  # type: ignore[return-value]  # so that it cannot wrap round


@inlined
def _layer(packed: Array, number: int) -> tuple[Array, int, int, int, int]:
    head = packed[FIRST_HEAD + HEAD * number :]
    return head, int(head[1]), int(head[2]), int(head[3]), int(head[4])


@inlined
def _factor(scaling: Array, x: Array) -> float:
    return math.exp(scaling[1] * (x[_at(scaling[0])] - scaling[2]))


@inlined
def _conditional(packed: Array, number: int, x: Array, tape: Array, undo: bool) -> float:
    """x = μ + z / √λ, where λ = a·v + k·w and λμ = (b + c·m)·v + (d + e·m)·w. The m are the
    parents, v goes with the data's noise and w with the prior's scale."""
    head, first, rows, columns, taped = _layer(packed, number)
    w, v, total, product = _factor(head[_PRIOR:], x), _factor(head[_NOISE:], x), 0.0, 1.0
    tape[taped + TAPED * rows], tape[taped + TAPED * rows + 1] = w, v
    for i in range(rows):
        row, kept = packed[_at(first + i * columns) :], tape[_at(taped + TAPED * i) :]
        member, a, k, by_data, by_prior = _at(row[0]), row[1], row[2], row[3], row[4]
        for term in range(_OWN, columns, _TERM):
            parent = x[_at(row[_at(term)])]
            by_data += row[_at(term + 1)] * parent
            by_prior += row[_at(term + 2)] * parent
        variance = 1.0 / (a * v + k * w)
        mean, sd = (v * by_data + w * by_prior) * variance, math.sqrt(variance)
        offset = x[member] * sd
        x[member] = (x[member] - mean) / sd if undo else mean + offset
        midway = mean + offset / 2
        kept[0], kept[1], kept[2] = sd, by_prior - k * midway, by_data - a * midway  # λ ∂x/∂(w, v)
        product *= sd
        if not 1 / _FLUSH < product < _FLUSH:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@inlined
def _pull_conditional(packed: Array, number: int, tape: Array, gradient: Array) -> None:
    head, first, rows, columns, taped = _layer(packed, number)
    w, v, by_w, by_v = tape[taped + TAPED * rows], tape[taped + TAPED * rows + 1], 0.0, 0.0
    for i in range(rows):
        row, kept = packed[_at(first + i * columns) :], tape[_at(taped + TAPED * i) :]
        member, sd = _at(row[0]), kept[0]
        gradient[member] *= sd
        pull = gradient[member] * sd
        by_w += pull * kept[1] - row[2] * sd * sd / 2
        by_v += pull * kept[2] - row[1] * sd * sd / 2
        for term in range(_OWN, columns, _TERM):
            slope = v * row[_at(term + 1)] + w * row[_at(term + 2)]
            gradient[_at(row[_at(term)])] += pull * slope
    gradient[_at(head[_PRIOR])] += head[_PRIOR + 1] * w * by_w
    gradient[_at(head[_NOISE])] += head[_NOISE + 1] * v * by_v


@inlined
def _skew(packed: Array, number: int, x: Array, tape: Array, undo: bool) -> float:
    """x = centre + width · (z − β√(1 + z²)), whose slope runs from 1 + β down to 1 − β."""
    _, first, rows, columns, taped = _layer(packed, number)
    total = 0.0
    for i in range(rows):
        row = packed[first + i * columns :]
        member, centre, width, beta = _at(row[0]), row[1], row[2], row[3]
        z = x[member]
        root = math.sqrt(1.0 + z * z)
        x[member], slope = centre + width * (z - beta * root), width * (1.0 - beta * z / root)
        if undo:
            u = (z - centre) / width
            x[member] = (u + beta * math.sqrt(u * u + 1.0 - beta**2)) / (1.0 - beta**2)
        tape[taped + TAPED * i], tape[taped + TAPED * i + 1] = slope, -width * beta / root**3
        total += math.log(slope)
    return total


@inlined
def _pull_skew(packed: Array, number: int, tape: Array, gradient: Array) -> None:
    _, first, rows, columns, taped = _layer(packed, number)
    for i in range(rows):
        member, slope = _at(packed[first + i * columns]), tape[taped + TAPED * i]
        gradient[member] = gradient[member] * slope + tape[taped + TAPED * i + 1] / slope


@inlined
def _rotate(packed: Array, number: int, x: Array, tape: Array, way: int) -> None:
    """A row holds a member, and then its row of B, of B⁻¹ and of Bᵀ: `way` picks one."""
    _, first, rows, columns, taped = _layer(packed, number)
    held = tape[taped : taped + rows]
    for i in range(rows):
        held[i] = x[_at(packed[first + i * columns])]
    for i in range(rows):
        row = packed[first + i * columns :]
        x[_at(row[0])] = dot(held, row[1 + way * rows :])


@inlined
def _apply(packed: Array, x: Array, tape: Array, undo: bool) -> float:
    """Take x to the model's space and return the log Jacobian, up to a constant; or `undo` that."""
    total, count = 0.0, int(packed[_LAYERS])
    for step in range(count):
        number = step if undo else count - 1 - step
        kind = packed[FIRST_HEAD + HEAD * number]
        if kind == CONDITIONAL:
            total += _conditional(packed, number, x, tape, undo)
        elif kind == SKEW:
            total += _skew(packed, number, x, tape, undo)
        else:
            _rotate(packed, number, x, tape, int(undo))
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
            _pull_conditional(packed, number, tape, gradient)
        elif kind == SKEW:
            _pull_skew(packed, number, tape, gradient)
        else:
            _rotate(packed, number, gradient, tape, 2)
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
