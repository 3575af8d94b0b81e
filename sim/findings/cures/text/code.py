"""A Stan expression together with its text, and ways of writing new ones."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from sim.models.stan import syntax
from sim.models.stan.tree import Expression, Node

_LOOSENESS = {"unary": 1, "power": 1, "product": 2, "sum": 3, "comparison": 4, "logic": 4}
_LOOSENESS["choice"] = 4


class Unfit(Exception):
    """A rewrite does not suit this program."""


@dataclass(frozen=True, eq=False)
class Code:
    node: Expression
    source: str  # the text that the node's span is in

    def __str__(self) -> str:
        return self.source[self.node.start : self.node.end] if self.node.start >= 0 else ""

    @property
    def kind(self) -> str:
        return self.node.kind

    @property
    def word(self) -> str:
        return self.node.word

    @property
    def parts(self) -> list["Code"]:
        """Each without the parentheses round it."""
        return [Code(part.bare, self.source) for part in self.node.parts]

    @property
    def root(self) -> str:
        """The variable that this is, or is a part of; else empty."""
        if self.kind == "index":
            return self.parts[0].root
        return self.word if self.kind == "name" else ""

    @property
    def indices(self) -> list["Code"]:
        """Those of `a[i][j]` and of `a[i, j]` alike."""
        return self.parts[0].indices + self.parts[1:] if self.kind == "index" else []

    def names(self) -> set[str]:
        return self.node.names()

    def walk(self) -> Iterator["Code"]:
        return (Code(it, self.source) for it in self.node.walk() if isinstance(it, Expression))

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.word in functions

    def terms(self, sign: int = 1) -> list[tuple[int, "Code"]]:
        """What is added and taken away to make it."""
        if self.kind == "unary" and self.word in "+-":
            return self.parts[0].terms(-sign if self.word == "-" else sign)
        if self.kind != "sum":
            return [(sign, self)]
        signs = (-sign if each == "-" else sign for each in ("+", *self.node.operators))
        return [term for by, part in zip(signs, self.parts, strict=True) for term in part.terms(by)]

    def factors(self) -> list["Code"]:
        """What is multiplied to make it. A quotient is one factor."""
        if self.kind == "product" and set(self.node.operators) <= {"*", ".*"}:
            return [factor for part in self.parts for factor in part.factors()]
        return [self]

    def substituted(self, names: Mapping[str, str]) -> str:
        return substituted(self.source, self.node, names)

    def uses(self) -> Iterator["Code"]:
        """The variables in it, each with its indices. Those within an index are left out."""
        if self.root:
            yield self
        elif self.kind == "index":
            yield from self.parts[0].uses()
        else:
            for part in self.parts:
                yield from part.uses()

    def replaced(self, parts: Iterable[tuple["Code", str]]) -> str:
        edits = ((part.node.start, part.node.end, code) for part, code in parts)
        return spliced(self.source, self.node.start, self.node.end, edits)

    def renamed(self, name: str) -> str:
        """The same part of another variable."""
        return name + str(self)[len(self.root) :]

    def fraction(self) -> tuple[list["Code"], list["Code"]]:
        """What is multiplied to make it, and what it is divided by."""
        if self.kind != "product" or not set(self.node.operators) <= {"*", ".*", "/", "./"}:
            return [self], []
        above, below = [], []
        for operator, part in zip(("*", *self.node.operators), self.parts, strict=True):
            own, under = part.fraction()
            above += under if "/" in operator else own
            below += own if "/" in operator else under
        return above, below


@lru_cache(maxsize=512)
def read(code: str) -> Code:
    text = f"model {{ {code}; }}"
    found = syntax.parse(text)
    value = found.parts[0].parts[0].parts if found else ()
    if len(value) != 1 or not isinstance(value[0], Expression):
        raise Unfit
    return Code(value[0].bare, text)


def spliced(text: str, start: int, end: int, edits: Iterable[tuple[int, int, str]]) -> str:
    """That span of the text, with the spans of the edits replaced."""
    pieces = []
    for first, last, code in sorted(edits, key=lambda edit: edit[:2]):
        if first < start:
            raise Unfit
        pieces += [text[start:first], code]
        start = last
    return "".join([*pieces, text[start:end]])


def substituted(text: str, node: Node, names: Mapping[str, str]) -> str:
    """A node's text, with code in place of some variables."""
    uses = (it for it in node.walk() if isinstance(it, Expression) and it.kind == "name")
    edits = [(it.start, it.end, atom(names[it.word])) for it in uses if it.word in names]
    return spliced(text, node.start, node.end, edits)


