"""A grid that refines itself where the mass is. It frames a formula, and gives a robot's truth.

Each axis is cut into panels of five evenly spaced nodes. The panels start out widening
geometrically to `REACH`, with an edge through each peak, and those with most error are halved.
"""

from dataclasses import dataclass

import numpy as np

from samplers.core.records import Array
from sim.targets.plane.peaks import REACH, find_peaks, plane
from sim.targets.target import PointFunction, Target
from sim.targets.truth import Marginal, Truth

TOLERANCE = 1e-3  # of the mass, or of an sd: the most error that a known truth may show
SEARCHED = "numerical quadrature out to ±10⁸, which could miss a narrow, isolated mode"
TOO_FINE = "the density has a spike, ridge or ripple too fine for quadrature"

_AIM = 1e-6  # refining stops once the estimated error is this share of the mass
_MOST_PANELS, _MOST_ROUNDS = 220, 60
LADDER = REACH / 4.0 ** np.arange(15)
RIM = REACH / 16  # what lies beyond this stands for what lies off the grid

EVEN = np.linspace(0, 1, 5)
BOOLE = np.array([7, 32, 12, 32, 7]) / 90
FOURTH_DIFFERENCE = np.array([1, -4, 6, -4, 1]) / 180  # the error of Simpson's rule
GAUSS, GAUSS_WEIGHTS = (np.array(np.polynomial.legendre.leggauss(4)) + np.c_[[1, 0]]) / 2
_FINE = np.linspace(0, 1, 32, endpoint=False)
_QUARTIC = np.vander(_FINE, 5) @ np.linalg.inv(np.vander(EVEN))  # five nodes to the fine points


@dataclass(frozen=True, eq=False)
class Axis:
    """A marginal, as the probability that a rule gives to each of its nodes."""

    nodes: Array
    shares: Array

    @property
    def mean(self) -> float:
        return float(self.shares @ self.nodes)

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.shares @ (self.nodes - self.mean) ** 2))

    @property
    def rim_share(self) -> float:
        return float(self.shares[np.abs(self.nodes) > RIM].sum())

    def quantile(self, shares: Array) -> Array:
        return np.interp(shares, np.cumsum(self.shares) - self.shares / 2, self.nodes)


class Grid:
    """The log density on the nodes of two axes, refined until it is resolved or full."""

    def __init__(self, log_values: PointFunction, peaks: Array) -> None:
        self._log_values = log_values
        edges = [np.unique([*-LADDER, 0.0, *LADDER, *through]) for through in peaks.T]
        self.nodes = [np.append(_within(ends, EVEN[:-1]), REACH) for ends in edges]
        self.values = log_values(plane(*self.nodes))
        for _ in range(_MOST_ROUNDS):
            if not any([self._refine(0), self._refine(1)]):
                break

    @property
    def masses(self) -> Array:
        """The probability at each pair of nodes."""
        masses = np.exp(self.values - self.values.max()) * np.outer(*map(boole_weights, self.nodes))
        return masses / masses.sum()

    @property
    def axes(self) -> list[Axis]:
        return _axes(self.nodes, self.masses)

    def truth(self) -> Truth:
        axes = self.axes
        for axis in axes:
            if axis.rim_share > TOLERANCE:
                return Truth((), "some of the mass lies off the quadrature grid")
            squares = axis.shares * (axis.nodes - axis.mean) ** 2
            if squares[np.abs(axis.nodes) > RIM].sum() > TOLERANCE * squares.sum():
                return Truth((), "the tails are so heavy that the variance may be infinite")
        if not all(map(_agree, axes, self._second_opinion())):
            return Truth((), TOO_FINE)
        return Truth(tuple(map(tabulated, axes)), SEARCHED)

    def _second_opinion(self) -> list[Axis]:
        """Gauss's rule on the same panels. It shares no node with the grid."""
        nodes = [_within(axis[::4], GAUSS) for axis in self.nodes]
        weights = [np.outer(np.diff(axis[::4]), GAUSS_WEIGHTS).ravel() for axis in self.nodes]
        values = self._log_values(plane(*nodes))
        with np.errstate(invalid="ignore"):  # NaN, if it finds no mass, agrees with nothing
            masses = np.exp(values - values.max()) * np.outer(*weights)
        return _axes(nodes, masses / masses.sum())

    def _refine(self, axis: int) -> bool:
        """Halve this axis's worst panels, and say whether there were any."""
        nodes, others = self.nodes[axis], self.nodes[1 - axis]
        errors, widths = self._errors(axis), np.diff(nodes[::4])
        errors[widths < 1e-12 * np.abs(nodes[4::4])] = 0.0  # floats go no finer
        worst = np.argsort(-errors)[: _MOST_PANELS - len(errors)]
        worst = worst[errors[worst] > errors.max() / 30]
        if errors.sum() < _AIM or not len(worst):
            return False
        after = (4 * worst[:, None] + np.arange(1, 5)).ravel()
        new = (nodes[after - 1] + nodes[after]) / 2
        values = self._log_values(plane(others, new) if axis else plane(new, others))
        self.nodes[axis] = np.insert(nodes, after, new)
        self.values = np.insert(self.values, after, values, axis)
        return True

    def _errors(self, axis: int) -> Array:
        """Each panel's error as a share of the mass, counted for more where it moves a variance."""
        density = np.exp(np.moveaxis(self.values, axis, 0) - self.values.max())
        nodes, others = self.nodes[axis], self.nodes[1 - axis]
        weights, other_weights = boole_weights(nodes), boole_weights(others)
        along, across = weights * (density @ other_weights), other_weights * (weights @ density)
        total = along.sum()
        far = _leverage(Axis(nodes, along / total))[2::4, None]
        far = far + _leverage(Axis(others, across / total))
        roughness = np.abs(_panels(density) @ FOURTH_DIFFERENCE)
        return (roughness * far) @ other_weights * np.diff(nodes[::4]) / total


