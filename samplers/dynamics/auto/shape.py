"""Fits a metric to points and their gradients: a scale for each coordinate, and a stretch along
each direction that the scales miss.

In the units of the right metric, a normal's gradient at x is −x. So the fit makes x + g small,
which is the Fisher divergence that nutpie minimises. It is exact for a normal from D + 1 points.
"""

import math

import numpy as np
from numba import types

from samplers.core.jit import MATRIX, VECTOR, allocating, kernel
from samplers.core.mass_matrix import add_multiple, copy, dot
from samplers.core.records import Array
from samplers.dynamics.auto.algebra import combine, decompose, orthonormalise, products, scale_rows

_POWERS = 3  # steps of subspace iteration
_RIDGE = 1e-12  # of a matrix's trace, added to its diagonal
_FEWEST = 6  # points from which directions are sought
# The gradient does not see a wall, such as the edge of a truncated density. So once there are
# enough points to have crossed the target, M⁻¹ stays within a multiple of their variance.
_ENOUGH, _WIDEST = 40, 10.0


@allocating
def _centre(rows: Array) -> Array:
    """Subtract each column's mean, and return its variance."""
    mean, variance = np.zeros(rows.shape[1]), np.zeros(rows.shape[1])
    copy(rows[0], mean)  # first, so that a constant column becomes exactly zero
    for _ in range(2):
        total = np.zeros(len(mean))
        for row in range(len(rows)):
            add_multiple(-1.0, mean, rows[row])
            add_multiple(1.0 / len(rows), rows[row], total)
        mean = total
    for row in range(len(rows)):
        for i in range(len(mean)):
            variance[i] += rows[row, i] ** 2 / len(rows)
    return variance


@allocating
def _scatter(basis: Array, rows: Array) -> Array:
    along = products(basis, rows)
    scatter, trace = products(along, along), 0.0
    for i in range(len(basis)):
        trace += scatter[i, i]
    for i in range(len(basis)):
        scatter[i, i] += _RIDGE * trace
    return scatter


@allocating
def _worst_fitted(x: Array, g: Array, count: int) -> Array:
    """A basis for the `count` leading principal components of x + g. A direction that is λ times
    too wide, or too narrow, has variance λ + 1/λ − 2 there, and one that fits has none."""
    misfit = np.zeros(x.shape)
    for row in range(len(x)):
        copy(x[row], misfit[row])
        add_multiple(1.0, g[row], misfit[row])
    basis = np.zeros((count, x.shape[1]))
    for row in range(len(x)):
        add_multiple(1.0, misfit[row], basis[row % count])
    for _ in range(_POWERS):
        orthonormalise(basis)
        basis = combine(products(basis, misfit), misfit)
    orthonormalise(basis)
    return basis


@allocating
def _directions(x: Array, g: Array, count: int) -> tuple[Array, Array]:
    """The eigenvectors of the S that solves S·Cov(g)·S = Cov(x), and the roots of its eigenvalues,
    within `count` dimensions."""
    basis = np.zeros((count, count))
    for i in range(count):
        basis[i, i] = 1.0
    if count < x.shape[1]:
        basis = _worst_fitted(x, g, count)
    # With Cov(g) = RᵀR, S = R⁻¹(R·Cov(x)·Rᵀ)^½ R⁻ᵀ.
    root = _scatter(basis, g)
    stiffness = decompose(root)
    scale_rows(root, stiffness, 0.5)
    middle = products(products(root, _scatter(basis, x)), root)
    scale_rows(middle, decompose(middle), 0.25)
    scale_rows(root, stiffness, -1.0)
    factor = combine(middle, root)
    widths = decompose(factor)
    return combine(factor, basis), widths


@kernel(
    types.Tuple([MATRIX, VECTOR, types.float64])(MATRIX, MATRIX, VECTOR, types.int64), _nrt=True
)
def fit_shape(x: Array, g: Array, scales: Array, most: int) -> tuple[Array, Array, float]:
    """Update `scales`, and return up to `most` orthonormal directions, in their units, with the
    factor by which each stretches M⁻¹; and the variance of x + g that is left, summed
    over the coordinates. The points `x` and gradients `g` are overwritten.

    Directions come from the older two thirds of the points. Each keeps only as much of its
    stretch as the newest third confirms, so one that fits noise ends near 1.
    """
    count, dim = x.shape
    widest = _WIDEST if count >= _ENOUGH else math.inf
    spread, slope = _centre(x), _centre(g)
    for i in range(dim):
        variance = math.sqrt(spread[i] / slope[i]) if slope[i] > 0.0 else spread[i]
        if variance > 0.0:  # a coordinate that never moved teaches nothing
            scales[i] = math.sqrt(min(variance, widest * spread[i]))
    if count < _FEWEST:
        return np.zeros((0, dim)), np.zeros(0), 0.0
    for row in range(count):
        for i in range(dim):
            x[row, i] /= scales[i]
            g[row, i] *= scales[i]

    if dim == 1:
        x, g = x.reshape(1, -1), g.reshape(1, -1)
        add_multiple(1.0, g[0], x[0])
        return np.zeros((0, dim)), np.zeros(0), dot(x[0], x[0]) / count

    older = count - count // 3
    _centre(x[:older])
    _centre(g[:older])
    rank = dim if dim <= most and dim < older else min(most, older // 2)
    directions, stretches = _directions(x[:older], g[:older], rank)
    held_x, held_g = products(directions, x[older:]), products(directions, g[older:])
    misfit = 0.0
    for row in range(older, count):
        misfit += dot(x[row], x[row]) + 2 * dot(x[row], g[row]) + dot(g[row], g[row])
    for k in range(rank):
        seen = dot(held_x[k], held_x[k])
        held = min(math.sqrt(seen / dot(held_g[k], held_g[k])), widest * seen / (count - older))
        claimed = stretches[k] ** 2
        is_sound = (
            claimed > 0.0 and held > 0.0 and abs(dot(directions[k], directions[k]) - 1) < 1e-9
        )
        stretches[k] = min(max(held, min(claimed, 1.0)), max(claimed, 1.0)) if is_sound else 1.0
        misfit += seen * (1 / stretches[k] - 1) + dot(held_g[k], held_g[k]) * (stretches[k] - 1)
    return directions, stretches, misfit / (count - older)


@kernel(VECTOR(MATRIX), _nrt=True)
def diagonalise(matrix: Array) -> Array:
    """Turn a positive definite matrix's rows into its eigenvectors, and return its eigenvalues."""
    return decompose(matrix)
