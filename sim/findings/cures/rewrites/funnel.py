"""`funnel`: a centred hierarchy with weak data. Its cure is to non-centre."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.check import seems_same
from sim.findings.cures.rewrites import Form, Rewrite, by_group, correlated, first_written
from sim.findings.cures.rewrites.noncentre import JACOBIAN, Noncentring
from sim.findings.cures.rewrites.sites import FAMILIES, subject
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, plus, read, times
from sim.findings.cures.text.densities import Density, densities, inlined
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import RUNS, over_elements

# The sd over the draws of the log of a parameter's curvature. A normal has none; regressions whose
# noise is estimated have about 0.1 to 0.3, and the scale of eight schools gives over 1.
_BENDING = 0.45
_MOST_ALONE, _DRAWS = 4, 60
_POWERS = {-2: "{}", -1: "sqrt({})", 1: "inv_sqrt({})"}  # of a scale, a variance and a precision


class Hierarchy(NamedTuple):
    names: tuple[str, ...]
    densities: list[Density]
    shadow: Draft  # in which those are found
    scales: tuple[str, ...]
    lines: tuple[int, ...]


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    found = _ranked(draft, survey)
    bent = [each for each, bending in found if bending > _BENDING]
    everything = [each for each, _ in found]
    choices = [bent, *([each] for each in everything[:_MOST_ALONE]), everything]
    for chosen in {tuple(it.names for it in each): each for each in choices if each}.values():
        is_bounded = any(draft.bounds(name) for each in chosen for name in each.names)
        action = f"non-centre {listed([name for each in chosen for name in each.names])}"
        write = partial(_all_of, draft, survey, [each.names for each in chosen])
        yield Rewrite(_change(chosen, action), [partial(write, True)])
        if any(_is_walk(each) for each in chosen):
            yield Rewrite(_change(chosen, f"{action} about its mean"), [partial(write, True, True)])
        if is_bounded:
            yield Rewrite(_change(chosen, f"{action}, leaving its bounds"), [partial(write, False)])


def suspect_further(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    """Groups of uneven strength, and hierarchies that no distribution's name gives away."""
    found = _ranked(draft, survey)
    for each, _ in found[:_MOST_ALONE]:
        if each.densities[0].distribution in ("normal", "student_t"):
            whole = Noncentring(draft, each.shadow, each.names[0], each.densities)
            change = _change([each], f"non-centre {each.names[0]} group by group")
            yield Rewrite(change, [partial(by_group.written, whole, survey)])
    known = {name for each, _ in found for name in each.names}
    for name in filter(survey.has, draft.parameters):
        if draft.is_free(name) and draft.shape(name) and name not in known:
            yield from _by_curvature(draft, survey, name)


def _change(chosen: Sequence[Hierarchy], action: str) -> Change:
    names = [name for each in chosen for name in each.names]
    scales = list(dict.fromkeys(name for each in chosen for name in each.scales))
    fault = (
        f"The data say too little of {listed(names)} to outweigh the prior. So the posterior "
        f"narrows with {listed(scales)}, and no one step size suits both its neck and its mouth."
    )
    lines = tuple(sorted({line for each in chosen for line in each.lines}))
    return Change(
        "funnel", f"A funnel in {listed(scales)}", (*scales, *names), fault, action, lines
    )


def _ranked(draft: Draft, survey: Survey) -> list[tuple[Hierarchy, float]]:
    found = [each for each in _hierarchies(draft) if all(map(survey.has, each.names))]
    bendings = [float(np.nanstd(_log_curvatures(survey, each.names))) for each in found]
    return sorted(zip(found, np.nan_to_num(bendings), strict=True), key=lambda it: -it[1])


def _log_curvatures(survey: Survey, names: Sequence[str]) -> np.ndarray:
    direction, rng = np.zeros(survey.target.dim), np.random.default_rng(0)
    for name in names:
        places = survey.coordinates(name).ravel()
        direction[places] = rng.choice([-1, 1], len(places))
    points = survey.points[survey.spaced(_DRAWS)]
    return np.log(np.abs([direction @ survey.curvature(point, direction) for point in points]))


def _hierarchies(draft: Draft) -> list[Hierarchy]:
    shadowed, found = inlined(draft), dict[tuple[str, ...], Hierarchy]()
    for shadow in dict.fromkeys((draft, shadowed.draft)):
        for density in densities(shadow):
            names, scales = _roles(shadow, density)
            if not (names and scales) or (names in found and found[names].shadow is not shadow):
                continue
            statement = density.statement if shadow is draft else shadowed.caller(density.statement)
            lines = draft.lines(statement.node) if statement else ()
            so_far = found.get(names, Hierarchy(names, [], shadow, (), ()))
            scales = tuple(dict.fromkeys((*so_far.scales, *scales)))
            found[names] = Hierarchy(
                names, [*so_far.densities, density], shadow, scales, so_far.lines + lines
            )
    return list(found.values())


