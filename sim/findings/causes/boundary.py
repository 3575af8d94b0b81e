"""Paths that end where the density is zero or not finite."""

import math

import numpy as np

from samplers.core.records import Array, Metric
from samplers.formatting import figure, listed
from sim.findings.case import Case
from sim.findings.edges import Edge, Edges, edge_between, gather, replayed
from sim.findings.finding import Axis, Finding, Pair, Picture, Replay, Severity, Trace
from sim.findings.geometry import Geometry
from sim.findings.remedies import cure
from sim.findings.words import sentences
from sim.posterior import Dynamics, spread

_LAUNCHES, _STEPS = 40, 32  # new paths, each as long as a tree of depth 5
_BLOWN_UP = 1000.0  # a fall in log density that Stan calls a divergence
_GUESSED_STEP = 0.2  # in sds, where a fit does not give its own
_BEYOND, _MOST_ASKED = 1e-3, 4  # of a step past the edge, and coordinates, for the model's message
_LONGEST_MESSAGE = 300  # characters
_PILED_UP = 0.05  # of the transitions, which diverge where draws lie against an edge
_NEAREST, _FEWEST_NEAR = 8, 30  # one in so many draws counts as near the edge; too few to fit
_THINNING = 0.65  # how far out the middle one of those lies: 0.5 if they are even, more in a tail
_SURE, _LEVEL = 4, 0.3  # errors below a declared bound's slope of 1; and a slope as good as none
_ASTRAY = 1e12  # a range that speaks of drift, beside which anything looks like an edge
_COMMON = 0.3  # of the failed paths, which must have crossed an edge


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.report.divergences:
        return None
    if geometry is None:
        return _cut_off(case)
    can_replay = case.posterior.can_replay
    edges = replayed(case.posterior, case.stop) if can_replay else _launched(geometry)
    if not edges.found or edges.crossings < _COMMON * edges.examined:
        return None

    target, edge = geometry.target, edges.found[0]
    owner = dict(zip(target.sampled_parameters, geometry.owners, strict=True))
    names = list(dict.fromkeys(owner[name] for each in edges.found for name in each.parameters))
    paths = (
        "divergent paths that were replayed" if can_replay else "new paths from them that failed"
    )
    evidence = sentences(
        case.symptoms(names),
        f"Of {edges.examined} {paths}, {edges.crossings} crossed the edge of the support, most "
        f"often at {edge}.",
        _message(geometry, edge),
    )
    advice = cure(edges, case.report.origin.settings)
    if target.source and (limits := _limits(geometry, edges)):
        advice = f"Declare that {names[0]} is {limits}, so that no path can cross the bound. "
        advice += f"A smaller step {'will not help' if edge.is_abrupt else 'only makes it rarer'}."
    elif target.source:
        advice = (
            f"Declare the constraint on {listed(names)}, as bounds or an ordering, or rewrite the "
            "model so that every value is allowed. A smaller step will not cure it."
        )
    picture: Picture = (behind := _picture(case, names))
    if can_replay and edges.crossings == edges.examined:
        picture = Replay(*case.divergent[0], behind)
    title = f"An undeclared boundary in {listed(names)}"
    severity: Severity = "problem" if case.unmixed or case.diverges_often else "note"
    return Finding("boundary", severity, title, tuple(names), evidence, advice, picture)


def _launched(geometry: Geometry) -> Edges:
    """A fit does not hold its paths, so new ones set out from its divergent draws."""
    if not geometry.has_gradient:
        return Edges()
    case, target, failures = geometry.case, geometry.target, []
    places = [
        case.divergent[at] for at in geometry.rng.integers(len(case.divergent), size=_LAUNCHES)
    ]
    scales = np.where(geometry.scales > 0, geometry.scales, 1.0)[None]
    for (chain, _), start in zip(places, geometry.points(places), strict=True):
        step, metric = geometry.dynamics(chain) or Dynamics(
            _GUESSED_STEP, Metric(scales**2, scales)
        )
        velocity = metric.spread(geometry.rng.normal(size=target.dim))
        inside, level = start, float(target.log_values(start))
        for turn in range(_STEPS if math.isfinite(level) else 0):
            kick = step * metric.velocity(geometry.gradients(inside[None])[0])
            velocity = velocity + (kick if turn else kick / 2)
            if not np.isfinite(outside := inside + step * velocity).all():
                break
            if target.log_values(outside) < level - _BLOWN_UP:
                failures.append(edge_between(target, start, inside, outside))
                break
            inside = outside
    return gather(failures)


