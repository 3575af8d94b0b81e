"""Finds which coordinates are effects, which is their scale, and whether they are centred."""

from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.dynamics.auto.shape import diagonalise
from samplers.dynamics.straightening.layers import ROTATION
from samplers.dynamics.straightening.map import Indices, Layer
from samplers.dynamics.straightening.probes import FEWEST_MEMBERS, SHORT_SIDE, signs
from samplers.dynamics.straightening.view import Group, View

ROUNDING = 1e-6  # relative; the error of a gradient by finite differences is below it
# The powers of the scale's coordinate in the prior's precision: a log sd, variance or precision.
CENTRED, _NONCENTRED = (-2.0, -1.0, 1.0), (-2.0, -1.0)
_LEVELS = np.array([-1.0, 0.0, 1.0])  # to which a scale's coordinate is moved
_MOST_HUBS, _OUTLYING = 6, 2.0  # the second is a multiple of the median member's mark
# Of an array. Forms that fit less of it, and roughly, slowed down Gaussian processes, and effects
# whose scale is made of two parameters.
_MOST = 0.95
_LOOSE = 0.05  # a member's summed squared partial correlations with the rest of its array
_LEAST_GAIN = 0.1  # the variance of log λ that a form explains, summed over its members
_ROTATED = range(10, 65)  # a shorter array is a regression's, and a longer costs too much a step


class Form(NamedTuple):
    gain: float
    error: float  # squared, in log λ
    group: Group
    scale: int
    power: float
    is_centred: bool


