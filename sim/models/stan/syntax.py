"""From the text of a Stan program to its syntax tree, by `grammar.lark`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer
from lark.exceptions import UnexpectedInput

from samplers.core.cache_folder import folder
from sim.models.stan import tree
from sim.models.stan.tree import Declaration, Expression, ExpressionKind, Node, Tree

MAX_DEPTH = 150  # of the tree, which is walked by recursion. Public programs reach 17
MAX_LENGTH = 1_000_000  # characters, which take several seconds to parse

# From the operators that bind least.
_OPERATORS: dict[str, ExpressionKind] = {
    "|| &&": "logic",
    "== != < <= > >=": "comparison",
    "+ -": "sum",
    "* / % .* ./": "product",
    "\\ %/%": "product",
    "^ .^": "power",
}
_LEVELS = {
    sign: (level, kind)
    for level, (signs, kind) in enumerate(_OPERATORS.items())
    for sign in signs.split()
}

# Includes and blocks, and what they can hide in. It takes any text: Stan's own errors come first.
_ROUGH = r"""
start: (INCLUDE | HIDDEN | WORD | BRACE | OTHER)*
INCLUDE.3: /#include\s+("[^"\n]*"|'[^'\n]*'|<[^>\n]*>|\S+)/
HIDDEN.2: /\/\/[^\n]*|\/\*[\s\S]*?(\*\/|\Z)|"[^"\n]*"/
WORD: /\w+/
BRACE: /[{}]/
OTHER: /[^\w\/"#{}]+|[\/"#]/
"""


class TooDeep(Exception):
    def __init__(self, offset: int) -> None:
        super().__init__(f"the program is nested more than {MAX_DEPTH} deep")
        self.offset = offset


class Include(NamedTuple):
    name: str
    start: int
    end: int


def includes(text: str) -> Iterator[Include]:
    """Each `#include` outside comments and strings."""
    for token in _rough_lexer().lex(text) if "#include" in text else ():
        if token.type == "INCLUDE":
            name = token.removeprefix("#include").strip()
            yield Include(name[1:-1] if name[0] in "\"'<" else name, _start(token), _end(token))


class Section(NamedTuple):
    start: int
    end: int
    words: set[str]


def outline(text: str) -> dict[str, Section]:
    """The blocks by title, found by their braces alone, so the grammar need not take them."""
    found: dict[str, Section] = {}
    title: list[Token] = []
    words: set[str] = set()
    depth = 0
    for token in _rough_lexer().lex(text):
        if token.type == "WORD" and depth:
            words.add(str(token))
        elif token.type == "WORD":
            title.append(token)
        elif token.type == "BRACE":
            depth += 1 if token == "{" else -1
            if title and not depth:
                found[" ".join(title)] = Section(_start(title[0]), _end(token), words)
                title, words = [], set()
    return found


def pieces(text: str) -> list[str]:
    """All of any text, with each comment, string and include as one piece."""
    return [str(token) for token in _rough_lexer().lex(text)]


def comments(text: str) -> list[str]:
    return [each for each in pieces(text) if each.startswith(("//", "/*"))] if "/" in text else []


@lru_cache(maxsize=8)
def parse(text: str) -> Tree | None:
    """None if the grammar does not take it, which is not to say that Stan will not."""
    try:
        parsed: Any = _parser().parse(text) if len(text) <= MAX_LENGTH else None
    except UnexpectedInput:
        return None
    level = list(parsed.parts) if parsed else []
    for _ in range(MAX_DEPTH):
        level = [part for node in level for part in node.parts]
    if level:
        raise TooDeep(level[0].start)
    return parsed


@cache
def _rough_lexer() -> Lark:
    return Lark(_ROUGH, parser="lalr", lexer="basic")


@cache
def _parser() -> Lark:
    """Its tables take a tenth of a second to build, so are kept beside the kernels."""
    kept = folder()
    return Lark(
        files(__package__).joinpath("grammar.lark").read_text("utf-8"),
        parser="lalr",
        start="program",
        keep_all_tokens=True,
        maybe_placeholders=False,
        transformer=_Builder(),
        cache=str(kept / "stan-grammar") if kept else False,
    )


class _Clause(NamedTuple):
    """A part of a statement or a type that is no node of its own."""

    start: int
    end: int
    word: str
    parts: tuple[Any, ...]


class _Limits(NamedTuple):
    start: int
    end: int
    parts: tuple[Expression, ...]
    named: dict[str, Expression]


Children = Sequence[Any]  # tokens, nodes and clauses, as the grammar's rule lists them


def _start(child: Any) -> int:
    return (child.start_pos or 0) if isinstance(child, Token) else child.start


def _end(child: Any) -> int:
    return (child.end_pos or 0) if isinstance(child, Token) else child.end


def _node(children: Children) -> tuple[int, int, tuple[Any, ...]]:
    """The span of a rule, and the nodes within it."""
    parts: list[Node] = []
    for child in children:
        if type(child) is not Token:
            parts += [child] if isinstance(child, Node) else child.parts
    start, end = _start(children[0]), _end(children[-1])
    if min(start, end) < 0:  # a blank has no place
        start, end = _start(children[start < 0]), _end(children[-1 - (end < 0)])
    return start, end, tuple(parts)


def _expression(kind: ExpressionKind, word_at: int | None = None) -> Callable[..., Expression]:
    def build(_builder: object, children: Children) -> Expression:
        return Expression(*_node(children), kind, "" if word_at is None else str(children[word_at]))

    return build


def _leaf(kind: ExpressionKind) -> Callable[..., Expression]:
    def build(_builder: object, children: Children) -> Expression:
        (token,) = children
        return Expression(token.start_pos, token.end_pos, (), kind, token.value)

    return build


def _operation(children: Children) -> Expression:
    """Operands and operators by turns, parted at the operators that bind least."""
    if len(children) == 1:
        return children[0]
    levels = {at: _LEVELS[children[at].value] for at in range(1, len(children), 2)}
    loosest = min(levels.values())
    cuts = [at for at, level in levels.items() if level == loosest]
    parts = [_operation(children[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(children)])]
    operators = tuple(children[at].value for at in cuts)
    return Expression(parts[0].start, parts[-1].end, (*parts,), loosest[1], "", operators)


def _clause(word: str = "") -> Callable[..., _Clause]:
    def build(_builder: object, children: Children) -> _Clause:
        start, end, parts = _node(children)
        return _Clause(start, end, word or str(children[0]), parts)

    return build


class _Builder(Transformer[Token, Tree]):
    """A method for each rule. The parser calls them as it goes, so nothing recurses."""

    name, number, string = _leaf("name"), _leaf("number"), _leaf("string")
    call, unary, member = _expression("call", 0), _expression("unary", 0), _expression("member", 1)
    choice, group, transpose = _expression("choice"), _expression("group"), _expression("transpose")
    index, range = _expression("index"), _expression("range")
    tuple, list, row = _expression("tuple"), _expression("list"), _expression("row")
    expression = sum = staticmethod(_operation)
    array, sizes, members, truncation = map(_clause, ("array", "sizes", "members", "truncation"))
    limit = declared = _clause()

    def blank(self, _children: Children) -> Expression:
        return Expression(-1, -1, (), "blank")

    def words(self, children: Children) -> Token:
        return children[0].update(value=" ".join(children))

    def limits(self, children: Children) -> _Limits:
        return _Limits(*_node(children), {it.word: it.parts[0] for it in children[1::2]})

    def type(self, children: Children) -> tree.Type:
        kind = next(str(each) for each in children if isinstance(each, Token))
        clauses: dict[str, Any] = {it.word: it.parts for it in children if isinstance(it, _Clause)}
        limits = next((each.named for each in children if isinstance(each, _Limits)), {})
        return tree.Type(*_node(children), kind, limits=limits, **clauses)

    def declaration(self, children: Children) -> _Clause:
        kind, start, end = children[0], _start(children[0]), _end(children[-1])
        each = (
            Declaration(start, end, (kind, *it.parts), it.word, kind, *it.parts)
            for it in children[1::2]
        )
        return _Clause(start, end, "", (*each,))

    def argument(self, children: Children) -> Declaration:
        return Declaration(*_node(children), str(children[-1]), children[-2])

    def assignment(self, children: Children) -> tree.Assignment:
        return tree.Assignment(*_node(children), children[0], str(children[1]), children[2])

    def tilde(self, children: Children) -> tree.Tilde:
        arguments = [each for each in children[3:] if isinstance(each, Expression)]
        ends = children[-2].parts if isinstance(children[-2], _Clause) else ()
        return tree.Tilde(*_node(children), children[0], str(children[2]), (*arguments,), ends)

    def loop(self, children: Children) -> tree.Loop:
        start, end, parts = _node(children)
        return tree.Loop(start, end, parts, str(children[2]), parts[:-1], parts[-1])

    def branch(self, children: Children) -> tree.Branch:
        start, end, parts = _node(children)
        return tree.Branch(start, end, parts, str(children[0]), *parts[:3])

    def profile(self, children: Children) -> tree.Block:
        return replace(children[-1], start=_start(children[0]))

    def simple(self, children: Children) -> tree.Simple:
        start, end, parts = _node(children)
        return tree.Simple(start, end, parts, children[0] == "return", parts[0] if parts else None)

    def block(self, children: Children) -> tree.Block:
        return tree.Block(*_node(children), _end(children[0]))

    def section(self, children: Children) -> tree.Block:
        return tree.Block(*_node(children), _end(children[1]), str(children[0]))

    def function(self, children: Children) -> tree.Function:
        arguments = [each for each in children if isinstance(each, Declaration)]
        body = children[-1] if isinstance(children[-1], tree.Block) else None
        return tree.Function(*_node(children), str(children[1]), (*arguments,), body)

    def program(self, children: Children) -> Tree:
        end = children[-1].end if children else 0
        return Tree(0, end, (*children,), {each.title: each for each in children})
