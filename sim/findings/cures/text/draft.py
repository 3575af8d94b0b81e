"""A version of a Stan program with its data: what it declares, and what depends on what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.text.code import Code, Unfit, read, spliced
from sim.models.stan import runtime, syntax
from sim.models.stan.runtime import Generator, Program, StanError
from sim.models.stan.tree import (
    Assignment,
    Block,
    Branch,
    Declaration,
    Expression,
    Loop,
    Node,
    Tree,
    Type,
)

DENSITY_BLOCKS = ("transformed parameters", "model")
ELEMENTWISE = ("real", "vector", "row_vector", "matrix")
_FOUND_TYPE = re.compile(r"Instead found type (.*)\.$")  # in the compiler's message


class Statement(NamedTuple):
    """One that holds no other, with the blocks, loops and branches round it, outermost first."""

    node: Node
    within: tuple[Node, ...]

    @property
    def block(self) -> str:
        outermost = self.within[0]
        return outermost.title if isinstance(outermost, Block) else ""

    @property
    def counters(self) -> set[str]:
        return {each.variable for each in self.within if isinstance(each, Loop)}

    @property
    def written(self) -> str:
        """The variable that it declares or sets, if any."""
        if isinstance(self.node, Assignment):
            return Code(self.node.left, "").root
        return self.node.name if isinstance(self.node, Declaration) else ""

    @property
    def value(self) -> Expression | None:
        return self.node.value if isinstance(self.node, Assignment | Declaration) else None

    @property
    def steering(self) -> set[str]:
        """The variables that decide whether and how often it runs."""
        loops = (end for it in self.within if isinstance(it, Loop) for end in it.over)
        tests = (it.condition for it in self.within if isinstance(it, Branch))
        return {name for each in (*loops, *tests) for name in each.names()}


def statements_in(node: Node, within: tuple[Node, ...] = ()) -> Iterator[Statement]:
    if not isinstance(node, Block | Loop | Branch):
        yield Statement(node, within)
        return
    for part in node.parts:
        if not isinstance(part, Expression):
            yield from statements_in(part, (*within, node))


class Draft:
    """`text` has its includes written out. Making one compiles nothing."""

    def __init__(self, text: str, data: dict[str, Any]) -> None:
        found = syntax.parse(text)
        if found is None:
            raise Unfit
        self.text, self.data = text, data
        self.tree: Tree = found
        self.parameters = self.declared_in("parameters")
        self.constants = self.declared_in("data", "transformed data")
        self._types: dict[tuple[str, Statement], str] = {}

    def declared_in(self, *blocks: str) -> dict[str, Declaration]:
        return {each.name: each for block in blocks for each in self.tree.declarations(block)}

    def code(self, node: Expression) -> Code:
        return Code(node.bare, self.text)

    def written(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def lines(self, *nodes: Node) -> tuple[int, ...]:
        """Where each starts."""
        return tuple(sorted({self.text.count("\n", 0, node.start) + 1 for node in nodes}))

    def declaring(self, *names: str) -> tuple[int, ...]:
        return self.lines(*(self.parameters[name] for name in names))

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that make the density."""
        blocks = (self.tree.blocks[name] for name in DENSITY_BLOCKS if name in self.tree.blocks)
        return [statement for block in blocks for statement in statements_in(block)]

    def expressions(self) -> Iterator[tuple[Statement, Code]]:
        """Every expression within those statements."""
        for statement in self.statements:
            for node in statement.node.walk():
                if isinstance(node, Expression):
                    yield statement, Code(node, self.text)

    def setters(self, name: str) -> list[Statement]:
        return [each for each in self.statements if each.written == name and each.value]

    @cached_property
    def _reads(self) -> dict[str, set[str]]:
        found = defaultdict[str, set[str]](set)
        for each in self.statements:
            if each.written and each.value:
                found[each.written] |= each.node.names() | each.steering
            for loop in each.within:
                if isinstance(loop, Loop) and len(loop.over) == 1:
                    found[loop.variable] |= loop.over[0].names()
        return found

    def sources(self, names: Iterable[str]) -> set[str]:
        """These, and all that they are computed from."""
        found = list(dict.fromkeys(names))
        for name in found:
            found += self._reads.get(name, set()).difference(found)
        return set(found)

    def moved_by(self, *codes: Code) -> set[str]:
        """The parameters that they depend on."""
        return self.sources(name for code in codes for name in code.names()) & set(self.parameters)

    def fresh(self, name: str) -> str:
        """That name, or one like it that is not taken."""
        while name in self._taken:
            name += "2" if name.endswith("_") or len(name) == 1 else "_new"
        return name

    @cached_property
    def _taken(self) -> set[str]:
        declared = {each.name for each in self.tree.walk() if isinstance(each, Declaration)}
        counters = {each.variable for each in self.tree.walk() if isinstance(each, Loop)}
        return declared | counters | set(self.tree.functions)

    def counters(self, count: int, statement: Statement | None = None) -> list[str]:
        """Names for new loops' counters, there or at the top of a block."""
        declared = {each.name for each in self.tree.walk() if isinstance(each, Declaration)}
        taken = declared | (statement.counters if statement else set())
        names = (*"ijkmn", *(self.fresh(f"index{at}") for at in range(1, count + 1)))
        return [name for name in names if name not in taken][:count]

    def type_text(self, declared: Type, kind: str = "", **limits: object) -> str:
        """The same shape with these limits alone, and perhaps of another kind."""
        text = kind or declared.kind
        if limits:
            text += f"<{', '.join(f'{word}={code}' for word, code in limits.items())}>"
        if declared.sizes:
            text += f"[{', '.join(map(self.written, declared.sizes))}]"
        if declared.array:
            text = f"array[{', '.join(map(self.written, declared.array))}] {text}"
        return text

    def bounds(self, name: str) -> dict[str, str]:
        limits = self.parameters[name].type.limits
        return {side: self.written(limits[side]) for side in ("lower", "upper") if side in limits}

    def is_free(self, name: str) -> bool:
        """Whether it is a parameter that is sampled just as it is reported."""
        declared = self.parameters.get(name)
        return bool(declared and declared.type.kind in ELEMENTWISE and not declared.type.limits)

    def shape(self, name: str) -> list[str]:
        return [*map(self.written, self.parameters[name].type.shape)]

    def is_data(self, code: Code) -> bool:
        """Whether it is the same at every draw."""
        return not self.moved_by(code)

    def data_arrays(self, *codes: Code) -> set[str]:
        """The data, other than single numbers, that they are computed from."""
        sources = self.sources(name for code in codes for name in code.names())
        return {name for name in sources & set(self.constants) if self.constants[name].type.shape}

    def before(self, *blocks: str) -> str:
        """The program as far as the first of these blocks that it has."""
        starts = (self.tree.blocks[name].start for name in blocks if name in self.tree.blocks)
        return self.text[: min(starts, default=len(self.text))]

    @cached_property
    def program(self) -> Program:
        return self.loaded(self.text)

    def loaded(self, text: str) -> Program:
        try:
            return Program(text, self.data, is_quiet=True)
        except StanError:
            raise Unfit from None

    def type_of(self, code: object, statement: Statement) -> str:
        """Such as "real" or "array[] vector". The compiler says it, when given the wrong one."""
        if read(str(code)).kind == "number":
            return "real"
        if (key := (str(code), statement)) not in self._types:
            self._types[key] = self._asked_type(*key)
        return self._types[key]

    def is_scalar(self, code: object, statement: Statement) -> bool:
        return self.type_of(code, statement) == "real"

    def _asked_type(self, code: str, statement: Statement) -> str:
        node = statement.node
        probe = f"{{ tuple(int, int) {self.fresh('probe')} = {code}; }}"
        if not isinstance(statement.within[-1], Block):
            probe = f"{{ {probe} {self.written(node)} }}"
        else:
            probe += self.written(node)
        try:
            runtime.compiled(spliced(self.text, 0, len(self.text), [(node.start, node.end, probe)]))
        except StanError as answer:
            if found := _FOUND_TYPE.search(" ".join(str(answer).split())):
                return "real" if found[1] == "int" else found[1]
        raise Unfit

    def value_of(self, code: str, is_matrix: bool = False) -> Array:
        """Of an expression in the data and transformed data, as a vector or a matrix."""
        start = self.before("parameters", *DENSITY_BLOCKS, "generated quantities")
        name = self.fresh("probe")
        declared = f"vector[size({code})] {name} = to_vector({code});"
        if is_matrix or (code in self.constants and len(self.constants[code].type.shape) == 2):
            declared = f"matrix[dims({code})[1], dims({code})[2]] {name} = to_matrix({code});"
        program = self.loaded(
            f"{start}\nparameters {{ real {name}_; }} generated quantities {{ {declared} }}"
        )
        values = program.constrain(np.zeros((1, 1)), Generator(0))[0][0, 1:]
        if not (len(values) and np.isfinite(values).all()):
            raise Unfit
        return values.reshape([int(size) for size in program.names[-1].split(".")[1:]], order="F")
