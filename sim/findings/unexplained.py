"""Symptoms that fit no cause, and warnings that are about the sampler and not the density."""

from collections.abc import Iterator

import numpy as np

from sim.diagnostics.advice import advise
from sim.diagnostics.divergences import cure
from sim.diagnostics.estimate import bulk_ess
from sim.draws.edges import Edges
from sim.findings.case import Case
from sim.findings.finding import Finding, Picture, Replay, Severity, Trace
from sim.findings.geometry import Geometry
from sim.findings.words import sentences

_SYMPTOMS = {
    "divergences",
    "depth limit",
    "low E-BFMI",
    "too short",
    "stuck",
    "high R-hat",
    "low ESS",
}


def warnings(case: Case) -> Iterator[Finding]:
    """Under their own titles: a switch that breaks the sampler, a proven bias, and the like."""
    for topic, problem, remedy in advise(case.report):
        if topic not in _SYMPTOMS:
            names = tuple(each.name for each in case.report.biased if topic == "biased")
            picture = Trace(case.axis(names[0])) if names else None
            title = topic[0].upper() + topic[1:]
            yield Finding("unexplained", "problem", title, names, problem, remedy, picture)


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    report, given = case.report, case.report.origin.settings
    names = tuple(each.name for each in case.unmixed[:10])
    broken = [each.name for each in case.declared if not np.isfinite(each.estimate.mean)]
    if broken and report.draws and (case.knows_declared or not case.judged):
        evidence, advice = f"Some draws of {broken[0]} are not finite.", "Check what made them."
        return Finding(
            "unexplained",
            "problem",
            "Draws that are not numbers",
            tuple(broken[:10]),
            evidence,
            advice,
        )
    trace = Trace(case.axis((*names, *case.names, case.draws.names[0])[0]))
    picture: Picture = trace
    is_grave, seen = case.is_untrusted, ""
    if report.divergences:
        title, advice = "Divergences with no cause found", cure(Edges(), given)
        is_grave, seen = is_grave or case.diverges_often, _instability(geometry)
        picture = Replay(*case.divergent[0], trace) if case.posterior.can_replay else trace
    elif _disagree(case):
        title, advice = "Chains that disagree", "Check that they ran on the same model and data."
        seen = "Each chain mixes well alone, so more draws may not help."
    elif case.has_low_bfmi:
        title, advice = "Tails that are slow to explore", "Reparameterise, or warm up for longer."
    elif report.saturated > 0.01 * report.total_draws:
        title, advice = "Paths cut short", "Raise the maximum depth, or adapt a dense metric."
        seen = "The limit costs efficiency, not correctness."
    else:
        return None
    evidence = sentences(case.symptoms(names), seen, "None of the known causes fits.")
    severity: Severity = "problem" if is_grave else "note"
    return Finding("unexplained", severity, title, names, evidence, advice, picture)


def _instability(geometry: Geometry | None) -> str:
    if geometry is None or not geometry.has_gradient:
        return ""
    sharpness, has_step = geometry.sharpness(geometry.spaced(40))
    share = float(np.mean(sharpness > 2))
    return f"The step is too long to be stable at {share:.0%} of the draws." * (
        has_step and share > 0
    )


def _disagree(case: Case) -> bool:
    apart = [e.name for e in case.unmixed if e.estimate.r_hat > 1.1 and e.name in case.names]
    if not apart or not case.has_chains:
        return False
    values = case.values[..., case.names.index(apart[0])]
    # R-hat compares the distances from the median too.
    distances = np.abs(values - np.median(values, axis=1, keepdims=True))
    return all(bulk_ess(chain[None]) > 100 for chain in (*values, *distances))
