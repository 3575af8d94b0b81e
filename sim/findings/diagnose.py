"""From some draws, and their model if it is known, to the causes of what is wrong with them."""

from typing import get_args

import numpy as np

from samplers.errors import InputError
from samplers.formatting import counted
from sim.diagnostics.verdict import truth_verdict
from sim.findings import (
    boundary,
    funnel,
    gradient,
    heavy_tail,
    improper,
    mirrors,
    modes,
    ridge,
    short,
    stuck,
    unexplained,
)
from sim.findings.case import Case, variable
from sim.findings.centring import centred_on, multiplied_by
from sim.findings.finding import Cause, Diagnosis, Finding
from sim.findings.geometry import Geometry
from sim.findings.words import sentences
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import Report, analyse

_ALONE = (
    "This is from the draws alone. The model would add where the step is unstable, which edge the "
    "paths cross, whether the density is proper and its gradient right, and the lines to change."
)
_MISMATCH = (
    "The fit's log densities are not this model's. If the model or its data differ from those that "
    "were fitted, the findings may be wrong."
)
_EXPLAIN_DIVERGENCES = ("boundary", "funnel")  # even as notes


def diagnose(
    posterior: Posterior, report: Report | None = None, progress: Progress | None = None
) -> Diagnosis:
    """With a `report`, only the draws that it measured count."""
    progress = progress or Progress()
    report = report or analyse(posterior, progress=Progress(within=progress))
    with np.errstate(all="ignore"):
        case = Case(posterior, report, progress)
        geometry = Geometry(case, posterior.target) if posterior.target else None
        if geometry and report.draws and not (posterior.can_replay or len(geometry.anywhere(40))):
            raise InputError(
                "the fit does not match that model, whose density is zero at its draws"
            )
        findings = _causes(case, geometry, posterior.stopped)
        alerts = list(unexplained.warnings(case))
    progress.tell(1.0)
    # A sampler that is not exact comes before all else; a bias comes after what may have caused it.
    first = [each for each in alerts if not each.parameters]
    last = [each for each in alerts if each.parameters]
    ordered = sorted([*first, *findings, *last], key=lambda each: each.severity != "problem")
    return Diagnosis(tuple(ordered), _verdict(ordered, report), _limits(case, geometry))


def _causes(case: Case, geometry: Geometry | None, stopped: str) -> list[Finding]:
    tell = case.progress.tell
    if geometry and geometry.has_gradient and (wrong := gradient.find(geometry)):
        return [wrong]
    tell(0.1)
    adrift = improper.find(case, geometry, stopped)
    flat = ridge.find_flat(geometry, stopped) if geometry else None
    if flat or (geometry and adrift and adrift.severity == "problem"):
        return [each for each in (flat, adrift) if each]
    if stopped:
        advice = "None of the known causes fits. Try another start, or another sampler."
        return [Finding("unexplained", "problem", "The run stopped", (), stopped, advice)]
    tell(0.2)
    edge, apart, narrow = (
        boundary.find(case, geometry),
        modes.find(case),
        ridge.find(case, geometry),
    )
    apart = apart or (mirrors.find(geometry) if geometry else None)
    tell(0.4)
    neck, still = funnel.find(case, geometry), stuck.find(case, geometry)
    tell(0.8)
    found = _roots([adrift, edge, apart, neck, narrow, still], geometry)
    grave = [each for each in found if each.severity == "problem"]
    explained = {variable(name) for each in grave for name in each.parameters}
    far = {name for name in case.names if variable(name) in explained}
    if not any(each.cause in ("stuck", "improper") for each in grave):
        found += filter(None, [heavy_tail.find(case, geometry, far)])

    grave = [each for each in found if each.severity == "problem"]
    if not grave:
        is_told = any(each.cause in _EXPLAIN_DIVERGENCES for each in found)
        rest = None if is_told else unexplained.find(case, geometry)
        few = None if rest and rest.severity == "problem" else short.find(case)
        # A stray divergence does not explain too few effective draws.
        if rest and rest.severity == "problem" and case.divergent and not case.diverges_often:
            few = short.find(case)
        found += filter(None, [few, rest])
    elif case.diverges_often and all(each.cause == "modes" for each in grave):
        found += filter(None, [unexplained.find(case, geometry)])
    return found


def _roots(found: list[Finding | None], geometry: Geometry | None) -> list[Finding]:
    """In order, without those that another explains."""
    by = {each.cause: each for each in found if each}
    grave = {cause for cause, each in by.items() if each.severity == "problem"}

    def shares(first: Cause, second: Cause) -> bool:
        return first in grave and second in by and by[second].parameters[0] in by[first].parameters

    if shares("ridge", "funnel"):  # a ridge that bends is also narrower at one end
        source = geometry.target.source if geometry else None
        scale = variable(by["funnel"].parameters[0])
        del by["ridge" if centred_on(source, scale) or multiplied_by(source, scale) else "funnel"]
        grave &= by.keys()
    pairs: tuple[tuple[Cause, Cause], ...] = (
        ("ridge", "improper"),
        ("boundary", "funnel"),
        ("modes", "funnel"),
    )
    for root, symptom in pairs:
        if shares(root, symptom):
            del by[symptom]
    if grave & {"funnel", "improper", "boundary"}:
        by.pop("stuck", None)
    if "stuck" in by:  # its draws distort every shape
        by.pop("ridge", None)
    order = list(get_args(Cause))
    if "ridge" in by and shares("ridge", "modes"):
        order.insert(0, "ridge")
    return sorted(by.values(), key=lambda each: order.index(each.cause))


def _verdict(findings: list[Finding], report: Report) -> str:
    if problems := sum(each.severity == "problem" for each in findings):
        return f"The estimates cannot be trusted: {counted(problems, 'problem')} found."
    notes = f", but see the {'note' if len(findings) == 1 else 'notes'}" * bool(findings)
    clear = f"No problem was found{notes}."
    return sentences(clear, truth_verdict(report) if report.truth.known else "")


def _limits(case: Case, geometry: Geometry | None) -> str:
    return sentences(
        "" if geometry else _ALONE,
        _MISMATCH if case.posterior.disagrees else "",
        "With no gradient to hand, curvature was not examined."
        * bool(geometry and not geometry.has_gradient),
        "Weighted draws were not examined for their shape."
        * ("log_weight" in case.draws.statistics),
        "One chain cannot show separate modes." * (case.has_chains and case.draws.chains == 1),
    )
