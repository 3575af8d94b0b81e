"""Findings for the symptoms that no cause has explained."""

from collections.abc import Iterator, Sequence

import numpy as np

from samplers.formatting import listed
from sim.diagnostics.verdict import Flag, gravest
from sim.findings.case import Case
from sim.findings.finding import Finding, Picture, Replay, Trace
from sim.findings.geometry import UNSTABLE, Geometry
from sim.findings.remedies import remedy
from sim.findings.words import sentence, sentences

_OF_DENSITY = {
    "divergences": "Divergences with no cause found",
    "depth limit": "Paths cut short",
    "low E-BFMI": "Tails that are slow to explore",
    "high R-hat": "Chains that disagree",
    "low ESS": "Too few effective draws",
}
_OF_COLUMNS = {
    "frozen": "Chains frozen apart in {}",
    "stuck": "Stuck chains",
    "not finite": "Draws that are not numbers in {}",
    "biased": "Biased",
}
_OF_SAMPLER = {"stopped": "The run stopped", "cannot start": "Chains that cannot start"}
_POINTS = 40  # at which the step's stability is tried


def of_density(case: Case, geometry: Geometry | None, flags: Sequence[Flag]) -> Iterator[Finding]:
    """One finding for them all, since they usually have one cause."""
    if not (own := [flag for flag in flags if flag.topic in _OF_DENSITY]):
        return
    first = min(own, key=lambda it: (it.severity == "note", list(_OF_DENSITY).index(it.topic)))
    names = tuple(dict.fromkeys(name for flag in own for name in flag.columns))[: case.MOST_NAMED]
    trace = Trace(case.axis((*names, *case.names, case.draws.names[0])[0]))
    picture: Picture = trace
    seen = [sentence(flag.reason) for flag in own]
    if first.topic == "divergences":
        seen.append(_instability(geometry))
        picture = Replay(*case.divergent[0], trace) if case.posterior.can_replay else trace
    title, evidence = _OF_DENSITY[first.topic], sentences(*seen, "None of the known causes fits.")
    advice = remedy(first, case.report)
    yield Finding("unexplained", gravest(own), title, names, evidence, advice, picture)


def of_sampler(case: Case, flags: Sequence[Flag]) -> Iterator[Finding]:
    """A switch that breaks it, its own alerts, and the like."""
    for flag in flags:
        if flag.topic not in _OF_DENSITY | _OF_COLUMNS:
            title = _OF_SAMPLER.get(flag.topic, sentence(flag.topic)[:-1])
            words = sentence(flag.reason), remedy(flag, case.report)
            yield Finding("unexplained", flag.severity, title, (), *words)


def of_columns(case: Case, flags: Sequence[Flag]) -> Iterator[Finding]:
    for flag in (each for each in flags if each.topic in _OF_COLUMNS):
        names = flag.columns or case.draws.names[:1]
        yield Finding(
            "stuck" if flag.topic in ("stuck", "frozen") else "unexplained",
            flag.severity,
            _OF_COLUMNS[flag.topic].format(listed(names)),
            names,
            sentence(flag.reason),
            remedy(flag, case.report),
            None if flag.topic == "not finite" else Trace(case.axis(names[0])),
        )


def _instability(geometry: Geometry | None) -> str:
    if geometry is None or not geometry.has_gradient:
        return ""
    sharpness, has_step = geometry.sharpness(geometry.spaced(_POINTS))
    if has_step and (share := float(np.mean(sharpness > UNSTABLE))):
        return f"The step is too long to be stable at {share:.0%} of the draws."
    return ""
