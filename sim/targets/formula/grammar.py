"""The grammar of formulas: from plain spelling to a tree."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NoReturn

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from sim.targets.formula.functions import SPELLINGS
from sim.targets.formula.spelling import CALLED, FRACTIONS, NAMED, RAISED, Fault

MAX_DEPTH = 30
DECIMAL_COMMA = "use a point for decimals, as in 0.5"

# A factor that follows another with no sign between may not start with a digit: x2 is a slip.
_GRAMMAR = rf"""
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product (TIMES | OVER) signed -> binary | product power -> adjacent
?signed: power | numeric | (PLUS | MINUS) signed -> unary
?power: raised{{atom}} | ROOT (power | numeric) -> root | bare
?numeric: raised{{number}}
?raised{{base}}: base | base POWER signed -> binary | base RAISED -> superscript
    | base BANG -> factorial
number: NUMBER
name: NAME
?atom: name | group | closed
group: _OPEN sum _CLOSE
?closed: BAR_OPEN sum _BAR_CLOSE -> bars
    | FUNCTION _OPEN sum ("," sum)* _CLOSE -> call
    | STACKED part part -> stacked
    | NTH_ROOT part -> root
?part: group | name | number
bare: FUNCTION (run | raised{{closed}} | bare)
?run: numeric | raised{{name}} | run raised{{name}} -> adjacent

FUNCTION.2: /({CALLED})( *\^ *([2-9]|\{{[2-9]\}})|[²³⁴])?/
NAME: /{NAMED}/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[{FRACTIONS}]/
RAISED: /⁻?([{RAISED[:10]}]+|[ˣʸ])/
STACKED: /\\(frac|binom)/
NTH_ROOT: /\\root[1-9]/
POWER.2: "^" | "**"
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
BANG: "!"
ROOT: /[√∛∜]/
BAR_OPEN: "|"
_OPEN: /[(\[{{]/
_CLOSE: /[)\]}}]/
%declare _BAR_CLOSE
%ignore " "
"""
_CLOSERS = dict(zip("([{|", ")]}|", strict=True))
_ENDS_A_VALUE = ("NAME", "NUMBER", "RAISED", "BANG", "_CLOSE", "_BAR_CLOSE")
# The functions that print writes with no brackets, as in log x.
_BARE = r"exp|log(2|10)?|sqrt|a?(sin|cos|tan)h?|(sec|csc|cot)h?"


def read(text: str) -> Tree[Token]:
    try:
        tree = _parser().parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise Fault(*_syntax_fault(error, text)) from None
    for node in tree.iter_subtrees():
        _check_reach(node)
    return tree


def called(function: Token) -> tuple[str, int]:
    """A function's key in `CALLS`, and the power written on its name, as in sin²x."""
    spelling, power = re.findall(rf"({CALLED})\W*(\w?)", function)[0]
    return SPELLINGS[spelling], int(unicodedata.digit(power or "1"))


def degree(root: Token) -> int:
    return {"√": 2, "∛": 3, "∜": 4}.get(root) or int(root[-1])


def _check_reach(node: Tree[Token]) -> None:
    """Refuse log x/2, log x (1 − x) and sqrt 2x: readers differ on what the function takes."""
    first, last = node.children[0], node.children[-1]
    if node.data == "bare" and isinstance(last, Tree) and isinstance(first, Token):
        if called(first)[0] == "sqrt" and last.data == "adjacent":
            _needs_brackets(first)
        return
    divides = node.data == "binary" and node.children[1] == "/"
    while isinstance(last, Tree) and last.data in ("binary", "superscript", "factorial"):
        last = last.children[0]
    bracket_follows = node.data == "adjacent" and getattr(last, "data", "") in ("group", "stacked")
    if divides or bracket_follows:
        while isinstance(first, Tree) and first.data in ("binary", "adjacent", "unary"):
            first = first.children[-1]
        if isinstance(first, Tree) and first.data == "bare":
            _needs_brackets(first.children[0])


def _needs_brackets(function: Any) -> NoReturn:
    refuse(f"{function} needs brackets here, as in {function}(x)", function)


class _Brackets(PostLex):
    """Pairs the brackets before parsing. A bar closes if one is open and a value has just ended."""

    def process(self, tokens: Iterator[Token]) -> Iterator[Token]:
        opened: list[Token] = []
        last = Token("START", "")
        for token in tokens:
            if last.type == "FUNCTION" and token.type != "_OPEN":
                name = called(last)[0]
                is_run_on = last in ("log2", "log10") and last.end_pos == token.start_pos
                if is_run_on or not re.fullmatch(_BARE, name):
                    _needs_brackets(last)
            if token == "|" and opened[-1:] == ["|"] and last.type in _ENDS_A_VALUE:
                token.type = "_BAR_CLOSE"
            if token.type in ("_OPEN", "BAR_OPEN"):
                opened.append(token)
                if len(opened) > MAX_DEPTH:
                    refuse(f"brackets may be nested at most {MAX_DEPTH} deep", token)
            elif token.type in ("_CLOSE", "_BAR_CLOSE"):
                if not opened:
                    refuse(f"this “{token}” closes nothing", token)
                if (closer := _CLOSERS[opened.pop().value]) != token:
                    refuse(f"expected “{closer}”, not “{token}”", token)
            yield (last := token)
        if opened:
            refuse(f"this “{opened[-1]}” is never closed", opened[-1])


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic", postlex=_Brackets())


def refuse(complaint: str, token: Token) -> NoReturn:
    raise Fault(complaint, token.start_pos)


def _syntax_fault(error: UnexpectedCharacters | UnexpectedToken, text: str) -> tuple[str, int]:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return "the formula stops short", len(text.rstrip()) - 1
    index = error.pos_in_stream or 0
    if re.fullmatch(r"\d,\d", text[index - 1 : index + 2]):
        return DECIMAL_COMMA, index
    if isinstance(error, UnexpectedCharacters):
        return f"{text[index]!r} has no meaning in a formula", index
    if error.token.type == "NUMBER":
        return f"put *, ^ or another sign before {error.token[:20]}", index
    return f"“{error.token}” is not expected here", index