def _message(geometry: Geometry, edge: Edge) -> str:
    target = geometry.target
    moved = np.isin(target.sampled_parameters, edge.parameters) * _BEYOND * edge.step
    for at in np.flatnonzero(moved)[:_MOST_ASKED] if target.source else ():
        for sign in (1, -1):
            point = np.array(edge.point)
            point[at] += sign * moved[at]
            if fault := target.find_fault(point, True):
                return f"The model says there: {str(fault)[:_LONGEST_MESSAGE].rstrip('.!')}."
    return ""


def _limits(geometry: Geometry, edges: Edges) -> str:
    """The bounds to declare on the first edge's parameter, in its own units, if it is alone."""
    target, first = geometry.target, edges.found[0]
    own = [edge for edge in edges.found if edge.parameters == first.parameters]
    if len(first.parameters) > 1 or len({edge.side for edge in own}) < len(own):
        return ""
    at = target.sampled_parameters.index(first.parameters[0])
    column = geometry.names.index(geometry.owners[at])
    limits = [-math.inf, math.inf] if target.bounds is None else target.bounds[column].tolist()
    for edge in own:
        points = np.array([edge.point, edge.point])
        points[:, at] = edge.at, edge.at + edge.side * edge.step
        on, within = target.reported(points)[:, column]
        limits[int(within < on)] = on
    sides = zip(("at least", "at most"), limits, strict=True)
    words = " and ".join(f"{side} {at + 0:.5g}" for side, at in sides if math.isfinite(at))
    return words if limits[0] < limits[1] else ""


def _picture(case: Case, names: list[str]) -> Pair | Trace:
    other = next((name for name in (*names[1:], *case.names) if name != names[0]), None)
    return Pair(Axis(names[0]), Axis(other)) if other else Trace(Axis(names[0]))


def _cut_off(case: Case) -> Finding | None:
    """Draws that pile up against an edge. At one that was declared, the transform's Jacobian
    makes the log density fall as the log of the distance; at any other it does not."""
    density = case.statistic("log_density")
    if density is None or not case.has_shape or case.report.divergences < _PILED_UP * len(density):
        return None
    found = {}
    for name, values in zip(case.names, case.pooled.T, strict=True):
        case.progress.check()
        for sign in (1, -1) if np.ptp(values) < _ASTRAY else ():
            if _is_undeclared(sign * values, density):
                found[name] = sign * (sign * values).min()
    if not found:
        return None
    names = list(found)
    evidence = (
        f"The draws of {names[0]} stop dead at {figure(found[names[0]], 2)}, and the log density "
        "does not fall toward it as it does at a declared bound."
    )
    advice = f"Declare the bound on {listed(names)}. A smaller step will not help."
    title, picture = f"An undeclared boundary in {listed(names)}", _picture(case, names)
    evidence = sentences(case.symptoms(), evidence)
    return Finding("boundary", "problem", title, tuple(names), evidence, advice, picture)


def _is_undeclared(values: Array, density: Array) -> bool:
    values, first = np.unique(values, return_index=True)
    count = len(values) // _NEAREST
    if count < _FEWEST_NEAR:
        return False
    gaps = values[1 : count + 1] - values[0]
    if gaps[count // 2] > _THINNING * gaps[-1] or gaps[-1] > spread(values):
        return False
    fit, errors = np.polyfit(np.log(gaps), density[first[1 : count + 1]], 1, cov=True)
    error = math.sqrt(errors[0, 0])
    return bool(fit[0] + _SURE * error < 1 and abs(fit[0]) < _LEVEL + 2 * error)
