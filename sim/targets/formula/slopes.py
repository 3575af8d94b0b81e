"""Appends a formula's gradient to its tape.

SymPy differentiates each operation, and the chain rule joins the pieces. The work then grows only
with the formula's length, and SymPy never meets a number or a nesting that could stall it.
"""

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import sympy

from sim.targets.formula.tape import Entry, Tape, Value, X, Y

_A, _B = _OPERANDS = sympy.symbols("a b", real=True)
_SYMBOLIC = {
    "add": _A + _B,
    "subtract": _A - _B,
    "multiply": _A * _B,
    "divide": _A / _B,
    "power": _A**_B,
    "negate": -_A,
    "abs": abs(_A),
    "log2": sympy.log(_A, 2),
    "log10": sympy.log(_A, 10),
    "log1p": sympy.log(1 + _A),
    "expm1": sympy.exp(_A) - 1,
    "atan2": sympy.atan2(_A, _B),
    "min": (_A + _B - abs(_A - _B)) / 2,
    "max": (_A + _B + abs(_A - _B)) / 2,
}  # any other operation has SymPy's own name
_NAMES = {sympy.Add: "add", sympy.Mul: "multiply", sympy.Pow: "power"}
_FLAT = ("sign", "less", "frozen")
# The partial derivatives that SymPy cannot give: of the operands, and the position of one.
_BY_HAND: dict[str, Callable[[list[Value], int], Value]] = {
    "lgamma": lambda of, _: of[0].apply("digamma"),
    "gamma": lambda of, _: of[0].apply("digamma") * of[0].apply("gamma"),
    "erfcx": lambda of, _: (of[0] * of[0].apply("erfcx") - 1 / math.sqrt(math.pi)) * 2,
    "chain": lambda of, position: of[1 - position],
    "select": lambda of, position: of[0] if position == 1 else 1 - of[0],
}


def differentiate(tape: Tape, value: int) -> tuple[int, int]:
    """The places of the value's derivatives in x and in y."""
    one = tape.number(1)
    slopes = {X: {X: one}, Y: {Y: one}}  # only in the variables that an entry contains
    for place in tape.needed(value):
        entry, sums = tape.entries[place], slopes.setdefault(place, {})
        for position, operand in enumerate(() if entry.operation in _FLAT else entry.operands):
            for variable, slope in slopes[operand].items():
                term = tape.apply("chain", _write_partial(tape, entry, position), slope)
                sums[variable] = (
                    tape.apply("add", sums[variable], term) if variable in sums else term
                )
    return slopes[value].get(X, tape.number(0)), slopes[value].get(Y, tape.number(0))


def _write_partial(tape: Tape, entry: Entry, position: int) -> int:
    if entry.operation in _BY_HAND:
        return _BY_HAND[entry.operation]([Value(tape, at) for at in entry.operands], position).place
    return _write(tape, _partial(entry.operation, position), entry.operands)


@cache
def _partial(operation: str, position: int) -> Any:
    function = _SYMBOLIC[operation] if operation in _SYMBOLIC else getattr(sympy, operation)(_A)
    return sympy.powsimp(function.diff(_OPERANDS[position]))  # b·aᵇ/a would be NaN at a = 0


def _write(tape: Tape, expression: Any, operands: tuple[int, ...]) -> int:
    if expression.is_Symbol:
        return operands[_OPERANDS.index(expression)]
    if expression.is_number:
        return tape.number(float(expression))
    name = _NAMES.get(expression.func, expression.func.__name__)
    first, *rest = (_write(tape, part, operands) for part in expression.args)
    if not rest:
        return tape.apply(name, first)
    return reduce(lambda left, right: tape.apply(name, left, right), rest, first)
