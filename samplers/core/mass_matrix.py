"""Products with the metric, diagonal, low-rank or dense."""

from samplers.core.jit import inlined, reordered
from samplers.core.records import Array, Metric


@reordered
def dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inlined
def copy(source: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = source[i]


@inlined
def add_multiple(scale: float, vector: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] += scale * vector[i]


@inlined
def multiply(matrix: Array, vector: Array, out: Array) -> None:
    """out = matrix · vector, where a matrix of one row is a diagonal."""
    if len(matrix) == 1:
        for i in range(len(out)):
            out[i] = matrix[0, i] * vector[i]
    else:
        for i in range(len(out)):
            out[i] = dot(matrix[i], vector)


@inlined
def to_velocity(metric: Metric, momentum: Array, out: Array) -> None:
    """out = M⁻¹p"""
    multiply(metric.inverse_mass, momentum, out)
    for k in range(len(metric.stretches)):
        axis = metric.axes[k]
        add_multiple((metric.stretches[k] - 1.0) * dot(axis, momentum), axis, out)


@inlined
def shape_momentum(metric: Metric, noise: Array, out: Array) -> None:
    """Turn standard normals into p ~ N(0, M). With M⁻¹ = LLᵀ, that is solving Lᵀp = noise."""
    factor = metric.factor
    if len(factor) == 1:
        for i in range(len(out)):
            out[i] = noise[i] / factor[0, i]
        if len(metric.stretches):
            _shape_along_axes(metric, out)
    else:
        for i in range(len(out) - 1, -1, -1):
            rest = noise[i]
            for j in range(i + 1, len(out)):
                rest -= factor[j, i] * out[j]
            out[i] = rest / factor[i, i]


@inlined
def _shape_along_axes(metric: Metric, momentum: Array) -> None:
    """The axes are orthogonal, so each can be stretched in turn."""
    variances = metric.inverse_mass[0]
    for k in range(len(metric.stretches)):
        axis = metric.axes[k]
        along = (metric.stretches[k] ** -0.5 - 1.0) * dot(axis, momentum)
        for i in range(len(momentum)):
            momentum[i] += along * axis[i] / variances[i]


@inlined
def refactor(metric: Metric) -> None:
    """Bring the Cholesky factor up to date with M⁻¹, in place: a kernel cannot allocate."""
    inverse_mass, factor = metric.inverse_mass, metric.factor
    for i in range(factor.shape[1]):
        if len(factor) == 1:
            factor[0, i] = inverse_mass[0, i] ** 0.5
            continue
        for j in range(i + 1):
            rest = inverse_mass[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = rest**0.5 if i == j else rest / factor[j, j]
