"""The truth of any density in one or two dimensions, by one integral inside another.

For each value of a parameter, the other is integrated out with panels of its own, so a thin curved
ridge is followed wherever it goes. The two orders of integration must find the same mass.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.targets.plane.ends import SLACK, pole_fault, tail_powers
from sim.targets.plane.landmarks import Landmarks
from sim.targets.plane.lines import Indices, Integrals, integrate_lines
from sim.targets.plane.quadrature import (
    GAUSS,
    GAUSS_WEIGHTS,
    RIM,
    SEARCHED,
    TOLERANCE,
    TOO_FINE,
    Axis,
    boole_weights,
    tabulated,
)
from sim.targets.target import PointFunction
from sim.targets.truth import Marginal, Truth

_MOST_PANELS, _MOST_INNER_PANELS, _MOST_VALUES = 4000, 2000, 14_000_000
_SHARES = 1 / (1 + np.exp(np.sinh(np.linspace(-3.3, 3.3, 48))))  # reach well into both tails
_SURVEYED = 40
_MOST_GAP = 3e-4  # between two estimates of the mass, as a share of it


class _NoTruth(Exception):
    """For any parameter, and why."""


class _Finding(NamedTuple):
    marginal: Marginal | None
    note: str = ""
    log_mass: float = math.nan


class _Section:
    """The log density along one axis, with the other held at a point's."""

    def __init__(self, log_values: PointFunction, axis: int, point: Array) -> None:
        self._log_values, self._axis, self._point = log_values, axis, point

    def __call__(self, along: Array) -> Array:
        points = np.tile(self._point, (*along.shape, 1))
        points[..., self._axis] = along
        return self._log_values(points)

    def doubts(self, along: Array) -> Array:
        return np.zeros_like(along)


class _Integrated:
    """The log density along one axis, with the other integrated out."""

    def __init__(
        self, log_values: PointFunction, axis: int, landmarks: Landmarks, edges: Array
    ) -> None:
        self._log_values, self._axis = log_values, axis
        self._landmarks, self._edges = landmarks, edges
        self._doubts: dict[float, float] = {}
        self._spent = 0

    def __call__(self, along: Array) -> Array:
        places, back = np.unique(along, return_inverse=True)

        def on_lines(line: Indices, other: Array) -> Array:
            self._spent += other.size
            if self._spent > _MOST_VALUES:
                raise _NoTruth(TOO_FINE)
            points = np.empty((*other.shape, 2))
            points[..., self._axis], points[..., 1 - self._axis] = places[line], other
            return self._log_values(points)

        through = self._landmarks.along(1 - self._axis, places)
        through = np.hstack([through, np.tile(self._edges, (len(places), 1))])
        found = integrate_lines(on_lines, through, _MOST_INNER_PANELS)
        self._doubts.update(zip(places, found.errors + found.rim_shares, strict=True))
        return found.log_masses[back].reshape(along.shape)

    def doubts(self, along: Array) -> Array:
        """The share of each value, already worked out, that may be wrong."""
        return np.reshape([self._doubts[place] for place in along.ravel()], along.shape)


def find_truth(
    log_values: PointFunction,
    names: tuple[str, ...],
    landmarks: Landmarks,
    typical: Array,
    independent: bool,
) -> Truth:
    """`typical` holds some points of the bulk. One parameter alone counts as `independent`."""
    try:
        if independent:
            findings = [
                _examine(_Section(log_values, axis, typical[0]), name, landmarks.across(axis))
                for axis, name in enumerate(names)
            ]
        else:
            _check_slanting_edges(log_values, names, landmarks, typical[:3])
            findings = _examine_both_ways(log_values, names, landmarks)
    except _NoTruth as reason:
        return Truth((), str(reason))
    notes = list(dict.fromkeys(finding.note for finding in findings if finding.note))
    if not any(finding.marginal for finding in findings):
        return Truth((), "; ".join(notes))
    return Truth(tuple(finding.marginal for finding in findings), "; ".join([SEARCHED, *notes]))


@np.errstate(all="ignore")
def survey(log_values: PointFunction, landmarks: Landmarks) -> tuple[list[Axis], Array] | None:
    """Both marginals, unchecked, and some points of the bulk. None if they cannot be found."""
    try:
        axes = [
            _rough(_Integrated(log_values, axis, landmarks, np.zeros(0)), landmarks.across(axis))
            for axis in range(2)
        ]
    except _NoTruth:
        return None
    shares = np.random.default_rng(0).uniform(0.05, 0.95, (_SURVEYED, 2))
    points = np.column_stack([axes[0].quantile(shares[:, 0]), np.zeros(_SURVEYED)])
    for point, share, marks in zip(points, shares, landmarks.along(1, points[:, 0]), strict=True):
        point[1] = _rough(_Section(log_values, 1, point), marks).quantile(share)[1]
    return (axes, points) if np.isfinite(log_values(points)).all() else None