def _roles(draft: Draft, density: Density) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parameters that it is the distribution of, and those that set its width."""
    with suppress(Unfit, IndexError):
        if density.distribution in correlated.FACTORS and draft.moved_by(density.left):
            pieces = correlated.pieces(correlated.members(draft, density)[1])
            names, width = tuple(dict.fromkeys(it.root for it in pieces)), density.arguments[-1]
        elif density.distribution in FAMILIES and not draft.data_arrays(density.left) - _indices(
            draft
        ):
            left = subject(draft, density)
            left = left.parts[0] if left.is_call("log", "logit") else left
            terms = (it.parts[0] if it.is_call(*RUNS) else it for _, it in left.terms())
            names = tuple(it.root for it in terms if it.root in draft.parameters)[:1]
            width = read(FAMILIES[density.distribution].scale.format(*density.arguments))
        else:
            return (), ()
        scales = [name for name in draft.parameters if name in draft.moved_by(width) - set(names)]
        scales.sort(key=lambda name: "lower" not in draft.bounds(name))
        if set(names) <= set(draft.parameters):
            return names, tuple(scales)
    return (), ()


def _indices(draft: Draft) -> set[str]:
    return {name for name, each in draft.constants.items() if each.type.kind == "int"}


def _is_walk(hierarchy: Hierarchy) -> bool:
    shadow, name = hierarchy.shadow, hierarchy.names[0]
    return any(
        name in shadow.moved_by(*each.arguments) or len(subject(shadow, each).terms()) > 1
        for each in hierarchy.densities
    )


def _forms(draft: Draft, hierarchy: Hierarchy, softly: bool, is_anchored: bool) -> Iterator[Form]:
    """If two statements give it a distribution, perhaps only one is the hierarchy's."""
    found, shadow = hierarchy.densities, hierarchy.shadow
    for chosen in (found, *([each] for each in found if len(found) > 1)):
        if all(each.distribution in correlated.FACTORS for each in chosen):
            yield from correlated.forms(draft, shadow, chosen)
        elif all(each.distribution in FAMILIES for each in chosen):
            yield from Noncentring(
                draft, shadow, hierarchy.names[0], chosen, softly, is_anchored
            ).forms()


def _all_of(
    draft: Draft,
    survey: Survey,
    chosen: list[tuple[str, ...]],
    softly: bool,
    is_anchored: bool = False,
) -> Draft:
    def is_good(new: Draft) -> bool:
        return seems_same(draft, new, survey.points)

    latest = draft
    for names in chosen:
        hierarchy = next((each for each in _hierarchies(latest) if each.names == names), None)
        if hierarchy is None:
            raise Unfit
        latest = first_written(
            _forms(latest, hierarchy, softly, is_anchored and _is_walk(hierarchy)), is_good
        )
    return latest


def _by_curvature(draft: Draft, survey: Survey, name: str) -> Iterator[Rewrite]:
    """Its curvature follows a power of some positive parameter."""
    bends, rows = _log_curvatures(survey, [name]), survey.spaced(_DRAWS)
    scalars = [each for each in draft.parameters if survey.has(each) and not draft.shape(each)]
    if not np.std(bends) > _BENDING:
        return
    for scale in (each for each in scalars if each != name):
        logs = survey.points[rows, survey.coordinates(scale)]
        if abs(np.corrcoef(logs, bends)[0, 1]) > 0.8:
            slope = np.polyfit(logs, bends, 1)[0]
            positive = scale if draft.bounds(scale) else f"exp({scale})"
            hierarchy = Hierarchy((name,), [], draft, (scale,), draft.declaring(name))
            location = _location(draft, survey, name, [it for it in scalars if it != scale])
            for power in sorted(_POWERS, key=lambda it: abs(it - 1.2 * slope))[:1]:
                width = _POWERS[power].format(positive)
                write = partial(_standardised, draft, name, location, width)
                yield Rewrite(_change([hierarchy], f"non-centre {name}"), [write])


def _location(draft: Draft, survey: Survey, name: str, scalars: list[str]) -> str:
    """The parameter that pulls every element toward itself, if there is one."""
    places, direction = survey.coordinates(name).ravel(), np.zeros(survey.target.dim)
    direction[places] = 1.0
    pulls = survey.curvature(survey.points[np.argmax(survey.log_values)], direction)
    free = (each for each in scalars if draft.is_free(each) and each != name)
    shares = {each: float(-pulls[survey.coordinates(each)] / pulls[places].sum()) for each in free}
    return next((each for each, share in shares.items() if 0.3 < share < 1.1), "0")


def _standardised(draft: Draft, name: str, location: str, scale: str) -> Draft:
    edits, raw, shape = Edits(draft), draft.fresh(f"{name}_raw"), draft.shape(name)
    declared = draft.parameters[name].type
    loops = [*map(draft.written, declared.array)]
    code = over_elements(
        draft, loops, lambda at: f"{name}{at} = {plus(location, times(scale, raw + at))};"
    )
    edits.derive({name: [f"{draft.type_text(declared)} {raw};"]}, code)
    count = f"num_elements({name})" if shape else "1"
    edits.append("model", f"{JACOBIAN.format(raw)}\ntarget += {times(count, f'log({scale})')};")
    return edits.done()
