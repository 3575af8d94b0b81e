"""`modes`: labels that can be swapped, or a sign that can be flipped. One mode is chosen, by an
ordering or a bound, which changes the model."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.carrier import Places
from sim.findings.cures.change import Change
from sim.findings.cures.maps.idioms.idiom import Idiom
from sim.findings.cures.maps.kinds import Bounding, Ordering
from sim.findings.cures.maps.space import POSITIVE, Space
from sim.findings.cures.maps.suspects import Remap, remap
from sim.findings.cures.shape import FOLDED, high_chains, is_parted, modes_in_words
from sim.findings.cures.survey import Survey
from sim.models.bounds import Bounds

_MOST_LABELS, _MOST_TRIED, _MOST_LOOKED_AT = 12, 3, 12


def suspect(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    if len(survey.chains) < 2:
        return
    space, points = idiom.space, survey.chains[high_chains(survey)].reshape(-1, survey.target.dim)
    folds = [(it, np.sort(points[:, it]), np.argsort(points[:, it])) for it in _labels(space)]
    folds += [(it, np.abs(points[:, it]), np.sign(points[:, it])) for it in space.free[:, None]]
    left = np.array([_left(points[:, places], folded) for places, folded, _ in folds])
    chosen = [folds[at] for at in np.argsort(left)[:_MOST_LOOKED_AT] if left[at] < FOLDED]
    parted = [places for places, _, modes in chosen if is_parted(survey, points, modes)]
    # Labels about zero look like signs too, but then a bound would assume more than an order does.
    for places in sorted(parted, key=lambda each: len(each) == 1)[:_MOST_TRIED]:
        said, names = listed(space.said(places)), space.owners(places)
        if len(places) == 1:
            limits = np.array([POSITIVE])
            words = f"make {said} positive", (), f"{said} is positive", True
            title, fault = modes_in_words(said, "sign")
            yield remap(
                Change("modes", title, names, fault, *words),
                Bounding(places, Bounds(space.limits[places]), Bounds(limits)),
                idiom,
                idiom.bounding(places, limits, np.abs(points[0])),
            )
        else:
            order = " < ".join(space.names[at] for at in places)
            title, fault = modes_in_words(said, "labels")
            change = Change("modes", title, names, fault, f"order {said}", (), order, True)
            through = Ordering(places)
            yield remap(change, through, idiom, idiom.ordering(through))


def _left(draws: Array, folded: Array) -> float:
    return float(np.sqrt(folded.var(axis=0).sum() / draws.var(axis=0).sum()))


def _labels(space: Space) -> Iterator[Places]:
    """Short arrays, and pairs and triples of single parameters. One array may hold them all."""
    arrays = list(space.variables.values())
    singles = arrays[0] if len(arrays) == 1 else [each[0] for each in arrays if len(each) == 1]
    few = (it for count in (2, 3) for it in combinations(singles[:_MOST_LABELS], count))
    for each in dict.fromkeys([*map(tuple, arrays), *few]):
        limits = space.limits_of(places := np.array(each))
        # Below an upper bound alone, the sampled order is the reverse of the parameters'.
        if (
            1 < len(each) <= _MOST_LABELS
            and limits
            and (limits[0] > -np.inf or limits[1] == np.inf)
        ):
            yield places
