"""Finds and measures correlated pairs of effects, as `pair_layers` writes them."""

import math
from itertools import combinations, product

import numpy as np

from samplers.core.records import Array
from samplers.dynamics.straightening.conditional import (
    MOST_TERMS,
    centring,
    find_noise,
    find_parents,
    slight_among,
)
from samplers.dynamics.straightening.forms import Form
from samplers.dynamics.straightening.layers import PAIR, SHEAR
from samplers.dynamics.straightening.map import Hierarchy, Indices, Layer, Scaling
from samplers.dynamics.straightening.pair_layers import prior_precision
from samplers.dynamics.straightening.probes import OPAQUE, arrays_in
from samplers.dynamics.straightening.view import STEP, Group, View

# How a correlation's coordinate may be named, and its multiple whose tanh is the correlation. A
# name only says what to try: the density must then confirm the whole prior.
_CORRELATIONS = {OPAQUE: 1.0, "scaled logit ": 0.5}
_MOST_TRIED, _CONFIRMED = 4, 1e-3  # the second is a relative error in the prior's precision


def straighten_pairs(
    view: View, forms: list[Form], names: tuple[str, ...], scales: list[int]
) -> tuple[View, list[Form]]:
    """Returns the forms that are in no pair."""
    arrays = arrays_in(names)
    whole = {
        at: each
        for each in arrays
        for at, form in enumerate(forms)
        if form.group.members[0] in each
    }
    tries = [
        Scaling(at, multiple)
        for (prefix, multiple), each in product(_CORRELATIONS.items(), arrays)
        if len(each) == 1 and names[at := int(each[0])].startswith(prefix)
    ]
    left = dict(enumerate(forms))
    for (one, two), correlation in product(combinations(range(len(forms)), 2), tries[:_MOST_TRIED]):
        if (
            one in left
            and two in left
            and _may_pair(forms[one], forms[two], whole[one], whole[two])
        ):
            both = [
                forms[at]._replace(group=Group(whole[at], np.ones((0, 0)))) for at in (one, two)
            ]
            if paired := _paired(view, both, correlation, names, scales):
                view = paired
                del left[one], left[two]
    return view, [*left.values()]


def _may_pair(first: Form, second: Form, ones: Indices, twos: Indices) -> bool:
    is_alike = len(ones) == len(twos) and first.is_centred == second.is_centred
    return is_alike and ones[0] != twos[0] and first.scale != second.scale


def _paired(
    view: View, both: list[Form], correlation: Scaling, names: tuple[str, ...], scales: list[int]
) -> View | None:
    (first, second), count = both, len(both[0].group.members)
    members = np.concatenate([first.group.members, second.group.members])
    rows = members.reshape(2, -1).T.astype(float)
    if not first.is_centred:
        view = view.through(Layer(SHEAR, rows, correlation=correlation))
        for form in both:
            view = view.through(centring(form._replace(power=-2.0), 0.0))

    # As it is; with both scales tighter; and, to confirm, with the correlation changed too.
    own, places = [first.scale, second.scale, correlation.coordinate], np.tile(view.base, (3, 1))
    places[1:, own] -= [[1, 1, 0], [1, 0.5, 0.5]]
    group = Group(members, np.repeat([[1.0, 0], [-1, 0], [0, 1], [0, -1]], count, axis=1))
    found = view.respond(group, places).reshape(3, 2, 2, 2, count)  # place, moved, sign, seen
    moves = 2 * STEP * view.sds[members].reshape(2, 1, count)
    precisions = ((found[:, :, 1] - found[:, :, 0]) / moves).transpose(0, 3, 2, 1)
    priors = np.array([_prior(place[own], correlation.power) for place in places])
    data = precisions - priors[:, None]
    if not np.abs(data[1:] - data[0]).max() < _CONFIRMED * np.abs(priors[1]).max():
        return None

    data, diagonal = (data[0] + data[0].transpose(0, 2, 1)) / 2, precisions[0].diagonal(0, 1, 2)
    shares = (data.diagonal(0, 1, 2) / diagonal).clip(0, 1)
    alone = first._replace(group=Group(members[:count], np.ones(count) * [[1.0], [-1.0]]))
    noise = find_noise(
        view, alone, diagonal[:, 0], shares[:, 0], [it for it in scales if it not in own]
    )
    taken = [*members.tolist(), *own, noise.coordinate if noise.power else own[0]]
    parents, slopes = find_parents(view, members, taken, places[:2], arrays_in(names))
    is_shared = (parents[:count] == parents[count:])[:, None]
    parents, slopes = (
        parents[:count],
        slopes.reshape(2, 2, count, -1).transpose(0, 2, 1, 3) * is_shared,
    )
    constants = found[:2].mean(axis=(1, 2)).transpose(0, 2, 1)
    constants += (precisions[:2] * view.base[members].reshape(2, -1).T[:, None]).sum(axis=3)
    usual, moved = np.concatenate(
        [constants[..., None], slopes], axis=3
    )  # about the parents' means
    pulled = (moved - usual) / math.expm1(2)
    (k11, k12), (_, k22) = priors[0]
    means = np.einsum(
        "ab,ibt->iat", np.array([[k22, -k12], [-k12, k11]]) / (k11 * k22 - k12**2), pulled
    )
    parts = np.concatenate([usual - pulled, means], axis=1)  # member × (b₁, b₂, d₁, d₂) × term

    sds = diagonal[:, :, None] ** -0.5
    worth = (
        np.abs(parts[:, :, 1:])
        * np.concatenate([sds, 1 / sds], axis=1)
        * view.sds[parents][:, None]
    )
    order = np.argsort(-worth.max(axis=1), axis=1, kind="stable")
    order = order[
        :, : min(int((worth.max(axis=1) > slight_among(count)).sum(axis=1).max()), MOST_TERMS)
    ]
    kept = np.take_along_axis(parents, order, axis=1)[:, None]
    terms = np.take_along_axis(parts[:, :, 1:], order[:, None], axis=2)
    constants = parts[:, :, 0] - (terms * view.base[kept]).sum(axis=2)
    terms = np.concatenate([kept, terms], axis=1).transpose(0, 2, 1).reshape(count, -1)
    table = np.hstack([rows, data[:, [0, 0, 1], [0, 1, 1]], constants, terms])
    told = [
        Hierarchy(
            it.group.members,
            it.scale,
            np.unique(parents[worth[:, at + 2 * it.is_centred] > slight_among(count)]),
            it.is_centred,
            shares[:, at],
        )
        for at, it in enumerate(both)
    ]
    sizes = Scaling(first.scale, -2.0), Scaling(second.scale, -2.0)
    return view.through(Layer(PAIR, table, sizes[0], noise, sizes[1], correlation), *told)


def _prior(place: Array, multiple: float) -> list[list[float]]:
    first, second = np.exp(-2 * place[:2])
    k11, k12, k22 = prior_precision(first, second, np.clip(multiple * place[2], -99, 99))
    return [[k11, k12], [k12, k22]]
