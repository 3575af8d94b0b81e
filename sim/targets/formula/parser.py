"""Reads a formula onto a tape with a small grammar. Every complaint points at its cause."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NoReturn

from lark import Lark, Token, Transformer_NonRecursive, v_args
from lark.exceptions import UnexpectedCharacters, UnexpectedToken, VisitError
from lark.lark import PostLex

from samplers.errors import InputError
from sim.targets.formula.tape import FUNCTIONS, TAKE_TWO, Tape, X, Y

MAX_LENGTH, MAX_DEPTH, MAX_NUMBER = 1000, 30, 1e100

_ALIASES = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2"}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_CALLED = "|".join(sorted([*FUNCTIONS, *_ALIASES], key=len, reverse=True))
_NAMED = "|".join(["x", "y", *_CONSTANTS])
_FRACTIONS = "½⅓⅔¼¾"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹ˣʸ⁻"

# A factor that follows another with no sign between may not start with a digit: x2 is a slip.
_GRAMMAR = rf"""
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product (TIMES | OVER) signed -> binary | product power -> adjacent
?signed: power | numeric | (PLUS | MINUS) signed -> unary
?power: raised{{atom}} | ROOT (power | numeric) -> root
?numeric: raised{{number}}
?raised{{base}}: base | base POWER signed -> binary | base RAISED -> superscript
number: NUMBER
?atom: NAME -> name
    | _OPEN sum _CLOSE
    | BAR_OPEN sum _BAR_CLOSE -> bars
    | FUNCTION _OPEN sum ("," sum)* _CLOSE -> call

FUNCTION.2: /{_CALLED}/
NAME: /{_NAMED}/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[{_FRACTIONS}]/
RAISED: /⁻?([{_RAISED[:10]}]+|[ˣʸ])/
POWER.2: "^" | "**"
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
ROOT: "√"
BAR_OPEN: "|"
_OPEN: /[(\[{{]/
_CLOSE: /[)\]}}]/
%declare _BAR_CLOSE
%ignore " "
"""
_LOOKALIKES = str.maketrans("−–—‐‑·⋅∙•×∗÷⁄∕ˆ∣", "-----******///^|")
_SIGNS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "^": "power", "**": "power"}
_CLOSERS = dict(zip("([{|", ")]}|", strict=True))
_ENDS_A_VALUE = ("NAME", "NUMBER", "RAISED", "_CLOSE", "_BAR_CLOSE")
_DECIMAL_COMMA = "use a point for decimals, as in 0.5"


class _Fault(Exception):
    """A complaint, and the index of the character that it is about."""


def parse(text: str) -> tuple[Tape, int]:
    """The tape, and the place on it of the formula's value."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"formula: the limit is {MAX_LENGTH:,} characters, not {len(text):,}")
    tidy = _tidied(text)
    if not tidy.strip():
        raise InputError("formula: type a log density in x and y, such as -(x^2 + y^2)/2")
    try:
        _check_names(tidy)
        writer = _Writer(tidy)
        return writer.tape, writer.transform(_parser().parse(tidy))
    except _Fault as fault:
        complaint, index = fault.args
    except VisitError as error:  # Lark wraps what the writer raises
        if not isinstance(error.orig_exc, _Fault):
            raise
        complaint, index = error.orig_exc.args
    except (UnexpectedCharacters, UnexpectedToken) as error:
        complaint, index = _syntax_fault(error, tidy)
    near = "".join(c if c.isprintable() else " " for c in text[max(index - 12, 0) : index + 12])
    raise InputError(f"formula, column {index + 1} (near “{near.strip()}”): {complaint}")


def _tidied(text: str) -> str:
    """Plain characters for pasted ones, one for one, so that columns stay where they were."""

    def plain(character: str) -> str:
        if character.isspace() or unicodedata.category(character) == "Cf":
            return " "
        usual = unicodedata.normalize("NFKC", character).lower()
        is_raised = unicodedata.decomposition(character).startswith("<super>")
        return usual if len(usual) == 1 and not is_raised else character

    tidy = "".join(map(plain, text)).translate(_LOOKALIKES)
    return re.sub(r"^ *=|\b(np|numpy|math)\.", lambda found: " " * len(found[0]), tidy)


def _check_names(text: str) -> None:
    """A run of letters, such as 2pixy, must split into known names."""
    if "=" in text:
        raise _Fault("type only the right-hand side, with no “=”", text.rindex("="))
    for word in re.finditer(rf"(?!\d)[^\W{_RAISED}{_FRACTIONS}]+", text):
        if not re.fullmatch(rf"(?>{_CALLED}|{_NAMED}|\d)+", word[0]):
            close = difflib.get_close_matches(word[0], [*FUNCTIONS, *_ALIASES], 1, 0.75)
            hint = (
                f"did you mean {close[0]}?" if close else f"use x, y, pi, e, {', '.join(FUNCTIONS)}"
            )
            raise _Fault(f"unknown name “{word[0][:30]}”; {hint}", word.start())