def find_forms(view: View, array: Indices, scales: list[int]) -> tuple[View, list[Form]]:
    """The view changes if the array's members had to be rotated to be independent."""
    own = [each for each in scales if each in array]
    others = [each for each in scales if each not in own]
    group = _independent(view, array) if others else None
    if forms := _forms(view, group, others):
        return view, forms
    if others and group is None and len(array) in _ROTATED:
        rotated = view.through(_rotation(view, array, others))
        forms = _forms(rotated, _independent(rotated, array), others)
        if forms and len(forms[0].group.members) >= _MOST * len(array):
            return rotated, forms
    if scales[0] in others and len(array) <= SHORT_SIDE:  # its members only echo that scale
        return view, []
    # One vector may hold a whole model. Of two coordinates, either may be the other's scale.
    tries = [own[: len(array) // FEWEST_MEMBERS]] if len(array) > 2 else [[each] for each in own]
    found = [_forms(view, _independent(view, np.setdiff1d(array, it)), it) for it in tries if it]
    return view, min(filter(None, found), key=lambda forms: forms[0].error, default=[])


def seen_again(view: View, form: Form, scales: list[int]) -> Form:
    """Once other arrays are integrated out. That may tie these members together, and their
    children's scale no longer hides their own."""
    members = form.group.members
    form = form._replace(group=Group(members, signs(len(members))))
    scales = [each for each in scales if each not in members]
    if not form.is_centred or all(it.scale != form.scale for it in view.map.hierarchies):
        return form
    best = _best_form(view, form.group, scales)
    return best if best.is_centred and len(best.group.members) == len(members) else form


def _independent(view: View, members: Indices) -> Group | None:
    """Those that are independent given the rest, once any few hubs are left out."""
    hubs: list[int] = []
    most = min(_MOST_HUBS, len(members) // FEWEST_MEMBERS)
    while (ties := (marks := _marks(view, members))[0].max()) >= ROUNDING and len(hubs) < most:
        marks /= np.sort(marks)[:, len(members) // 2, None]
        if not marks.max() > _OUTLYING:
            break
        hubs.append(members[marks.max(axis=0).argmax()])
        members = members[members != hubs[-1]]
    if not ties < ROUNDING:
        return Group(members, signs(len(members))) if ties < _LOOSE else None
    for each in hubs[:-1]:  # one that was left out before the last may only have been tied to it
        if _marks(view, more := np.union1d(members, [each]))[0].max() < ROUNDING:
            members = more
    return Group(members, np.ones(len(members)) * [[1.0], [-1.0]])


def _marks(view: View, members: Indices) -> Array:
    """What marks a hub: its ties to the rest; or, where it holds them tightly, its precision."""
    group = Group(members, signs(len(members)))
    (found,) = view.respond(group, view.base[None])
    slopes = (found - found.sum(axis=0) / len(found)) * group.design
    sums = slopes.sum(axis=0)
    ties = len(found) * (slopes**2).sum(axis=0) / sums**2 - 1
    return np.fmin([ties.clip(ROUNDING**2), np.abs(sums) * view.sds[members]], np.inf)


def _rotation(view: View, members: Indices, scales: list[int]) -> Layer:
    """For a random walk or a spline: the basis in which its Hessian is diagonal at any scale."""
    group = Group(members, signs(len(members)))
    seen = view.precisions(group, view.respond(group, view.shifted(scales, _LEVELS[::2])))
    changes = np.log(seen[1::2] / seen[::2]).sum(axis=1) * view.sds[scales]
    scale = scales[np.fmax(np.abs(changes), 0).argmax()]
    moves = Group(members, np.eye(len(members) + 1)[:, 1:] / len(members))
    found = view.respond(moves, view.shifted([scale], _LEVELS[1:]))
    hessians = (found[:, :1] - found[:, 1:]) * view.sds[members]
    usual, moved = np.nan_to_num(hessians + hessians.transpose(0, 2, 1))
    sizes = np.sqrt(diagonalise(usual))[:, None]
    turned = np.einsum("ij,kj->ik", np.einsum("ij,jk->ik", usual / sizes, moved), usual / sizes)
    diagonalise(turned := np.ascontiguousarray(turned))
    transposed = np.einsum("ij,jk->ik", turned, usual / sizes) * view.sds[members]
    inverse = np.einsum("ij,jk->ik", turned, usual * sizes) / view.sds[members]
    return Layer(ROTATION, np.column_stack([members, transposed.T, inverse, transposed]))


def _forms(view: View, group: Group | None, scales: list[int]) -> list[Form]:
    """Parts of one array may have different scales."""
    if group is None or not scales or (best := _best_form(view, group, scales)).gain < _LEAST_GAIN:
        return []
    if len(group.members) - len(best.group.members) < FEWEST_MEMBERS:
        return [best]
    rest = group.part(~np.isin(group.members, best.group.members))
    return [best, *_forms(view, rest, [each for each in scales if each != best.scale])]


def _best_form(view: View, group: Group, scales: list[int]) -> Form:
    """The scale, and the way of depending on it, that best foretell the precision at a third value
    of that scale from two others."""

    def measured(scales: list[int], factors: Array | None = None) -> Array:
        found = view.respond(group, view.shifted(scales, _LEVELS), factors)
        seen = view.precisions(group, found).reshape(len(scales), len(_LEVELS), -1)
        if factors is not None:
            # A prior pulls non-centred effects to zero. The intercept of a log rate changes their
            # precision as their scale would, and pulls them elsewhere.
            pulls, rises = (
                np.diff(found.mean(axis=1).reshape(seen.shape), axis=1),
                np.diff(seen, axis=1),
            )
            off = (pulls + rises * view.base[group.members]) ** 2 > np.abs(rises)
            seen = np.where(off.any(axis=1, keepdims=True), np.nan, seen)
        return np.where(seen > 0, seen, np.nan) / seen[:, 1:2]

    raw = measured(scales)
    varied, seen = (np.log(raw) ** 2).max(axis=1), np.repeat(raw, len(CENTRED), axis=0)
    tries = [(at, power, True) for at in range(len(scales)) for power in CENTRED]
    rising = np.flatnonzero((raw[:, 2] > 1 + ROUNDING).any(axis=1))
    if more := [(at, power, False) for at in rising for power in _NONCENTRED]:
        factors = np.exp(np.outer([power / 2 for _, power, _ in more], _LEVELS)).ravel()
        seen = np.vstack([seen, measured([scales[at] for at, _, _ in more], factors)])
    which, powers, is_centred = map(np.array, zip(*tries, *more, strict=True))
    powers = powers[:, None]
    share = share_of(np.where(powers < 0, seen[:, 0], seen[:, 2]), powers)
    foretold = 1 + share[:, None] * np.expm1(powers * _LEVELS)[:, :, None]
    missed, varied = (np.log(seen / foretold) ** 2).max(axis=1), varied[which]
    fits = (varied > ROUNDING**2) & (missed < varied / 2)
    # Only an exact form may take part of an array, as where one vector holds several.
    is_most = fits.mean(axis=1, keepdims=True) >= _MOST
    fits &= is_most | (missed < ROUNDING * varied)
    fits &= fits.sum(axis=1, keepdims=True) >= min(FEWEST_MEMBERS, len(group.members))
    # A non-centred array with strong data holds its scale back, which has not yet spread.
    variances = np.maximum(view.sds[scales][which] ** 2, ~is_centred * 0.5 / len(group.members))
    gains = np.where(fits, varied - 2 * missed, 0).sum(axis=1) * variances
    best = gains.argmax()
    scale, power = scales[which[best]], float(powers[best, 0])
    error = missed[best, fits[best]].sum()
    return Form(gains[best], error, group.part(fits[best]), scale, power, bool(is_centred[best]))


def share_of(rise: Array, power: Array | float) -> Array:
    """Of a precision, that goes with a scale; from its `rise` when that is one unit tighter."""
    share = (rise - 1) / np.expm1(np.abs(power))
    return np.where(share > 1 - ROUNDING**2, 1.0, np.maximum(share, 0.0))
