"""`boundary`: the density ends where no declaration says so. Its cure is to declare it."""

from collections.abc import Iterator
from functools import partial

from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.rewrites.edges import Edge, Finder
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import read
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    edges = list(Finder(draft, survey).edges())
    if survey.could_start and not any(each.is_near for each in edges):
        return
    fixed = [it for it in edges if it.code == "ordered" or draft.is_data(read(it.code))]
    fixed = [it for it in fixed if it.code != "ordered" or it.side == "lower"]
    moving = [it for it in reversed(edges) if it.code != "ordered" and it not in fixed]
    choices = [[*fixed, *(it for it in moving if it.name == each.name)] for each in moving]
    for chosen in dict.fromkeys(map(tuple, [*choices[:3], fixed])):
        if chosen:
            near = sorted(chosen, key=lambda each: not each.is_near)
            is_bounded = any(each.side in draft.bounds(each.name) for each in chosen)
            for keeps_old in (False, True) if is_bounded else (False,):
                yield Rewrite(_change(draft, near), [partial(_declared, draft, chosen, keeps_old)])


def _change(draft: Draft, edges: list[Edge]) -> Change:
    names = tuple(dict.fromkeys(each.name for each in edges))
    words = [
        f"{it.name} is ordered"
        if it.code == "ordered"
        else f"{it.name} {'>' if it.side == 'lower' else '<'} {it.code}"
        for it in edges
    ]
    fault = (
        f"The density is zero unless {' and '.join(words)}, but no declaration says so. Paths that "
        "cross that edge diverge, and starts beyond it fail."
    )
    title = f"{names[0]} has a bound that is not declared"
    action = f"declare the bounds of {listed(names)}"
    return Change("boundary", title, names, fault, action, draft.declaring(*names), is_proven=True)


def _declared(draft: Draft, edges: tuple[Edge, ...], keeps_old: bool) -> Draft:
    """A bound can use only the parameters above it, so such a one moves to the end."""
    edits, last, moved = Edits(draft), list(draft.parameters)[-1], []
    declarations = {}
    for name in dict.fromkeys(each.name for each in edges):
        kind = draft.parameters[name].type
        bounds = draft.bounds(name)
        own = [it for it in edges if it.name == name]
        for _, side, code, _, setup in (each for each in own if each.code != "ordered"):
            tighter = f"{'fmax' if side == 'lower' else 'fmin'}({bounds.get(side)}, {code})"
            bounds[side] = tighter if keeps_old and side in bounds else code
            if setup:
                edits.append("transformed data", setup)
        declarations[name] = [f"{draft.type_text(kind, **dict(sorted(bounds.items())))} {name};"]
        if any(each.code == "ordered" for each in own):
            ordered = f"{'positive_' if bounds else ''}ordered[{draft.shape(name)[0]}]"
            declarations[name] = [f"{ordered} {name};"]
            if kind.array:
                raw = draft.fresh(f"{name}_ordered")
                edits.derive({name: [f"{ordered} {raw};"]}, f"{name} = to_array_1d({raw});")
                del declarations[name]
        later = list(draft.parameters)[list(draft.parameters).index(name) :]
        if any(read(bound).names() & set(later) for bound in bounds.values()):
            moved += declarations.pop(name)
            declarations[name] = []
    if moved:
        as_it_was = [f"{draft.written(draft.parameters[last].type)} {last};"]
        declarations[last] = [*declarations.get(last, as_it_was), *moved]
    for name, lines in declarations.items():
        edits.redeclare(name, *lines)
    return edits.done()
