"""Layers for correlated pairs of effects, such as each group's intercept and slope. Their prior has
the sds s₁ and s₂ and the correlation tanh y, and so the precision

    K = [[cosh² y / s₁², −sinh y cosh y / s₁s₂], [·, cosh² y / s₂²]].
"""

import math

from samplers.core.jit import inlined
from samplers.core.records import Array
from samplers.dynamics.straightening.layers import (
    CORRELATION,
    NOISE,
    PRIOR,
    SECOND,
    factor,
    index,
    layer_of,
)

# A row: two members, A₁₁, A₁₂, A₂₂, b₁, b₂, d₁, d₂; and then parent, c₁, c₂, e₁, e₂ for each term.
_OWN, _TERM, _TAPED = 9, 5, 11


@inlined
def _angle(head: Array, x: Array) -> float:
    return head[CORRELATION + 1] * x[index(head[CORRELATION])]


@inlined
def prior_precision(first: float, second: float, y: float) -> tuple[float, float, float]:
    """K₁₁, K₁₂ and K₂₂, given 1/s₁² and 1/s₂²."""
    cosh = math.cosh(y)
    return first * cosh**2, -math.sqrt(first * second) * math.sinh(y) * cosh, second * cosh**2


@inlined
def pair(packed: Array, number: int, x: Array, tape: Array, undo: bool) -> float:
    """As `conditional`, with Λ = A·v + K and Λμ = (b + c·m)·v + K(d + e·m). The second member is
    drawn from its marginal, and the first given the second."""
    head, first, rows, columns, taped = layer_of(packed, number)
    v, y, total = factor(head[NOISE:], x), _angle(head, x), 0.0
    k11, k12, k22 = prior_precision(factor(head[PRIOR:], x), factor(head[SECOND:], x), y)
    tape[taped], tape[taped + 1], tape[taped + 2], tape[taped + 3], tape[taped + 4] = (
        v,
        y,
        k11,
        k12,
        k22,
    )
    for i in range(rows):
        row, kept = packed[first + i * columns :], tape[taped + 5 + _TAPED * i :]
        one, two, b1, b2, d1, d2 = index(row[0]), index(row[1]), row[5], row[6], row[7], row[8]
        for term in range(_OWN, columns, _TERM):
            parent = x[index(row[term])]
            b1, b2 = b1 + row[term + 1] * parent, b2 + row[term + 2] * parent
            d1, d2 = d1 + row[term + 3] * parent, d2 + row[term + 4] * parent
        variance1, l12 = 1.0 / (v * row[2] + k11), v * row[3] + k12
        slope, eta1 = l12 * variance1, v * b1 + k11 * d1 + k12 * d2
        variance2 = 1.0 / (v * row[4] + k22 - slope * l12)
        sd1, sd2 = math.sqrt(variance1), math.sqrt(variance2)
        mean2 = (v * b2 + k12 * d1 + k22 * d2 - slope * eta1) * variance2
        mean1, z1, z2 = eta1 * variance1 - slope * mean2, x[one], x[two]
        if undo:
            x[one], x[two] = (z1 - mean1 + slope * (z2 - mean2)) / sd1, (z2 - mean2) / sd2
        else:
            x[one], x[two] = mean1 + z1 * sd1 - slope * z2 * sd2, mean2 + z2 * sd2
        for at, each in enumerate((sd1, sd2, slope, z1, z2, mean1, mean2, b1, b2, d1, d2)):
            kept[at] = each
        total += math.log(sd1 * sd2)
    return total


