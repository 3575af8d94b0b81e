"""A model's draws before and after its cure, on axes that show what the cure did."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.state.evidence import Evidence, evidence, scaled
from samplers.canvas import Range, pairs, span_of
from samplers.core.records import Array
from samplers.formatting import figure
from sim.draws import Draws
from sim.findings.case import ranks
from sim.findings.cure import Cure, Scores
from sim.findings.finding import Axis, Diagnosis, Finding, Pair, Replay, Trace

_UNLIKE = 12  # times narrower, at which one run's draws would be a mere line on the other's axis
_RESHAPED = ("funnel", "inverted-funnel", "scale", "ridge")  # the cure is seen in what is sampled
_APART = 1.05  # an R-hat
_MOST_SEARCHED = 500  # new coordinates


class Side(NamedTuple):
    title: str
    found: Evidence | None  # None if there are no draws

    @property
    def words(self) -> str:
        if self.found is None:
            return f"{self.title}."
        return f"{self.title}: {self.found.y.parameter} against {self.found.x.parameter}."


class BeforeAfter(NamedTuple):
    before: Side
    after: Side

    @property
    def words(self) -> str:
        """For a reader who cannot see it."""
        return f"{self.before.words} {self.after.words}"


def before_after(diagnosis: Diagnosis) -> BeforeAfter:
    """The picture of the first finding that was cured. Where the cure samples something else in
    a parameter's place, that is drawn: the posterior of the parameter itself keeps its shape."""
    cure = diagnosis.cure
    assert cure is not None
    sick, cured = cure.sick.draws, cure.cured.draws
    finding = next(each for each in diagnosis if each.cure)
    picture = _picture(finding, sick, cured)
    before = evidence(sick, replace(finding, picture=picture), sick.length) if sick.length else None
    if isinstance(picture, Pair):
        picture = picture._replace(band=None)
    after = evidence(cured, replace(finding, picture=picture), cured.length)
    if after and isinstance(picture, Pair) and finding.cause in _RESHAPED:
        after = _as_sampled(after, picture, cure)
    if before and after:
        before, after = _on_shared_axes(before, after)
    was, now = _headlines(cure, finding, picture.y.parameter)
    return BeforeAfter(Side(f"Before: {was}", before), Side(f"After: {now}", after))


def _headlines(cure: Cure, finding: Finding, parameter: str) -> list[str]:
    """Each run by the measure that tells them apart."""
    both, runs = (cure.before, cure.after), (cure.sick.draws, cure.cured.draws)
    if finding.cause == "jacobian" and not cure.before.failure:
        middles = (np.median(it.values(parameter, it.warmup, it.length)) for it in runs)
        return [f"median {figure(float(each))}" for each in middles]
    if cure.before.failure or cure.before.divergences > cure.after.divergences:
        return [each.failure or _divergences(each) for each in both]
    if cure.before.r_hat > _APART:
        return [f"R-hat {each.cells[1]}" for each in both]
    return [f"{each.cells[3]} gradients per effective draw" for each in both]


def _divergences(scores: Scores) -> str:
    count = scores.cells[0] if scores.divergences else "no"
    return f"{count} divergence{'' if scores.divergences == 1 else 's'}"


def _picture(finding: Finding, sick: Draws, cured: Draws) -> Pair | Trace:
    picture = finding.picture.behind if isinstance(finding.picture, Replay) else finding.picture
    shared = set(sick.names) & set(cured.names)
    if isinstance(picture, Pair) and {picture.x.parameter, picture.y.parameter} <= shared:
        return picture
    if isinstance(picture, Trace) and picture.y.parameter in shared:
        return Trace(picture.y)
    return Trace(Axis(next(it for it in (*finding.parameters, *cured.names) if it in shared)))


def _as_sampled(found: Evidence, picture: Pair, cure: Cure) -> Evidence:
    """Each parameter that is no longer sampled gives way to the new coordinate most like it."""
    old, new, cured = cure.sick.target, cure.cured.target, cure.cured.draws
    assert old
    assert new
    known, kept = set(old.sampled_parameters), set(new.sampled_parameters)
    fresh = [at for at, name in enumerate(new.sampled_parameters) if name not in known]
    points = np.stack([cure.cured.sampled(it, 0, cured.length) for it in range(cured.chains)])
    axes, columns = [found.x, found.y], list[Array]()
    for side, axis in enumerate((picture.x, picture.y)):
        values = cured.values(axis.parameter, 0, cured.length)
        at = cure.sick.draws.index(axis.parameter)
        own = cure.sick.columns.index(at) if at in cure.sick.columns[: old.declared] else None
        spans = [] if own is None else old.coordinates[own] if old.coordinates else [own]
        if fresh and {old.sampled_parameters[each] for each in spans} - kept:
            rows = points[:, cured.warmup :, fresh[:_MOST_SEARCHED]]
            likeness = ranks(values[:, cured.warmup :].ravel()) @ ranks(np.vstack(list(rows)))
            best = fresh.pop(int(np.abs(likeness).argmax()))
            name = cured.naming.labelled(new.sampled_parameters[best])
            axes[side], values = Axis(name), points[:, :, best]
        columns.append(scaled(values, axes[side]))
    x, y = columns
    chains = [pairs(*(each[cured.warmup :] for each in both)) for both in zip(x, y, strict=True)]
    marks = pairs(*([each[place] for place in found.places] for each in columns))
    wide, high = map(span_of, np.vstack(chains).T)
    return replace(found, x=axes[0], y=axes[1], chains=chains, divergent=marks, spans=(wide, high))


def _on_shared_axes(before: Evidence, after: Evidence) -> tuple[Evidence, Evidence]:
    def shared(side: int, own: Range) -> Range:
        both = before.spans[side], after.spans[side]
        ends = min(low for low, _ in both), max(high for _, high in both)
        is_same = (before.x, before.y)[side] == (after.x, after.y)[side]
        is_alike = ends[1] - ends[0] < _UNLIKE * min(high - low for low, high in both)
        return ends if is_same and is_alike else own

    first, second = (
        replace(each, spans=(shared(0, each.spans[0]), shared(1, each.spans[1])))
        for each in (before, after)
    )
    return first, second
