"""The maps. Each takes one point z of a new sampled space to the point x of the old one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.carrier import Places
from sim.models.bounds import Bounds


class Map:
    """By itself it changes nothing."""

    def to_model(self, z: Array) -> Array:
        return z

    def from_model(self, x: Array) -> Array:
        return x

    def log_factor(self, z: Array, x: Array) -> float:
        """What it adds to the log density, up to a constant: its log Jacobian, or a prior."""
        return 0.0

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        """A gradient at x as one at z, with the factor's added. It may write over `gradient`."""
        return gradient


class Scale(NamedTuple):
    """An sd, as a power of one coordinate's exponential or, if that has two bounds a `width`
    apart, of its distance from the lower."""

    place: int
    power: float
    width: float = math.inf

    def log(self, point: Array) -> float:
        at = point[self.place]
        if math.isfinite(self.width):
            at = math.log(self.width) - np.logaddexp(0.0, -at)
        return float(self.power * at)

    def slope(self, point: Array) -> float:
        is_bounded = math.isfinite(self.width)
        return float(self.power / (1 + np.exp(point[self.place])) if is_bounded else self.power)


class Location(NamedTuple):
    """Of each member: a constant, plus a row of `slopes` times the `parents`."""

    constants: Array
    parents: Places
    slopes: Array

    def at(self, point: Array) -> Array:
        return self.constants + self.slopes @ point[self.parents]


@dataclass(frozen=True, eq=False)
class Rescaling(Map):
    """x = outer·m + s^power · (z − inner·m), for the location m and the sd s."""

    members: Places
    location: Location
    scale: Scale
    outer: float
    inner: Array
    powers: Array

    def to_model(self, z: Array) -> Array:
        x, middle = z.copy(), self.location.at(z)
        x[self.members] = self.outer * middle + self._sds(z) * (
            z[self.members] - self.inner * middle
        )
        return x

    def from_model(self, x: Array) -> Array:
        z, middle = x.copy(), self.location.at(x)
        offsets = x[self.members] - self.outer * middle
        z[self.members] = self.inner * middle + offsets / self._sds(x)
        return z

    def log_factor(self, z: Array, x: Array) -> float:
        return float(self.powers.sum() * self.scale.log(z))

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        own, sds, location = gradient[self.members], self._sds(z), self.location
        offsets = x[self.members] - self.outer * location.at(z)
        gradient[self.members] = own * sds
        gradient[location.parents] += (own * (self.outer - sds * self.inner)) @ location.slopes
        gradient[self.scale.place] += self.scale.slope(z) * (self.powers @ (own * offsets + 1))
        return gradient

    def _sds(self, point: Array) -> Array:
        return np.exp(self.powers * self.scale.log(point))


@dataclass(frozen=True, eq=False)
class Pooling(Map):
    """x = (b + m/s²) / λ + z / √λ, where λ = a + 1/s². The data give each member the precision a,
    about b/a. It is the map that `auto` learns, with only what a few lines can hold."""

    members: Places
    location: Location
    scale: Scale
    precisions: Array  # a
    pulls: Array  # b

    def to_model(self, z: Array) -> Array:
        x, (_, means, sds) = z.copy(), self._normal(z)
        x[self.members] = means + sds * z[self.members]
        return x

    def from_model(self, x: Array) -> Array:
        z, (_, means, sds) = x.copy(), self._normal(x)
        z[self.members] = (x[self.members] - means) / sds
        return z

    def log_factor(self, z: Array, x: Array) -> float:
        return float(-np.log(self.precisions + np.exp(-2 * self.scale.log(z))).sum() / 2)

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        own, (shares, means, sds) = gradient[self.members], self._normal(z)
        gradient[self.members] = own * sds
        gradient[self.location.parents] += (own * shares) @ self.location.slopes
        offsets = x[self.members] + means - 2 * self.location.at(z)
        gradient[self.scale.place] += self.scale.slope(z) * (shares @ (own * offsets + 1))
        return gradient

    def _normal(self, point: Array) -> tuple[Array, Array, Array]:
        """The prior's share of each member's precision, and its mean and sd given the rest."""
        prior = np.exp(-2 * self.scale.log(point))
        both = self.precisions + prior
        return prior / both, (self.pulls + prior * self.location.at(point)) / both, both**-0.5


