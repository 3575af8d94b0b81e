"""`funnel` and `inverted-funnel`. The map that `auto` learns tells each array's scale and location,
and how much the data say. The plain forms that an author could write are tried before that map."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from samplers.core.records import Array
from samplers.dynamics.straightening.layers import CONDITIONAL
from samplers.dynamics.straightening.map import Hierarchy, Layer, Straightening
from samplers.formatting import listed
from sim.findings.cures.carrier import Places
from sim.findings.cures.change import Change
from sim.findings.cures.maps.idioms.idiom import Idiom
from sim.findings.cures.maps.kinds import Location, Pooling, Rescaling, Scale, Walk
from sim.findings.cures.maps.space import Space
from sim.findings.cures.maps.suspects import Remap, remap, short
from sim.findings.cures.survey import MOST_COUPLED, Survey
from sim.straightened import fit_straightening
from sim.targets.target import Transform

_POINTS = 150
# The data's share of the precision: above the first, non-centring alone is little use; below the
# second, so is centring; and below the third there is nothing to keep centred.
_STRONG, _WEAK, _NONE = 0.8, 0.4, 0.1
_MOST_LISTED = 40  # weights, in lines that are to be read
_ALIKE, _SLIGHT = 0.25, 0.02  # in prior sds: what a fit can mistake, and what rounding may lose
_SHORTEST_WALK, _CHAINED = 5, -0.25  # a walk's neighbours have a partial correlation near a half
_FOLLOWS = 0.7  # the correlation of a scale with the log size of a walk's steps
_INDEPENDENT = 0.01  # a coordinate's summed squared partial correlations with the rest
_POWERS = np.array([1.0, 0.5, -0.5])  # an sd, a variance and a precision


def suspect(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    space = idiom.space
    for walk in _walks(space, survey):
        action = f"sample the steps of {listed(space.said(walk.members))}, non-centred"
        change = _change(space, walk.members, walk.scale.place, True, action)
        yield remap(change, walk, idiom, idiom.walking(walk))
    found = sorted(_hierarchies(survey), key=lambda each: each[0].centredness.mean())
    for (members, place, _, is_centred, shares, _), layer in found:
        if not is_centred:
            continue
        scale, said = _scale(space, place, -layer.prior.power / 2), listed(space.said(members))
        location, forms = _location(layer, survey), {}
        if shares.mean() < _STRONG:
            forms[f"non-centre {said}"] = np.zeros(len(members))
        if shares.max() > _NONE and shares.min() < _STRONG:
            own = shares if len(members) <= _MOST_LISTED else np.full(len(members), shares.mean())
            forms[f"non-centre {said} in part"] = own.round(1)
        for action, kept in forms.items():
            through = Rescaling(members, location, scale, 1.0, kept, (1 - kept).round(1))
            change = _change(space, members, place, True, action)
            yield remap(change, through, idiom, idiom.noncentring(through))
        if shares.max() > _NONE and len(members) <= _MOST_LISTED:
            pooling = Pooling(members, location, scale, *_data(layer, survey))
            change = _change(
                space, members, place, True, f"non-centre {said} where its data are weak"
            )
            yield remap(change, pooling, idiom, idiom.pooling(pooling))


def suspect_inverted(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    space = idiom.space
    for (members, place, _, is_centred, shares, _), layer in _hierarchies(survey):
        if is_centred or shares.mean() < _WEAK:
            continue
        scale, ones = _scale(space, place, -layer.prior.power / 2), np.ones(len(members))
        for parents, slopes in _intercepts(layer, scale, survey):
            about = f" on {space.names[parents[0]]}" if len(parents) else ""
            action = f"centre {listed(space.said(members))}{about}"
            location = Location(0 * ones, parents, np.outer(ones, slopes))
            through = Rescaling(members, location, scale, 0.0, ones, -ones)
            change = _change(space, members, place, False, action)
            yield remap(change, through, idiom, idiom.centring(through))


def suspect_further(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    """The learnt map itself, which has too many numbers to be written out."""
    if made := _learnt(survey):
        space, first = idiom.space, made.hierarchies[0]
        moved = np.array(sorted(made.changed), np.intp)
        action = f"centre each element of {listed(space.owners(moved))} as far as its data allow"
        advice = "No few lines make that change, but Leapscope's own warm-up makes it unasked."
        change = _change(space, first.members, first.scale, first.is_centred, action, advice)
        yield remap(change, made, idiom, idiom.unwritten(moved, "straightened"))


def _change(
    space: Space, members: Places, scale: int, is_centred: bool, action: str, advice: str = ""
) -> Change:
    said, own = listed(space.said(members)), space.names[scale]
    names = space.owners([scale, *members])
    if is_centred:
        fault = (
            f"{own} sets the spread of {said}, of which the data say little. As that spread "
            "shrinks, the posterior narrows to a neck that no one step size suits."
        )
        return Change("funnel", f"A funnel in {own}", names, fault, action, advice=advice)
    fault = (
        f"{said} is non-centred, but the data pin its product with {own}. So the two must move "
        "together, along a thin curve."
    )
    title = f"An inverted funnel in {own}"
    return Change("inverted-funnel", title, names, fault, action, advice=advice)


@lru_cache(maxsize=1)
def _learnt(survey: Survey) -> Straightening | None:
    target, points = survey.target, survey.points[survey.spaced(_POINTS)]
    if (made := fit_straightening(target, points)) or target.dim > MOST_COUPLED:
        return made
    # The fit finds arrays by their names, which a Python model need not give it.
    names = tuple(f"{'hub' if it else 'effect'}[{at}]" for at, it in enumerate(_hubs(survey)))
    transform = Transform(target.reported, target.sampled, names)
    return fit_straightening(replace(target, transform=transform), points)


def _hubs(survey: Survey) -> list[bool]:
    """Whether each coordinate is among those, given which the rest are independent."""
    sizes = np.sqrt(np.abs(np.diag(survey.precision)))
    ties = np.nan_to_num(survey.precision / np.outer(sizes, sizes)) ** 2 * (1 - np.eye(len(sizes)))
    is_hub = np.zeros(len(sizes), bool)
    while (sums := ties @ ~is_hub * ~is_hub).max() > _INDEPENDENT:
        is_hub[sums.argmax()] = True
    return is_hub.tolist()


def _hierarchies(survey: Survey) -> list[tuple[Hierarchy, Layer]]:
    """Each with the layer that has its numbers, unless it was rotated, or paired with another."""
    if not (made := _learnt(survey)):
        return []
    layers = {tuple(it.table[:, 0]): it for it in made.layers if it.kind == CONDITIONAL}
    mixed = {at for it in made.layers if it.kind != CONDITIONAL for at in it.members}
    plain = (it for it in made.hierarchies if not (it.is_noise or it.members[0] in mixed))
    return [(it, layers[key]) for it in plain if (key := tuple(it.members)) in layers]


def _scale(space: Space, place: int, power: float) -> Scale:
    width = float(np.ptp(space.limits[place]))
    return Scale(place, power, width if math.isfinite(width) else math.inf)


def _location(layer: Layer, survey: Survey) -> Location:
    """The prior's mean. Slopes that are nearly 1, and constants that are nearly 0, are so."""
    prior, centre = layer.parts(survey.target.dim)[1], np.median(survey.points, axis=0)
    precisions = np.maximum(prior.precisions, 1e-300)
    sd = float(np.median(precisions)) ** -0.5
    slopes = prior.slopes / precisions[:, None]
    means = prior.constants / precisions + slopes @ centre
    parents = np.flatnonzero(slopes.any(axis=0))
    columns = []
    for place in parents:
        own, reach = slopes[:, place], sd / (survey.spreads[place] + abs(centre[place]))
        is_whole = np.abs(own - own.round()).max() < min(_ALIKE, 10 * _ALIKE * reach)
        columns.append(own.round() if is_whole else short(own, _SLIGHT * min(reach, 1.0)))
    slopes = np.array(columns).reshape(len(parents), len(means)).T
    parents, slopes = parents[slopes.any(axis=0)], slopes[:, slopes.any(axis=0)]
    constants = means - slopes @ centre[parents]
    if constants.std() < _ALIKE * sd:
        middle = float(np.median(constants))
        constants = np.full(len(means), middle if abs(middle) > _ALIKE * sd else 0.0)
    return Location(np.array(short(constants, _SLIGHT * sd)), parents, slopes)


