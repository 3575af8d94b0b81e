"""`scale` and `ridge`: linear maps, whose numbers come from the posterior's curvature. Any numbers
keep the posterior. Where a ridge is exactly flat, one coordinate is fixed."""

from collections.abc import Iterator

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.carrier import Places
from sim.findings.cures.change import Change
from sim.findings.cures.maps.idioms.idiom import Idiom, Level
from sim.findings.cures.maps.kinds import Linear, Pinning
from sim.findings.cures.maps.space import Space
from sim.findings.cures.maps.suspects import Remap, remap, short
from sim.findings.cures.shape import TIED, flat_together, is_level, softest, spread_of
from sim.findings.cures.survey import MOST_COUPLED, Survey

_MOST = 16  # coordinates, beyond which the formulas could not be read
_SLIGHT = 0.05  # of an sd given the rest: what may be lost by rounding a number
_UNLIKE = 5.0  # the ratio of two such sds, which is the size of an uncentred predictor
_FINE = 0.05  # an sd so far below the starts' spread that they may overflow
_FEWEST_EFFECTS = 3


def suspect_flat(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    space = idiom.space
    if survey.target.dim > MOST_COUPLED or not (tied := flat_together(survey, space.free.tolist())):
        return
    largest = max(reversed(space.owners(tied)), key=lambda name: len(space.variables[name]))
    place = next(at for at in tied if at in space.variables[largest])
    name, said, through = space.names[place], listed(space.said(tied)), Pinning(place)
    fault = f"{_combined(said)} No prior holds that shift either."
    title, action = f"A flat ridge in {said}", f"make {name} the reference level"
    names = space.owners([place, *tied])
    change = Change("ridge", title, names, fault, action, assumes=f"{name} is 0", is_proven=True)
    yield remap(change, through, idiom, idiom.pinning(through))


def suspect_level(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    """Effects whose common level the data cannot tell from other parameters."""
    space, dim = idiom.space, survey.target.dim
    free = {name: it for name, it in space.variables.items() if np.isin(it, space.free).all()}
    shifts = {name: np.isin(np.arange(dim), it).astype(float) for name, it in free.items()}
    for name, members in free.items() if dim <= MOST_COUPLED else ():
        others = [each for each in free if each != name]
        if len(members) < _FEWEST_EFFECTS or not (
            partners := softest(survey.precision, shifts, name, others)
        ):
            continue
        way = shifts[name] + sum(sign * shifts[other] for sign, other in partners)
        usual = np.diag(survey.precision) @ shifts[name]
        times = np.sqrt(abs(usual / (way @ survey.precision @ way)))
        if not np.isfinite(times) or is_level(survey, way):
            continue
        (times,) = short([times], times / 4)
        level = Level(members, times, [(sign, free[other]) for sign, other in partners])
        places = np.flatnonzero(way)
        matrix = np.outer(times * way - shifts[name], shifts[name] / len(members))
        through = Linear(places, 0 * way[places], (np.eye(dim) + matrix)[np.ix_(places, places)])
        names = (name, *(other for _, other in partners))
        fault = f"{_combined(listed(names))} Only the priors hold that shift."
        action = f"sample the mean of {name} apart from the rest"
        change = Change("ridge", f"A ridge in {listed(names)}", names, fault, action)
        yield remap(change, through, idiom, idiom.levelling(level))


def suspect(idiom: Idiom, survey: Survey) -> Iterator[Remap]:
    if survey.target.dim > MOST_COUPLED:
        return
    centre, covariance, sds, ties, is_extreme = spread_of(survey)
    is_extreme = is_extreme | ((sds < _FINE) & (not survey.could_start))
    found = np.flatnonzero((ties > TIED) | is_extreme)
    if len(places := found[np.argsort(-ties[found])][:_MOST]):
        places = places[np.argsort(sds[places])]
        through = _whitening(places, centre[places], covariance[np.ix_(places, places)])
        change = _change(idiom.space, np.sort(places), (sds / ties)[places[ties[places] > TIED]])
        yield remap(change, through, idiom, idiom.mixing(through))


def _combined(said: str) -> str:
    return f"The data tell {said} only in combination: one can shift if the rest do."


def _whitening(places: Places, centre: Array, covariance: Array) -> Linear:
    sds = np.sqrt(np.diag(covariance))
    lower = np.linalg.cholesky(covariance / np.outer(sds, sds)) * sds[:, None]
    given_rest = 1 / np.linalg.norm(np.linalg.inv(lower), axis=0)
    rows = np.column_stack([centre, lower])
    rows = np.array([short(row, _SLIGHT * sd) for row, sd in zip(rows, given_rest, strict=True)])
    return Linear(places, rows[:, 0], rows[:, 1:])


def _change(space: Space, places: Places, tied_sds: Array) -> Change:
    """Coefficients of predictors that are nearly the same have like sds, given the rest. An
    intercept and the slope of a predictor that is far from zero do not."""
    names, said = space.owners(places), listed(space.said(places))
    action = f"sample {said} on axes that suit the posterior"
    advice = "Those numbers suit this data set. Any others give the same posterior."
    if len(tied_sds) and tied_sds.max() < _UNLIKE * tied_sds.min():
        fault = f"The data tell {said} only in combination, so the posterior is a thin ridge."
        return Change("ridge", f"A ridge in {said}", names, fault, action, advice=advice)
    fault = (
        f"A sampler that starts near zero and learns one width for each parameter fails {said}. "
        "The usual reason is a predictor that is far from zero, or data on an extreme scale."
    )
    return Change("scale", f"{said}: on an awkward scale", names, fault, action, advice=advice)
