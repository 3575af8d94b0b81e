"""Numbers and names as people read them."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

UNDEFINED = "–"
ESTIMATES = ("mean", "sd", "true_mean", "true_sd", "q5", "q50", "q95")
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With the characters that would steer a terminal, or reorder a line, written as escapes."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def figure(value: float | str | None, digits: int = 3) -> str:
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


def to_error(value: float | None, error: float | None, spread: float | None = None) -> str:
    """A figure whose last digit is the second of its Monte Carlo `error`. Where that is unknown, it
    is the third of the draws' `spread`."""
    scales = (error, spread and spread / 10)
    scale = next((each for each in scales if each and 0 < each < math.inf), None)
    if value is None or not math.isfinite(value):
        return figure(value)
    if scale is None:
        return f"{value:,.10g}".replace("-", "−") if abs(value) >= 100 else figure(value)
    place, size = _exponent(scale) - 1, max(abs(value), scale)
    place = max(place, _exponent(size) - 16)  # a float has no more
    if 1e-4 <= size < 1e12:
        text = f"{value:z,.{max(-place, 0)}f}"
    else:
        value = round(value, -place)
        text = f"{value:.{max(_exponent(abs(value)) - place, 0)}e}" if value else "0"
    return f"−{text[1:]}" if text.startswith("-") else text


def estimated(row: Mapping[str, float | None], column: str) -> str:
    """One of the `ESTIMATES` in a row of the metrics."""
    return to_error(row[column], row["mcse"], row["sd"] or row["true_sd"])


def _exponent(size: float) -> int:
    return math.floor(math.log10(size))


def logarithm(value: float) -> str:
    """A log density or an energy. Only differences of these matter, so it has fixed decimals."""
    return f"{value:z,.3f}".replace("-", "−") if abs(value) < 1e9 else figure(float(value))


def from_log(log: float) -> str:
    """The figure whose natural logarithm is `log`, which may be more than a float can hold."""
    return "more than 1e+300" if log > math.log(1e300) else figure(math.exp(log))


def compact(value: float) -> str:
    """A large figure in little room: 12.3k, 4.56M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if size <= value < math.inf:
            return figure(value / (1e3 if suffix == "k" else size)) + suffix
    return figure(value)


def point(values: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.3g}'.replace('-', '−') for value in values)})"


def vector(values: Collection[float]) -> str:
    return point(values) if len(values) <= 3 else point([*values][:2]).replace(")", ", …)")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def extent(chains: int, sweeps: int, walkers: int) -> str:
    unit = f"sweeps of {walkers:,} walkers" if walkers > 1 else "draws"
    return f"{chains} × {sweeps:,} {unit}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """In a sentence. Of a long list it gives that many, and of a very long name the start."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    shown = [f"{name:.80}" for name in names]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def chance(probability: float) -> str:
    if 0.9995 <= probability < 1:  # which would round to a certainty
        return "0.999"
    return f"{probability:.3f}" if probability >= 0.001 else figure(float(probability), 2)
