"""What to try for each symptom, where its cause is not known; and for an edge of the support."""

import math
from collections.abc import Iterator, Mapping, Sequence

from sim.diagnostics.policy import FEWEST_IACTS
from sim.diagnostics.verdict import Flag
from sim.findings.edges import Edge, Edges, replayed
from sim.findings.words import sentence, sentences
from sim.posterior import Posterior
from sim.report import Report

_MOST_NAMED = 4
_USUAL_DEPTH, _USUAL_AIM, _HIGHER_AIMS = 10, 0.8, (0.95, 0.99)  # as Stan and its guide have them
_CLOSER = "Choose a reference sd that just covers the target, or use smc."
_POPULATIONS = "Take more populations, with more chains or more draws."
_PLAIN = {
    "cannot start": "Declare the bounds that the parameters need, and centre and scale any large "
    "predictors, which can overflow a link.",
    "stopped": "Try another start, or another sampler.",
    "broken on purpose": "Turn the switch off to sample correctly.",
    "envelope violated": "Raise M, or widen the envelope.",
    "not finite": "Check what computes them.",
    "frozen": "Check that it is being sampled, and that the chains had the same model and data.",
    "too short": "Take more draws.",
    "high R-hat": "Run for longer. If it stays high, look for chains in separate modes.",
    "low E-BFMI": "Reparameterise the target, or warm up for longer.",
    "few round trips": "Take more draws, or use more rungs.",
    "high Pareto k": f"More draws help slowly, if at all. {_CLOSER}",
    "few populations": _POPULATIONS,
}


def warnings(posterior: Posterior, report: Report) -> Iterator[str]:
    """Each symptom with its remedy, the gravest first. No cause is looked for but an edge."""
    for flag in report.verdict.flags:
        if flag.topic == "divergences":
            edges = replayed(posterior, report.warmup + report.draws)
            yield f"{flag.reason}: {_why(edges)} {cure(edges, report.origin.settings)}"
        else:
            yield sentences(sentence(flag.reason), remedy(flag, report))


def remedy(flag: Flag, report: Report) -> str:
    given, weighing = report.origin.settings.get, report.weighing
    match flag.topic:
        case "biased" if weighing:
            return "The reference g may have missed a region: raise its sd."
        case "biased" if report.origin.broken or report.violations or report.divergences:
            return "More draws will not cure it: deal with the other warnings first."
        case "biased":
            return "The chains may have missed a region: try more chains or longer steps."
        case "divergences":
            return _finer_steps(report.origin.settings)
        case "depth limit" if given("adapt") is False:
            return "Lengthen the step, or turn adaptation on."
        case "depth limit" if (given("max_depth") or _USUAL_DEPTH) < _USUAL_DEPTH:
            return (
                f"The maximum depth is set to {given('max_depth')}: put it back to {_USUAL_DEPTH}."
            )
        case "depth limit":
            return "Look for strongly correlated parameters: centre and scale any predictors."
        case "stuck" if given("adapt") is False and given("step_size"):
            return "Lower the step size, or turn adaptation on; or try another start."
        case "stuck":
            return "Try another start, or warm up for longer."
        case "errors unknown":
            return _POPULATIONS if weighing and weighing.populations else _CLOSER
        case "low ESS" if weighing:
            return "Use more particles, or more moves." if weighing.populations else _CLOSER
        case "low ESS":
            return "Take more draws, or tune the sampler."
        case "too few rungs":
            return f"Use at least 2Λ = {math.ceil(2 * report.barrier)} rungs. Λ may prove higher."
        case "too few sweeps":
            needed = math.ceil(FEWEST_IACTS * report.sweeps / report.iacts / 100) * 100
            return f"Take at least {needed:,} draws, each a sweep. More walkers will not do."
    return (_PLAIN | {topic: it for topic, _, it in report.origin.alerts.values()})[flag.topic]


def _why(edges: Edges) -> str:
    """The end of a sentence that begins "So many transitions diverged"."""
    curvature = "met curvature too sharp for their step"
    if not edges.examined:
        return f"their paths {curvature}, or left the support, so a region may be missing."
    if not edges.found:
        return f"their paths {curvature}, so a region may be missing."
    places = " or ".join(map(str, edges.found[:_MOST_NAMED]))
    if len(edges.found) > _MOST_NAMED:
        places += " or others"
    edge = f"crossed the edge of the support at {places}, where the density ends"
    if edges.crossings == edges.examined:
        return f"all {edges.examined} that were replayed {edge}."
    return (
        f"of {edges.examined} that were replayed, {edges.crossings} {edge}. The rest {curvature}, "
        "so a region may be missing."
    )


def cure(edges: Edges, settings: Mapping[str, object]) -> str:
    if not edges.found:
        return _finer_steps(settings)
    remedy = _unbound(edges.found, is_formula=bool(settings.get("formula")))
    if edges.crossings < edges.examined:
        return f"{remedy} For the rest: {_finer_steps(settings)}"
    is_abrupt = edges.found[0].is_abrupt
    return f"A smaller step {'will not help' if is_abrupt else 'only makes them rarer'}. {remedy}"


def _finer_steps(settings: Mapping[str, object]) -> str:
    if not settings.get("adapt", True):
        return "Lower the step size, or reparameterise the target."
    aim = settings.get("target_acceptance")
    aim = aim if isinstance(aim, float) else _USUAL_AIM
    if higher := next((each for each in _HIGHER_AIMS if each > aim), None):
        return f"Raise the target acceptance to {higher}, or reparameterise the target."
    return "Reparameterise the target: its steps are already fine."


def _unbound(edges: Sequence[Edge], is_formula: bool) -> str:
    """A change of variable that puts the commonest edge out of reach."""
    name, *others = edges[0].parameters
    bounds = [edge for edge in edges if edge.parameters == (name,)]
    low, high = ([edge for edge in bounds if edge.side == side] for side in (1, -1))
    if others or len(low) > 1 or len(high) > 1 or (low and high and low[0].at >= high[0].at):
        return (
            "Reparameterise the target so that every point is allowed, or use a sampler that needs "
            "no gradient, which simply rejects a step across the edge."
        )
    start = f"{(low or high)[0].bound} " if (low or high)[0].at else ""
    plus = f"{start}+ " if start else ""
    if low and high:
        width = f"{high[0].at - low[0].at:.15g}"
        old, jacobian = f"{plus}{width}/(1 + exp(−{name}))", f"{name} − 2 log(1 + exp({name}))"
    else:
        old, jacobian = (f"{plus}exp({name})" if low else f"{start or '0 '}− exp({name})"), name
    old = old if old.startswith("exp") else f"({old})"
    change = f"replace {name} by {old}, and add {jacobian} to the log density"
    if is_formula:
        return f"Sample on a scale that has no edge: {change}. Then transform the draws likewise."
    return (
        f"Declare the {'bounds' if low and high else 'bound'} on {name} in the model, or {change}."
    )
