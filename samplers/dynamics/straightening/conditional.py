"""Measures the normal that each effect has given the rest, as `layers` writes it. Each number is
a sum of the data's part and the prior's, so two values of the prior's scale tell both."""

import numpy as np

from samplers.core.records import Array
from samplers.dynamics.straightening.forms import CENTRED, Form, share_of
from samplers.dynamics.straightening.layers import CONDITIONAL
from samplers.dynamics.straightening.map import Hierarchy, Indices, Layer, Scaling
from samplers.dynamics.straightening.view import Group, View

# These keep the cost of the fit, and of each step, in proportion to the parameters.
_MOST_SINGLES, _MOST_CODED, MOST_TERMS = 40, 8, 12
_NUDGE = 0.02  # of a parent, in its sds
SLIGHT, _SLIGHT_IN_ALL = 0.02, 0.1  # partial correlations that are not worth a term
_ALIKE = 0.2  # the error within which the data's precision follows a second scale
_SCATTERED = 0.5  # in sds: means that differ by more than their parents explain are data


def centring(form: Form, origin: float) -> Layer:
    """Multiplies non-centred effects by their scale."""
    table = np.zeros((len(form.group.members), 5))
    table[:, 0], table[:, 2] = form.group.members, 1.0
    return Layer(CONDITIONAL, table, Scaling(form.scale, -form.power, origin))


def conditional(
    view: View, form: Form, arrays: list[Indices], scales: list[int]
) -> tuple[Layer, Hierarchy] | None:
    """None if the form's scale turns out to be the data's noise or rate, and no prior's."""
    members, places = form.group.members, view.shifted([form.scale], np.sign([0, form.power]))
    found = view.respond(form.group, places)
    precision, tighter = view.precisions(form.group, found)
    share = share_of(tighter / precision, form.power)
    noise = find_noise(view, form.group, [form.scale], precision, 1 - share, scales)
    taken = [*members.tolist(), form.scale, noise.coordinate if noise.power else form.scale]
    parents, slopes = find_parents(view, members, taken, places, arrays)
    constants = found.mean(axis=1) + np.array([precision, tighter]) * view.base[members]
    constants -= (slopes * view.base[parents]).sum(axis=2)
    usual, moved = np.concatenate([constants[:, :, None], slopes], axis=2)
    is_pure = ((share == 0) | (share == 1))[:, None]
    prior = np.where(is_pure, share[:, None] * usual, (moved - usual) / np.expm1(abs(form.power)))
    data, scale = usual - prior, Scaling(form.scale, form.power, view.base[form.scale])
    is_noise = form.is_centred and _scatter(prior[:, 0], share * precision) > _SCATTERED
    if is_noise:
        if noise.power and _scatter(data[:, 0], (1 - share) * precision) < _SCATTERED:
            prior, data, scale, noise, share = data, prior, noise, scale, 1 - share
            is_noise = False
        elif form.power > 0 or (share.min() > 1 - SLIGHT and not view.map.hierarchies):
            return None

    # What a parent does to a member, in its sds: through the data, or through the prior.
    reach = view.sds[parents] / np.sqrt(precision)[:, None] / slight_among(len(members))
    by_data = np.abs(data[:, 1:]) * reach
    by_prior = np.abs(prior[:, 1:]) * reach / (share[:, None] + SLIGHT)
    worth = np.maximum(by_data, by_prior)
    count, best = min(int((worth > 1).sum(axis=1).max()), MOST_TERMS), np.zeros(worth.shape, bool)
    np.put_along_axis(best, np.argsort(-worth, axis=1, kind="stable")[:, :count], True, axis=1)
    left_out = view.base[parents] * ~best  # and so held at their means
    own = [members, (1 - share) * precision, share * precision]
    own += [part[:, 0] + (part[:, 1:] * left_out).sum(axis=1) for part in (data, prior)]
    terms = np.stack([parents[best], data[:, 1:][best], prior[:, 1:][best]], axis=1)
    table = np.hstack([np.transpose(own), terms.reshape(len(members), -1)])

    locations = np.unique(parents[best & ((by_prior if form.is_centred else by_data) > 1)])
    told = Hierarchy(members, scale.coordinate, locations, form.is_centred, 1 - share, is_noise)
    return Layer(CONDITIONAL, table, scale, noise), told