def _data(layer: Layer, survey: Survey) -> tuple[Array, Array]:
    """The precision that the data give each member, and that times its estimate."""
    data, centre = layer.parts(survey.target.dim)[0], np.median(survey.points, axis=0)
    rows = np.zeros((len(data.precisions), 2))
    for at in np.flatnonzero(data.precisions > 0):
        precision, pull = data.precisions[at], data.constants[at] + data.slopes[at] @ centre
        (kept,) = short([precision], _SLIGHT * precision)
        rows[at] = kept, *short([pull * kept / precision], _SLIGHT * kept**0.5)
    return rows[:, 0], rows[:, 1]


def _intercepts(layer: Layer, scale: Scale, survey: Survey) -> Iterator[tuple[Places, Array]]:
    """What the data see added to every one of the effects, if anything; and then nothing."""
    data, origin = layer.parts(survey.target.dim)[0], np.full(survey.target.dim, layer.prior.origin)
    slopes = data.slopes / data.precisions[:, None]
    misses = np.nanmedian(np.abs(slopes * math.exp(scale.log(origin)) + 1), axis=0)
    if np.nanmin(misses) < _ALIKE:
        yield np.array([np.nanargmin(misses)]), np.ones(1)
    yield np.zeros(0, np.intp), np.zeros(0)


def _walks(space: Space, survey: Survey) -> Iterator[Walk]:
    """Arrays whose neighbours are tied, and whose steps grow with some single parameter."""
    singles = [int(each[0]) for each in space.variables.values() if len(each) == 1]
    for members in space.variables.values():
        if len(members) < _SHORTEST_WALK or not singles or survey.target.dim > MOST_COUPLED:
            continue
        block = survey.precision[np.ix_(members, members)]
        near, next_near = (np.median(np.diag(block, it) / np.diag(block)[it:]) for it in (1, 2))
        if not (near < _CHAINED and abs(next_near) < -near / 3):
            continue
        sizes = np.log(np.diff(survey.points[:, members]).std(axis=1))
        ties = [abs(np.corrcoef(sizes, survey.points[:, at])[0, 1]) for at in singles]
        if np.nanmax(ties) > _FOLLOWS:
            place = singles[int(np.nanargmax(ties))]
            slope = np.polyfit(survey.points[:, place], sizes, 1)[0]
            yield Walk(members, _scale(space, place, _POWERS[np.abs(_POWERS - slope).argmin()]))
