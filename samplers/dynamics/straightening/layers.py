"""Each kind of layer in compiled code. Going toward the model, it changes x in place, returns its
log Jacobian and leaves on a tape what it needs to pull a gradient back."""

import math

import numpy as np

from samplers.core.jit import inlined
from samplers.core.mass_matrix import dot
from samplers.core.records import Array

CONDITIONAL, SKEW, ROTATION, BLOCK, WHITEN = range(5)
FORWARD, UNDO, PULL = range(3)  # the ways through a layer
FIRST_TAPED = 2
# A head: kind, where its table begins, rows, columns, its place on the tape, two `Scaling`s, and
# a block's size and angle.
FIRST_HEAD, HEAD = 5, 13
PRIOR, NOISE, SIZE, ANGLE = 5, 8, 11, 12
TAPED = 3  # the numbers that a row leaves on the tape, as does a layer itself
_OWN, _TERM = 5, 3  # a conditional's row: member, a, k, b, d; and then parent, c, e for each term
_FLUSH = 1e100  # a running product saves a logarithm for each row


@inlined
def index(number: float) -> int:
    return np.uint64(np.int64(number))  # type: ignore[return-value]  # so that it cannot wrap round


@inlined
def layer_of(packed: Array, number: int) -> tuple[Array, int, int, int, int]:
    head = packed[FIRST_HEAD + HEAD * number :]
    return head, int(head[1]), int(head[2]), int(head[3]), int(head[4])


@inlined
def factor(scaling: Array, x: Array) -> float:
    return math.exp(scaling[1] * (x[index(scaling[0])] - scaling[2]))


@inlined
def conditional(packed: Array, number: int, x: Array, tape: Array, undo: bool) -> float:
    """x = μ + z / √λ, where λ = a·v + k·w and λμ = (b + c·m)·v + (d + e·m)·w. The m are the
    parents, v goes with the data's noise and w with the prior's scale."""
    head, first, rows, columns, taped = layer_of(packed, number)
    w, v, total, product = factor(head[PRIOR:], x), factor(head[NOISE:], x), 0.0, 1.0
    tape[taped + TAPED * rows], tape[taped + TAPED * rows + 1] = w, v
    for i in range(rows):
        row, kept = packed[index(first + i * columns) :], tape[index(taped + TAPED * i) :]
        member, a, k, by_data, by_prior = index(row[0]), row[1], row[2], row[3], row[4]
        for term in range(_OWN, columns, _TERM):
            parent = x[index(row[index(term)])]
            by_data += row[index(term + 1)] * parent
            by_prior += row[index(term + 2)] * parent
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
def pull_conditional(packed: Array, number: int, tape: Array, gradient: Array) -> None:
    head, first, rows, columns, taped = layer_of(packed, number)
    w, v, by_w, by_v = tape[taped + TAPED * rows], tape[taped + TAPED * rows + 1], 0.0, 0.0
    for i in range(rows):
        row, kept = packed[index(first + i * columns) :], tape[index(taped + TAPED * i) :]
        member, sd = index(row[0]), kept[0]
        gradient[member] *= sd
        pull = gradient[member] * sd
        by_w += pull * kept[1] - row[2] * sd * sd / 2
        by_v += pull * kept[2] - row[1] * sd * sd / 2
        for term in range(_OWN, columns, _TERM):
            slope = v * row[index(term + 1)] + w * row[index(term + 2)]
            gradient[index(row[index(term)])] += pull * slope
    gradient[index(head[PRIOR])] += head[PRIOR + 1] * w * by_w
    gradient[index(head[NOISE])] += head[NOISE + 1] * v * by_v


@inlined
def skew(packed: Array, number: int, x: Array, tape: Array, undo: bool) -> float:
    """x = centre + width · (z − β√(1 + z²)), whose slope runs from 1 + β down to 1 − β."""
    _, first, rows, columns, taped = layer_of(packed, number)
    total = 0.0
    for i in range(rows):
        row = packed[first + i * columns :]
        member, centre, width, beta = index(row[0]), row[1], row[2], row[3]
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
def pull_skew(packed: Array, number: int, tape: Array, gradient: Array) -> None:
    _, first, rows, columns, taped = layer_of(packed, number)
    for i in range(rows):
        member, slope = index(packed[first + i * columns]), tape[taped + TAPED * i]
        gradient[member] = gradient[member] * slope + tape[taped + TAPED * i + 1] / slope


@inlined
def rotate(packed: Array, number: int, x: Array, tape: Array, way: int) -> None:
    """A row holds a member, and then its row of B, of B⁻¹ and of Bᵀ: `way` picks one."""
    _, first, rows, columns, taped = layer_of(packed, number)
    held = tape[taped : taped + rows]
    for i in range(rows):
        held[i] = x[index(packed[first + i * columns])]
    for i in range(rows):
        row = packed[first + i * columns :]
        x[index(row[0])] = dot(held, row[1 + way * rows :])
