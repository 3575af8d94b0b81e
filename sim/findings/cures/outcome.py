"""From what the experiments showed to a diagnosis."""

import difflib
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from sim.diagnostics.verdict import Flag, Verdict, gravest
from sim.findings.case import variable
from sim.findings.cure import Cure
from sim.findings.cures.change import Change
from sim.findings.cures.search import BETTER, Search, Step
from sim.findings.cures.trial import Trial
from sim.findings.finding import Axis, Diagnosis, Finding, Line, Pair, Picture, Trace
from sim.findings.words import chains, sentence, sentences

# Faults of the model, however well its chains mix.
_RAISES = {"jacobian": "missing Jacobian", "discontinuity": "discontinuous density"}
_SEEN_IN_DRAWS = ("funnel", "modes")  # whose findings from the rules have figures worth keeping
_MOST_TRIED, _MOST_NAMED = 6, 12


class Ending(Enum):
    NEEDLESS = auto()
    NOT_THE_MODEL = auto()  # the draws are poor, but Stan's would not be
    UNLUCKY = auto()  # a chain was stranded, and on another seed none is
    FINISHED = auto()
    SPENT = auto()
    INTERRUPTED = auto()


def concluded(diagnosis: Diagnosis, given: Trial, search: Search, ending: Ending) -> Diagnosis:
    if ending is Ending.NEEDLESS:
        return diagnosis
    if ending is Ending.NOT_THE_MODEL:
        said = "At Stan's defaults this model samples well. It needs no cure, only another fit."
        return replace(diagnosis, outcome=said)
    if ending is Ending.UNLUCKY:
        said = "On another seed Stan samples this model well, so no cure was tried."
        return replace(diagnosis, findings=(_stranded(given),), outcome=said)
    cure = _cure(search.cured, given) if search.cured else None
    shown = (
        [(it.parent, it.changes[-1]) for it in search.cured.path]
        if search.cured
        else _known(search)
    )
    flags = [*diagnosis.flags]
    flags += [
        Flag(_RAISES[it.cause], "problem", it.title, it.variables)
        for _, it in shown
        if it.cause in _RAISES
    ]
    found = [
        _finding(change, step, diagnosis, given, flags, cure) for step, change in shown if step
    ]
    rest = [each for each in diagnosis if _stands(each, found, search)]
    verdict = Verdict.of(flags)
    headline = diagnosis.verdict if len(flags) == len(diagnosis.flags) else verdict.headline
    findings = sorted([*found, *rest], key=lambda each: each.severity != "problem")
    outcome, say = sentences(*_outcome(search, ending)), given.report.naming.labelled
    findings = [replace(it, labels=tuple(map(say, it.parameters))) for it in findings]
    return Diagnosis(tuple(findings), headline, diagnosis.limits, verdict.flags, cure, outcome)


def _stranded(given: Trial) -> Finding:
    names = tuple(each.name for each in given.report.moving[:3])
    evidence = (
        f"{chains(given.stranded).capitalize()} stayed where the density is far lower than in the "
        "others, and so never reached the posterior."
    )
    advice = "Start the chains near the others' draws, or give bounds that rule that region out."
    picture = Trace(Axis(names[0]), given.stranded[0]) if names else None
    labels = tuple(map(given.report.naming.labelled, names))
    return Finding(
        "stuck", "problem", "A stranded chain", names, evidence, advice, picture, labels=labels
    )


def _cure(last: Step, given: Trial) -> Cure:
    first, model = last.path[0].parent, last.version.source
    assert first
    assumes = tuple(each.assumes for each in last.changes if each.assumes)
    cure = Cure(
        model,
        first.version.text,
        assumes,
        given.scores,
        last.trial.scores,
        given.posterior,
        last.trial.posterior,
    )
    if assumes and cure.is_rewritten:
        notice = f"Cured by Leapscope. {cure.promise}"
        lines = textwrap.wrap(notice, 96, initial_indent="// ", subsequent_indent="// ")
        return replace(
            cure, model=model.model_copy(update={"text": "\n".join([*lines, model.text])})
        )
    return cure


def _known(search: Search) -> list[tuple[Step | None, Change]]:
    """With no cure: the faults that were proved, or else the changes that helped most."""
    found = {
        (change.cause, change.variables): (step, change) for step, change in reversed(search.proven)
    }
    known: list[tuple[Step | None, Change]] = list(reversed(found.values()))
    best = None if known else min(search.steps, key=lambda each: each.rank, default=None)
    for step in best.path if best else ():
        assert step.parent
        assert step.change
        is_better = step.trial.badness < step.parent.trial.badness - 2 * BETTER
        if is_better and not step.change.assumes:
            known.append((step.parent, step.change))
    return known


