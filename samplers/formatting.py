"""Numbers as people read them."""

import math
from typing import Any

UNDEFINED = "–"


def figure(value: Any, digits: int = 3) -> str:
    """About that many significant digits, with separators in thousands and a true minus."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return UNDEFINED
    if isinstance(value, str):
        return value
    size = abs(value)
    if math.isinf(size):
        text = "∞"
    elif isinstance(value, int) or size == 0 or 10 ** (digits - 1) <= size < 1e9:
        text = f"{size:,.0f}"
    elif 1e-4 <= size < 1e9:
        text = f"{size:#.{digits}g}".rstrip(".")
    else:
        text = f"{size:.{digits - 1}e}"
    return f"−{text}" if value < 0 else text


def from_log(log: float) -> str:
    """The figure whose natural logarithm is `log`, which may be more than a float can hold."""
    return "more than 1e+300" if log > math.log(1e300) else figure(math.exp(log))


def compact(value: float) -> str:
    """A large figure in little room: 12.3k, 4.56M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if size <= value < math.inf:
            return figure(value / (1e3 if suffix == "k" else size)) + suffix
    return figure(value)


def point(values: Any) -> str:
    return f"({', '.join(f'{value:.3g}'.replace('-', '−') for value in values)})"


def vector(values: Any) -> str:
    return point(values) if len(values) <= 3 else point(values[:2]).replace(")", ", …)")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def chance(probability: float) -> str:
    if 0.9995 <= probability < 1:  # which would round to a certainty
        return "0.999"
    return f"{probability:.3f}" if probability >= 0.001 else figure(float(probability), 2)
