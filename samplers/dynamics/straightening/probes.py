"""Asks a density about its shape, through its gradient at chosen points near some draws."""

import re
from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from samplers.core.records import Array, Density
from samplers.dynamics.straightening.kernels import address_of, gradients_at
from samplers.dynamics.straightening.map import Indices
from samplers.errors import LeapscopeError

FEWEST_MEMBERS = 3  # of an array
OPAQUE = "unconstrained "  # begins the name of a coordinate that is no one element's function
SHORT_SIDE = 7  # an array as short as this may be all scales, or a matrix's kinds of effect
_MOST_SCALES, _SPLITS = 8, 3
# How far a scale bends the gradient, for one sd of itself. A regression's noise has 2p/√(2N).
_LEAST_BEND, _OUTLYING = 0.3, 4.0
_INDEX = re.compile(r"\[([^\]]*)\]|\d+")


class Prober:
    """Counts the gradients that it spends. Where the density is zero, they are NaN."""

    evaluations = 0

    def gradients(self, density: Density, points: Array) -> Array:
        rows = np.ascontiguousarray(points).reshape(-1, points.shape[-1])
        self.evaluations += len(rows)
        try:
            found = gradients_at(address_of(density.function), density.params, rows)
        except LeapscopeError:  # from a Python model, where no chain need ever go
            found = np.full_like(rows, np.nan)
        return found.reshape(points.shape)


@lru_cache(maxsize=4)
def arrays_in(names: tuple[str, ...]) -> list[Indices]:
    """Coordinates whose names differ only in an index, the largest first. A matrix with a short
    side is cut across it. If most are in no array, they may be one that is not named as such."""
    named: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for at, name in enumerate(names):
        last = [*_INDEX.finditer(name)][-1:] if "[" not in name else []
        found = last[0] if last else _INDEX.search(name, max(name.find("["), 0))
        stem = f"{name[: found.start()]}[]{name[found.end() :]}" if found else name
        named[stem][at] = (found[1] or "").split(",") if found else []
    arrays: list[Indices] = []
    for elements in named.values():
        own, sides = np.array([*elements]), [*map(np.array, zip(*elements.values(), strict=False))]
        short = min(sides, key=lambda side: len({*side})) if len(sides) > 1 else np.zeros(len(own))
        labels = dict.fromkeys(short)
        arrays += [own[short == label] for label in labels] if len(labels) <= SHORT_SIDE else [own]
    loose = [each for each in arrays if len(each) < FEWEST_MEMBERS]
    if 2 * sum(map(len, loose)) > len(names):
        arrays = [np.concatenate(loose), *(it for it in arrays if len(it) >= FEWEST_MEMBERS)]
    return sorted(arrays, key=len, reverse=True)


@lru_cache(maxsize=4)
def _halves(dim: int) -> Array:
    """Moves of a random half of the coordinates, and then of the other half."""
    rng = np.random.default_rng(0)
    halves = np.array([rng.permutation(dim) % 2 for _ in range(_SPLITS)])
    return np.vstack([halves, 1 - halves]) * rng.choice([-1.0, 1.0], (2 * _SPLITS, dim))


def find_scales(
    prober: Prober, density: Density, base: Array, steps: Array, arrays: list[Indices]
) -> list[int]:
    """The coordinates on which others' curvature depends. A second difference of the gradient
    along the others shows that, for all of them at once."""
    moves = _halves(len(base))
    found = prober.gradients(density, base + steps * np.vstack([moves, -moves, 0 * base]))
    bends = (found[: len(moves)] + found[len(moves) : -1] - 2 * found[-1]) * (moves == 0)
    bends = np.abs(np.where(np.isfinite(bends), bends, 0).sum(axis=0)) * steps * (2 / _SPLITS)
    for members in arrays:
        if len(members) > SHORT_SIDE:
            own = bends[members]
            bends[members] *= own > _OUTLYING * np.sort(own)[2 * len(own) // 3]
    ranked = np.argsort(-bends, kind="stable")[:_MOST_SCALES]
    return ranked[bends[ranked] > _LEAST_BEND].tolist()


@cache
def signs(count: int) -> Array:
    """Rows of ±1 for `count` coordinates. Each column sums to zero, and up to 15 are orthogonal."""
    rng, hadamard = np.random.default_rng(0), np.ones((1, 1))
    while len(hadamard) <= min(count, 15):
        hadamard = np.block([[hadamard, hadamard], [hadamard, -hadamard]])
    if count < len(hadamard):
        return hadamard[:, 1 : count + 1]
    return rng.permuted(np.tile(hadamard[:, 1:2], count), axis=0)
