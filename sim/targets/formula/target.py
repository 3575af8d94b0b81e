"""The user's formula as a target: checked for being a density, with its view and start found."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NoReturn

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from sim.targets.formula.audit import Audit
from sim.targets.formula.kernels import compile_kernels
from sim.targets.formula.parser import parse
from sim.targets.formula.parts import parts_of, separates
from sim.targets.formula.slopes import differentiate
from sim.targets.formula.stable import stabilise
from sim.targets.plane.envelopes import fit_envelope
from sim.targets.plane.landmarks import Landmarks, Part, distant
from sim.targets.plane.marginals import find_truth, survey
from sim.targets.plane.peaks import (
    REACH,
    climb_from,
    covering,
    find_peaks,
    highest_on_rim,
    plane,
    rounded_out,
)
from sim.targets.plane.quadrature import RIM, TOO_FINE, Axis, Grid
from sim.targets.target import PointFunction, Target
from sim.targets.truth import Truth

_LEAST_FALL = 5.0  # in log density, from the peak to the rim of the search
_MOST_HEIGHT = 1e12  # beyond this, rounding swamps the differences that samplers act on
_MOST_AT_RIM = 0.25  # of the mass; more is taken for an infinite tail
_VIEW_TAIL, _VIEW_SPREADS = 0.002, 3.0
_HAIR = 1e-30
_ENDS = np.array([[-REACH], [REACH]])
_IMPROPER = "the density appears improper"
_ADVICE = "A log density must fall in every direction, as -(x^2 + y^2)/2 does."


def build(formula: str) -> Target:
    tape, typed = parse(formula)
    names = tuple("xy"[place] for place in tape.variables(typed))
    if not names:
        _refuse(f"{_IMPROPER}: it does not depend on x or y. {_ADVICE}")
    value = stabilise(tape, typed)
    log_density, log_value = compile_kernels(tape, value, differentiate(tape, value))
    target = Target(names, log_value, log_density, find_envelope=fit_envelope)
    on_plane, parts = _on_plane(target), parts_of(tape, typed)
    audit = cache(lambda: Audit(tape, typed, target.log_values))

    peaks = _peaks(on_plane, parts)
    if not len(peaks):
        _refuse(
            audit().fault_at(covering(np.tile([-3, 4], (target.dim, 1)), 3).reshape(-1, target.dim))
            or "the density appears to be zero everywhere: the formula was undefined or infinite "
            "at every point tried. Check what is inside each log, root and power."
        )
    rim = (
        highest_on_rim(on_plane)
        if target.dim == 2
        else max(_ENDS, key=lambda end: float(target.log_values(end)))
    )
    peak = peaks[0, : target.dim]
    if reason := _why_it_does_not_fall(target, peak, rim):
        tried = np.array([peak, 1.01 * peak, rim])
        _refuse(audit().fault_at(tried, float(target.log_values(peak))) or reason)
    grid, landmarks = Grid(on_plane, peaks), cache(lambda: Landmarks(parts, peaks))
    axes, typical = grid.axes[: target.dim], _typical(grid)[:, : target.dim]
    independent = separates(tape, typed)
    far = [name for name, axis in zip(names, axes, strict=True) if axis.rim_share > _MOST_AT_RIM]
    if far and not independent:  # a grid overweighs a ridge that runs through its nodes
        axes, typical = survey(on_plane, landmarks()) or (axes, typical)

    @cache
    def truth() -> Truth:
        if fault := audit().fault_around(typical):
            return Truth((), fault)
        found = find_truth(target.log_values, names, landmarks(), typical, independent)
        fault = audit().fault_far_out(typical, distant(parts)[: target.dim]) if found.known else ""
        return Truth((), fault) if fault else found

    if far and (
        max(axis.rim_share for axis in axes) > _MOST_AT_RIM
        or not (truth().known or TOO_FINE in truth().method)
    ):
        reason = f"it falls too slowly as |{far[0]}| grows, or lies beyond {RIM:g}"
        _refuse(f"{_IMPROPER}: {reason}. {_ADVICE}")
    if heap := _why_it_is_heaped(names, grid, peaks[0], truth):
        # Down a funnel's neck too, the grid overweighs the ridge that runs through its nodes.
        is_certain = independent or heap == truth().method
        found = None if is_certain else survey(_without_neck(on_plane), landmarks())
        if not found or any(map(_is_heaped, found[0], peaks[0])):
            _refuse(heap)
        axes, typical = found
    view = rounded_out(np.array([_range(axis) for axis in axes]))
    return replace(target, view=view, start=_start(target, typical), find_truth=lambda _: truth())


def _refuse(reason: str) -> NoReturn:
    raise InputError(f"formula: {reason}")


def _on_plane(target: Target) -> PointFunction:
    """One parameter is given a standard normal for a second, so that one search serves both."""
    if target.dim == 2:
        return target.log_values
    return lambda points: target.log_values(points[..., :1]) - points[..., 1] ** 2 / 2


def _without_neck(on_plane: PointFunction) -> PointFunction:
    """Level within a hair of each axis, which cuts off a neck too thin for any panel."""
    return lambda points: on_plane(np.copysign(np.maximum(np.abs(points), _HAIR), points))


def _peaks(on_plane: PointFunction, parts: list[Part]) -> Array:
    """A support that every probe misses is looked for at the landmarks, and between them."""
    peaks = find_peaks(on_plane)
    if len(peaks):
        return peaks
    marks = [np.union1d(places, [-1, 1]) for places in Landmarks(parts, peaks).of_axis]
    points = plane(*(np.append(each, (each[1:] + each[:-1]) / 2) for each in marks))
    return climb_from(on_plane, points.reshape(-1, 2))


def _why_it_does_not_fall(target: Target, peak: Array, rim: Array) -> str:
    top, edge = target.log_values(np.array([peak, rim]))
    if edge >= top - _LEAST_FALL:
        ways = [
            f"{name} → {'−' if at < 0 else '+'}∞"
            for name, at in zip(target.parameters, rim, strict=True)
            if abs(at) > REACH / 2
        ]
        return (
            f"{_IMPROPER}: it does not fall as {' and '.join(ways)} "
            f"(tried as far as {REACH:g}). {_ADVICE}"
        )
    place = f"({', '.join(f'{at:.3g}' for at in peak)})"
    around = covering(peak[:, None] + 0.01 * (1 + np.abs(peak[:, None])) * [-1, 1], 4)
    nearby = [target.log_value(at, target.params) for at in around.reshape(-1, target.dim)]
    if np.inf in nearby or top > _MOST_HEIGHT:
        return f"{_IMPROPER}: it grows without bound near {place}. {_ADVICE}"
    return f"the density is all but zero everywhere, even at {place}" if top < -_MOST_HEIGHT else ""


def _why_it_is_heaped(
    names: tuple[str, ...], grid: Grid, peak: Array, truth: Callable[[], Truth]
) -> str:
    """Infinite mass on a pole shows as a heap that the grid cannot resolve."""
    for index, (name, axis, at) in enumerate(zip(names, grid.axes, peak, strict=False)):
        if _is_heaped(axis, at) and not grid.truth().known and not truth().of(index):
            heap = f"the mass piles up at {name} = {round(at, 5) + 0:g}, too tightly to follow"
            return heap if truth().known or TOO_FINE in truth().method else truth().method
    return ""


def _is_heaped(axis: Axis, at: float) -> bool:
    return bool(axis.shares[np.abs(axis.nodes - at) < 1e-6].sum() > 0.3)


def _range(axis: Axis) -> tuple[float, float]:
    """Nearly all the mass, but not so much of a heavy tail that the bulk shrinks to a dot."""
    least, low, high, most = axis.quantile(np.array([_VIEW_TAIL, 0.1, 0.9, 1 - _VIEW_TAIL]))
    room, thinnest = _VIEW_SPREADS * (high - low), 1e-9 * (1 + abs(low))
    return max(least, low - room) - thinnest, min(most, high + room) + thinnest


def _typical(grid: Grid) -> Array:
    masses, points = grid.masses.ravel(), plane(*grid.nodes).reshape(-1, 2)
    return points[np.random.default_rng(0).choice(len(masses), 200, p=masses)]


def _start(target: Target, tried: Array) -> Array:
    """A typical point. The peak would not do: it may be a pole, a kink or the support's edge."""
    corners = covering(np.tile([-1, 1], (target.dim, 1)), 2).reshape(-1, target.dim)
    steps = 1e-3 * np.ptp(tried, axis=0) * corners
    worst_nearby = target.log_values(tried[:, None] + steps).min(axis=1)
    gradient = np.zeros(target.dim)
    assert target.log_density
    for point in tried[np.roll(np.argsort(-worst_nearby), -len(tried) // 4)]:
        target.log_density(point, target.params, gradient)
        if np.isfinite(gradient).all() and np.isfinite(target.log_values(point + steps)).all():
            return point
    return tried[0]