def integrate(target: Target) -> Truth:
    assert target.start is not None
    peaks = np.vstack([find_peaks(target.log_values), target.start])
    return Grid(target.log_values, peaks).truth()


def _within(edges: Array, fractions: Array) -> Array:
    return (edges[:-1, None] + np.diff(edges)[:, None] * fractions).ravel()


def _panels(values: Array) -> Array:
    """The first axis cut into panels, with each panel's five nodes on a new last axis."""
    return np.lib.stride_tricks.sliding_window_view(values, 5, axis=0)[::4]


def boole_weights(nodes: Array) -> Array:
    by_panel = np.outer(np.diff(nodes[::4]), BOOLE)
    weights = np.append(by_panel[:, :-1], 0.0)
    weights[4::4] += by_panel[:, -1]  # neighbours share a node
    return weights


def _axes(nodes: list[Array], masses: Array) -> list[Axis]:
    return [Axis(nodes[0], masses.sum(axis=1)), Axis(nodes[1], masses.sum(axis=0))]


def _leverage(axis: Axis) -> Array:
    return 0.5 + ((axis.nodes - axis.mean) / max(axis.sd, 1e-12)) ** 2 / 4


def _agree(boole: Axis, gauss: Axis) -> bool:
    """In mean, in sd, and in the probability below every edge between panels."""
    masses = _panels(boole.shares / boole_weights(boole.nodes)) @ BOOLE * np.diff(boole.nodes[::4])
    gaps = np.abs(np.cumsum(masses - gauss.shares.reshape(-1, 4).sum(axis=1)))
    moments = np.abs([boole.mean - gauss.mean, boole.sd - gauss.sd])
    return bool(gaps.max() < TOLERANCE and moments.max() < TOLERANCE * boole.sd)


def tabulated(axis: Axis) -> Marginal:
    """Tabulated finely from each panel's quartic, and only as far as there is mass."""
    points = _within(axis.nodes[::4], _FINE)
    density = np.maximum(_panels(axis.shares / boole_weights(axis.nodes)) @ _QUARTIC.T, 0.0).ravel()
    first, last = np.flatnonzero(axis.shares > 1e-15)[[0, -1]] * (len(_FINE) // 4)
    kept = slice(max(first - len(_FINE), 0), last + len(_FINE))
    spread = axis.shares @ np.abs(axis.nodes - axis.mean)
    mean = axis.mean if abs(axis.mean) > _AIM * spread else 0.0  # less is the rule's own error
    return Marginal.tabulated(points[kept], density[kept], (mean, axis.sd**2))
