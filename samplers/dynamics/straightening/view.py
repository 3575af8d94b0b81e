"""Some draws and their density, as they are seen through a map; and probes of it near them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array, Density
from samplers.dynamics.straightening.map import Hierarchy, Indices, Layer, Straightening
from samplers.dynamics.straightening.probes import Prober

STEP = 0.5  # in sds: far enough for a member's curvature to be that of its bulk


class Group(NamedTuple):
    members: Indices
    design: Array  # rows of ±1: the moves that it takes to measure each one's curvature

    def part(self, chosen: NDArray[np.bool_]) -> "Group":
        return Group(self.members[chosen], self.design[:, chosen])


class View:
    def __init__(self, prober: Prober, model: Density, points: Array, made: Straightening) -> None:
        self.prober, self._model, self.points, self.map = prober, model, points, made
        self.density = made.density(model) if made.layers else model
        self.base = points.sum(axis=0) / len(points)
        self.sds = np.sqrt(((points - self.base) ** 2).sum(axis=0) / len(points))

    def through(self, layer: Layer, *found: Hierarchy) -> "View":
        points = Straightening((layer,)).to_straight(self.points)
        return View(self.prober, self._model, points, self.map.then(layer, *found))

    def gradients(self, points: Array) -> Array:
        return self.prober.gradients(self.density, points)

    def shifted(self, scales: list[int], by: Array) -> Array:
        """The draws' mean, with each of those coordinates in turn moved by each amount."""
        points = np.zeros((len(scales), len(by), len(self.base)))
        points[np.arange(len(scales)), :, scales] = by
        return points.reshape(-1, len(self.base)) + self.base

    def respond(self, group: Group, places: Array, factors: Array | None = None) -> Array:
        """The members' gradients: place × move × member. Where a place has a factor, they are
        those of the members divided by it."""
        members, by = group.members, 1.0 if factors is None else factors[:, None, None]
        points = np.repeat(places[:, None], len(group.design), axis=1)
        points[:, :, members] = (
            self.base[members] + group.design * (STEP * self.sds[members])
        ) * by
        return self.gradients(points)[:, :, members] * by

    def precisions(self, group: Group, response: Array) -> Array:
        """Place × member."""
        moved = len(group.design) * STEP * self.sds[group.members]
        return (response * group.design).sum(axis=1) / -moved
