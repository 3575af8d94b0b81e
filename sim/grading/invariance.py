"""Whether short chains that start at exact draws stay exact.

The chains are independent, and a right sampler gives each one's average the exact expectation,
however slowly it mixes. So a t-test across chains needs no estimate of autocorrelation.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from samplers.core.records import Array
from samplers.function.exams import EXAMS

# Standard errors. The normal tail beyond is 2e-7, and a grading makes about 100 comparisons, which
# leaves a wide margin, for skewness, under one false alarm in 1,000 gradings.
LIMIT = 5.2
_CLIP, _QUARTILE, _TAIL = 3.5, 0.6745, 1.96
_STILL = 2e-5  # a mean squared jump below which a direction is never explored
_FAR_ENOUGH = 200.0  # the summed travel of chains of which dozens would have crossed an axis
_SELDOM = 0.002  # a share of moves
_CLIPPED_SQUARE = (
    1 - 2 * _CLIP * np.exp(-(_CLIP**2) / 2) / np.sqrt(2 * np.pi) + 2 * (_CLIP**2 - 1) * ndtr(-_CLIP)
)
_FEATURES = (
    *("mean x", "mean y", "variance x", "variance y", "variance", "correlation"),
    *("centre", "tails"),
)


class Bias(NamedTuple):
    errors: float  # standard errors from exact
    words: str


def _features(white: Array) -> Array:
    """Bounded, and of mean zero for independent standard normals."""
    x, y = np.moveaxis(np.clip(white, -_CLIP, _CLIP), -1, 0)
    squares = [x * x - _CLIPPED_SQUARE, y * y - _CLIPPED_SQUARE]
    centre = (np.abs(white) < _QUARTILE).mean(axis=-1) - (2 * ndtr(_QUARTILE) - 1)
    tails = (np.abs(white) > _TAIL).mean(axis=-1) - 2 * ndtr(-_TAIL)
    return np.stack([x, y, *squares, (squares[0] + squares[1]) / 2, x * y, centre, tails], axis=-1)


class Tally:
    """What the chains on one of `EXAMS` have shown so far."""

    def __init__(self, exam: str) -> None:
        self.exam, self.steps, self.moves = exam, 0, 0
        self._starts, self._averages = list[Array](), list[Array]()
        self._jumps = np.zeros((2, 2))  # summed products
        self._travel, self._crossings, self._rise = np.zeros(2), np.zeros(2), 0.0

    @property
    def chains(self) -> int:
        return sum(map(len, self._starts))

    def add(self, starts: Array, positions: Array) -> None:
        points = np.clip(np.concatenate([starts[:, None], positions], axis=1), -1e3, 1e3)
        features = _features(np.clip(EXAMS[self.exam].whiten(points), -100, 100))
        self._starts.append(features[:, 0])
        self._averages.append(features[:, 1:].mean(axis=1))
        jumps = np.diff(points, axis=1).reshape(-1, 2)
        self._jumps += jumps.T @ jumps
        self._travel += np.abs(points[:, -1] - starts).sum(axis=0)
        self._crossings += (points * starts[:, None] < 0).sum(axis=(0, 1))
        self._rise = max(self._rise, np.ptp(np.linalg.norm(points, axis=-1), axis=1).max())
        self.steps, self.moves = self.steps + len(jumps), self.moves + int(jumps.any(axis=1).sum())

    def _shifts(self) -> tuple[Array, Array]:
        """Each feature's mean and its standard error. The start's own noise is regressed out, which
        is what lets a sampler with small steps be judged."""
        starts, averages = np.concatenate(self._starts), np.concatenate(self._averages)
        centred = starts - starts.mean(axis=0)
        slopes = (centred * averages).sum(axis=0) / (centred**2).sum(axis=0)
        rest = averages - slopes * starts
        # If few chains have moved, their spread understates the error that one more move makes.
        return rest.mean(axis=0), np.hypot(rest.std(axis=0) / np.sqrt(len(rest)), 3 / len(rest))

    @property
    def bias(self) -> Bias:
        """The feature that is furthest from exact."""
        shifts, errors = self._shifts()
        scores = np.abs(shifts) / errors
        # The plainest description is preferred, if it is proof enough.
        plain = [at for at in (4, 0, 1, 2, 3) if scores[at] > max(LIMIT, 0.6 * scores.max())]
        worst = plain[0] if plain else int(scores.argmax())
        words = f"{_describe(_FEATURES[worst], shifts[worst])} on {self.exam}"
        return Bias(float(scores.max()), f"{words} ({scores[worst]:.0f} standard errors)")

    @property
    def unseen(self) -> float:
        """The error in the variance, as a share, that would pass as often as not."""
        return float(LIMIT * self._shifts()[1][_FEATURES.index("variance")])

    @property
    def stillness(self) -> str:
        """How the chains fail to explore, if they do."""
        jumps = self._jumps / self.steps
        if self.moves < _SELDOM * self.steps:
            return f"it moved in {self.moves:,} of {self.steps:,} steps"
        if self._rise < 1e-9:
            return "the distance from the origin never changes"
        if (confined := (self._travel > _FAR_ENOUGH) & (self._crossings == 0)).any():
            return f"{'xy'[confined.argmax()]} never changes sign"
        fixed = [name for name, size in zip("xy", np.diag(jumps), strict=True) if size < _STILL]
        is_still = np.linalg.eigvalsh(jumps)[0] < _STILL
        subject = "neither x nor y" if fixed[1:] else f"{''.join(fixed) or 'one direction'} hardly"
        return f"{subject} changes{' enough to explore' * len(fixed[1:])}" * bool(is_still)


def _describe(feature: str, shift: float) -> str:
    kind, _, name = feature.partition(" ")
    if kind == "mean":
        return f"the mean of {name} is {abs(shift):.2g} sd too {'high' if shift > 0 else 'low'}"
    if kind == "variance":
        size = f"{abs(shift):.{int(abs(shift) < 0.095)}%} too {'large' if shift > 0 else 'small'}"
        return f"the variance{f' of {name}' * bool(name)} is {size}"
    if kind == "correlation":
        return (
            f"the correlation of x and y is {abs(shift):.2g} too {'high' if shift > 0 else 'low'}"
        )
    share, place = (0.5, "the middle half") if kind == "centre" else (0.05, "the outer 5%")
    return f"{share + shift:.1%} of the draws lie in {place} of the mass"