def _within(code: object, looseness: int) -> str:
    found = read(str(code))
    return f"({found})" if _LOOSENESS.get(found.kind, 0) > looseness else str(found)


def atom(code: object) -> str:
    """In parentheses, if it could not otherwise be indexed or be a divisor."""
    return _within(code, 0)


def factor(code: object) -> str:
    return _within(code, 2)


def is_number(code: object, value: float) -> bool:
    found = read(str(code))
    return found.kind == "number" and found.word[-1] != "i" and float(found.word) == value


def added(terms: Iterable[tuple[int, object]]) -> str:
    """A sum of signed terms, without those that are zero."""
    text = ""
    for sign, term in terms:
        if is_number(term, 0):
            continue
        if text:
            text += f" + {_within(term, 3)}" if sign > 0 else f" - {factor(term)}"
        else:
            text = _within(term, 3) if sign > 0 else f"-{factor(term)}"
    return text or "0"


def plus(*terms: object) -> str:
    return added((1, term) for term in terms)


def minus(first: object, second: object) -> str:
    return added([(1, first), (-1, second)])


def times(first: object, second: object, operator: str = "*") -> str:
    if is_number(first, 1) and "*" in operator:
        return str(second)
    if is_number(second, 1):
        return str(first)
    return f"{factor(first)} {operator} {atom(second)}"


def indexed(code: object, index: str) -> str:
    """With one more index."""
    return f"{atom(code)}[{index}]"


def as_kind(kind: str, vector: str) -> str:
    """A vector, for a variable that is declared with that word."""
    convert = {"vector": "{}", "row_vector": "to_row_vector({})"}.get(kind, "to_array_1d({})")
    return convert.format(vector)


def counted_on(*terms: tuple[int, object]) -> str:
    """A sum of whole numbers, with what cancels taken out."""
    counts, constant = Counter[str](), 0
    for by, code in terms:
        for sign, term in read(str(code)).terms(by):
            if term.kind == "number":
                constant += sign * int(term.word)
            else:
                counts[str(term)] += sign
    kept = [(1 if n > 0 else -1, term) for term, n in counts.items() for _ in range(abs(n))]
    return added([*sorted(kept, key=lambda it: -it[0]), (1 if constant > 0 else -1, abs(constant))])


def rounded(value: float, to: float) -> str:
    """A real literal with as few digits as keep it within `to` of the value."""
    if abs(value) <= to:
        return "0"
    digits = max(1, math.ceil(math.log10(abs(value) / to)))
    short = float(f"{value:.{min(digits, 15)}g}")
    return f"{short:.0f}" if short.is_integer() and abs(short) < 1e9 else repr(short)


def listed_numbers(numbers: Iterable[str]) -> str:
    """A vector, over as many lines as it needs."""
    return "[" + "\n    ".join(textwrap.wrap(", ".join(numbers), 72, break_on_hyphens=False)) + "]'"


def indented(code: str) -> str:
    return "\n".join(f"  {line}" if line else line for line in code.split("\n"))


def headed(head: str, lines: list[str]) -> str:
    """A loop, a branch or, with no head, a block. Rewrites indent by two spaces."""
    return f"{head} {{\n".lstrip() + indented("\n".join(lines)) + "\n}"
