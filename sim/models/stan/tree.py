"""The syntax tree of a Stan program. Every node knows its span in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

ExpressionKind = Literal[
    "name",  # `word` is the name
    "number",
    "string",
    "call",  # `word` is the function
    "logic",  # this and the next four join two or more parts by `operators`
    "comparison",
    "sum",
    "product",
    "power",
    "unary",  # `word` is the operator
    "choice",  # a ? b : c
    "group",  # (a)
    "tuple",
    "list",  # {a, b}
    "row",  # [a, b]
    "index",  # the first part, indexed by the rest
    "range",  # a:b, as an index
    "blank",  # an index, a size or an end of a range that is left out
    "transpose",
    "member",  # `word` is the place in the tuple
]
ELEMENTWISE = ("real", "vector", "row_vector", "matrix")  # whose elements are constrained apart
_SQUARE = ("corr_matrix", "cov_matrix", "cholesky_factor_corr", "cholesky_factor_cov")


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    start: int
    end: int
    parts: tuple["Node", ...]  # every child, in the order of the text

    def walk(self) -> Iterator["Node"]:
        """This node and all beneath it, in the order of the text."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.parts)

    def names(self) -> set[str]:
        """The variables that it mentions."""
        return {it.word for it in self.walk() if isinstance(it, Expression) and it.kind == "name"}


@dataclass(frozen=True, eq=False, slots=True)
class Expression(Node):
    parts: tuple["Expression", ...]
    kind: ExpressionKind
    word: str = ""
    operators: tuple[str, ...] = ()

    @property
    def bare(self) -> "Expression":
        """Without the parentheses round it."""
        return self.parts[0].bare if self.kind == "group" else self


@dataclass(frozen=True, eq=False, slots=True)
class Type(Node):
    kind: str  # such as "int", "vector", "simplex" or "tuple"
    array: tuple[Expression, ...] = ()  # the array's sizes
    sizes: tuple[Expression, ...] = ()  # those of each element, as written
    limits: dict[str, Expression] = field(default_factory=dict)  # lower, upper, offset, multiplier
    members: tuple["Type", ...] = ()  # of a tuple

    @property
    def shape(self) -> tuple[Expression, ...]:
        """A size for each index."""
        is_square = self.kind in _SQUARE and len(self.sizes) == 1
        return self.array + self.sizes * (2 if is_square else 1)


@dataclass(frozen=True, eq=False, slots=True)
class Declaration(Node):
    """In `real a, b;` each name has its own. They share the type and the statement's span."""

    name: str
    type: Type
    value: Expression | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Assignment(Node):
    """`target += …` is one too."""

    left: Expression
    operator: str
    value: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Tilde(Node):
    left: Expression
    distribution: str
    arguments: tuple[Expression, ...]
    truncation: tuple[Expression, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Loop(Node):
    variable: str
    over: tuple[Expression, ...]  # the first and last index, or a container
    body: Node


@dataclass(frozen=True, eq=False, slots=True)
class Branch(Node):
    """An `if` or a `while`."""

    word: str
    condition: Expression
    body: Node
    otherwise: Node | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Simple(Node):
    """A call, `return`, `break`, `continue` or an empty statement."""

    is_return: bool
    value: Expression | None


@dataclass(frozen=True, eq=False, slots=True)
class Block(Node):
    """Statements in braces. One of the program's own blocks starts at its title."""

    opening: int  # just after the opening brace
    title: str = ""


@dataclass(frozen=True, eq=False, slots=True)
class Function(Node):
    name: str
    arguments: tuple[Declaration, ...]
    body: Block | None


@dataclass(frozen=True, eq=False, slots=True)
class Tree(Node):
    blocks: dict[str, Block]  # by title, such as "transformed data"

    def declarations(self, title: str) -> list[Declaration]:
        """Those at the top level of a block, if the program has it."""
        parts = self.blocks[title].parts if title in self.blocks else ()
        return [each for each in parts if isinstance(each, Declaration)]

    @property
    def functions(self) -> dict[str, Function]:
        parts = self.blocks["functions"].parts if "functions" in self.blocks else ()
        return {each.name: each for each in parts if isinstance(each, Function) and each.body}
