"""Ridges, open ends and modes, as a survey alone shows them, in a model of any language."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.findings.cures.survey import Survey

TIED = 8.0  # a coordinate's sd over its sd given the rest; trees grow with it
_NARROW, _WIDE = 1e-3, 100.0  # sds that Stan's warm-up is slow to learn
_DISTANT = 1000.0  # from Stan's starts
_SOFT = 0.03  # the curvature along a shift, over that of its coordinates one by one
_MOST_PARTNERS = (0, 40, 40, 16)  # from which none, one, two and three are chosen
_LEVEL = 1e-3  # nats, over a shift of hundreds of sds: the density is exactly flat
_DROP = 3.0  # nats, by which a density that never falls may yet dip
FOLDED = 0.7  # the spread that is left once labels are sorted or signs turned, of what there was
_AS_HIGH = 1.5  # sds of the log density, within which two modes are alike
# Halfway between two draws of one mode the density is higher than at either, as a rule.
_VALLEY, _PAIRS = 1.0, 200  # nats below them, and pairs of draws


class Spread(NamedTuple):
    """Of the normal that has the posterior's curvature."""

    centre: Array
    covariance: Array
    sds: Array
    ties: Array  # each sd, over the sd given the rest
    is_extreme: NDArray[np.bool]  # for Stan's starts and warm-up


def spread_of(survey: Survey) -> Spread:
    covariance, centre = _covariance(survey.precision), np.median(survey.points, axis=0)
    sds = np.sqrt(np.diag(covariance))
    ties = sds * np.sqrt(np.abs(np.diag(survey.precision)))
    is_extreme = (sds < _NARROW) | (sds > _WIDE) | (np.abs(centre) > _DISTANT)
    return Spread(centre, covariance, sds, ties, is_extreme)


def _covariance(precision: Array) -> Array:
    """Away from the mode, some curvatures may have the wrong sign."""
    scales = np.sqrt(np.maximum(np.abs(np.diag(precision)), 1e-300))
    values, vectors = np.linalg.eigh(precision / np.outer(scales, scales))
    return (vectors / np.maximum(np.abs(values), 1e-13)) @ vectors.T / np.outer(scales, scales)


def softest(
    precision: Array, shifts: dict[str, Array], name: str, labels: list[str]
) -> tuple[tuple[int, str], ...] | None:
    """The partners along which it bends least; more are taken only if they halve that."""
    pulls = {
        it: abs(shifts[it] @ precision @ shifts[name])
        / np.sqrt(abs(shifts[it] @ precision @ shifts[it]))
        for it in labels
    }
    labels = sorted(labels, key=lambda label: -np.nan_to_num(pulls[label]))[: max(_MOST_PARTNERS)]
    basis = np.array([shifts[each] for each in (name, *labels)])
    small = basis @ precision @ basis.T
    best, least = None, 2 * _SOFT * abs(np.diag(precision) @ shifts[name])
    for count, among in enumerate(_MOST_PARTNERS):
        bends = {}
        for chosen in combinations(range(1, len(basis))[:among], count):
            for signs in product((-1, 1), repeat=count):
                weights, places = np.array([1, *signs]), [0, *chosen]
                partners = tuple(zip(signs, (labels[at - 1] for at in chosen), strict=True))
                bends[partners] = abs(weights @ small[np.ix_(places, places)] @ weights)
        bent = min(bends, key=bends.__getitem__, default=None)
        if bent is not None and bends[bent] < least / 2 - 1e-9 * abs(small[0, 0]):
            best, least = bent, bends[bent]
    return best


def is_level(survey: Survey, direction: Array) -> bool:
    given_rest = np.sqrt(np.abs(np.diag(survey.precision)) @ direction**2)
    step = np.outer([-1, 0, 1], direction) * max(1e4 / given_rest, 1e3 / np.abs(direction).max())
    values = survey.target.log_values(survey.typical[0] + step)
    return bool(np.ptp(values) < _LEVEL)


def flat_together(survey: Survey, among: list[int]) -> list[int]:
    """Those coordinates that move along some exactly flat direction."""
    bends = np.diag(survey.precision)
    places = [place for place in among if bends[place] > 0]
    if len(places) < 2:
        return []
    scales = np.sqrt(bends[places])
    values, vectors = np.linalg.eigh(
        survey.precision[np.ix_(places, places)] / np.outer(scales, scales)
    )
    least, direction = vectors[:, np.argmin(np.abs(values))], np.zeros(len(bends))
    direction[places] = np.where(np.abs(least) > 1e-4, least / scales, 0.0)
    if np.count_nonzero(direction) < 2 or not is_level(survey, direction):
        return []
    return [place for place in places if direction[place]]


def never_falls(survey: Survey, start: Array, way: Array, is_log: bool) -> bool:
    far = np.array([0, 5, 15] if is_log else [0, 1e2, 1e4, 1e7])
    values = survey.target.log_values(start + np.outer(far, way))
    if np.isinf(values[2:]).any() and not is_log:  # an unused exponential overflows
        values = survey.target.log_values(start + np.outer([0, 30, 300], way))
        return bool(
            np.isfinite(values).all() and values[2] >= values[1] - 1e-9 >= values[0] - _DROP
        )
    return bool((values > values[0] - _DROP).all())


def high_chains(survey: Survey) -> NDArray[np.bool]:
    """Those that are in the highest modes."""
    heights = survey.target.log_values(survey.chains)
    middles = np.median(heights, axis=1)
    return middles >= middles.max() - _AS_HIGH * heights.std(axis=1).min()


def is_parted(survey: Survey, points: Array, modes: Array) -> bool:
    """Whether a valley lies between draws of different modes, and none between those of one."""
    first, second = np.random.default_rng(0).integers(len(points), size=(2, _PAIRS))
    ends = survey.target.log_values(points)
    halfway = survey.target.log_values((points[first] + points[second]) / 2)
    depths = np.minimum(ends[first], ends[second]) - halfway
    is_alike = (modes[first] == modes[second]).all(axis=1)
    if not 0.05 < is_alike.mean() < 0.95:
        return False
    return bool(np.median(depths[~is_alike]) > _VALLEY and np.median(depths[is_alike]) < 0)


def modes_in_words(said: str, kind: str) -> tuple[str, str]:
    """A title and the fault, for modes that differ in their "labels" or "sign"."""
    title = f"The labels of {said} switch" if kind == "labels" else f"The sign of {said} flips"
    fault = (
        f"The draws lie in modes that are equally high, and differ in the {kind} of {said}. "
        "Summaries that pool them describe none of them."
    )
    return title, fault
