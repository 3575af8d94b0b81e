"""The little linear algebra that warm-up needs, on matrices whose rows are vectors.

BLAS would start threads of its own beside the chains', and its rounding changes with their number.
"""

import math

import numpy as np

from samplers.core.jit import allocating
from samplers.core.mass_matrix import add_multiple, dot
from samplers.core.records import Array

_SWEEPS, _TOLERANCE = 30, 1e-14


@allocating
def products(first: Array, second: Array) -> Array:
    """first · secondᵀ"""
    out = np.empty((len(first), len(second)))
    for i in range(len(first)):
        for j in range(len(second)):
            out[i, j] = dot(first[i], second[j])
    return out


@allocating
def combine(weights: Array, rows: Array) -> Array:
    """weights · rows"""
    out = np.zeros((len(weights), rows.shape[1]))
    for i in range(len(out)):
        for j in range(len(rows)):
            add_multiple(weights[i, j], rows[j], out[i])
    return out


@allocating
def scale_rows(rows: Array, values: Array, power: float) -> None:
    for i in range(len(rows)):
        factor = values[i] ** power if values[i] > 0.0 else 0.0
        for j in range(rows.shape[1]):
            rows[i, j] *= factor


@allocating
def orthonormalise(rows: Array) -> None:
    """Gram and Schmidt's method, twice over. A row that adds no direction becomes zero."""
    for i in range(len(rows)):
        row, before = rows[i], dot(rows[i], rows[i])
        for j in range(2 * i):
            add_multiple(-dot(row, rows[j % i]), rows[j % i], row)
        left = dot(row, row)
        factor = left**-0.5 if left > _TOLERANCE**2 * before else 0.0
        for k in range(len(row)):
            row[k] *= factor


@allocating
def decompose(rows: Array) -> Array:
    """Turn the rows into their right singular vectors, and return the singular values, in no
    order. For a positive definite matrix those are its eigenvectors and eigenvalues.

    This is Hestenes' method: rotate pairs of rows until all are orthogonal.
    """
    squares = np.empty(len(rows))
    is_done = False
    for sweep in range(_SWEEPS + 1):
        for i in range(len(rows)):
            squares[i] = dot(rows[i], rows[i])
        if is_done or sweep == _SWEEPS:
            break
        is_done = True
        for i in range(len(rows)):
            for j in range(i):
                first, second = rows[i], rows[j]
                overlap = dot(first, second)
                if overlap**2 > _TOLERANCE**2 * abs(squares[i] * squares[j]):
                    is_done = False
                    gap = (squares[j] - squares[i]) / (2.0 * overlap)
                    tangent = math.copysign(1.0, gap) / (abs(gap) + math.sqrt(1.0 + gap**2))
                    cosine = 1.0 / math.sqrt(1.0 + tangent**2)
                    for k in range(len(first)):
                        a, b = first[k], second[k]
                        first[k], second[k] = cosine * (a - tangent * b), cosine * (b + tangent * a)
                    squares[i] -= tangent * overlap
                    squares[j] += tangent * overlap
    for i in range(len(rows)):
        squares[i] = math.sqrt(squares[i])
    scale_rows(rows, squares, -1.0)
    return squares
