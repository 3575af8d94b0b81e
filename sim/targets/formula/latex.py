"""A formula as LaTeX, as it was understood: brackets stand only where the meaning needs them."""

import unicodedata
from enum import IntEnum
from typing import NamedTuple

from lark import Token, Transformer_NonRecursive, v_args

from sim.targets.formula.grammar import called, degree, read
from sim.targets.formula.parser import parse
from sim.targets.formula.spelling import FRACTIONS, tidied

_SYMBOLS = {
    **{name: "\\" + name for name in ("exp", "log", "min", "max", "sin", "cos", "tan", "Phi")},
    **{name: "\\" + name for name in ("sinh", "cosh", "tanh", "sec", "csc", "cot", "coth")},
    **{f"a{name}": rf"\arc{name}" for name in ("sin", "cos", "tan")},
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
    "gamma": r"\Gamma",
    "lgamma": r"\log\Gamma",
    "beta": r"\mathrm{B}",
    "lbeta": r"\log\mathrm{B}",
    "log_ndtr": r"\log\Phi",
    "inv_logit": r"\mathrm{logit}^{-1}",
}


def to_latex(formula: str) -> str:
    """With no dollar signs. A formula that cannot be read raises `InputError`."""
    parse(formula)
    return _Setter(visit_tokens=False).transform(read(tidied(formula))).text


class _Binds(IntEnum):
    SUM, SIGN, PRODUCT, POWER, ATOM = range(5)


class _Piece(NamedTuple):
    text: str
    binds: _Binds = _Binds.ATOM

    def held(self, least: _Binds) -> str:
        return self.text if self.binds >= least else _bracketed(self.text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


def _fraction(above: str, below: str) -> _Piece:
    return _Piece(rf"\frac{{{above}}}{{{below}}}", _Binds.POWER)


def _raised(base: _Piece, exponent: str) -> _Piece:
    return _Piece(f"{base.held(_Binds.ATOM)}^{{{exponent}}}", _Binds.POWER)


@v_args(inline=True)
class _Setter(Transformer_NonRecursive[Token, _Piece]):
    """A method for each rule of the grammar."""

    def number(self, digits: Token) -> _Piece:
        if digits in FRACTIONS:
            return _fraction(*unicodedata.normalize("NFKC", digits).split("⁄"))
        size, _, exponent = digits.partition("e")
        size = (f"0{size}" if size.startswith(".") else size).removesuffix(".")
        if not exponent:
            return _Piece(size)
        power = _raised(_Piece("10"), exponent.removeprefix("+"))
        return power if size == "1" else _Piece(rf"{size} \times {power.text}", _Binds.PRODUCT)

    def name(self, name: Token) -> _Piece:
        return _Piece(r"\pi" if name in ("pi", "π") else str(name))

    def group(self, inside: _Piece) -> _Piece:
        return inside

    def binary(self, left: _Piece, sign: Token, right: _Piece) -> _Piece:
        if sign in ("+", "-"):
            return _Piece(f"{left.text} {sign} {right.held(_Binds.PRODUCT)}", _Binds.SUM)
        if sign == "*":
            return self.adjacent(left, right)
        if sign != "/":
            return _raised(left, right.text)
        if left.binds == _Binds.SIGN:  # the minus goes in front of the bar
            above = left.text.removeprefix("-")
            if above.startswith(r"\left(") and above.count(r"\left(") == 1:
                above = above[6:-7] if above.endswith(r"\right)") else above
            return _Piece("-" + _fraction(above, right.text).text, _Binds.SIGN)
        return _fraction(left.text, right.text)

    def stacked(self, command: Token, above: _Piece, below: _Piece) -> _Piece:
        return _Piece(f"{command}{{{above.text}}}{{{below.text}}}", _Binds.POWER)

    def adjacent(self, left: _Piece, right: _Piece) -> _Piece:
        second = right.held(_Binds.PRODUCT)
        dot = r" \cdot " if second[0].isdigit() or second.startswith(r"\frac") else r"\,"
        binds = _Binds.SIGN if left.binds == _Binds.SIGN else _Binds.PRODUCT
        return _Piece(left.held(_Binds.SIGN) + dot + second, binds)

    def unary(self, sign: Token, operand: _Piece) -> _Piece:
        return _Piece("-" + operand.held(_Binds.PRODUCT), _Binds.SIGN) if sign == "-" else operand

    def superscript(self, base: _Piece, raised: Token) -> _Piece:
        return _raised(base, unicodedata.normalize("NFKC", raised).replace("−", "-"))

    def factorial(self, operand: _Piece, _sign: Token | None = None) -> _Piece:
        return _Piece(operand.held(_Binds.ATOM) + "!", _Binds.POWER)

    def bars(self, _bar: Token | None, operand: _Piece) -> _Piece:
        return _Piece(rf"\left|{operand.text}\right|")

    def root(self, sign: Token, operand: _Piece) -> _Piece:
        return _root(degree(sign), operand)

    def call(self, function: Token, *operands: _Piece) -> _Piece:
        name, power = called(function)
        piece = self._applied(name, *operands)
        return _raised(piece, str(power)) if power > 1 else piece

    bare = call

    def _applied(self, name: str, first: _Piece, *others: _Piece) -> _Piece:
        match name:
            case "sqrt" | "cbrt":
                return _root(2 if name == "sqrt" else 3, first)
            case "abs":
                return self.bars(None, first)
            case "factorial":
                return self.factorial(first)
            case "pow" | "square":
                return _raised(first, others[0].text if others else "2")
            case "log" if others:
                return _Piece(rf"\log_{{{others[0].text}}}{_bracketed(first.text)}", _Binds.POWER)
        symbol = _SYMBOLS.get(name) or r"\mathrm{" + name.replace("_", r"\_") + "}"
        inside = ", ".join(each.text for each in (first, *others))
        return _Piece(symbol + _bracketed(inside), _Binds.POWER)


def _root(order: int, operand: _Piece) -> _Piece:
    index = "" if order == 2 else f"[{order}]"
    return _Piece(rf"\sqrt{index}{{{operand.text}}}", _Binds.POWER)
