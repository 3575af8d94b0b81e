"""Layers for blocks of K correlated effects, such as each group's intercept and slopes.

Their prior has the covariance MMᵀ, and so the precision P = WᵀW, where W = M⁻¹. Row i of M is the
sd sᵢ times that of a correlation's Cholesky factor, which Stan builds from partial correlations
tanh yᵢⱼ: each takes its share of what the earlier ones have left of the row's length.

Matrices are flat, row by row. A layer's `hubs` are the coordinates of each log s, and then each y.
"""

import math
from typing import NamedTuple

from samplers.core.jit import inlined
from samplers.core.records import Array
from samplers.dynamics.straightening.layers import (
    ANGLE,
    NOISE,
    factor,
    index,
    layer_of,
)

SQUARES = 7  # the K × K matrices in a `Tape`


class Tape(NamedTuple):
    """A layer's part of it."""

    m: Array
    w: Array
    p: Array
    tanhs: Array  # tanh yᵢⱼ below the diagonal, and ∂Mᵢⱼ/∂yᵢⱼ above
    by: Array  # the log density's derivative in W
    work: Array
    more: Array
    rest: Array


@inlined
def tape_in(own: Array, k: int) -> Tape:
    n = k * k
    spare = own[5 * n :], own[6 * n :], own[SQUARES * n :]
    return Tape(own, own[n:], own[2 * n :], own[3 * n :], own[4 * n :], *spare)


