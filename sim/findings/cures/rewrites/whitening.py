"""The last resort for `scale` and `ridge`: a linear change of variables, on the scale that Stan
samples, whose numbers come from the posterior's curvature. Any numbers keep the posterior."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.rewrites.noncentre import JACOBIAN
from sim.findings.cures.rewrites.predictors import FAR, LARGE
from sim.findings.cures.shape import TIED, spread_of
from sim.findings.cures.survey import MOST_COUPLED, Survey
from sim.findings.cures.text.code import Unfit, added, minus, plus, rounded, times
from sim.findings.cures.text.densities import densities
from sim.findings.cures.text.draft import ELEMENTWISE, Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import over_elements

_MOST = 16  # coordinates, beyond which the formulas could not be read
_SLIGHT = 0.05  # of an sd: what may be lost by rounding a number, or leaving out a term


class Coordinate(NamedTuple):
    variable: str
    brackets: str  # with its indices
    place: int


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    if survey.target.dim > MOST_COUPLED:
        return
    centre, covariance, sds, ties, is_extreme = spread_of(survey)
    found = [
        it for it in _coordinates(draft, survey) if ties[it.place] > TIED or is_extreme[it.place]
    ]
    chosen = sorted(found, key=lambda each: -ties[each.place])[:_MOST]
    if not chosen:
        return
    names = tuple(dict.fromkeys(each.variable for each in chosen))
    lines = draft.declaring(*names)
    action = f"sample {listed(names)} on axes that suit the posterior"
    data = _awkward_data(draft, names)
    if data or ties[chosen[0].place] <= TIED:
        fault = (
            f"The data ({listed(data)}) are far from zero, or on an extreme scale. " if data else ""
        )
        fault += (
            f"Stan starts between −2 and 2 and learns one width each, which fails {listed(names)}."
        )
        change = Change(
            "scale", f"{listed(names)}: on an awkward scale", names, fault, action, lines
        )
    else:
        fault = (
            f"The data tell {listed(names)} only in combination, so the posterior is a thin ridge."
        )
        change = Change("ridge", f"A ridge in {listed(names)}", names, fault, action, lines)
    chosen.sort(key=lambda each: (bool(not draft.bounds(each.variable)), sds[each.place]))
    yield Rewrite(change, [partial(_written, draft, chosen, centre, covariance)])


def _coordinates(draft: Draft, survey: Survey) -> Iterator[Coordinate]:
    for name in filter(survey.has, draft.parameters):
        declared = draft.parameters[name].type
        limits = [draft.code(each) for each in declared.limits.values()]
        is_plain = declared.limits.keys() <= {"lower", "upper"} and not draft.moved_by(*limits)
        if declared.kind in ELEMENTWISE and is_plain and survey.columns(name).size <= _MOST:
            for index, place in np.ndenumerate(survey.coordinates(name)):
                brackets = f"[{', '.join(str(at + 1) for at in index)}]" if index else ""
                yield Coordinate(name, brackets, int(place))


def _awkward_data(draft: Draft, names: tuple[str, ...]) -> list[str]:
    """Those that enter an expression with one of these parameters, outcomes apart."""
    near = {
        name
        for _, code in draft.expressions()
        if code.kind in ("product", "sum", "call") and draft.moved_by(code) & set(names)
        for name in draft.data_arrays(code)
    }
    near -= {name for each in densities(draft) for name in each.left.names()}
    found = []
    for name in sorted(near):
        try:
            values = draft.value_of(name)
        except Unfit:
            continue
        is_index = draft.constants[name].type.kind == "int" and values.min() in (0, 1)
        means, sds = np.abs(values.mean(axis=0)), values.std(axis=0)
        if not is_index and ((sds > 0) & ((means > 3 * FAR * sds) | (sds > 3 * LARGE))).any():
            found.append(name)
    return found


def _written(draft: Draft, chosen: list[Coordinate], centre: Array, covariance: Array) -> Draft:
    """Each is a regression on those before it, plus a standardised remainder."""
    places = [each.place for each in chosen]
    block, edits = covariance[np.ix_(places, places)], Edits(draft)
    sds = np.sqrt(np.diag(block))
    try:
        lower = np.linalg.cholesky(block / np.outer(sds, sds)) * sds[:, None]
    except np.linalg.LinAlgError:
        raise Unfit from None
    slopes = np.eye(len(places)) - np.diag(lower)[:, None] * np.linalg.inv(lower)
    raws = {each.variable: draft.fresh(f"{each.variable}_raw") for each in chosen}
    lines = ["// These numbers suit this data set. Any others give the same posterior."]
    adjustments = []
    for name, raw in raws.items():
        if draft.shape(name):
            whole = _constrained(draft, name, raw)
            lines.append(f"{name} = {whole};" if whole == raw else _by_element(draft, name, raw))
        adjustments += _adjustment(draft, name)
    for row, each in enumerate(chosen):
        width, terms, constant = lower[row, row], [], centre[each.place]
        for column, earlier in enumerate(chosen[:row]):
            slope = float(rounded(slopes[row, column], _SLIGHT * width / sds[column]))
            if slope:
                size = rounded(abs(slope), abs(slope) * 1e-14)
                terms.append((int(np.sign(slope)), times(size, _unconstrained(draft, earlier))))
                constant -= slope * centre[earlier.place]
        own = times(rounded(width, width / 4), raws[each.variable] + each.brackets)
        value = added([(1, rounded(constant, width / 2)), *terms, (1, own)])
        lines.append(
            f"{each.variable}{each.brackets} = {_constrained(draft, each.variable, value)};"
        )
    declared = {
        name: [f"{draft.type_text(draft.parameters[name].type)} {raw};"]
        for name, raw in raws.items()
    }
    edits.derive(declared, "\n".join(lines))
    if adjustments:
        edits.append("model", "\n".join([JACOBIAN.format(listed([*raws.values()])), *adjustments]))
    return edits.done()


def _by_element(draft: Draft, name: str, raw: str) -> str:
    loops = [*map(draft.written, draft.parameters[name].type.array)]
    return over_elements(
        draft, loops, lambda at: f"{name}{at} = {_constrained(draft, name, raw + at)};"
    )


def _constrained(draft: Draft, name: str, value: str) -> str:
    match draft.bounds(name):
        case {"lower": lower, "upper": upper}:
            return plus(lower, times(minus(upper, lower), f"inv_logit({value})"))
        case {"lower": lower}:
            return plus(lower, f"exp({value})")
        case {"upper": upper}:
            return minus(upper, f"exp({value})")
    return value


def _gaps(draft: Draft, name: str, own: str) -> list[str]:
    """The logs of its distances from its bounds."""
    gaps = (
        minus(own, at) if side == "lower" else minus(at, own)
        for side, at in draft.bounds(name).items()
    )
    return [f"log({gap})" for gap in gaps]


def _unconstrained(draft: Draft, coordinate: Coordinate) -> str:
    own = coordinate.variable + coordinate.brackets
    return " - ".join(_gaps(draft, coordinate.variable, own)) or own


def _adjustment(draft: Draft, name: str) -> list[str]:
    is_array = draft.parameters[name].type.array and draft.bounds(name) != {"lower": "0"}
    return [
        f"target += {gap};"
        for gap in _gaps(draft, name, f"to_vector({name})" if is_array else name)
    ]
