"""Reads a formula onto a tape. Every complaint points at its cause."""

import math
import re
import unicodedata

from lark import Token, Transformer_NonRecursive, v_args
from lark.exceptions import VisitError

from samplers.errors import InputError
from sim.targets.formula.functions import ANY, CALLS
from sim.targets.formula.grammar import DECIMAL_COMMA, called, degree, read, refuse
from sim.targets.formula.spelling import CONSTANTS, FRACTIONS, Fault, tidied
from sim.targets.formula.tape import Tape, Value, X, Y

MAX_LENGTH, MAX_NUMBER = 1000, 1e100

_SIGNS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "^": "power", "**": "power"}
_COUNTS = ("", "one argument", "two arguments", "three arguments")


def parse(text: str) -> tuple[Tape, int]:
    """The tape, and the place on it of the formula's value."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"formula: the limit is {MAX_LENGTH:,} characters, not {len(text):,}")
    try:
        tidy = tidied(text)
        if not tidy.strip():
            raise InputError("formula: type a log density in x and y, such as -(x^2 + y^2)/2")
        writer = _Writer(tidy)
        return writer.tape, writer.transform(read(tidy))
    except Fault as fault:
        complaint, index = fault.args
    except VisitError as error:  # Lark wraps what the writer raises
        if not isinstance(error.orig_exc, Fault):
            raise
        complaint, index = error.orig_exc.args
    near = "".join(c if c.isprintable() else " " for c in text[max(index - 12, 0) : index + 12])
    raise InputError(f"formula, column {index + 1} (near “{near.strip()}”): {complaint}")


@v_args(inline=True)
class _Writer(Transformer_NonRecursive[Token, int]):
    """A method for each rule of the grammar, which returns its result's place on the tape."""

    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.tape, self._text = Tape(), text

    def number(self, digits: Token) -> int:
        value = unicodedata.numeric(digits) if digits in FRACTIONS else float(digits)
        if value == 0 and re.match(r"[0.]*[1-9]", digits):
            refuse("this number is too small to hold; write it as exp(…)", digits)
        return self._checked(self.tape.number(value), digits)

    def name(self, name: Token) -> int:
        return self.tape.number(CONSTANTS[name]) if name in CONSTANTS else {"x": X, "y": Y}[name]

    def group(self, inside: int) -> int:
        return inside

    def binary(self, left: int, sign: Token, right: int) -> int:
        return self._joined(_SIGNS[sign], left, right, sign)

    def stacked(self, command: Token, above: int, below: int) -> int:
        if command == r"\frac":
            return self._joined("divide", above, below, command)
        return self._written("choose", command, above, below)

    def adjacent(self, left: int, right: int) -> int:
        return self.tape.apply("multiply", left, right)

    def unary(self, sign: Token, operand: int) -> int:
        return self.tape.apply("negate", operand) if sign == "-" else operand

    def superscript(self, base: int, raised: Token) -> int:
        size = unicodedata.normalize("NFKC", raised.removeprefix("⁻"))
        exponent = self.tape.number(float(size)) if size.isdigit() else {"x": X, "y": Y}[size]
        if raised.startswith("⁻"):
            exponent = self.tape.apply("negate", exponent)
        return self._joined("power", base, self._checked(exponent, raised), raised)

    def factorial(self, operand: int, sign: Token) -> int:
        return self._written("factorial", sign, operand)

    def bars(self, _bar: Token, operand: int) -> int:
        return self.tape.apply("abs", operand)

    def root(self, sign: Token, operand: int) -> int:
        if name := {2: "sqrt", 3: "cbrt"}.get(degree(sign)):
            return self._written(name, sign, operand)
        return self._joined("power", operand, self.tape.number(1 / degree(sign)), sign)

    def call(self, function: Token, *operands: int) -> int:
        name, power = called(function)
        counts = CALLS[name].counts
        slip = len(operands) > 1 and re.search(r"\d,\d", self._text[function.start_pos :])
        if len(operands) not in counts or (slip and 1 in counts and name != "Phi"):
            wanted = _COUNTS[counts[0]] + (" or more" if counts == ANY else "")
            refuse(f"{function} takes {wanted}" + (f"; {DECIMAL_COMMA}" if slip else ""), function)
        if name == "log" and len(operands) > 1 and self.tape.constant(operands[1]) is None:
            refuse("the base of a log comes second, and is a number", function)
        result = self._written(name, function, *operands)
        if power > 1:
            return self._joined("power", result, self.tape.number(power), function)
        return result

    bare = call

    def _joined(self, operation: str, left: int, right: int, token: Token) -> int:
        if operation == "divide" and self.tape.constant(right) == 0:
            refuse("this divides by zero", token)
        return self._checked(self.tape.apply(operation, left, right), token)

    def _written(self, name: str, token: Token, *operands: int) -> int:
        result = CALLS[name].write(*(Value(self.tape, place) for place in operands))
        return self._checked(result.place, token)

    def _checked(self, place: int, token: Token) -> int:
        number = self.tape.constant(place) or 0.0
        if math.isnan(number):
            refuse(f"this “{token}” does not give a real number", token)
        if abs(number) > MAX_NUMBER:
            refuse(f"numbers may be at most {MAX_NUMBER:g} in size, and this is more", token)
        return place
