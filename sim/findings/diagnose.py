"""From a posterior to the causes of its symptoms. Every symptom ends up under some finding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from samplers.errors import InputError
from sim.diagnostics.verdict import Flag, Verdict, gravest
from sim.findings import unexplained
from sim.findings.case import Case
from sim.findings.causes import EFFECTS, SUSPECTS, WOULD_SETTLE, Suspect
from sim.findings.finding import Cause, Diagnosis, Finding
from sim.findings.geometry import Geometry
from sim.findings.truth import against_truth
from sim.findings.words import sentences
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import Report, analyse

_ALONE = (
    "This is from the draws alone. The model would add whether the density is proper, whether its "
    "gradient is right, and whether it has a mirrored mode that no chain found."
)
_MISMATCH = (
    "The fit's log densities are not this model's, so the findings are from the draws alone. Give "
    "the model and the data that were fitted."
)


def diagnose(
    posterior: Posterior, report: Report | None = None, progress: Progress | None = None
) -> Diagnosis:
    """With a `report`, only the draws that it measured count."""
    progress = progress or Progress()
    report = report or analyse(posterior, progress=Progress(within=progress))
    with np.errstate(all="ignore"):
        case = Case(posterior, report, progress)
        geometry = Geometry(case, posterior.target) if posterior.target else None
        if geometry and report.draws and not (posterior.can_replay or len(geometry.anywhere())):
            raise InputError(
                "the fit does not match that model, whose density is zero at its draws"
            )
        geometry = None if posterior.disagrees else geometry
        findings, raised = _explained(case, geometry)
    progress.tell(1.0)
    verdict = Verdict.of([*report.verdict.flags, *raised])
    headline = verdict.headline
    if verdict.level == "clear" and findings:
        headline = f"{headline[:-1]}, but see the {'note' if len(findings) == 1 else 'notes'}."
    if verdict.level != "problem" and report.truth.known:
        headline = sentences(headline, against_truth(report))
    say = report.naming.labelled
    findings = [_labelled(each, say) for each in findings]
    return Diagnosis(
        tuple(findings), say(headline), sentences(*_limits(case, geometry)), verdict.flags
    )


def _labelled(finding: Finding, say: Callable[[str], str]) -> Finding:
    title, evidence, advice = map(say, (finding.title, finding.evidence, finding.advice))
    labels = tuple(map(say, finding.parameters))
    return replace(finding, title=title, evidence=evidence, advice=advice, labels=labels)


def _explained(case: Case, geometry: Geometry | None) -> tuple[list[Finding], list[Flag]]:
    """The findings in order, and the flags that they raise besides the policy's."""
    flags, findings, raised = case.report.verdict.flags, list[Finding](), list[Flag]()
    left = list(flags)

    def enter(suspect: Suspect, found: Finding) -> None:
        topics = suspect.explains if found.severity == "problem" else suspect.always
        own = [flag for flag in (left if suspect.is_last_resort else flags) if flag.topic in topics]
        left[:] = [flag for flag in left if flag not in own]
        if suspect.raises:
            own.append(Flag(suspect.raises, found.severity, found.title, found.parameters))
            raised.append(own[-1])
        findings.append(replace(found, severity=gravest(own)))

    roots = [] if case.report.unstarted else _roots(case, geometry)
    for suspect, root in roots:
        if root.severity == "problem":
            enter(suspect, root)
    for suspect in (each for each in SUSPECTS if each.is_last_resort):
        is_needed = any(flag.topic in suspect.explains for flag in left)
        if is_needed and (found := suspect.find(case, geometry)):
            enter(suspect, found)
    for suspect, root in roots:
        if root.severity == "note":
            enter(suspect, root)
    findings += unexplained.of_density(case, geometry, left)
    if geometry is None:
        findings = [_hedged(each) if case.report.draws else each for each in findings]
    # A sampler that is not exact comes before all else; a bias comes after what may have caused it.
    findings = [*unexplained.of_sampler(case, left), *findings, *unexplained.of_columns(case, left)]
    return sorted(findings, key=lambda each: each.severity != "problem"), raised


def _roots(case: Case, geometry: Geometry | None) -> Sequence[tuple[Suspect, Finding]]:
    """The causes that are found, without those that are only another's effect."""
    suspects: dict[Cause, Suspect] = {}
    found: dict[Cause, Finding] = {}
    is_wild = False
    for at, suspect in enumerate(SUSPECTS):
        case.progress.tell(at / len(SUSPECTS))
        if suspect.is_last_resort or (is_wild and not suspect.is_final):
            continue
        if (finding := suspect.find(case, geometry)) and finding.cause not in found:
            suspects[finding.cause], found[finding.cause] = suspect, finding
            is_wild |= suspect.is_final and finding.severity == "problem"
    for root, effect, applies in EFFECTS:
        if root in found and effect in found and found[root].severity == "problem":
            is_fault = suspects[effect].raises and not suspects[root].raises
            if not is_fault and applies(found[root], found[effect], case):
                del found[effect]
    return [(suspects[cause], finding) for cause, finding in found.items()]


def _hedged(finding: Finding) -> Finding:
    likely = (
        "" if finding.cause == "unexplained" else "That is the likely cause, by the draws alone."
    )
    settled = f"The model would show {WOULD_SETTLE.get(finding.cause, 'whether it is')}."
    return replace(finding, evidence=sentences(finding.evidence, likely, settled))


def _limits(case: Case, geometry: Geometry | None) -> Iterator[str]:
    yield from case.report.verdict.caveats
    if geometry is None:
        yield _MISMATCH if case.posterior.disagrees else _ALONE
    elif not geometry.has_gradient:
        yield "With no gradient to hand, curvature was not examined."
    if case.report.weighing:
        yield "Weighted draws were not examined for their shape."
