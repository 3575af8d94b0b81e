"""Numbers and words as people type them. The window, the flags, the files and the Python interface
all read them here. What could mean two things is refused, with both meanings."""

import math
import numbers
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, Self

from samplers.errors import InputError

_SIGNS = str.maketrans(dict.fromkeys("−–—‐", "-") | dict.fromkeys("’′", "'"))
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")
_POWER_OF_TEN = re.compile(r"(?:(.*\d) ?[x×*·] ?|([+-]?))10(?:\^|\*\*)[({]?([+-]?\d+)[)}]?")
_NUMBER = re.compile(r"([+-]?) ?([\d.,' _]*\d[.]?)(?:e([+-]?\d{1,6}))? ?([kKM%]?)")
_SCALES = {"": 0, "k": 3, "K": 3, "M": 6, "%": -2}
_SPELT = str.maketrans(
    {"ε": "eps", "λ": "lambda", "≤": "<=", "≥": ">=", "±": "+/-", "≈": "~", "≠": "!=", "∞": "inf"}
    | {"√": "sqrt", "→": "->", "←": "<-", "‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."}
    | dict.fromkeys("×·", "*")
    | dict.fromkeys("−–—", "-")
)
_EXPONENT = re.compile("[⁰¹²³⁴-⁹ˣʸᵈ⁻]+")
_LONGEST = 400  # characters
_MOST_DIGITS = 30  # of a whole number


class Written(float):
    """A number from a JSON or TOML file. It keeps its text, since 10.000 may not mean 10."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def real(value: Any, name: str = "") -> float:
    """A finite number, from text such as `1e−3`, `0,5`, `2 000`, `10^-3` or `95%`."""
    with _naming(name):
        number = float(_exact(value, is_count=False))
        if not math.isfinite(number):
            raise InputError(f"{_shown(value)} is too large")
        return number


def whole(value: Any, name: str = "") -> int:
    """A whole number, from `1e5`, `10,000`, `2 000`, `10k`, or any number that is whole."""
    if type(value) is int:
        return value
    with _naming(name):
        number = _exact(value.text if isinstance(value, Written) else value, is_count=True)
        if number.adjusted() > _MOST_DIGITS:
            raise InputError(f"{_shown(value)} is too large")
        if number != int(number):
            raise InputError(f"should be a whole number, not {_shown(value)}")
        return int(number)


def reals(value: Any, name: str = "") -> tuple[float, ...]:
    """Several numbers: `0.5, -1`, `(0.5; −1)`, `0,5; -1`, `0.5 -1`, or any sequence."""
    with _naming(name):
        return tuple(map(real, listed(value)))


def listed(value: Any) -> list[Any]:
    """The same numbers, parted but not yet read."""
    if isinstance(value, str):
        return _split(value)
    if isinstance(value, bytes | dict | set) or not hasattr(value, "__iter__"):
        raise InputError(f"should be a list of numbers, not {_shown(value)}")
    return list(value)


def word(value: Any, known: Collection[str], name: str = "") -> str:
    """One of the `known` words, whatever its case and however its parts are joined."""
    with _naming(name):
        for each in known:
            if isinstance(value, str) and _folded(value) == _folded(each):
                return each
        raise InputError(f"unknown name {_shown(value)}; choose from {', '.join(known)}")


def spelt_out(text: str) -> str:
    """The text with its symbols as they would be typed on a plain keyboard."""
    text = _EXPONENT.sub(lambda run: f"^({unicodedata.normalize('NFKC', run[0])})", text)
    return re.sub("[Α-ΡΣ-Ωα-ω]", _greek_name, text.translate(_SPELT))


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1]
    return name.title() if letter[0].isupper() else name.lower()


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}" if name else str(error)) from None


def _shown(value: Any) -> str:
    return f"{value!r:.60}" if isinstance(value, str) else f"{value!s:.60}"


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", text))
    return " ".join(text.translate(_SIGNS).split())


def _folded(text: str) -> str:
    return re.sub("[ _-]+", "-", _tidy(text).casefold())


def _split(text: str) -> list[str]:
    text = _tidy(text).removeprefix("c(").strip("()[] ")
    if ";" in text and "," in text:  # only then is a comma a decimal mark
        return text.removesuffix(";").split(";")
    return re.findall(r"[^,;()\[\] ]+", text)


def _exact(value: Any, is_count: bool) -> Decimal:
    if isinstance(value, str):
        return _read(value, is_count)
    if getattr(value, "ndim", None) == 0:  # one of NumPy's
        value = value.item()
    if isinstance(value, bool):
        raise InputError("should not be true or false")
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return Decimal(float(value))
    raise InputError(f"should be a finite number, not {_shown(value)}")


def _read(typed: str, is_count: bool) -> Decimal:
    text = _tidy(typed[: _LONGEST + 1]).replace("E", "e")
    if power := _POWER_OF_TEN.fullmatch(text):
        text = f"{power[1] or power[2] + '1'}e{power[3]}"
    found = _NUMBER.fullmatch(text) if len(typed) <= _LONGEST else None
    readings = _readings(found[2]) if found else {}
    if not found or not readings:
        examples = "1000, 10,000 or 1e5" if is_count else "0.5 or 1e-3"
        kind = "finite number" if re.fullmatch("[+-]?(nan|inf.*|∞)", text.lower()) else "number"
        raise InputError(f"should be a {kind}, such as {examples}, not {_shown(typed)}")
    sign, _, exponent, scale = found.groups()
    shift = int(exponent or 0) + _SCALES[scale]
    is_bare_count = is_count and exponent is None and not scale
    # Three digits after one mark may be decimals or thousands. A point marks decimals, unless a
    # count is wanted; a comma in a count marks thousands.
    if len(readings) == 2 and "." in text and not is_bare_count:
        del readings["thousands"]
    elif len(readings) == 2 and "," in text and is_bare_count:
        del readings["decimals"]
    values = [Decimal(f"{sign}{digits}e{shift}") for digits in readings.values()]
    if len(values) == 2:
        small, large = (f"{float(each):.12g}" for each in values)
        raise InputError(f"{_shown(typed)} could mean {small} or {large}; type one of those")
    return values[0]


def _readings(digits: str) -> dict[str, str]:
    """What the digits and their marks could mean, in Python's spelling."""
    readings = {}
    if plain := re.fullmatch(r"(\d+(?:_\d+)*)?(?:[.,](\d+(?:_\d+)*)?)?", digits):
        readings["decimals"] = f"{plain[1] or 0}.{plain[2] or 0}"
    # Lakhs and crores are grouped in twos. The decimal mark differs from the grouping one.
    grouping = r"([1-9]\d{0,2}([.,' ])(?:\d{3}\2)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})"
    if grouped := re.fullmatch(grouping + r"(?:([.,])(\d+))?", digits):
        units, _, mark, decimals = grouped.groups()
        if not mark or mark not in units:
            readings["thousands"] = f"{re.sub('[^0-9]', '', units)}.{decimals or 0}"
    return readings
