"""One element of a vectorised expression, and an expression with its working written out."""

from collections.abc import Callable
from typing import NamedTuple

from sim.findings.cures.text.code import Code, Unfit, added, atom, counted_on, headed, indexed, read
from sim.findings.cures.text.draft import Draft, Statement
from sim.models.stan.tree import Assignment

RESHAPING = ("to_vector", "to_row_vector", "to_array_1d")
RUNS = ("head", "tail", "segment")
_BY_ELEMENT: tuple[str, ...] = (
    "exp",
    "log",
    "log10",
    "log1p",
    "log1m",
    "sqrt",
    "square",
    "inv",
    "inv_sqrt",
)
_BY_ELEMENT += ("inv_square", "inv_logit", "logit", "tanh", "atanh", "pow", "Phi", "log1p_exp")
_DEEPEST = 8  # definitions within definitions


class Run(NamedTuple):
    """Consecutive elements of something."""

    whole: Callable[[str], str]  # from an index to that element
    first: str
    last: str


def run_of(draft: Draft, code: Code) -> Run:
    """Such as `x[2:N]`, `tail(x, 3)` or all of `x`."""
    if code.is_call(*RUNS):
        inner, *counts = code.parts
        size = size_of(draft, inner)
        first = {"head": "1", "segment": str(counts[0])}.get(code.word)
        first = first or counted_on((1, size), (-1, counts[0]), (1, 1))
        last = counted_on((1, first), (1, counts[-1]), (-1, 1))
        return Run(lambda at: indexed(inner, at), first, last)
    spans = [each for each in code.parts[1:] if each.kind in ("range", "blank")]
    if code.kind == "index" and len(spans) == 1 and spans[0].kind == "range":
        span, (low, high) = spans[0], map(str, spans[0].parts)
        whole = code.replaced([(span, ":")]) if len(code.parts) > 2 else str(code.parts[0])
        last = high or size_of(draft, read(whole))
        return Run(lambda at: code.replaced([(span, at)]), low or "1", last)
    return Run(lambda at: indexed(code, at), "1", size_of(draft, code))


def size_of(draft: Draft, code: Code) -> str:
    """Along its first index."""
    declared = draft.parameters | draft.declared_in("transformed parameters", "model")
    if code.root in declared and all(it.kind in ("name", "number") for it in code.indices):
        shape = declared[code.root].type.shape[len(code.indices) :]
        if shape and not any(name in draft.constants for it in code.indices for name in it.names()):
            return draft.written(shape[0])
    return f"size({code})"


def element(draft: Draft, statement: Statement, code: Code, at: str) -> str:
    """Counted from 1. A single number is its own every element."""
    if draft.is_scalar(code, statement):
        return str(code)
    is_spread = code.kind in ("sum", "unary", "power") or code.is_call(*_BY_ELEMENT)
    if code.kind == "product":
        kinds = [draft.type_of(part, statement) for part in code.parts]
        is_spread = "matrix" not in kinds and not {"vector", "row_vector"} <= set(kinds)
    if is_spread:
        parts = ((part, element(draft, statement, part, at)) for part in code.parts)
        return code.replaced(parts).replace(".*", "*").replace("./", "/").replace(".^", "^")
    if code.is_call("rep_vector", "rep_row_vector", "rep_array"):
        return atom(code.parts[0])
    is_reshaped = code.is_call(*RESHAPING) or code.kind == "transpose"
    if is_reshaped and draft.is_scalar(indexed(code.parts[0], "1"), statement):
        return atom(element(draft, statement, code.parts[0], at))
    run = run_of(draft, code)
    return run.whole(counted_on((1, at), (1, run.first), (-1, 1)))


def written_out(draft: Draft, code: Code, is_wanted: Callable[[str], bool], depth: int = 0) -> Code:
    """With those variables replaced by what they are set to, where that is plain."""
    found = [
        (use, atom(definition))
        for use in code.uses()
        if use.root not in draft.parameters and is_wanted(use.root)
        if (definition := _definition(draft, use))
    ]
    if not found:
        return code
    if depth == _DEEPEST:
        raise Unfit
    return written_out(draft, read(code.replaced(found)), is_wanted, depth + 1)


def _definition(draft: Draft, use: Code) -> str:
    setters = draft.setters(use.root)
    if any(isinstance(it.node, Assignment) and it.node.operator != "=" for it in setters):
        return ""
    general, special = "", []
    for setter in setters:
        assert setter.value
        value, node = draft.code(setter.value), setter.node
        places = draft.code(node.left).indices if isinstance(node, Assignment) else []
        if len(places) > len(use.indices) or use.root in value.names():
            return ""
        pairs = [(str(place), str(at)) for place, at in zip(places, use.indices, strict=False)]
        text = value.substituted({place: at for place, at in pairs if place in setter.counters})
        if rest := [*map(str, use.indices[len(places) :])]:
            if len(rest) == 1 and use.indices[-1].kind not in ("range", "blank") and not places:
                text = element(draft, setter, value, rest[0])
            else:
                text = indexed(text, ", ".join(rest))
        fixed = [(place, at) for place, at in pairs if place not in setter.counters]
        if all(place == at for place, at in fixed) and fixed:
            return text
        if fixed:
            special.append(" && ".join(f"{at} == {place}" for place, at in fixed) + f" ? {text} : ")
        elif general:
            return ""
        else:
            general = text
    return "".join([*special, general]) if general else ""


def over_elements(
    draft: Draft, shape: list[str], line: Callable[[str], str], statement: Statement | None = None
) -> str:
    """Loops over a shape. `line` is given the indices in their brackets."""
    counters = draft.counters(len(shape), statement)
    code = line(f"[{', '.join(counters)}]" if shape else "")
    for counter, size in reversed(list(zip(counters, shape, strict=True))):
        code = headed(f"for ({counter} in 1:{size})", [code])
    return code


def shifted(draft: Draft, part: Code, raw: str, terms: list[tuple[int, str]]) -> str:
    """Sets a parameter, or one element of it, to the same part of `raw` plus the terms."""
    loops = [] if part.indices else [*map(draft.written, draft.parameters[part.root].type.array)]
    own = part.renamed(raw)
    return over_elements(draft, loops, lambda at: f"{part}{at} = {added([(1, own + at), *terms])};")


def unwrapped(code: Code) -> Code:
    """The variable, or the part of one, that it only reshapes."""
    while code.is_call(*RESHAPING) or code.kind == "transpose":
        code = code.parts[0]
    if code.is_call("col", "row"):
        whole, at = code.parts
        return read(indexed(whole, f":, {at}" if code.word == "col" else str(at)))
    return code