@dataclass(frozen=True, eq=False)
class Walk(Map):
    """The first member stays, and each later one is a step from the last, in sds."""

    members: Places
    scale: Scale

    def to_model(self, z: Array) -> Array:
        x, steps = z.copy(), z[self.members]
        steps[1:] *= np.exp(self.scale.log(z))
        x[self.members] = steps.cumsum()
        return x

    def from_model(self, x: Array) -> Array:
        z = x.copy()
        z[self.members[1:]] = np.diff(x[self.members]) / np.exp(self.scale.log(x))
        return z

    def log_factor(self, z: Array, x: Array) -> float:
        return (len(self.members) - 1) * self.scale.log(z)

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        later = gradient[self.members][::-1].cumsum()[::-1]
        later[1:] *= np.exp(self.scale.log(z))
        gradient[self.members] = later
        by_scale = later[1:] @ z[self.members[1:]] + len(later) - 1
        gradient[self.scale.place] += self.scale.slope(z) * by_scale
        return gradient


@dataclass(frozen=True, eq=False)
class Linear(Map):
    places: Places
    shift: Array
    matrix: Array

    def to_model(self, z: Array) -> Array:
        x = z.copy()
        x[self.places] = self.shift + self.matrix @ z[self.places]
        return x

    def from_model(self, x: Array) -> Array:
        z = x.copy()
        z[self.places] = np.linalg.solve(self.matrix, x[self.places] - self.shift)
        return z

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        gradient[self.places] = gradient[self.places] @ self.matrix
        return gradient


@dataclass(frozen=True, eq=False)
class Bounding(Map):
    """The same parameters, sampled within narrower bounds."""

    places: Places
    old: Bounds
    new: Bounds

    def to_model(self, z: Array) -> Array:
        x = z.copy()
        x[self.places] = self.old.unconstrain(self.new.constrain(z[self.places]))
        return x

    def from_model(self, x: Array) -> Array:
        z = x.copy()
        z[self.places] = self.new.unconstrain(self.old.constrain(x[self.places]))
        return z

    def log_factor(self, z: Array, x: Array) -> float:
        return self.new.log_jacobian(z[self.places]) - self.old.log_jacobian(x[self.places])

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        own, ones = x[self.places], np.ones(len(self.places))
        by_jacobian = self.old.pull_back(own, 0 * ones)
        slopes = self.old.pull_back(own, ones) - by_jacobian
        declared = (gradient[self.places] - by_jacobian) / slopes
        gradient[self.places] = self.new.pull_back(z[self.places], declared)
        return gradient


@dataclass(frozen=True, eq=False)
class Ordering(Map):
    """The first stays, and each later one is the log of a rise."""

    places: Places

    def to_model(self, z: Array) -> Array:
        x, steps = z.copy(), z[self.places]
        steps[1:] = np.exp(steps[1:])
        x[self.places] = steps.cumsum()
        return x

    def from_model(self, x: Array) -> Array:
        z = x.copy()
        z[self.places[1:]] = np.log(np.diff(x[self.places]))
        return z

    def log_factor(self, z: Array, x: Array) -> float:
        return float(z[self.places[1:]].sum())

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        later = gradient[self.places][::-1].cumsum()[::-1]
        later[1:] = later[1:] * np.exp(z[self.places[1:]]) + 1
        gradient[self.places] = later
        return gradient


@dataclass(frozen=True, eq=False)
class Pinning(Map):
    """One coordinate is 0, and no longer sampled."""

    place: int

    def to_model(self, z: Array) -> Array:
        return np.concatenate([z[: self.place], [0.0], z[self.place :]])

    def from_model(self, x: Array) -> Array:
        return np.concatenate([x[: self.place], x[self.place + 1 :]])

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        return self.from_model(gradient)


class Hold(NamedTuple):
    """A weak prior: normal(0, size) or, on positive parameters, gamma(2, rate 1 / size)."""

    places: Places
    size: float
    is_positive: bool


@dataclass(frozen=True, eq=False)
class Holding(Map):
    holds: list[Hold]

    def log_factor(self, z: Array, x: Array) -> float:
        total = 0.0
        for places, size, is_positive in self.holds:
            own = z[places]
            total += (own - np.exp(own) / size if is_positive else -0.5 * (own / size) ** 2).sum()
        return total

    def pull(self, z: Array, x: Array, gradient: Array) -> Array:
        for places, size, is_positive in self.holds:
            gradient[places] += (
                1 - np.exp(z[places]) / size if is_positive else -z[places] / size**2
            )
        return gradient