def _rough(curve: _Section | _Integrated, landmarks: Array) -> Axis:
    return _as_axis(integrate_lines(lambda _, along: curve(along), landmarks[None], _MOST_PANELS))


def _as_axis(found: Integrals) -> Axis:
    nodes, values = _in_order(found.nodes), _in_order(found.values)
    return Axis(nodes, np.exp(values - found.log_masses[0]) * boole_weights(nodes))


def _in_order(panels: Array) -> Array:
    return np.append(panels[:4].T, panels[4, -1])


def _check_slanting_edges(
    log_values: PointFunction, names: tuple[str, ...], landmarks: Landmarks, points: Array
) -> None:
    for axis, other in ((0, 1), (1, 0)):
        for point, places in zip(points, landmarks.along(axis, points[:, other]), strict=True):
            if fault := pole_fault(_Section(log_values, axis, point), places, names[axis]):
                raise _NoTruth(f"where {names[other]} = {point[other]:.3g}, {fault}")


def _examine_both_ways(
    log_values: PointFunction, names: tuple[str, ...], landmarks: Landmarks
) -> list[_Finding]:
    """A line may cross a winding ridge many times. If one order misses some crossings, it tries
    again with panels laid over the marginal that the other order found."""

    def examine(axis: int, edges: Array) -> _Finding:
        curve = _Integrated(log_values, axis, landmarks, edges)
        return _examine(curve, names[axis], landmarks.across(axis))

    def agree() -> bool:
        return abs(findings[0].log_mass - findings[1].log_mass) < _MOST_GAP

    findings = [examine(axis, np.zeros(0)) for axis in range(2)]
    short = int(findings[1].log_mass < findings[0].log_mass)
    if not agree() and (other := findings[1 - short].marginal):
        findings[short] = examine(short, other.quantile(_SHARES))
    if not agree() and any(finding.marginal for finding in findings):
        raise _NoTruth(TOO_FINE)
    return findings


@np.errstate(all="ignore")
def _examine(curve: _Section | _Integrated, name: str, landmarks: Array) -> _Finding:
    def where_known(along: Array) -> Array:
        values = curve(along)
        return np.where(curve.doubts(along) < 0.01, values, np.nan)

    if fault := pole_fault(where_known, landmarks, name):
        raise _NoTruth(fault)
    found = integrate_lines(lambda _, along: curve(along), landmarks[None], _MOST_PANELS, True)
    log_mass = float(found.log_masses[0])
    axis, doubts = _as_axis(found), _in_order(curve.doubts(found.nodes))
    low, middle, high = axis.quantile(np.array([0.25, 0.5, 0.75]))
    powers = tail_powers(where_known, middle, high - low)
    power, end = powers.min(), f"{name} = {'−+'[powers.argmin()]}∞"
    if power < 1.001:
        shape = (
            "rises again"
            if power < -SLACK
            else "levels off"
            if power < SLACK
            else "falls too slowly"
        )
        raise _NoTruth(f"the density appears improper: it {shape} toward {end}")
    if power < 1 + SLACK or axis.rim_share > TOLERANCE:
        return _Finding(None, f"some of {name}'s mass lies beyond the search", log_mass)

    second = _second_opinion(curve, found)
    gap = abs(second.shares.sum() - 1)
    if not max(gap, found.errors[0], axis.shares @ doubts) < _MOST_GAP:
        return _Finding(None, f"for {name}, {TOO_FINE}", log_mass)

    def is_sure(order: int) -> bool:
        """Of the mean, if `order` is 1, or of the variance."""
        terms, again = (each.shares * (each.nodes - middle) ** order for each in (axis, second))
        sizes = np.abs(terms)
        unsure = sizes @ np.maximum(doubts, np.abs(axis.nodes) > RIM) + abs(
            again.sum() - terms.sum()
        )
        return bool(power > order + 1 + SLACK and unsure < TOLERANCE * sizes.sum())

    marginal = tabulated(axis)
    if not is_sure(1):
        marginal = replace(marginal, mean=math.nan, sd=math.nan)
        return _Finding(marginal, f"{name}'s tails are too heavy to give a mean or sd", log_mass)
    if not is_sure(2):
        marginal = replace(marginal, sd=math.nan)
        return _Finding(marginal, f"{name}'s tails are too heavy to give an sd", log_mass)
    return _Finding(marginal, "", log_mass)


def _second_opinion(curve: _Section | _Integrated, found: Integrals) -> Axis:
    """Gauss's rule on the panels that matter. It shares no node with them, so a ripple shows."""
    log_mass = found.log_masses[0]
    low, *_, high = found.nodes[:, found.values.max(axis=0) > log_mass - 100, None]
    places, weights = low + (high - low) * GAUSS, (high - low) * GAUSS_WEIGHTS
    return Axis(places.ravel(), (np.exp(curve(places) - log_mass) * weights).ravel())
