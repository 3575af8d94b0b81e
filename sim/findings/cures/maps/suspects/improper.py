"""`improper`: the density never falls along some way out. Its cure is a weak prior, which changes
the model. The data cannot be seen, so the prior's size comes from where the density levels off."""

from collections.abc import Iterator

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.maps.idioms.idiom import Idiom
from sim.findings.cures.maps.kinds import Hold, Holding
from sim.findings.cures.maps.space import FREE, POSITIVE, Space
from sim.findings.cures.maps.suspects import Remap, remap, short
from sim.findings.cures.shape import never_falls
from sim.findings.cures.survey import MOST_COUPLED, Survey

_LEAST = 2.5  # of a normal prior's sd, which is weak on a link's scale
_RISEN = 0.8  # the share of its whole rise that the density has made, one sd out
_ADRIFT = 100.0  # a size that draws pass when several coordinates run off together
_DISTANCES, _LOGS = np.geomspace(1e-3, 1e7, 61), np.arange(-15.0, 16.0)
_FLAT = 1e-6  # nats that may be lost far out; a vague but proper prior loses more


def suspect(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    space = idiom.space
    if survey.target.dim > MOST_COUPLED or not (sizes := _sizes(space, survey)):
        return
    holds, loose = [], np.array(list(sizes))
    for name in space.owners(loose):
        for limits in (FREE, POSITIVE):
            own = np.intersect1d(loose, space.variables[name])
            if len(own := own[(space.limits[own] == limits).all(axis=1)]):
                size = max(sizes[at] for at in own)
                holds.append(Hold(idiom.whole(own), short([size], size / 5)[0], limits == POSITIVE))
    said = listed(space.said(loose))
    fault = (
        f"The density never falls along some way out in {said}: neither the data nor a prior sets "
        "a limit. The posterior is improper."
    )
    assumes = " and ".join(
        f"{listed(space.said(places))} ~ "
        + (f"gamma(2, {1 / size:.3g})" if is_positive else f"normal(0, {size:g})")
        for places, size, is_positive in holds
    )
    title, action = f"Nothing holds {said}", f"give {said} a weak prior"
    advice = "Check that its size suits your data."
    change = Change(
        "improper", title, space.owners(loose), fault, action, (), assumes, True, advice
    )
    yield remap(change, Holding(holds), idiom, idiom.holding(holds))


def _sizes(space: Space, survey: Survey) -> dict[int, float]:
    """Of a prior for each coordinate that nothing holds."""
    start, sizes = survey.points[np.argmin(np.abs(survey.points).max(axis=1))], dict[int, float]()
    for place in space.plain.tolist():
        limits, way = tuple(space.limits[place]), np.eye(1, len(start), place)[0]
        for side in (-1, 1) if limits in (FREE, POSITIVE) else ():
            if _is_open(survey, start, side * way, limits == POSITIVE):
                is_free = limits == FREE
                size = _rise(survey, start, side * way) if is_free else _knee(survey, start, way)
                sizes[place] = max(size, _LEAST) if is_free else size
    together = _together(space, survey)
    return sizes | together if len(together) > 1 or not sizes else sizes


def _together(space: Space, survey: Survey) -> dict[int, float]:
    """Coordinates that run off as one. Far enough out, each may seem to be open by itself."""
    for point in survey.points[survey.spaced(5)]:
        way = np.zeros(len(point))
        way[space.free] = point[space.free]
        if (furthest := np.abs(way).max()) > _ADRIFT:
            way[np.abs(way) < 1e-3 * furthest] = 0.0
            if _is_open(survey, point, way, False):
                size = _rise(survey, point, way := way / furthest)
                return {int(at): max(size * abs(way[at]), _LEAST) for at in np.flatnonzero(way)}
    return {}


def _is_open(survey: Survey, start: Array, way: Array, is_log: bool) -> bool:
    if not never_falls(survey, start, way, is_log):
        return False
    near, far = survey.target.log_values(start + np.outer([20, 25] if is_log else [250, 300], way))
    return bool(far > near - _FLAT) and (is_log or _ends_level(survey, start, way))


def _ends_level(survey: Survey, start: Array, way: Array) -> bool:
    """Or overflows, as an unused exponential does."""
    near, far = survey.target.log_values(start + np.outer([1e7, 1e9], way))
    return bool(np.isinf(near) or far > near - 1e3 * _FLAT)


def _rise(survey: Survey, point: Array, way: Array) -> float:
    """How far from zero the density has made most of its rise; or 0 if it makes none."""
    heights = survey.target.log_values(point * (way == 0) + np.outer(_DISTANCES, way))
    low, high = heights[0], heights.max()
    is_risen = heights >= (low + _RISEN * (high - low) if np.isfinite(low) else high - 1)
    return float(_DISTANCES[is_risen.argmax()]) if high - low > 1 else 0.0


def _knee(survey: Survey, point: Array, way: Array) -> float:
    """The value of a positive parameter beyond which the density is only a power of it."""
    heights = survey.target.log_values(point * (way == 0) + np.outer(_LOGS, way))
    bent = _LOGS[1:-1][~(np.abs(np.diff(heights, 2)) < 0.1)]
    is_open_above = heights[-1] > heights[-2] - _FLAT
    return float(np.exp(bent[-1] if is_open_above else bent[0] + 1)) if len(bent) else 1.0
