"""`modes`: labels that can be swapped, or a sign that can be flipped. One mode is chosen, by an
ordering or a half space, which changes the model."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.rewrites.noncentre import JACOBIAN
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, listed_numbers, minus, plus, times
from sim.findings.cures.text.draft import ELEMENTWISE, Draft
from sim.findings.cures.text.edits import Edits

_FOLDED = 0.6  # the spread that is left once labels are sorted or signs turned, of what there was
_MOST_LABELS, _MOST_TRIED = 12, 3
_AS_HIGH = 1.0  # sds of the log density, within which two modes are alike

Found = tuple[float, Rewrite]  # with the share of its spread that is left


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    if len(survey.chains) < 2:
        return
    heights = survey.target.log_values(survey.chains)
    is_high = (
        np.median(heights, axis=1)
        > np.median(heights, axis=1).max() - _AS_HIGH * heights.std(axis=1).min()
    )
    draws = {
        name: survey.by_chain(name)[is_high].reshape(-1, *survey.columns(name).shape)
        for name, each in draft.parameters.items()
        if survey.has(name)
        and each.type.kind in ELEMENTWISE
        and not draft.moved_by(*map(draft.code, each.type.limits.values()))
    }
    found = [*_labels(draft, draws), *_signs(draft, draws)]
    for _, rewrite in sorted((it for it in found if it[0] < _FOLDED), key=lambda it: it[0])[
        :_MOST_TRIED
    ]:
        yield rewrite


def _left(folded: Array, draws: Array) -> float:
    return float(np.sqrt(folded.var(axis=0).sum() / draws.var(axis=0).sum()))


def _is_swapped(draws: Array) -> bool:
    """Whether they come in more than one order, with a gap between."""
    return bool((np.argsort(draws, axis=1) != np.argsort(draws[0])).any(axis=1).mean() > 0.05)


def _labels(draft: Draft, draws: dict[str, Array]) -> Iterator[Found]:
    for name, values in draws.items():
        if values.ndim == 2 and 1 < values.shape[1] <= _MOST_LABELS and _is_swapped(values):
            change = _change(
                draft, (name,), "labels", f"order {name}", f"{name} is in rising order"
            )
            yield _left(np.sort(values), values), Rewrite(change, [partial(_ordered, draft, name)])
    for pair in combinations([name for name, values in draws.items() if values.ndim == 1], 2):
        values = np.column_stack([draws[name] for name in pair])
        if draft.bounds(pair[0]) == draft.bounds(pair[1]) and _is_swapped(values):
            change = _change(draft, pair, "labels", f"order {' and '.join(pair)}", " < ".join(pair))
            yield _left(np.sort(values), values), Rewrite(change, [partial(_above, draft, *pair)])


def _signs(draft: Draft, draws: dict[str, Array]) -> Iterator[Found]:
    for name, values in draws.items():
        if values.ndim > 2 or not (draft.is_free(name) or values.ndim == 1):
            continue
        values = values.reshape(len(values), -1)
        way = np.linalg.svd(values, full_matrices=False)[2][0]
        way *= np.sign(way.sum())
        sides = np.sign(values @ way)
        left = _left(values * sides[:, None], values)
        if values.shape[1] > 1 and abs(sides.mean()) < 0.95:
            signs = np.where(way < -0.1 * np.abs(way).max(), -1, 1)
            assumes = f"the {'sum' if signs.min() > 0 else 'signed sum'} of {name} is positive"
            change = _change(draft, (name,), "sign", f"keep {name} to a half space", assumes)
            yield left, Rewrite(change, [partial(_half_space, draft, name, signs)])
        if (np.abs(np.sign(values).mean(axis=0)) < 0.95).all():
            change = _change(draft, (name,), "sign", f"make {name} positive", f"{name} is positive")
            is_mixed = values.shape[1] > 1 and (left < _FOLDED and way.min() < 0)
            if not is_mixed:
                yield (
                    1.05 * _left(np.abs(values), values),
                    Rewrite(change, [partial(_positive, draft, name)]),
                )


def _change(draft: Draft, names: tuple[str, ...], kind: str, action: str, assumes: str) -> Change:
    said = " and ".join(names)
    title = f"The labels of {said} switch" if kind == "labels" else f"The sign of {said} flips"
    fault = (
        f"The draws lie in modes that are equally high, and differ in the {kind} of {said}. "
        "Summaries that pool them describe none of them."
    )
    return Change("modes", title, names, fault, action, draft.declaring(*names), assumes)


def _ordered(draft: Draft, name: str) -> Draft:
    edits, kind, (size,) = Edits(draft), draft.parameters[name].type, draft.shape(name)
    bounds, raw = draft.bounds(name), draft.fresh(f"{name}_ordered")
    declared, value = (
        f"{'positive_' if 'lower' in bounds else ''}ordered[{size}]",
        plus(bounds.get("lower", 0), raw),
    )
    if len(bounds) == 2:
        declared, width = f"ordered[{size}]", minus(bounds["upper"], bounds["lower"])
        value = plus(bounds["lower"], times(width, f"inv_logit({raw})"))
        adjustment = f"target += log_inv_logit({raw}) + log1m_inv_logit({raw});"
        edits.append("model", f"{JACOBIAN.format(raw)}\n{adjustment}")
    elif "upper" in bounds:
        raise Unfit
    if value == raw and kind.kind == "vector":
        edits.redeclare(name, f"{declared} {name};")
    else:
        edits.derive({name: [f"{declared} {raw};"]}, f"{name} = {_as(kind.kind, value)};")
    return edits.done()


def _as(kind: str, vector: str) -> str:
    return {"vector": "{}", "row_vector": "to_row_vector({})"}.get(kind, "to_array_1d({})").format(
        vector
    )


def _above(draft: Draft, first: str, second: str) -> Draft:
    edits, bounds = Edits(draft), draft.bounds(second) | {"lower": first}
    declared = draft.type_text(draft.parameters[second].type, **dict(sorted(bounds.items())))
    edits.redeclare(second, f"{declared} {second};")
    return edits.done()


def _positive(draft: Draft, name: str) -> Draft:
    edits, bounds = Edits(draft), draft.bounds(name) | {"lower": "0"}
    declared = draft.type_text(draft.parameters[name].type, **dict(sorted(bounds.items())))
    edits.redeclare(name, f"{declared} {name};")
    return edits.done()


def _half_space(draft: Draft, name: str, signs: Array) -> Draft:
    """A bound on one element alone could trap a chain with all the others flipped."""
    edits, (size,) = Edits(draft), draft.shape(name)
    mean, rest = draft.fresh(f"{name}_mean"), draft.fresh(f"{name}_rest")
    value = f"{mean} + {rest}"
    if signs.min() < 0:
        value = f"{listed_numbers(map(str, signs))} .* ({value})"
    declared = [f"real<lower=0> {mean};", f"sum_to_zero_vector[{size}] {rest};"]
    edits.derive({name: declared}, f"{name} = {_as(draft.parameters[name].type.kind, value)};")
    return edits.done()
