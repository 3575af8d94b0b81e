"""The statements that give something a distribution, however they are written."""

from collections.abc import Iterator
from typing import NamedTuple

from sim.findings.cures.text.code import Code, Unfit, spliced, substituted
from sim.findings.cures.text.draft import Draft, Statement, statements_in
from sim.models.stan.tree import (
    Block,
    Branch,
    Declaration,
    Expression,
    Function,
    Loop,
    Simple,
    Tilde,
)

_SUFFIXES = ("_lpdf", "_lupdf", "_lpmf", "_lupmf")


class Density(NamedTuple):
    statement: Statement
    left: Code
    distribution: str
    arguments: tuple[Code, ...]
    call: Code | None = None  # if it is written as a function, and not with `~`

    @property
    def is_truncated(self) -> bool:
        return isinstance(self.statement.node, Tilde) and bool(self.statement.node.truncation)


def is_density(code: Code) -> bool:
    return code.kind == "call" and code.word.endswith(_SUFFIXES) and bool(code.parts)


def densities(draft: Draft) -> Iterator[Density]:
    """Those with `~`, and the calls whose values are added to something."""
    for statement in draft.statements:
        if isinstance(node := statement.node, Tilde):
            arguments = (*map(draft.code, node.arguments),)
            yield Density(statement, draft.code(node.left), node.distribution, arguments)
        elif statement.value:
            for sign, term in draft.code(statement.value).terms():
                if sign > 0 and is_density(term):
                    left, *rest = term.parts
                    yield Density(statement, left, term.word.rpartition("_")[0], (*rest,), term)


class Inlined(NamedTuple):
    """A program in which the body of each of the author's functions is copied before each call,
    with its arguments filled in. It is only read: the copies would count twice."""

    draft: Draft
    calls: list[tuple[range, Statement]]  # each copy's span, with the real statement that calls

    def caller(self, statement: Statement) -> Statement | None:
        return next((real for span, real in self.calls if statement.node.start in span), None)


def inlined(draft: Draft) -> Inlined:
    edits, calls, grown = [], [], 0
    for statement in {each.node.start: each for each in draft.statements}.values():
        node = statement.node
        if copies := "\n".join(_copies(draft, statement)):
            is_alone = not isinstance(statement.within[-1], Block)
            opening, closing = ("{ ", " }") if is_alone else ("", "")
            code = f"{opening}{copies}\n{draft.written(node)}{closing}"
            start = node.start + grown + len(opening)
            calls.append((range(start, start + len(copies)), statement))
            edits.append((node.start, node.end, code))
            grown += len(code) - (node.end - node.start)
    try:
        return Inlined(Draft(spliced(draft.text, 0, len(draft.text), edits), draft.data), calls)
    except Unfit:
        return Inlined(draft, [])


def _copies(draft: Draft, statement: Statement) -> Iterator[str]:
    functions, node = draft.tree.functions, statement.node
    if isinstance(node, Tilde):
        for suffix in _SUFFIXES:
            if function := functions.get(node.distribution + suffix):
                yield _body(draft, function, (node.left, *node.arguments))
    for call in node.walk():
        if isinstance(call, Expression) and call.kind == "call" and call.word in functions:
            yield _body(draft, functions[call.word], call.parts)


def _body(draft: Draft, function: Function, arguments: tuple[Expression, ...]) -> str:
    """Its own variables are renamed where they would clash, and `return` sets a new one."""
    body = function.body
    if body is None or len(arguments) != len(function.arguments):
        return ""
    names = {
        it.name: draft.written(given)
        for it, given in zip(function.arguments, arguments, strict=True)
    }
    own = [each.name for each in body.walk() if isinstance(each, Declaration)]
    own += [each.variable for each in body.walk() if isinstance(each, Loop)]
    names |= {name: draft.fresh(name) for name in own}
    text, edits, result = draft.text, list[tuple[int, int, str]](), draft.fresh("returned")
    is_real = draft.written(function).startswith("real")
    for each in statements_in(body):
        node = each.node
        if isinstance(node, Simple) and node.is_return:
            value = substituted(text, node.value, names) if node.value else "0"
            code = f"{{ real {result} = {value}; }}" if is_real else f"print({value});"
        elif isinstance(node, Declaration):
            value = f" = {substituted(text, node.value, names)}" if node.value else ""
            code = f"{substituted(text, node.type, names)} {names[node.name]}{value};"
            if edits and edits[-1][0] == node.start:
                code = f"{edits.pop()[2]} {code}"
        else:
            code = substituted(text, node, names)
        edits.append((node.start, node.end, code))
    for node in body.walk():
        if isinstance(node, Loop):
            over = ":".join(substituted(text, end, names) for end in node.over)
            edits.append((node.start, node.body.start, f"for ({names[node.variable]} in {over}) "))
        elif isinstance(node, Branch):
            test = node.condition
            edits.append((test.start, test.end, substituted(text, test, names)))
    return spliced(text, body.start, body.end, edits)
