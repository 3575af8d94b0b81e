"""`ridge`: effects whose common level the data cannot tell from another parameter. The level is
sampled apart; or, where nothing at all tells it, it is fixed."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.shape import flat_together, is_level, softest
from sim.findings.cures.survey import MOST_COUPLED, Survey
from sim.findings.cures.text.code import Unfit, as_kind, read
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import shifted

_SMALL = 8  # a vector of up to that many may hold an intercept


class Sweep(NamedTuple):
    """Adding the same to every element of `name`, and to its partners by their signs, changes the
    density little."""

    name: str
    partners: tuple[tuple[int, str], ...]
    is_flat: bool

    @property
    def variables(self) -> list[str]:
        return [self.name, *(read(label).root for _, label in self.partners)]


def suspect_flat(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    if survey.target.dim > MOST_COUPLED:
        return
    if flat := [each for each in _sweeps(draft, survey) if each.is_flat]:
        names = listed([each.name for each in flat])
        assumes = f"{names} {'sums' if len(flat) == 1 else 'each sum'} to zero"
        change = _change(draft, [name for it in flat for name in it.variables], True)
        yield Rewrite(
            change(f"make {names} sum to zero", assumes=assumes), [partial(_swept, draft, flat)]
        )
    elif tied := _tied(draft, survey):
        change = _change(draft, [read(label).root for label in tied], True)
        action = f"make {tied[0]} the reference level"
        yield Rewrite(change(action, assumes=f"{tied[0]} is 0"), [partial(_pinned, draft, tied[0])])


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    sweeps = _sweeps(draft, survey) if survey.target.dim <= MOST_COUPLED else []
    if soft := [each for each in sweeps if not each.is_flat]:
        action = f"sample the mean of {listed([each.name for each in soft])} apart from the rest"
        change = _change(draft, [name for it in soft for name in it.variables], False)
        yield Rewrite(change(action), [partial(_swept, draft, soft)])


def _change(draft: Draft, variables: list[str], is_flat: bool) -> partial[Change]:
    names = tuple(dict.fromkeys(variables))
    fault = f"The data tell {listed(names)} only in combination: one can shift if the rest do. "
    fault += "No prior holds that shift either." if is_flat else "Only the priors hold that shift."
    title = f"A {'flat ' if is_flat else ''}ridge in {listed(names)}"
    lines = draft.declaring(*names)
    return partial(Change, "ridge", title, names, fault, lines=lines, is_proven=is_flat)


def _shifts(draft: Draft, survey: Survey) -> dict[str, Array]:
    """The direction that adds 1 to each whole parameter, or to one element of a small one."""
    found, axes = {}, np.eye(survey.target.dim)
    for name in filter(survey.has, draft.parameters):
        places = survey.coordinates(name)
        if draft.parameters[name].type.kind == "ordered" and places.ndim == 1:
            found[name] = axes[places[0]]
        elif draft.is_free(name):
            found[name] = axes[places.ravel()].sum(axis=0)
            if places.ndim == 1 and 1 < len(places) <= _SMALL:
                found |= {f"{name}[{at + 1}]": axes[place] for at, place in enumerate(places)}
    return found


def _sweeps(draft: Draft, survey: Survey) -> list[Sweep]:
    shifts, precision, found = _shifts(draft, survey), survey.precision, list[Sweep]()
    arrays = [it for it in shifts if draft.is_free(it) and len(draft.shape(it)) == 1]
    for name in reversed([each for each in arrays if shifts[each].sum() > 1]):
        if any(name in each.variables for each in found):
            continue
        taken = {name, *(each.name for each in found)}
        labels = [label for label in shifts if read(label).root not in taken]
        intercepts = [
            label for label in labels if label in draft.parameters and not draft.shape(label)
        ]
        choices = (softest(precision, shifts, name, each) for each in (intercepts, labels))
        if (best := next((each for each in choices if each is not None), None)) is not None:
            direction = shifts[name] + sum(sign * shifts[label] for sign, label in best)
            found.append(Sweep(name, best, is_level(survey, direction)))
    return found


def _swept(draft: Draft, sweeps: list[Sweep]) -> Draft:
    edits, declared, lines = Edits(draft), dict[str, list[str]](), list[str]()
    shifts: dict[str, list[tuple[int, str]]] = {}
    for name, partners, is_flat in sweeps:
        kind, (size,) = draft.parameters[name].type, draft.shape(name)
        mean, rest = draft.fresh(f"{name}_mean"), draft.fresh(f"{name}_rest")
        if is_flat and kind.kind == "vector":
            edits.redeclare(name, f"sum_to_zero_vector[{size}] {name};")
            continue
        declared[name] = [
            *([] if is_flat else [f"real {mean};"]),
            f"sum_to_zero_vector[{size}] {rest};",
        ]
        lines.append(f"{name} = {as_kind(kind.kind, rest if is_flat else f'{mean} + {rest}')};")
        for sign, label in () if is_flat else partners:
            shifts.setdefault(label, []).append((sign, mean))
    for label, terms in shifts.items():
        partner = read(label)
        name, own = partner.root, draft.fresh(f"{partner.root}_combined")
        if partner.indices and name not in declared:
            lines.append(f"{name} = {own};")
        declared[name] = [f"{draft.type_text(draft.parameters[name].type)} {own};"]
        lines.append(shifted(draft, partner, own, terms))
    if declared:
        edits.derive(declared, "\n".join(lines))
    return edits.done()


def _tied(draft: Draft, survey: Survey) -> list[str]:
    """The elements that move along some other exactly flat direction, the last declared first."""
    labels: dict[int, str] = {}
    for name in filter(survey.has, draft.parameters):
        own = survey.coordinates(name)
        if draft.is_free(name) and own.ndim < 2:
            labels |= {
                int(place): f"{name}[{at + 1}]" if own.ndim else name
                for at, place in enumerate(own.flat)
            }
    return [labels[place] for place in reversed(flat_together(survey, list(labels)))]


def _pinned(draft: Draft, label: str) -> Draft:
    edits, element = Edits(draft), read(label)
    name = element.root
    if not element.indices:
        edits.derive({name: []}, f"{name} = 0;")
        return edits.done()
    kind, (size,), at = draft.parameters[name].type, draft.shape(name), int(element.indices[0].word)
    if kind.kind == "row_vector":
        raise Unfit
    rest = draft.fresh(f"{name}_rest")
    value = f"append_row(append_row(head({rest}, {at - 1}), 0), tail({rest}, {size} - {at}))"
    value = f"to_array_1d({value})" if kind.array else value
    edits.derive({name: [f"vector[{size} - 1] {rest};"]}, f"{name} = {value};")
    return edits.done()
