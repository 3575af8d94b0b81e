"""`ridge`: a table of coefficients of which the data tell only the differences along each row or
each column, as in a softmax with a coefficient for every class."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.shape import is_level, softest
from sim.findings.cures.survey import MOST_COUPLED, Survey
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import over_elements


def suspect(draft: Draft, survey: Survey, is_flat: bool = False) -> Iterator[Rewrite]:
    for name in filter(survey.has, draft.parameters) if survey.target.dim <= MOST_COUPLED else ():
        if not (draft.is_free(name) and len(draft.shape(name)) == 2):
            continue
        for axis, line in ((1, "row"), (0, "column")):
            places = np.moveaxis(survey.coordinates(name), axis, -1)
            shifts = np.eye(survey.target.dim)[places].sum(axis=1)
            soft = (
                softest(survey.precision, {name: each}, name, []) is not None for each in shifts
            )
            if (
                places.shape[1] > 1
                and all(soft)
                and is_level(survey, shifts.sum(axis=0)) == is_flat
            ):
                change = _change(draft, name, line, is_flat)
                yield Rewrite(change, [partial(_written, draft, name, axis, is_flat)])


def _change(draft: Draft, name: str, line: str, is_flat: bool) -> Change:
    fault = f"The data tell only the differences within each {line} of {name}, and not its level."
    title, lines = f"A {'flat ' if is_flat else ''}ridge in {name}", draft.declaring(name)
    if is_flat:
        action = f"make each {line} of {name} sum to zero"
        assumes = f"each {line} of {name} sums to zero"
        return Change("ridge", title, (name,), fault, action, lines, assumes, is_proven=True)
    return Change(
        "ridge", title, (name,), fault, f"sample the mean of each {line} of {name} apart", lines
    )


def _written(draft: Draft, name: str, axis: int, is_flat: bool) -> Draft:
    edits, shape = Edits(draft), draft.shape(name)
    mean, rest = draft.fresh(f"{name}_mean"), draft.fresh(f"{name}_rest")
    across, along = shape[1 - axis], shape[axis]
    counters = draft.counters(2)
    which, at = counters[1 - axis], counters[axis]
    declared = [f"array[{across}] sum_to_zero_vector[{along}] {rest};"]
    value = f"{rest}[{which}, {at}]"
    if not is_flat:
        declared, value = [f"vector[{across}] {mean};", *declared], f"{mean}[{which}] + {value}"
    edits.derive({name: declared}, over_elements(draft, shape, lambda it: f"{name}{it} = {value};"))
    return edits.done()
