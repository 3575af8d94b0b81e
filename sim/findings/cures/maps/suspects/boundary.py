"""`boundary`: the density ends at a constant that no bound declares. Bisection finds where."""

from collections.abc import Iterator

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.carrier import Places
from sim.findings.cures.change import Change
from sim.findings.cures.maps.idioms.idiom import Idiom
from sim.findings.cures.maps.kinds import Bounding
from sim.findings.cures.maps.suspects import Remap, remap, short
from sim.findings.cures.survey import MOST_COUPLED, Survey
from sim.findings.edges import edge_between
from sim.models.bounds import Bounds

_POINTS = 4  # from which an edge must be found in the same place
_NEAR = 6.0  # sds from the draws, within which paths run into an edge
_STARTS = 2.0  # how far from zero chains start
_SAME = 1e-9  # of an sd: two edges that are one, and what rounding may take from the support


def suspect(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    space = idiom.space
    limits = space.limits.copy()
    for place in space.plain if survey.target.dim <= MOST_COUPLED else ():
        own, draws = Bounds(space.limits[[place]]), survey.points[:, [place]]
        values = own.constrain(draws)
        for side in (-1, 1):
            if (edge := _edge(survey, place, side)) is not None:
                (at,) = own.constrain(np.array([edge]))
                limits[place, int(at > np.median(values))] = short([at], _SAME * values.std())[0]
    found = np.intersect1d(np.flatnonzero((limits != space.limits).any(axis=1)), space.plain)
    if not len(found):
        return
    for name in space.owners(found):
        members = space.variables[name]
        for side in (0, 1):
            _share(survey, limits[:, side], members, space.limits[members], side)
    places = np.intersect1d(np.flatnonzero((limits != space.limits).any(axis=1)), space.plain)
    through = Bounding(places, Bounds(space.limits[places]), Bounds(limits[places]))
    words = [
        f"{name} {'><'[side]} {edge:.12g}"
        for side in (0, 1)
        for edge in dict.fromkeys(limits[places, side])
        for name in space.said(
            places[(limits[places, side] == edge) & (space.limits[places, side] != edge)]
        )
    ]
    fault = (
        f"The density is zero unless {listed(words)}, but no bound says so. Paths that cross that "
        "edge diverge, and starts beyond it fail."
    )
    names, said = space.owners(places), space.said(places)
    title, action = f"{said[0]} has a bound that is not declared", "declare the bounds of "
    change = Change("boundary", title, names, fault, action + listed(said), is_proven=True)
    yield remap(change, through, idiom, idiom.bounding(places, limits[places], survey.typical[0]))


def _edge(survey: Survey, place: int, side: int) -> float | None:
    """In the sampled coordinate, if it is within reach of the paths or of the starts."""
    sd, ends = survey.spreads[place], []
    reach = (side * survey.points[:, place]).max() + _NEAR * sd
    for point in survey.points[survey.spaced(_POINTS)]:
        outside = point.copy()
        outside[place] = side * (reach if survey.could_start else max(reach, _STARTS))
        if not (edge := edge_between(survey.target, point, point, outside)):
            return None
        ends.append(edge.point[place])
    return ends[0] if np.ptp(ends) <= _SAME * sd + 1e-13 * abs(outside[place]) else None


def _share(survey: Survey, ends: Array, members: Places, old: Array, side: int) -> None:
    """Gives an edge that some elements are near to the rest, if their density ends there too."""
    is_new = ends[members] != old[:, side]
    if len({*ends[members[is_new]]}) != 1:
        return
    edge = ends[members[is_new][0]]
    for place, limits in zip(members[~is_new], old[~is_new], strict=True):
        beyond = edge + (2 * side - 1) * 1e-6 * (abs(edge) + survey.spreads[place])
        points = survey.points[survey.spaced(_POINTS)]
        points[:, place] = Bounds(limits[None]).unconstrain(np.array([beyond]))
        if np.isfinite(points).all() and np.isinf(survey.target.log_values(points)).all():
            ends[place] = edge
