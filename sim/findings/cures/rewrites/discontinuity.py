"""`discontinuity`: the density jumps as a parameter moves. The tree says where it might, and the
runtime whether it does. A smooth step is offered, which changes the model."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Code, Unfit, minus, plus, rounded, times
from sim.findings.cures.text.densities import inlined
from sim.findings.cures.text.draft import Draft, statements_in
from sim.findings.cures.text.edits import Edits
from sim.models.stan.tree import Assignment, Branch, Expression, Node, Simple, Tilde
from sim.posterior import spread

_ROUNDING = ("floor", "ceil", "round", "trunc", "fmod", "to_int")
_STEPS = ("step", "int_step")
_PLACES, _MOST_ELEMENTS = 400, 6
_JUMP = 0.02  # nats
_WIDTHS = (0.25, 0.6, 1.5)  # of a smooth step, over the gap between the jumps
_ADVICE = (
    "The gradient is blind to a jump, so the sampler cannot follow it. To keep the model exactly, "
    "sum it out: work out the log likelihood for each stretch between two jumps, add the log of "
    "that stretch's prior mass, join them with log_sum_exp, and draw {0} in generated quantities."
)


class Jumps(NamedTuple):
    name: str
    gap: float  # between them, in the parameter's own units
    largest: float


def has_suspects(draft: Draft) -> bool:
    return any(_suspects(inlined(draft).draft))


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    shadowed = inlined(draft)
    shadow, own = shadowed.draft, list(_suspects(draft))
    moved = shadow.moved_by(*(test for _, test in _suspects(shadow)))
    found = (
        _jumps(survey, name) for name in draft.parameters if name in moved and survey.has(name)
    )
    jumps = sorted(filter(None, found), key=lambda each: -each.largest)
    if not jumps:
        return
    names, (name, gap, _) = tuple(each.name for each in jumps), jumps[0]
    own = [(node, test) for node, test in own if draft.moved_by(test) & set(names)]
    hidden = [*_in_functions(draft)] if len(own) < len([*_suspects(shadow)]) else []
    lines = draft.lines(*(node for node, _ in (*own, *hidden))) or draft.declaring(*names)
    fault = f"The log density jumps as {name} moves, by as much as {jumps[0].largest:.2g}."
    for share in _WIDTHS:
        width = rounded(share * gap, share * gap / 4)
        change = Change(
            "discontinuity",
            f"The density jumps with {name}",
            names,
            fault,
            f"smooth the step in {name} over a width of {width}",
            lines,
            f"the step in {name} is smooth, over a width of about {width}",
            is_proven=True,
            advice=_ADVICE.format(name),
        )
        yield Rewrite(change, [partial(_smoothed, draft, [*own, *hidden], width)])


def _tests(draft: Draft, root: Node) -> Iterator[tuple[Node, Code]]:
    """What may make a jump, the outermost alone, each with what it turns on."""
    taken = -1
    for node in root.walk():
        if node.start < taken:
            continue
        if isinstance(node, Branch):
            taken = node.condition.end
            yield node, draft.code(node.condition)
        elif isinstance(node, Expression):
            code = Code(node, draft.text)
            if code.kind in ("choice", "comparison") or code.is_call(*_STEPS, *_ROUNDING):
                test = code if code.kind == "comparison" else code.parts[0]
                taken = test.node.end
                yield node, test


def _suspects(draft: Draft) -> Iterator[tuple[Node, Code]]:
    for block in dict.fromkeys(each.within[0] for each in draft.statements):
        yield from (each for each in _tests(draft, block) if draft.moved_by(each[1]))


def _in_functions(draft: Draft) -> Iterator[tuple[Node, Code]]:
    """Those that turn on an argument which a parameter moves."""
    for _, call in draft.expressions():
        if function := draft.tree.functions.get(call.word) if call.kind == "call" else None:
            given = zip(function.arguments, call.parts, strict=False)
            moving = {argument.name for argument, value in given if draft.moved_by(value)}
            yield from (it for it in _tests(draft, function) if it[1].names() & moving)


def _jumps(survey: Survey, name: str) -> Jumps | None:
    """Along a line through a typical draw, wherever the gradient does not explain the change."""
    target, start, best = survey.target, survey.typical[0], None
    places, columns = survey.coordinates(name).ravel(), survey.columns(name).ravel()
    for place, column in [*zip(places, columns, strict=False)][:_MOST_ELEMENTS]:
        own, line = survey.points[:, place], np.tile(start, (_PLACES, 1))
        reach = max(float(spread(own)), 0.01 * (1 + abs(start[place])))
        low, high = np.quantile(own, [0.02, 0.98])
        line[:, place] = np.linspace(low - reach, high + reach, _PLACES)
        slopes = np.array([survey.gradient(point)[place] for point in line])
        explained = (slopes[1:] + slopes[:-1]) / 2 * np.diff(line[:, place])
        odd = np.nan_to_num(np.abs(np.diff(target.log_values(line)) - explained), posinf=0.0)
        sizes = {
            at: _jump(survey, line[at], line[at + 1])
            for at in np.argsort(-odd)[:40]
            if odd[at] > _JUMP
        }
        if real := sorted(at for at, size in sizes.items() if size > _JUMP):
            values = target.reported(line)[:, column]
            gap = np.median(np.diff(values[real])) if real[2:] else abs(values[-1] - values[0]) / 10
            best = max(
                best or Jumps(name, 0, 0),
                Jumps(name, abs(gap), max(sizes.values())),
                key=lambda it: it.largest,
            )
    return best


def _jump(survey: Survey, low: Array, high: Array) -> float:
    """What is left of the change between two points once they are brought together."""
    for _ in range(36):
        middle = (low + high) / 2
        ends = survey.target.log_values(np.array([low, middle, high]))
        expected = survey.gradient(middle) @ (high - middle)
        below, above = np.abs(np.diff(ends) - expected)
        low, high = (low, middle) if below > above else (middle, high)
    change = abs(np.diff(survey.target.log_values(np.array([low, high])))[0])
    return float(change) if np.isfinite(change) else 0.0


def _smoothed(draft: Draft, suspects: list[tuple[Node, Code]], width: str) -> Draft:
    edits = Edits(draft)
    for node, test in dict(suspects).items():
        if isinstance(node, Branch) and (then := _returned(draft, node.body)):
            rest = node.otherwise or _following(draft, node)
            if not (rest and (otherwise := _returned(draft, rest))):
                raise Unfit
            whole = Node(node.start, max(node.end, rest.end), ())
            edits.replace(whole, f"return {_blend(_weight(test, width), then, otherwise)};")
            continue
        if isinstance(node, Branch):
            edits.replace(node, _blended_branch(draft, node, _weight(test, width)))
            continue
        assert isinstance(node, Expression)
        code = Code(node, draft.text)
        if code.is_call(*_STEPS):
            edits.replace(node, f"inv_logit({times(test, width, '/')})")
        elif code.kind == "choice":
            blend = _blend(_weight(test, width), *code.parts[1:])
            is_whole = any(each.value is node for each in draft.statements)
            edits.replace(node, blend if is_whole else f"({blend})")
        else:
            edits.replace(node, _weight(code, width))
    if not suspects:
        raise Unfit
    return edits.done()


def _returned(draft: Draft, body: Node) -> str:
    """If that is all that it does."""
    first, *rest = [each.node for each in statements_in(body)] or [body]
    is_return = isinstance(first, Simple) and first.is_return and not rest
    return draft.written(first.parts[0]) if is_return and first.parts else ""


def _following(draft: Draft, node: Node) -> Node | None:
    pairs = (pair for holder in draft.tree.walk() for pair in pairwise(holder.parts))
    return next((later for earlier, later in pairs if earlier is node), None)


def _weight(test: Code, width: str) -> str:
    """From 0 where it is false to 1 where it is true."""
    if test.kind == "logic" and set(test.node.operators) == {"&&"}:
        return " * ".join(_weight(part, width) for part in test.parts)
    if test.kind != "comparison" or test.node.operators not in (("<",), ("<=",), (">",), (">=",)):
        raise Unfit
    less, more = test.parts if "<" in test.node.operators[0] else test.parts[::-1]
    real = f"{width}.0" if width.isdecimal() else width
    return f"inv_logit({times(minus(more, less), real, '/')})"


def _blend(weight: str, then: object, otherwise: object) -> str:
    if str(otherwise) == "0":
        return times(weight, then)
    return plus(otherwise, times(weight, minus(then, otherwise)))


def _blended_branch(draft: Draft, branch: Branch, weight: str) -> str:
    then, otherwise = (_effects(draft, each) for each in (branch.body, branch.otherwise))
    lines = []
    for left, operator in then | otherwise:
        unchanged = "0" if operator in ("+=", "-=") else left if operator == "=" else "1"
        values = (each.get((left, operator), unchanged) for each in (then, otherwise))
        lines.append(f"{left} {operator} {_blend(weight, *values)};")
    return lines[0] if len(lines) == 1 else "{\n" + "\n".join(f"  {it}" for it in lines) + "\n}"


def _effects(draft: Draft, body: Node | None) -> dict[tuple[str, str], str]:
    """What each statement of a branch sets, how, and to what."""
    found: dict[tuple[str, str], str] = {}
    for statement in statements_in(body) if body else ():
        node = statement.node
        if len(statement.within) > 1 or statement.counters or statement.steering:
            raise Unfit
        if isinstance(node, Tilde) and not node.truncation:
            declared = draft.constants.get(draft.code(node.left).root)
            suffix = "lpmf" if declared and declared.type.kind == "int" else "lpdf"
            arguments = ", ".join(map(draft.written, node.arguments))
            key = ("target", "+=")
            value = f"{node.distribution}_{suffix}({draft.written(node.left)} | {arguments})"
        elif isinstance(node, Assignment):
            key, value = (draft.written(node.left), node.operator), draft.written(node.value)
        else:
            raise Unfit
        found[key] = plus(found[key], value) if key in found else value
    return found