def slight_among(members: int) -> float:
    """A parent's ties to its members add up, in their squares."""
    return min(SLIGHT, _SLIGHT_IN_ALL / members**0.5)


def _scatter(weighted_means: Array, precisions: Array) -> float:
    is_known = precisions > 0
    means, precisions = weighted_means[is_known] / precisions[is_known], precisions[is_known]
    return float(np.sqrt(((means - means[:1]) ** 2 * precisions).sum() / max(len(means), 1)))


def find_noise(
    view: View, group: Group, own: list[int], precision: Array, share: Array, scales: list[int]
) -> Scaling:
    """The other scale, if any, that all the rest of the precision goes with."""
    others = [each for each in scales if each not in own and each not in group.members]
    if not others:
        return Scaling()
    found = view.respond(group, np.vstack([view.shifted(others, -np.ones(1)), view.base]))
    rises = view.precisions(group, found[:-1]) / precision - 1
    foretold = np.expm1(-np.array(CENTRED))[:, None, None] * share
    errors = np.fmin(((rises - foretold) ** 2).sum(axis=2) / (foretold**2).sum(axis=2), np.inf)
    power, at = np.unravel_index(errors.argmin(), errors.shape)
    # The intercept of a log rate scales the precision too, but it pulls each member in proportion
    # to that, and must stay a parent. Less noise pulls each toward its own data.
    pulls, own_rises = (found[at] - found[-1]).mean(axis=0), rises[at] * precision
    across = pulls - own_rises * pulls.sum() / own_rises.sum()
    is_intercept = abs(CENTRED[power]) == 1 and (across**2).sum() < _ALIKE**2 * (pulls**2).sum()
    if is_intercept or not errors[power, at] < _ALIKE**2:
        return Scaling()
    return Scaling(others[at], CENTRED[power], view.base[others[at]])


def find_parents(
    view: View, members: Indices, taken: list[int], places: Array, arrays: list[Indices]
) -> tuple[Indices, Array]:
    """Each member's possible parents, and its gradient's slope in each, at both places. The
    coordinates of small arrays are tried singly. A large one may give each member one parent, as
    in nesting, whose index is read off bit by bit."""
    is_free = np.ones(len(view.base), bool)
    is_free[taken] = False
    for each in view.map.hierarchies:
        is_free[each.members] = False
    coded = []
    for array in arrays[:_MOST_CODED]:
        if is_free.sum() > _MOST_SINGLES and is_free[array].any():
            coded.append(array[is_free[array]])
            is_free[array] = False
    singles = np.flatnonzero(is_free)[:_MOST_SINGLES]

    def changes(moved: Indices, design: Array) -> Array:
        points = np.repeat(places[:, None], len(design) + 1, axis=1)
        points[:, 1:, moved] += _NUDGE * design * view.sds[moved]
        found = view.gradients(points)[:, :, members]
        found = found[:, 1:] - found[:, :1]
        return np.where(np.isfinite(found), found, 0).transpose(0, 2, 1)

    parents = [np.repeat(singles[None], len(members), axis=0)]
    slopes = [changes(singles, np.eye(len(singles)))]
    for array in coded:
        bits = 1 << np.arange(len(array).bit_length())
        seen = changes(array, np.vstack([np.arange(len(array)) & bits[:, None] > 0, array >= 0]))
        code = seen[1, :, :-1] / seen[1, :, -1:]
        index = ((code > 0.5) * bits).sum(axis=1)
        is_one = (np.abs(code - (code > 0.5)) < SLIGHT).all(axis=1) & (index < len(array))
        parents.append(array[index * is_one][:, None])
        slopes.append(seen[:, :, -1:] * is_one[:, None])
    every = np.hstack(parents)
    return every, np.concatenate(slopes, axis=2) / (_NUDGE * view.sds[every])
