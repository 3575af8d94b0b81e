"""Special functions that neither NumPy nor Numba has, in Python that Numba can compile."""

import math


def digamma(a: float) -> float:
    """By reflection and recurrence to where the asymptotic series is good to 10⁻¹³."""
    total = 0.0
    if a <= 0:
        total, a = -math.pi / math.tan(math.pi * (a % 1.0)), 1 - a
    while a < 10:
        total, a = total - 1 / a, a + 1
    r = 1 / (a * a)
    series = r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    return total + math.log(a) - 0.5 / a - series


def erfcx(a: float) -> float:
    """exp(a²)·erfc(a), for a ≥ 0. Its asymptotic series takes over before erfc underflows."""
    if a < 25:
        return math.exp(a * a) * math.erfc(a)
    r = 0.5 / (a * a)
    series = 1 - r * (1 - 3 * r * (1 - 5 * r * (1 - 7 * r * (1 - 9 * r))))
    return series / (a * math.sqrt(math.pi))
