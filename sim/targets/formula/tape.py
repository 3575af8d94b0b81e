"""A formula as a flat list of operations, each on the results of earlier ones."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# Each operation both works out constants and, through Numba, becomes machine code.
FUNCTIONS: dict[str, Callable[..., float]] = {
    "exp": np.exp,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "abs": np.fabs,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "erf": math.erf,
    "atan2": np.arctan2,
    "min": np.minimum,
    "max": np.maximum,
}
TAKE_TWO = ("atan2", "min", "max")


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
    "sign": np.sign,
    "chain": _chain,
}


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
        if None in constants:
            return self._place(Entry(operation, operands))
        with np.errstate(all="ignore"):
            return self.number(OPERATIONS[operation](*constants))

    def _place(self, entry: Entry) -> int:
        if entry not in self._places:
            self._places[entry] = len(self.entries)
            self.entries.append(entry)
        return self._places[entry]
