"""A formula as a flat list of operations, each on the results of earlier ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sim.targets.formula.special import digamma, erfcx

# Each operation both works out constants and, through Numba, becomes machine code.
FUNCTIONS: dict[str, Callable[..., float]] = {
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "abs": np.fabs,
    "sign": np.sign,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "erf": math.erf,
    "erfc": math.erfc,
    "gamma": math.gamma,
    "lgamma": math.lgamma,
    "atan2": np.arctan2,
    "min": np.minimum,
    "max": np.maximum,
}
TAKE_TWO = ("atan2", "min", "max")
LOGS = ("log", "log2", "log10", "log1p")


def _chain(partial: float, slope: float) -> float:
    """One term of the chain rule. Where a formula is flat, 0 × ∞ should be 0."""
    return 0.0 if partial == 0 or slope == 0 else partial * slope


OPERATIONS: dict[str, Callable[..., float]] = FUNCTIONS | {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": np.power,
    "negate": np.negative,
    "digamma": digamma,
    "erfcx": erfcx,
    "chain": _chain,
    "less": lambda left, right: float(left < right),
    "select": lambda condition, if_so, if_not: if_so if condition else if_not,
    "frozen": lambda value: value,  # a number that cancels out, and so needs no gradient
}
_UNDERFLOWING = ("exp", "erfc", "power")


class Entry(NamedTuple):
    operation: str  # a key of `OPERATIONS`, or "x", "y" or "number"
    operands: tuple[int, ...] = ()  # places on the tape
    number: float = 0.0


X, Y = 0, 1  # every tape starts with these


class Tape:
    """Repeats are stored once and constants are worked out. Nothing else is simplified, since
    turning exp(log(x)) into x would lose the support."""

    def __init__(self) -> None:
        self.entries = [Entry("x"), Entry("y")]
        self._places: dict[Entry, int] = {}

    def number(self, value: float) -> int:
        return self._place(Entry("number", number=float(value)))

    def constant(self, place: int) -> float | None:
        entry = self.entries[place]
        return entry.number if entry.operation == "number" else None

    def apply(self, operation: str, *operands: int) -> int:
        constants = [self.constant(place) for place in operands]
        if None not in constants:
            result = _worked_out(operation, constants)
            if result or not constants[0] or operation not in _UNDERFLOWING:  # exp(-800) is not 0
                return self.number(result)
        return self._place(Entry(operation, operands))

    def needed(self, *outputs: int) -> list[int]:
        """The places that the outputs are worked out from, and their own, in order."""
        places = set(outputs)
        for place in range(max(outputs), -1, -1):
            if place in places:
                places.update(self.entries[place].operands)
        return sorted(places)

    def variables(self, place: int) -> tuple[int, ...]:
        """Those of `X` and `Y` that an entry depends on."""
        return tuple(each for each in self.needed(place)[:2] if each in (X, Y))

    def _place(self, entry: Entry) -> int:
        if entry not in self._places:
            self._places[entry] = len(self.entries)
            self.entries.append(entry)
        return self._places[entry]


def _worked_out(operation: str, constants: list[Any]) -> float:
    try:
        with np.errstate(all="ignore"):
            return OPERATIONS[operation](*constants)
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        return math.nan


@dataclass(frozen=True)
class Value:
    """A place on a tape. Arithmetic on it writes further entries, but none to add 0 or times 1."""

    tape: Tape
    place: int

    @property
    def constant(self) -> float | None:
        return self.tape.constant(self.place)

    def beside(self, other: "Value | float") -> "Value":
        """A number as a value on the same tape."""
        return other if isinstance(other, Value) else Value(self.tape, self.tape.number(other))

    def apply(self, operation: str, *others: "Value | float") -> "Value":
        places = [self.beside(other).place for other in others]
        return Value(self.tape, self.tape.apply(operation, self.place, *places))

    def _joined(self, operation: str, other: "Value | float", neutral: float) -> "Value":
        if self.beside(other).constant == neutral:
            return self
        if self.constant == neutral and operation in ("add", "multiply"):
            return self.beside(other)
        return self.apply(operation, other)

    def __add__(self, other: "Value | float") -> "Value":
        return self._joined("add", other, 0)

    def __sub__(self, other: "Value | float") -> "Value":
        return self._joined("subtract", other, 0)

    def __mul__(self, other: "Value | float") -> "Value":
        return self._joined("multiply", other, 1)

    def __truediv__(self, other: "Value | float") -> "Value":
        return self._joined("divide", other, 1)

    def __rsub__(self, other: float) -> "Value":
        return self.beside(other) - self

    def __rtruediv__(self, other: float) -> "Value":
        return self.beside(other) / self

    def __neg__(self) -> "Value":
        return self.apply("negate")

    def __abs__(self) -> "Value":
        return self.apply("abs")

    def exp(self) -> "Value":
        return self.apply("exp")

    def log(self) -> "Value":
        return self.apply("log")

    def below(self, other: "Value | float") -> "Value":
        """1 or 0."""
        return self.apply("less", other)

    def choose(self, if_so: "Value | float", if_not: "Value | float") -> "Value":
        return self.apply("select", if_so, if_not)