@inlined
def pull_pair(packed: Array, number: int, tape: Array, gradient: Array) -> None:
    """Each `by_` is the derivative of the straightened log density."""
    head, first, rows, columns, taped = layer_of(packed, number)
    v, y, k11, k12, k22 = (
        tape[taped],
        tape[taped + 1],
        tape[taped + 2],
        tape[taped + 3],
        tape[taped + 4],
    )
    by_v = by_k11 = by_k12 = by_k22 = 0.0
    for i in range(rows):
        row, kept = packed[first + i * columns :], tape[taped + 5 + _TAPED * i :]
        one, two, sd1, sd2, slope = index(row[0]), index(row[1]), kept[0], kept[1], kept[2]
        z1, z2, mean1, mean2, d1, d2 = kept[3], kept[4], kept[5], kept[6], kept[9], kept[10]
        g1 = gradient[one]
        gradient[one], gradient[two] = g1 * sd1, (gradient[two] - slope * g1) * sd2
        pull2 = gradient[two] * sd2  # Λ⁻¹ times the gradient
        pull1 = gradient[one] * sd1 - slope * pull2
        by_slope, by_rest = -g1 * z2 * sd2, -(gradient[two] * z2 + 1) * sd2**2 / 2
        by_l11 = by_rest * slope**2 - ((gradient[one] * z1 + 1) / 2 + by_slope * slope) * sd1**2
        by_l11 -= pull1 * mean1
        by_l12 = by_slope * sd1**2 - 2 * slope * by_rest - pull1 * mean2 - pull2 * mean1
        by_l22 = by_rest - pull2 * mean2
        by_k11, by_k22 = by_k11 + by_l11 + pull1 * d1, by_k22 + by_l22 + pull2 * d2
        by_k12 += by_l12 + pull1 * d2 + pull2 * d1
        by_v += (
            by_l11 * row[2] + by_l12 * row[3] + by_l22 * row[4] + pull1 * kept[7] + pull2 * kept[8]
        )
        by_d1, by_d2 = k11 * pull1 + k12 * pull2, k12 * pull1 + k22 * pull2
        for term in range(_OWN, columns, _TERM):
            by_data = v * (pull1 * row[term + 1] + pull2 * row[term + 2])
            gradient[index(row[term])] += by_data + by_d1 * row[term + 3] + by_d2 * row[term + 4]
    by_y = 2 * math.tanh(y) * (k11 * by_k11 + k22 * by_k22)
    by_y -= math.sqrt(k11 * k22) * (1 + math.tanh(y) ** 2) * by_k12
    for at, by_exponent in (
        (PRIOR, k11 * by_k11 + k12 * by_k12 / 2),
        (SECOND, k22 * by_k22 + k12 * by_k12 / 2),
        (NOISE, v * by_v),
        (CORRELATION, by_y),
    ):
        gradient[index(head[at])] += head[at + 1] * by_exponent


@inlined
def shear(packed: Array, number: int, x: Array, tape: Array, undo: bool) -> float:
    """Takes the correlation out of a pair with unit sds: x₂ = z₂ cosh y − z₁ sinh y."""
    head, first, rows, columns, taped = layer_of(packed, number)
    cosh, sinh = math.cosh(_angle(head, x)), math.sinh(_angle(head, x))
    tape[taped], tape[taped + 1] = cosh, sinh
    for i in range(rows):
        one, two = index(packed[first + i * columns]), index(packed[first + i * columns + 1])
        tape[taped + 2 + i] = x[two] * sinh - x[one] * cosh
        x[two] = (x[two] + x[one] * sinh) / cosh if undo else x[two] * cosh - x[one] * sinh
    return rows * math.log(cosh)


@inlined
def pull_shear(packed: Array, number: int, tape: Array, gradient: Array) -> None:
    head, first, rows, columns, taped = layer_of(packed, number)
    cosh, sinh = tape[taped], tape[taped + 1]
    by_y = rows * sinh / cosh
    for i in range(rows):
        one, two = index(packed[first + i * columns]), index(packed[first + i * columns + 1])
        by_y += gradient[two] * tape[taped + 2 + i]
        gradient[one] -= gradient[two] * sinh
        gradient[two] *= cosh
    gradient[index(head[CORRELATION])] += head[CORRELATION + 1] * by_y