class _Brackets(PostLex):
    """Pairs the brackets before parsing. A bar closes if one is open and a value has just ended."""

    def process(self, tokens: Iterator[Token]) -> Iterator[Token]:
        opened: list[Token] = []
        last = Token("START", "")
        for token in tokens:
            if last.type == "FUNCTION" and token.type != "_OPEN":
                _refuse(f"{last} needs brackets, as in {last}(x)", last)
            if token == "|" and opened[-1:] == ["|"] and last.type in _ENDS_A_VALUE:
                token.type = "_BAR_CLOSE"
            if token.type in ("_OPEN", "BAR_OPEN"):
                opened.append(token)
                if len(opened) > MAX_DEPTH:
                    _refuse(f"brackets may be nested at most {MAX_DEPTH} deep", token)
            elif token.type in ("_CLOSE", "_BAR_CLOSE"):
                if not opened:
                    _refuse(f"this “{token}” closes nothing", token)
                if (closer := _CLOSERS[opened.pop().value]) != token:
                    _refuse(f"expected “{closer}”, not “{token}”", token)
            yield (last := token)
        if opened:
            _refuse(f"this “{opened[-1]}” is never closed", opened[-1])


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic", postlex=_Brackets())


def _refuse(complaint: str, token: Token) -> NoReturn:
    raise _Fault(complaint, token.start_pos)


def _syntax_fault(error: UnexpectedCharacters | UnexpectedToken, text: str) -> tuple[str, int]:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return "the formula stops short", len(text.rstrip()) - 1
    index = error.pos_in_stream or 0
    if re.fullmatch(r"\d,\d", text[index - 1 : index + 2]):
        return _DECIMAL_COMMA, index
    if isinstance(error, UnexpectedCharacters):
        return f"{text[index]!r} has no meaning in a formula", index
    if error.token.type == "NUMBER":
        return f"put *, ^ or another sign before {error.token[:20]}", index
    return f"“{error.token}” is not expected here", index


@v_args(inline=True)
class _Writer(Transformer_NonRecursive[Token, int]):
    """A method for each rule of the grammar, which returns its result's place on the tape."""

    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.tape, self._text = Tape(), text

    def number(self, digits: Token) -> int:
        value = unicodedata.numeric(digits) if digits in _FRACTIONS else float(digits)
        return self._checked(self.tape.number(value), digits)

    def name(self, name: Token) -> int:
        return self.tape.number(_CONSTANTS[name]) if name in _CONSTANTS else {"x": X, "y": Y}[name]

    def binary(self, left: int, sign: Token, right: int) -> int:
        if sign == "/" and self.tape.constant(right) == 0:
            _refuse("this divides by zero", sign)
        return self._checked(self.tape.apply(_SIGNS[sign], left, right), sign)

    def adjacent(self, left: int, right: int) -> int:
        return self.tape.apply("multiply", left, right)

    def unary(self, sign: Token, operand: int) -> int:
        return self.tape.apply("negate", operand) if sign == "-" else operand

    def superscript(self, base: int, raised: Token) -> int:
        size = unicodedata.normalize("NFKC", raised.removeprefix("⁻"))
        exponent = self.tape.number(float(size)) if size.isdigit() else {"x": X, "y": Y}[size]
        if raised.startswith("⁻"):
            exponent = self.tape.apply("negate", exponent)
        power = self.tape.apply("power", base, self._checked(exponent, raised))
        return self._checked(power, raised)

    def bars(self, _bar: Token, operand: int) -> int:
        return self.tape.apply("abs", operand)

    def root(self, sign: Token, operand: int) -> int:
        return self._checked(self.tape.apply("sqrt", operand), sign)

    def call(self, name: Token, *operands: int) -> int:
        function = _ALIASES.get(name, str(name))
        if len(operands) != 1 + (function in TAKE_TWO):
            wanted = "two arguments" if function in TAKE_TWO else "one argument"
            slip = len(operands) > 1 and re.search(r"\d,\d", self._text[name.start_pos :])
            _refuse(f"{name} takes {wanted}" + f"; {_DECIMAL_COMMA}" * bool(slip), name)
        return self._checked(self.tape.apply(function, *operands), name)

    def _checked(self, place: int, token: Token) -> int:
        number = self.tape.constant(place) or 0.0
        if math.isnan(number):
            _refuse(f"this “{token}” does not give a real number", token)
        if abs(number) > MAX_NUMBER:
            _refuse(f"numbers may be at most {MAX_NUMBER:g} in size, and this is more", token)
        return place
