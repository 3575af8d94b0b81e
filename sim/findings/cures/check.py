"""Whether a rewritten Stan program has the original's posterior.

Density: with T the map between their sampled spaces, log p_new − log p_old∘T − log |det T′| is the
same everywhere, and both report the same values. Support: each has density wherever the other has.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.carrier import Carrier, StanCarrier
from sim.findings.cures.text.code import Unfit
from sim.findings.cures.text.draft import Draft
from sim.models.stan.runtime import Generator, Program, StanError
from sim.posterior import spread

POINTS, FEWEST_POINTS = 300, 30  # a large dense map is tried at fewer, to keep within the next
_EVALUATIONS = 120_000
_TOLERANCE = 1e-4  # nats, which no run of any length could show
_ROUNDING = 1e-9  # of a log density: sums of many terms that nearly cancel
_NEGLIGIBLE = 30.0  # nats below the posterior's own draws, where one program may overflow first
_EDGES, _FAR = 24, 18.0  # coordinates that are followed to their ends, and how far that is
_SEED = 20
LogDensity = Callable[[Array], float]


class Differs(Exception):
    """How the two posteriors differ."""


def difference(old: Draft, new: Draft, old_points: Array, points: Array) -> str:
    """Empty if there is none. Each program comes with draws from its own sampled space."""
    try:
        with np.errstate(all="ignore"):
            comparison = _StanComparison(old, new)
            comparison.compare(old_points, points)
    except Unfit:
        return "it does not report the same parameters"
    except Differs as how:
        return str(how)
    return ""


def seems_same(old: Draft, new: Draft, old_points: Array) -> bool:
    """A glance at a few points, to choose among ways of writing a rewrite. It proves nothing."""
    try:
        with np.errstate(all="ignore"):
            _StanComparison(old, new).glance(old_points)
    except (Unfit, Differs):
        return False
    return True


def _log_density(program: Program, point: Array) -> float:
    try:
        return program.evaluate(point)[0] if np.isfinite(point).all() else -math.inf
    except StanError:
        return -math.inf


class Comparison(ABC):
    """Of two log densities, each of which is −inf at a point that it refuses."""

    def __init__(self, old: LogDensity, new: LogDensity, carry: Carrier) -> None:
        self.old, self.new, self.carry = old, new, carry
        self.rng = np.random.default_rng(_SEED)

    def glance(self, old_points: Array) -> None:
        chosen = self._some(old_points, 6)
        starts = [*map(self.carry.like, chosen, self.rng.uniform(0.1, 0.5, chosen.shape))]
        self.carry.learn_sparsity(np.array(starts[:2]))
        spreads = _spreads(old_points)
        reached = (self.carry.reach(*pair, spreads) for pair in zip(chosen, starts, strict=True))
        points = np.array([point for point in reached if point is not None])
        if not len(points):
            raise Unfit
        # Draws that are stuck differ too little to show a wrong term.
        self._densities(points, points + self.rng.normal(0, 0.05, points.shape))
        self._reports(points[:1])

    def compare(self, old_points: Array, points: Array) -> None:
        self.carry.learn_sparsity(self._some(points, 3))
        count = max(FEWEST_POINTS, min(POINTS, _EVALUATIONS // self.carry.effort))
        inside = self._some(points, count // 2)
        if self._densities(inside, self._beyond(points, count - len(inside))) < len(inside) / 2:
            raise Differs("rounding leaves too few points at which the densities can be compared")
        self._reports(inside[:10])
        self._support(old_points, points)

    def _some(self, points: Array, count: int) -> Array:
        return points[self.rng.permutation(len(points))[:count]]

    def _beyond(self, points: Array, count: int) -> Array:
        """Draws that are thrown further out, in all coordinates or a few; and Stan's starts."""
        rng, shape = self.rng, (count, points.shape[1])
        thrown = rng.normal(size=shape) * _spreads(points) * rng.choice([1, 3, 8], (count, 1))
        share = rng.choice([1.0, 0.3, 2 / shape[1]], (count, 1))
        far = points[rng.integers(len(points), size=count)] + thrown * (rng.random(shape) < share)
        far[::8] = rng.uniform(-2, 2, far[::8].shape)
        return far

    def _densities(self, inside: Array, beyond: Array) -> int:
        """Gives the number of points inside that could be compared."""
        points = np.vstack([inside, beyond])
        carried = self.carry(points)
        news = np.array([self.new(point) for point in points])
        olds = np.array([self.old(point) for point in carried])
        for own, other, words in ((news, olds, "more"), (olds, news, "less")):
            usual = own[: len(inside)][np.isfinite(own[: len(inside)])]
            floor = np.quantile(usual, 0.05) - _NEGLIGIBLE if len(usual) else -math.inf
            if (np.isinf(other) & (own > floor)).any():
                raise Differs(f"its support is {words} than the original's")
        usable = np.flatnonzero(np.isfinite(news + olds))
        stretches = {at: it for at in usable if (it := self.carry.stretch(points[at]))}
        gaps = {at: news[at] - olds[at] - it.log for at, it in stretches.items()}
        central = [at for at in gaps if at < len(inside)]
        if not central:
            return 0
        constant = float(np.median([gaps[at] for at in central]))
        sign, compared = np.sign(sum(stretches[at].sign for at in central)), len(central)
        rounding = _ROUNDING * (np.abs(olds) + np.median(np.abs(olds[central])))
        for at, gap in gaps.items():
            excess = abs(gap - constant) - _TOLERANCE - rounding[at]
            if excess > 0 or stretches[at].sign != sign:
                noise = self._noise(points[at], carried[at], olds[at], stretches[at].log)
                if excess > noise or (noise < 1 and stretches[at].sign != sign):
                    raise Differs("its density is not the original's")
                compared -= int(at < len(inside))
        return compared

    def _noise(self, point: Array, carried: Array, old: float, log_stretch: float) -> float:
        """How much of a gap rounding could make, as it does deep in a funnel's neck."""
        others = (self.carry.stretch(point, coarseness) for coarseness in (1 / math.e, math.pi))
        noise = max(abs(it.log - log_stretch) if it else math.inf for it in others)
        for _ in range(3):
            nudged = carried * (1 + 1e-15 * self.rng.choice([-1, 1], len(carried)))
            noise = max(noise, abs(self.old(nudged) - old))
        return 10 * noise

    @abstractmethod
    def _reports(self, points: Array) -> None:
        """Raises `Differs` unless both report the same values there."""

    def _support(self, old_points: Array, points: Array) -> None:
        carried = self.carry(points := self._some(points, 400))
        is_inside = np.isfinite(carried).all(axis=1)
        if not is_inside.all():
            raise Differs("its support is more than the original's")
        spreads = _spreads(carried)
        count = max(2, min(_EDGES, _EVALUATIONS // (50 * self.carry.effort)))
        usual = np.quantile([self.old(each) for each in carried[:100]], 0.05)
        for wanted in (*self._some(old_points, count), *self._past_ends(points, carried, count)):
            if self.old(wanted) > usual - _NEGLIGIBLE:
                nearest = np.argsort(np.abs((carried - wanted) / spreads).sum(axis=1))[:3]
                reached = (self.carry.reach(wanted, points[at], spreads) for at in nearest)
                found = next((point for point in reached if point is not None), None)
                if found is None or math.isinf(self.new(found)):
                    raise Differs("its support is less than the original's")

    def _past_ends(self, points: Array, carried: Array, count: int) -> Iterator[Array]:
        """Points of the old space, a little past the new program's draws and its own limits."""
        carry, spreads = self.carry, _spreads(carried)
        for side in (-1, 1):
            for at in self.rng.permutation(carry.moved_old)[:count]:
                for push in (0.05, 1.0):
                    wanted = carried[np.argmax(side * carried[:, at])].copy()
                    wanted[at] += side * push * spreads[at]
                    yield wanted
            for at in self.rng.permutation(carry.moved_new)[:count]:
                for row in (np.argmax(side * points[:, at]), self.rng.integers(len(points))):
                    far = points[row].copy()
                    # Any nearer to a bound than this, rounding would put a point out of reach.
                    far[at] = side * _FAR + (far[at] if abs(far[at]) > _FAR else 0.0)
                    way = (end := carry(far[None])[0]) - carried[row]
                    yield end + 1e-3 * way / np.abs(way / spreads).max()


class _StanComparison(Comparison):
    def __init__(self, old: Draft, new: Draft) -> None:
        self._old, self._new = old.program, new.program
        at_old, at_new = partial(_log_density, self._old), partial(_log_density, self._new)
        super().__init__(at_old, at_new, StanCarrier(old, new))

    def _reports(self, points: Array) -> None:
        """Generated quantities are given the same random numbers."""
        places = {name: at for at, name in enumerate(self._new.names)}
        if lost := [name for name in self._old.names if name not in places]:
            raise Differs(f"it no longer reports {lost[0]}")
        carried = self.carry(points)
        points, carried = (each[np.isfinite(carried).all(axis=1)] for each in (points, carried))
        olds = self._old.constrain(carried, Generator(_SEED))[0]
        news = self._new.constrain(points, Generator(_SEED))[0]
        news = news[:, [places[name] for name in self._old.names]]
        if not (is_alike := np.isclose(news, olds, 1e-6, 1e-8, equal_nan=True).all(axis=0)).all():
            raise Differs(f"it reports other values of {self._old.names[int(is_alike.argmin())]}")


def _spreads(points: Array) -> Array:
    return np.maximum(spread(points), 1e-6 * (1e-3 + np.abs(points).max(axis=0)))