def _stands(finding: Finding, found: list[Finding], search: Search) -> bool:
    """Whether a finding of the rules is still worth telling."""
    if search.cured:
        left = search.cured.trial.report.verdict.topics
        is_tail = finding.cause == "heavy-tail" and finding.severity == "note"
        return is_tail or (finding.cause == "unexplained" and "not finite" in left)
    vague = {"unexplained", "short", "stuck"} if found else set()
    return finding.cause not in vague | {each.cause for each in found}


def _finding(
    change: Change,
    step: Step,
    diagnosis: Diagnosis,
    given: Trial,
    flags: list[Flag],
    cure: Cure | None,
) -> Finding:
    """`step` is the version that the change was made to."""
    report, alike = given.report, next((it for it in diagnosis if it.cause == change.cause), None)
    mixing = {each.name: each.least_ess for each in report.moving}
    names: list[str] = []
    for name in _original(change.variables, given):
        own = [each.name for each in report.parameters if variable(each.name) == name]
        names += sorted(own, key=lambda each: mixing.get(each, np.inf))[: _MOST_NAMED // 4]
    is_first = step.parent is None and change.cause not in _RAISES
    symptoms = "; ".join(flag.reason for flag in report.verdict.flags[:3]) if is_first else ""
    if cure:
        advice = sentences(sentence(change.action), "This was tried, and it works.", change.advice)
    elif change.is_proven:
        advice = sentences(
            change.advice or sentence(change.action), "That alone was not shown to cure it."
        )
    else:
        advice = sentences(
            sentence(change.action), "In a trial that helped, but it was not shown to cure."
        )
    is_related = alike and {*map(variable, alike.parameters)} & {*map(variable, names)}
    seen = f"Here {symptoms}." if symptoms else ""
    if alike and is_related and report.draws and change.cause in _SEEN_IN_DRAWS:
        seen = alike.evidence
    return Finding(
        change.cause,
        "problem" if change.is_proven else gravest(flags),
        change.title,
        tuple(names[:_MOST_NAMED]),
        sentences(change.fault, seen),
        advice,
        alike.picture if alike and is_related and alike.picture else _picture(change, names, given),
        change.code,
        lines=tuple(_lines(change, step)),
        cure=cure.kind if cure else "",
    )


def _original(variables: tuple[str, ...], given: Trial) -> list[str]:
    """A later change may be to a parameter that an earlier one made, and named after the old."""
    known = {variable(each.name) for each in given.report.parameters}
    found = (name if name in known else name.rpartition("_")[0] for name in variables)
    return [name for name in dict.fromkeys(found) if name in known]


def _picture(change: Change, names: list[str], given: Trial) -> Picture | None:
    if not (names and given.report.draws):
        return None
    other = next((name for name in names if variable(name) != variable(names[0])), None)
    if change.cause in ("improper", "modes", "jacobian", "discontinuity") or len(names) < 2:
        return Trace(Axis(names[0]))
    draws = given.posterior.draws
    is_positive = draws.values(names[0], draws.warmup, draws.length).min() > 0
    first = Axis(names[0], "log" if change.cause == "funnel" and is_positive else "linear")
    return Pair(first, Axis(other or names[1]))


def _lines(change: Change, step: Step) -> Iterator[Line]:
    """In the author's own files. Lines that an earlier change wrote have no place there."""
    first = step.path[0].parent if step.path else step
    assert first
    source, old = first.version.source, first.version.text.split("\n")
    matcher = difflib.SequenceMatcher(None, step.version.text.split("\n"), old, autojunk=False)
    for kind, start, stop, own, own_stop in matcher.get_opcodes():
        for line in (it - 1 for it in change.lines if start < it <= stop and kind != "delete"):
            at = min(own + line - start, own_stop - 1)
            place = (
                source.stan_text().place(at + 1)
                if source.language == "stan"
                else (source.file, at + 1)
            )
            yield Line(*place, old[at].strip())


def _outcome(search: Search, ending: Ending) -> Iterator[str]:
    if search.cured:
        if search.cured.trial.is_troubled:
            yield f"It samples far better, though still {search.cured.trial.report.verdict.reason}."
        return
    yield {
        Ending.INTERRUPTED: "The experiments were stopped before any cure had worked.",
        Ending.SPENT: "No cure worked before the experiments reached their limit.",
    }.get(ending, "No cure worked." if search.steps[1:] else "None of the known cures applies.")
    if tried := list(dict.fromkeys(each.changes[-1].action for each in search.steps[1:])):
        more = f"; and {len(tried) - _MOST_TRIED} more" if len(tried) > _MOST_TRIED else ""
        yield f"Tried: {'; '.join(tried[:_MOST_TRIED])}{more}."
