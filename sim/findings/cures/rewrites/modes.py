"""`modes`: labels that can be swapped, or a sign that can be flipped. One mode is chosen, by an
ordering or a half space, which changes the model."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Form, Rewrite
from sim.findings.cures.rewrites.noncentre import JACOBIAN
from sim.findings.cures.shape import FOLDED, high_chains, is_parted, modes_in_words
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, as_kind, listed_numbers, minus, plus, times
from sim.findings.cures.text.draft import ELEMENTWISE, Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import over_elements

_MOST_LABELS, _MOST_TRIED = 12, 3
_GAP = 0.2  # of the usual distance from the fold; draws spread evenly up to it would give 0.1


class Fold(NamedTuple):
    """A way of laying the modes on one another."""

    names: tuple[str, ...]
    kind: str  # "labels" or "sign"
    draws: Array
    folded: Array
    modes: Array  # a row for each draw, alike for those in one mode
    action: str
    assumes: str
    form: Form

    @property
    def left(self) -> float:
        return float(np.sqrt(self.folded.var(axis=0).sum() / self.draws.var(axis=0).sum()))

    @property
    def has_gap(self) -> bool:
        """Whether the draws keep clear of the fold. Along one bent ridge they do not."""
        if self.kind == "labels":
            gaps = np.diff(self.folded).min(axis=1)
        else:
            gaps = np.abs(self.folded @ self.folded.mean(axis=0))
        return bool(np.quantile(gaps, 0.05) > _GAP * np.median(gaps))


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    if len(survey.chains) < 2:
        return
    is_high = high_chains(survey)
    draws = {
        name: survey.by_chain(name)[is_high].reshape(-1, *survey.columns(name).shape)
        for name, each in draft.parameters.items()
        if survey.has(name) and each.type.kind in ELEMENTWISE
        if not draft.moved_by(*map(draft.code, each.type.limits.values()))
    }
    points = survey.chains[is_high].reshape(-1, survey.target.dim)
    folds = [each for each in (*_labels(draft, draws), *_signs(draft, draws)) if each.left < FOLDED]
    folds = [each for each in folds if each.has_gap and is_parted(survey, points, each.modes)]
    for each in sorted(folds, key=lambda each: each.left)[:_MOST_TRIED]:
        yield Rewrite(_change(draft, each), [each.form])


def _sorted(values: Array) -> tuple[Array, Array, Array]:
    return values, np.sort(values), np.argsort(values).astype(float)


def _labels(draft: Draft, draws: dict[str, Array]) -> Iterator[Fold]:
    for name, values in draws.items():
        if values.ndim == 2 and 1 < values.shape[1] <= _MOST_LABELS:
            words = f"order {name}", f"{name} is in rising order"
            folding = _sorted(values)
            yield Fold((name,), "labels", *folding, *words, partial(_ordered, draft, name))
        elif values.ndim == 3 and 1 < values.shape[1] <= _MOST_LABELS and draft.is_free(name):
            for at, column in enumerate(np.moveaxis(values, 2, 0), 1):
                words = f"order {name}[:, {at}]", f"{name}[:, {at}] is in rising order"
                folding = _sorted(column)
                yield Fold(
                    (name,), "labels", *folding, *words, partial(_by_column, draft, name, at)
                )
    scalars = [name for name, values in draws.items() if values.ndim == 1]
    for names in (*combinations(scalars, 2), *combinations(scalars[:_MOST_LABELS], 3)):
        if all(draft.bounds(name) == draft.bounds(names[0]) for name in names):
            values = np.column_stack([draws[name] for name in names])
            folding = _sorted(values)
            if (np.ptp(folding[2], axis=0) > 0).all():
                words = f"order {listed(names)}", " < ".join(names)
                yield Fold(names, "labels", *folding, *words, partial(_rising, draft, names))


def _signs(draft: Draft, draws: dict[str, Array]) -> Iterator[Fold]:
    for name, values in draws.items():
        if values.ndim > 2 or not (draft.is_free(name) or values.ndim == 1):
            continue
        values = values.reshape(len(values), -1)
        way = np.linalg.svd(values, full_matrices=False)[2][0]
        way *= np.sign(way.sum())
        sides, signs = np.sign(values @ way)[:, None], np.where(way < -0.1 * way.max(), -1, 1)
        assumes = f"the {'sum' if signs.min() > 0 else 'signed sum'} of {name} is positive"
        words = (f"keep {name} to a half space", assumes)
        form = partial(_half_space, draft, name, signs)
        together = Fold((name,), "sign", values, values * sides, sides, *words, form)
        words = (f"make {name} positive", f"{name} is positive")
        form = partial(_positive, draft, name)
        apart = Fold((name,), "sign", values, np.abs(values), np.sign(values), *words, form)
        # Elements that flip together may truly differ in sign, so each is not made positive.
        yield together if values.shape[1] > 1 and together.left < 2 * apart.left else apart


def _change(draft: Draft, fold: Fold) -> Change:
    said, lines = listed(fold.names), draft.declaring(*fold.names)
    title, fault = modes_in_words(said, fold.kind)
    return Change("modes", title, fold.names, fault, fold.action, lines, fold.assumes, True)


def _rising(draft: Draft, names: tuple[str, ...]) -> Draft:
    edits = Edits(draft)
    for below, name in pairwise(names):
        bounds = {"lower": below} | {
            it: at for it, at in draft.bounds(name).items() if it != "lower"
        }
        edits.redeclare(name, f"{draft.type_text(draft.parameters[name].type, **bounds)} {name};")
    return edits.done()


def _ordered(draft: Draft, name: str) -> Draft:
    edits, kind, (size,) = Edits(draft), draft.parameters[name].type, draft.shape(name)
    bounds, raw = draft.bounds(name), draft.fresh(f"{name}_ordered")
    declared = f"{'positive_' if 'lower' in bounds else ''}ordered[{size}]"
    value = plus(bounds.get("lower", 0), raw)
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
        edits.derive({name: [f"{declared} {raw};"]}, f"{name} = {as_kind(kind.kind, value)};")
    return edits.done()


def _by_column(draft: Draft, name: str, at: int) -> Draft:
    edits, (labels, size), (each,) = Edits(draft), draft.shape(name), draft.counters(1)
    first, rest = draft.fresh(f"{name}_ordered"), draft.fresh(f"{name}_rest")
    value = f"append_row({first}[{each}], tail({rest}[{each}], {size} - {at}))"
    value = f"append_row(head({rest}[{each}], {at - 1}), {value})" if at > 1 else value
    kind = draft.parameters[name].type.kind.replace("matrix", "row_vector")
    declared = [f"ordered[{labels}] {first};", f"array[{labels}] vector[{size} - 1] {rest};"]
    code = over_elements(draft, [labels], lambda it: f"{name}{it} = {as_kind(kind, value)};")
    edits.derive({name: declared}, code)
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
    edits.derive({name: declared}, f"{name} = {as_kind(draft.parameters[name].type.kind, value)};")
    return edits.done()