@inlined
def _parts(packed: Array, number: int, k: int, tape: Array) -> tuple[Array, Array, Tape]:
    """The head, the hubs, and the layer's part of the tape."""
    head, first, _, _, taped = layer_of(packed, number)
    return head, packed[first - k * (k + 1) // 2 :], tape_in(tape[taped:], k)


@inlined
def _invert_lower(lower: Array, k: int, out: Array) -> None:
    for i in range(k):
        out[i * k + i] = 1.0 / lower[i * k + i]
        for j in range(i):
            total = 0.0
            for m in range(j, i):
                total += lower[i * k + m] * out[m * k + j]
            out[i * k + j], out[j * k + i] = -total * out[i * k + i], 0.0


@inlined
def _between(lower: Array, middle: Array, k: int, by_rows: bool, work: Array) -> None:
    """middle ← −Lᵀ·middle·L, or with Lᵀ on the right too if `by_rows`."""
    for i in range(k):
        for j in range(k):
            work[i * k + j] = 0.0
            for m in range(i, k):
                work[i * k + j] -= lower[m * k + i] * middle[m * k + j]
    for i in range(k):
        for j in range(k):
            middle[i * k + j] = 0.0
            for m in range(k):
                middle[i * k + j] += work[i * k + m] * lower[j * k + m if by_rows else m * k + j]


@inlined
def prior(hubs: Array, angle: float, k: int, x: Array, own: Tape) -> None:
    """Write the prior's matrices on a layer's tape."""
    root, tanhs, w, p = own.m, own.tanhs, own.w, own.p
    for i in range(k):
        left = math.exp(x[index(hubs[i])])
        for j in range(i):
            y = angle * x[index(hubs[k + i * (i - 1) // 2 + j])]
            tanh, sech = math.tanh(y), 1.0 / math.cosh(y)
            root[i * k + j], tanhs[i * k + j], tanhs[j * k + i] = left * tanh, tanh, left * sech**2
            left *= sech
        root[i * k + i] = left
    _invert_lower(root, k, w)
    for i in range(k):
        for j in range(k):
            p[i * k + j] = 0.0
            for m in range(max(i, j), k):
                p[i * k + j] += w[m * k + i] * w[m * k + j]


@inlined
def _pull_prior(hubs: Array, angle: float, k: int, own: Tape, gradient: Array) -> None:
    """From the derivative in W, which is zero above the diagonal."""
    by, tanhs = own.by, own.tanhs
    _between(own.w, by, k, True, own.work)
    for i in range(k):
        later = by[i * k + i] * own.m[i * k + i]
        for j in range(i - 1, -1, -1):
            by_y = by[i * k + j] * tanhs[j * k + i] - tanhs[i * k + j] * later
            gradient[index(hubs[k + i * (i - 1) // 2 + j])] += angle * by_y
            later += by[i * k + j] * own.m[i * k + j]
        gradient[index(hubs[i])] += later


@inlined
def whiten(packed: Array, number: int, k: int, x: Array, tape: Array, undo: bool) -> float:
    """Takes centred effects u to the standard normals Wu. A row is a block's members."""
    _, first, rows, _, _ = layer_of(packed, number)
    head, hubs, own = _parts(packed, number, k, tape)
    prior(hubs, head[ANGLE], k, x, own)
    lower, total = own.m if undo else own.w, 0.0
    for block in range(rows):
        members, kept = packed[first + block * k :], own.rest[block * k :]
        for i in range(k):
            kept[i], value = x[index(members[i])], 0.0
            for j in range(i + 1):
                value += lower[i * k + j] * kept[j]
            x[index(members[i])] = value
    for i in range(k):
        total -= rows * math.log(own.m[i * k + i])
    return total


@inlined
def pull_whiten(packed: Array, number: int, k: int, tape: Array, gradient: Array) -> None:
    _, first, rows, _, _ = layer_of(packed, number)
    head, hubs, own = _parts(packed, number, k, tape)
    w, by = own.w, own.by
    for i in range(k):
        for j in range(k):
            by[i * k + j] = rows / w[i * k + i] if i == j else 0.0
    for block in range(rows):
        members, kept = packed[first + block * k :], own.rest[block * k :]
        for j in range(k):
            value = 0.0
            for i in range(j, k):
                by[i * k + j] += gradient[index(members[i])] * kept[j]
                value += gradient[index(members[i])] * w[i * k + j]
            gradient[index(members[j])] = value
    _pull_prior(hubs, head[ANGLE], k, own, gradient)


@inlined
def block(packed: Array, number: int, k: int, x: Array, tape: Array, undo: bool) -> float:
    """As `conditional`: x = μ + Qᵀz, where Λ = A·v + P, QᵀQ = Λ⁻¹ and
    Λμ = (b + c·m)·v + P(d + e·m). A row is the members, A, b and d; then each parent, c and e."""
    _, first, rows, columns, _ = layer_of(packed, number)
    head, hubs, own = _parts(packed, number, k, tape)
    prior(hubs, head[ANGLE], k, x, own)
    p, v, total = own.p, factor(head[NOISE:], x), 0.0
    root, along = own.work, own.more
    own.rest[0] = v
    for at in range(rows):
        row, q = packed[first + at * columns :], own.rest[1 + at * k * (k + 4) :]
        sums, z, mean = q[k * k :], q[k * (k + 2) :], q[k * (k + 3) :]  # b + c·m, then d + e·m
        for i in range(2 * k):
            sums[i] = row[k * (k + 1) + i]
            for term in range(k * (k + 3), columns, 2 * k + 1):
                sums[i] += row[term + 1 + i] * x[index(row[term])]
        product = 1.0
        for i in range(k):
            for j in range(i + 1):
                rest = v * row[k + i * k + j] + p[i * k + j]
                for m in range(j):
                    rest -= root[i * k + m] * root[j * k + m]
                root[i * k + j] = math.sqrt(rest) if i == j else rest / root[j * k + j]
            z[i], mean[i], product = x[index(row[i])], v * sums[i], product * root[i * k + i]
            for j in range(k):
                mean[i] += p[i * k + j] * sums[k + j]
        _invert_lower(root, k, q)
        for i in range(k):
            along[i] = 0.0
            for j in range(i + 1):
                along[i] += q[i * k + j] * mean[j]
        for j in range(k):
            mean[j], moved = 0.0, 0.0
            for i in range(j, k):
                mean[j] += q[i * k + j] * along[i]
                moved += (root if undo else q)[i * k + j] * z[i]
            x[index(row[j])] = moved - along[j] if undo else mean[j] + moved
        total -= math.log(product)
    return total


@inlined
def pull_block(packed: Array, number: int, k: int, tape: Array, gradient: Array) -> None:
    """Each `by` is a derivative of the straightened log density."""
    _, first, rows, columns, _ = layer_of(packed, number)
    head, hubs, own = _parts(packed, number, k, tape)
    v, p, by_p, by_v = own.rest[0], own.p, own.by, 0.0
    by_lambda, pull = own.more, own.work
    for i in range(k * k):
        by_p[i] = 0.0
    for at in range(rows):
        row, q = packed[first + at * columns :], own.rest[1 + at * k * (k + 4) :]
        sums, z, mean = q[k * k :], q[k * (k + 2) :], q[k * (k + 3) :]
        for i in range(k - 1, -1, -1):
            by_z = 0.0
            for j in range(i + 1):
                by_z += q[i * k + j] * gradient[index(row[j])]
            gradient[index(row[i])] = by_z
            for j in range(i, k):  # through Cholesky's factor, whose change is half of a matrix
                by_lambda[i * k + j] = by_lambda[j * k + i] = (z[j] * by_z + (i == j)) / 2
        _between(q, by_lambda, k, False, pull)
        for j in range(k):  # Λ⁻¹ times the gradient
            pull[j] = 0.0
            for i in range(j, k):
                pull[j] += q[i * k + j] * gradient[index(row[i])]
        for i in range(k):
            by_v, by_d = by_v + pull[i] * sums[i], 0.0
            for j in range(k):
                whole = by_lambda[i * k + j] - pull[i] * mean[j]
                by_v, by_d = by_v + whole * row[k + i * k + j], by_d + p[i * k + j] * pull[j]
                by_p[i * k + j] += whole + pull[i] * sums[k + j]
            for term in range(k * (k + 3), columns, 2 * k + 1):
                by_parent = v * pull[i] * row[term + 1 + i] + by_d * row[term + 1 + k + i]
                gradient[index(row[term])] += by_parent
    gradient[index(head[NOISE])] += head[NOISE + 1] * v * by_v
    w, by_w = own.w, by_lambda
    for i in range(k):
        for j in range(k):
            by_w[i * k + j] = 0.0
            for m in range(i + 1 if j <= i else 0):
                by_w[i * k + j] += w[i * k + m] * (by_p[m * k + j] + by_p[j * k + m])
    for i in range(k * k):
        by_p[i] = by_w[i]
    _pull_prior(hubs, head[ANGLE], k, own, gradient)
