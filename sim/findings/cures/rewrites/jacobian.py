"""`jacobian`: a distribution on a nonlinear function of parameters, with no adjustment. Such a
program may sample perfectly, so only its tree shows it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.text.code import Code, Unfit, headed, read
from sim.findings.cures.text.densities import Density, densities, inlined, is_density
from sim.findings.cures.text.draft import Draft, Statement
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import RESHAPING, element, size_of, written_out
from sim.findings.cures.text.slices import sliced
from sim.models.stan.tree import Assignment


class Derived(NamedTuple):
    """One number that has a distribution, written out in the parameters."""

    density: Density
    value: Code
    around: Callable[[str], str]


def suspect(draft: Draft) -> Iterator[Rewrite]:
    """A parameter with a distribution of its own is taken to be held by that; so this looks at the
    rest, and only where there are just as many distributions as parameters."""
    shadowed = inlined(draft)
    shadow, held, derived = shadowed.draft, set[str](), list[Derived]()
    for density in densities(shadow):
        if moved := shadow.moved_by(density.left):
            try:
                found = _derived(shadow, density)
            except Unfit:
                found = None
            if found and not found.value.root and not _is_likelihood(shadow, found):
                derived.append(found)
            elif not (found and _is_likelihood(shadow, found)):
                held |= moved
    adjusted = _adjusted(shadow)
    held |= {
        name for it in derived if (own := shadow.moved_by(it.value)) & adjusted for name in own
    }
    for group in _groups(shadow, derived, held):
        with suppress(Unfit):
            if (term := _adjustment(shadow, group, held)) != "0":
                statements = [
                    shadowed.caller(it.density.statement) or it.density.statement for it in group
                ]
                yield _rewrite(draft, shadow, group, term, statements, held)


def _derived(draft: Draft, density: Density) -> Derived:
    left, statement = density.left, density.statement
    if left.root in draft.parameters:
        return Derived(density, left, str)
    while left.is_call(*RESHAPING):
        left = left.parts[0]
    around: Callable[[str], str] = str
    if not draft.is_scalar(left, statement):
        (counter,) = draft.counters(1, statement)
        head = f"for ({counter} in 1:{size_of(draft, next(left.uses()))})"
        left, around = read(element(draft, statement, left, counter)), lambda it: headed(head, [it])
    value = written_out(draft, left, lambda _: True)
    if any(use.root not in draft.parameters and draft.moved_by(use) for use in value.uses()):
        raise Unfit
    return Derived(density, value, around)


def _is_likelihood(draft: Draft, found: Derived) -> bool:
    return any(
        draft.constants[it.root].type.shape
        for it in found.value.uses()
        if it.root in draft.constants
    )


def _adjusted(draft: Draft) -> set[str]:
    """The parameters in any term of the log density that is neither a distribution nor made of
    data. It may be an adjustment, or a prior that is written out."""
    totals = {"target", "jacobian"}
    for each in reversed(draft.statements):
        if each.written in totals and each.value:
            terms = draft.code(each.value).terms()
            totals |= {it.root for _, it in terms if _is_total(draft, it.root)}
    found = set()
    for each in draft.statements:
        if each.value and (each.written in totals or each.written.startswith("returned")):
            for _, term in draft.code(each.value).terms():
                is_known = (
                    is_density(term) or term.root in totals or term.word in draft.tree.functions
                )
                if not is_known and not _has_outcomes(draft, term):
                    found |= draft.moved_by(term)
    for function in draft.tree.functions:
        if function.endswith("_jacobian"):
            calls = (code for _, code in draft.expressions() if code.is_call(function))
            found |= draft.moved_by(*calls)
    return found


def _is_total(draft: Draft, name: str) -> bool:
    steps = (each.node for each in draft.setters(name))
    return any(isinstance(node, Assignment) and node.operator == "+=" for node in steps)


def _has_outcomes(draft: Draft, term: Code) -> bool:
    outcomes = {it.left.root for it in densities(draft)} & set(draft.constants)
    return bool(draft.data_arrays(term) & outcomes) or any(map(is_density, term.walk()))


def _groups(draft: Draft, derived: list[Derived], held: set[str]) -> list[list[Derived]]:
    """Those that share a parameter, or the same element of one, go together."""
    groups: list[list[Derived]] = []
    for each in derived:
        if own := set(_inputs(draft, [each], held)):
            joined = [group for group in groups if own & set(_inputs(draft, group, held))]
            groups = [it for it in groups if it not in joined] + [[*sum(joined, []), each]]  # noqa: RUF017
    return groups


def _inputs(draft: Draft, group: list[Derived], held: set[str]) -> list[str]:
    uses = (use for each in group for use in each.value.uses())
    return list(dict.fromkeys(str(it) for it in uses if it.root in set(draft.parameters) - held))


def _adjustment(draft: Draft, group: list[Derived], held: set[str]) -> str:
    from sim.findings.cures.rewrites.calculus import log_determinant  # SymPy is slow to load

    inputs = _inputs(draft, group, held)
    loops = {frozenset(each.density.statement.counters) for each in group}
    is_repeated = any(it.around is not str or it.density.statement.counters for it in group)
    is_indexed = [any(at.kind != "number" for at in read(it).indices) for it in inputs]
    if len(inputs) != len(group) or len(loops) > 1 or set(is_indexed) != {is_repeated}:
        raise Unfit

    def symbol(use: Code) -> tuple[bool, bool]:
        is_parameter = use.root in draft.parameters
        return is_parameter, is_parameter and draft.bounds(use.root).get("lower") == "0"

    term = log_determinant([each.value for each in group], inputs, symbol)
    for each in (it for it in inputs if draft.bounds(read(it).root).get("upper") == "1"):
        term = term.replace(f"log(abs({each} - 1))", f"log1m({each})")
    return term


def _rewrite(
    draft: Draft,
    shadow: Draft,
    group: list[Derived],
    term: str,
    statements: list[Statement],
    held: set[str],
) -> Rewrite:
    names = tuple(dict.fromkeys(read(each).root for each in _inputs(shadow, group, held)))
    said = listed([str(each.density.left) for each in group])
    fault = (
        f"The program gives a distribution to {said}, but samples {listed(names)}, and makes no "
        f"adjustment for that change of variables. So {said} does not have the prior that is "
        "written, however well the chains mix."
    )
    lines = draft.lines(*(_real(draft, shadow, each).node for each in statements))
    action, assumes = f"add the Jacobian, {term}", f"the distribution of {said} is meant as written"
    title = f"The distribution of {said} lacks its Jacobian"
    change = Change("jacobian", title, names, fault, action, lines, assumes, is_proven=True)
    return Rewrite(change, [partial(_written, draft, shadow, group[-1], term, statements[-1])])


def _real(draft: Draft, shadow: Draft, statement: Statement) -> Statement:
    """The same statement in the program as its author wrote it."""
    if statement in draft.statements:
        return statement
    alike = [
        it for it in shadow.statements if shadow.written(it.node) == shadow.written(statement.node)
    ]
    own = [
        it for it in draft.statements if draft.written(it.node) == shadow.written(statement.node)
    ]
    if not own:
        raise Unfit
    return own[min(alike.index(statement), len(own) - 1)]


def _written(draft: Draft, shadow: Draft, last: Derived, term: str, caller: Statement) -> Draft:
    edits, own = Edits(draft), last.density.statement
    code = last.around(f"target += {term};")
    if caller is own and own.block == "model":
        edits.add_after(_real(draft, shadow, own), f"// Jacobian\n{code}")
    else:
        edits.append("model", f"// Jacobian\n{sliced(shadow, {own: code})}")
    return edits.done()
