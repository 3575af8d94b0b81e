"""`ridge`: two numbers of which the data tell only a sum, a product or the like. That combination
is sampled, and the rest."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.rewrites.noncentre import JACOBIAN
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, is_number, times
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.posterior import spread

_PINNED = 0.3  # a combination's spread, over what it would be if the two were independent
_MOST_SCALARS, _MOST_TRIED = 30, 3
_COMBINED: dict[str, Callable[[Array, Array], Array]] = {
    "sum": np.add,
    "difference": np.subtract,
    "product": np.multiply,
    "ratio": np.divide,
    "total": np.hypot,
}


class Pair(NamedTuple):
    kind: str
    first: str
    second: str


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    scalars = [it for it in draft.parameters if survey.has(it) and not draft.shape(it)]
    shuffle, found = np.random.default_rng(0).permutation(len(survey.points)), []
    for first, second in combinations(scalars[:_MOST_SCALARS], 2):
        one, other = survey.values(first), survey.values(second)
        keeps_sign = all(np.ptp(np.sign(each)) == 0 for each in (one, other))
        shares = {
            kind: float(spread(join(one, other)) / spread(join(one, other[shuffle])))
            for kind, join in _COMBINED.items()
            if keeps_sign or kind in ("sum", "difference")
        }
        found += [
            (share, Pair(kind, first, second)) for kind, share in shares.items() if share < _PINNED
        ]
    for _, pair in sorted(found)[:_MOST_TRIED]:
        names = pair[1:]
        what = "their total in quadrature" if pair.kind == "total" else f"their {pair.kind}"
        fault = (
            f"The data tell {' and '.join(names)} only through {what}. Only the priors part them."
        )
        action = f"sample {what.replace('their', 'the', 1)} of {' and '.join(names)}, and the rest"
        title = f"A ridge in {' and '.join(names)}"
        change = Change("ridge", title, names, fault, action, draft.declaring(*names))
        turned = Pair(pair.kind, pair.second, pair.first)
        yield Rewrite(change, [partial(_written, draft, each) for each in (pair, turned)])


def _written(draft: Draft, pair: Pair) -> Draft:
    (kind, first, second), edits = pair, Edits(draft)
    joint = draft.fresh(f"{first}_{second}_{kind}")
    bounds = [draft.bounds(name) for name in (first, second)]
    are_positive = all(is_number(each.get("lower", "1"), 0) for each in bounds)
    adjustment = ""
    if kind in ("sum", "total") and are_positive:
        share = draft.fresh(f"{first}_share")
        parts = (
            (share, f"(1 - {share})") if kind == "sum" else (f"sqrt({share})", f"sqrt(1 - {share})")
        )
        declared = {
            first: [f"real<lower=0> {joint};"],
            second: [f"real<lower=0, upper=1> {share};"],
        }
        edits.derive(declared, f"{first} = {joint} * {parts[0]};\n{second} = {joint} * {parts[1]};")
        adjustment = f"log({joint})" + (
            "" if kind == "sum" else f" - 0.5 * log({share} * (1 - {share}))"
        )
    elif kind == "product" and are_positive and all("upper" in each for each in bounds):
        most, top = bounds[0]["upper"], bounds[1]["upper"]
        edits.redeclare(first)
        own = f"real<lower={times(joint, top, '/')}, upper={most}> {first};"
        declared = {second: [f"real<lower=0, upper={times(most, top)}> {joint};", own]}
        edits.derive(declared, f"{second} = {joint} / {first};")
        adjustment = f"-log({first})"
    elif kind == "total" or "upper" in bounds[1] or (bounds[1] and kind in ("sum", "difference")):
        raise Unfit
    else:
        value, adjustment = {
            "sum": (f"{joint} - {first}", ""),
            "difference": (f"{first} - {joint}", ""),
            "product": (f"{joint} / {first}", "-log({})"),
            "ratio": (f"{joint} * {first}", "log({})"),
        }[kind]
        adjustment = adjustment.format(first if "lower" in bounds[0] else f"abs({first})")
        edits.derive(
            {second: [f"real{'<lower=0>' if are_positive else ''} {joint};"]},
            f"{second} = {value};",
        )
    if adjustment:
        edits.append("model", f"{JACOBIAN.format(joint)}\ntarget += {adjustment};")
    return edits.done()
