"""Finds and measures blocks of correlated effects, as `block_layers` writes them. Names and sizes
only say what to try: the density must then confirm the whole prior."""

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.dynamics.straightening.block_layers import SQUARES, prior, tape_in
from samplers.dynamics.straightening.conditional import (
    MOST_TERMS,
    find_noise,
    find_parents,
    slight_among,
)
from samplers.dynamics.straightening.forms import Form
from samplers.dynamics.straightening.layers import BLOCK, WHITEN
from samplers.dynamics.straightening.map import Hierarchy, Indices, Layer
from samplers.dynamics.straightening.probes import FEWEST_MEMBERS, OPAQUE, SHORT_SIDE, arrays_in
from samplers.dynamics.straightening.view import STEP, Group, View

# How a correlation's coordinate may be named, and its multiple whose tanh is the correlation.
_ANGLES = {OPAQUE: 1.0, "scaled logit ": 0.5}
_SIZES = {k * (k - 1) // 2: k for k in range(2, SHORT_SIDE + 1)}  # by the number of correlations
_MOST_TRIED, _CONFIRMED = 24, 1e-3  # the second is a relative error in the prior's precision


class _Guess(NamedTuple):
    members: Indices  # kind × block
    hubs: tuple[int, ...]
    angle: float
    is_centred: bool

    def layer(self, kind: int, table: Array) -> Layer:
        return Layer(kind, table, size=len(self.members), hubs=self.hubs, angle=self.angle)

    def prior_at(self, place: Array) -> Array:
        k = len(self.members)
        tape = tape_in(np.zeros(SQUARES * k * k), k)
        prior(np.array(self.hubs, float), self.angle, k, place.clip(-30, 30), tape)
        return tape.p[: k * k].reshape(k, k)


def straighten_blocks(
    view: View, forms: list[Form], names: tuple[str, ...], scales: list[int]
) -> tuple[View, list[Form]]:
    """Returns the forms that are in no block."""
    taken: set[int] = set()
    for guess in islice(_guesses(forms, names), _MOST_TRIED):
        own = {*guess.members.ravel().tolist(), *guess.hubs}
        if taken.isdisjoint(own) and (through := _confirmed(view, guess, names, scales)):
            view, taken = through, taken | own
    return view, [each for each in forms if each.group.members[0] not in taken]


def _guesses(forms: list[Form], names: tuple[str, ...]) -> Iterator[_Guess]:
    """Neighbouring arrays of one length, with an array of sds or the scales of their forms."""
    arrays = arrays_in(names)
    for correlations, (prefix, angle) in product(arrays, _ANGLES.items()):
        if not (names[correlations[0]].startswith(prefix) and (k := _SIZES.get(len(correlations)))):
            continue
        orders = [correlations.tolist()]
        if k > 3:  # a whole correlation matrix is filled by columns, and a factor by rows
            by_rows = np.argsort(np.triu_indices(k, 1)[1], kind="stable")
            orders.append(correlations[by_rows].tolist())
        sds = [(*it.tolist(),) for it in arrays if len(it) == k and names[it[0]].startswith("log ")]
        for kinds in (arrays[at : at + k] for at in range(len(arrays) - k + 1)):
            if not len(kinds[0]) == len(kinds[-1]) > max(k, FEWEST_MEMBERS):
                continue
            seen = [next((f.scale for f in forms if f.group.members[0] in it), -1) for it in kinds]
            tries = dict.fromkeys([*sds, *([(*seen,)] if len({*seen} - {-1}) == k else [])])
            for own, order, is_centred in product(tries, orders, (False, True)):
                yield _Guess(np.array(kinds), (*own, *order), angle, is_centred)


def _confirmed(view: View, guess: _Guess, names: tuple[str, ...], scales: list[int]) -> View | None:
    (k, count), members, hubs = guess.members.shape, guess.members.ravel(), [*guess.hubs]
    if not guess.is_centred:
        view = view.through(guess.layer(WHITEN, guess.members.T.astype(float)))

    # As it is; with all scales tighter; and, to confirm, with each hub changed by its own amount.
    places = np.tile(view.base, (3, 1))
    places[1, hubs[:k]] -= 1
    places[2, hubs] -= np.linspace(1, 0.4, len(hubs))
    group = Group(members, np.kron(np.eye(k), np.ones(count) * [[1.0], [-1.0]]).astype(float))
    found = view.respond(group, places).reshape(3, k, 2, k, count)  # place, moved, sign, seen
    moves = 2 * STEP * view.sds[guess.members][:, None]
    priors = np.array([guess.prior_at(place) for place in places])
    data = ((found[:, :, 1] - found[:, :, 0]) / moves).transpose(0, 3, 2, 1) - priors[:, None]
    if not np.abs(data[1:] - data[0]).max() < _CONFIRMED * np.abs(priors[1]).max():
        return None

    # A heavy-tailed likelihood may curve the other way, and leave Λ with no root at a wide scale.
    sizes, axes = np.linalg.eigh(data[0] + data[0].transpose(0, 2, 1))
    data = np.einsum("iab,ib,icb->iac", axes, sizes.clip(0) / 2, axes)
    precisions = data + priors[:2, None]
    diagonal = precisions[0].diagonal(0, 1, 2)
    shares = data.diagonal(0, 1, 2) / diagonal
    alone = Group(guess.members[0], np.ones(count) * [[1.0], [-1.0]])
    noise = find_noise(view, alone, hubs, diagonal[:, 0], shares[:, 0], scales)
    taken = [*members.tolist(), *hubs, noise.coordinate if noise.power else hubs[0]]
    parents, slopes = find_parents(view, members, taken, places[:2], arrays_in(names))
    is_shared = np.ptp(parents.reshape(k, count, -1), axis=0)[:, None] == 0
    parents, slopes = parents[:count], slopes.reshape(2, k, count, -1).transpose(0, 2, 1, 3)
    constants = found[:2].mean(axis=(1, 2)).transpose(0, 2, 1)
    constants += (precisions * view.base[guess.members].T[:, None]).sum(axis=3)
    # About the parents' means.
    usual, moved = np.concatenate([constants[..., None], slopes * is_shared], axis=3)
    pulled = (moved - usual) / math.expm1(2)
    means = np.einsum("ab,ibt->iat", np.linalg.inv(priors[0]), pulled)
    parts = np.concatenate([usual - pulled, means], axis=1)  # block × (b, d) × term

    sds, slight = diagonal[:, :, None] ** -0.5, slight_among(count)
    worth = np.abs(parts[:, :, 1:]) * np.hstack([sds, 1 / sds]) * view.sds[parents][:, None]
    most = min(int((worth.max(axis=1) > slight).sum(axis=1).max()), MOST_TERMS)
    order = np.argsort(-worth.max(axis=1), axis=1, kind="stable")[:, :most]
    kept = np.take_along_axis(parents, order, axis=1)[:, None]
    terms = np.take_along_axis(parts[:, :, 1:], order[:, None], axis=2)
    constants = parts[:, :, 0] - (terms * view.base[kept]).sum(axis=2)
    terms = np.concatenate([kept, terms], axis=1).transpose(0, 2, 1).reshape(count, -1)
    table = np.hstack([guess.members.T, data.reshape(count, -1), constants, terms])
    told = []
    for at, own in enumerate(guess.members):
        locations = np.unique(parents[worth[:, at + k * guess.is_centred] > slight])
        told.append(Hierarchy(own, hubs[at], locations, guess.is_centred, shares[:, at]))
    return view.through(guess.layer(BLOCK, table)._replace(noise=noise), *told)
