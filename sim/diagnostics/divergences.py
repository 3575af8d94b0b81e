"""What made a run's transitions diverge, and what cures it, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from sim.draws.edges import Edge, Edges

_MOST_NAMED = 4


def cause(edges: Edges) -> str:
    """The end of a sentence that begins "So many transitions diverged"."""
    curvature = "met curvature too sharp for their step"
    if not edges.examined:
        return f"their paths {curvature}, or left the support, so a region may be missing."
    if not edges.found:
        return f"their paths {curvature}, so a region may be missing."
    places = " or ".join(map(str, edges.found[:_MOST_NAMED]))
    places += " or others" * (len(edges.found) > _MOST_NAMED)
    edge = f"crossed the edge of the support at {places}, where the density ends"
    if edges.crossings == edges.examined:
        return f"all {edges.examined} that were replayed {edge}."
    return (
        f"of {edges.examined} that were replayed, {edges.crossings} {edge}. The rest {curvature}, "
        "so a region may be missing."
    )


def cure(edges: Edges, settings: Mapping[str, Any]) -> str:
    if not edges.found:
        return _finer_steps(settings)
    remedy = _unbound(edges.found, is_formula=bool(settings.get("formula")))
    if edges.crossings < edges.examined:
        return f"{remedy} For the rest: {_finer_steps(settings)}"
    is_abrupt = edges.found[0].is_abrupt
    return f"A smaller step {'will not help' if is_abrupt else 'only makes them rarer'}. {remedy}"


def _finer_steps(settings: Mapping[str, Any]) -> str:
    if not settings.get("adapt", True):
        return "Lower the step size, or reparameterise the target."
    aim = settings.get("target_acceptance") or 0.8
    if aim >= 0.99:
        return "Reparameterise the target: its steps are already fine."
    higher = 0.95 if aim < 0.9 else 0.99
    return f"Raise the target acceptance to {higher}, or reparameterise the target."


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
    return f"Declare the bound{'s' * bool(low and high)} on {name} in the model, or {change}."
