"""Copies of some statements, with the loops, branches and local working that they need."""

from collections.abc import Mapping

from sim.findings.cures.text.code import Unfit, headed
from sim.findings.cures.text.draft import Draft, Statement
from sim.models.stan import syntax
from sim.models.stan.tree import Block, Branch, Declaration, Loop, Node


def sliced(draft: Draft, codes: Mapping[Statement, str]) -> str:
    """Code that does what `codes` says where each of its statements would run, and nothing else.
    It can stand at the top level of a block."""
    kept = {statement.node: code for statement, code in codes.items()}
    found = syntax.parse("\n".join(["model {", *codes.values(), "}"]))
    if found is None:
        raise Unfit
    needs = found.names().union(*(each.steering for each in codes))
    last = max(statement.node.start for statement in codes)
    local = {
        each.written
        for each in draft.statements
        if isinstance(each.node, Declaration) and (each.block == "model" or len(each.within) > 1)
    }
    while working := [
        each
        for each in draft.statements
        if each.written in needs & local and each.node not in kept and _may_reach(each, codes, last)
    ]:
        for each in working:
            kept[each.node] = _copy(draft, each.node)
            needs |= each.node.names() | each.steering
    blocks = dict.fromkeys(each.within[0] for each in draft.statements if each.node in kept)
    lines = [line for block in blocks for line in _lines(draft, block, kept)]
    has_locals = any(
        isinstance(part, Declaration) and part in kept
        for it in blocks
        for part in it.parts
        if part not in (each.node for each in codes)
    )
    return headed("", lines) if has_locals else "\n".join(lines)


def _may_reach(working: Statement, codes: Mapping[Statement, str], last: int) -> bool:
    """Whether it can run before one of them: it comes earlier, or shares a loop."""
    loops = {each for statement in codes for each in statement.within if isinstance(each, Loop)}
    is_beside = working.block in {statement.block for statement in codes}
    return is_beside and (working.node.start < last or not loops.isdisjoint(working.within))


def _copy(draft: Draft, node: Node) -> str:
    if isinstance(node, Declaration):
        value = f" = {draft.written(node.value)}" if node.value else ""
        text = f"{draft.written(node.type)} {node.name}{value};"
    else:
        text = draft.written(node)
    for comment in syntax.comments(text):
        text = text.replace(comment, "", 1)
    return " ".join(text.split())


def _lines(draft: Draft, node: Node | None, kept: Mapping[Node, str]) -> list[str]:
    if node and node in kept:
        return [kept[node]]
    if isinstance(node, Block):
        return [line for part in node.parts for line in _nested(draft, part, kept)]
    if isinstance(node, Loop) and (body := _lines(draft, node.body, kept)):
        return [headed(f"for ({node.variable} in {':'.join(map(draft.written, node.over))})", body)]
    if isinstance(node, Branch):
        body, otherwise = _lines(draft, node.body, kept), _lines(draft, node.otherwise, kept)
        test = draft.written(node.condition)
        if body:
            rest = headed(" else", otherwise).join((" ", "")) if otherwise else ""
            return [headed(f"{node.word} ({test})", body) + rest]
        if otherwise:
            return [headed(f"if (!({test}))", otherwise)]
    return []


def _nested(draft: Draft, node: Node, kept: Mapping[Node, str]) -> list[str]:
    lines = _lines(draft, node, kept)
    return [headed("", lines)] if lines and isinstance(node, Block) else lines
