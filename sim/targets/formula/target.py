"""The user's formula as a target: checked for being a density, with its view and start found."""

from dataclasses import replace

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from sim.targets.formula.kernels import compile_kernels
from sim.targets.formula.parser import parse
from sim.targets.formula.slopes import differentiate
from sim.targets.formula.tape import X, Y
from sim.targets.plane.envelopes import fit_envelope
from sim.targets.plane.peaks import REACH, covering, find_peaks, highest_on_rim, plane, rounded_out
from sim.targets.plane.quadrature import Axis, Grid
from sim.targets.target import Target

_LEAST_FALL = 5.0  # in log density, from the peak to the rim of the search
_MOST_HEIGHT = 1e12  # beyond this, rounding swamps the differences that samplers act on
_VIEW_TAIL, _VIEW_SPREADS = 0.002, 3.0
_IMPROPER = "formula: the density appears improper"
_ADVICE = "A log density must fall in every direction, as -(x^2 + y^2)/2 does."


def build(formula: str) -> Target:
    tape, value = parse(formula)
    used = {value, *(place for entry in tape.entries for place in entry.operands)}
    if missing := [name for name, place in (("x", X), ("y", Y)) if place not in used]:
        raise InputError(f"{_IMPROPER}: it does not depend on {' or '.join(missing)}. {_ADVICE}")
    log_density, log_value = compile_kernels(tape, value, differentiate(tape, value))
    target = Target(("x", "y"), log_value, log_density, find_envelope=fit_envelope)

    peaks = find_peaks(target.log_values)
    if not len(peaks):
        raise InputError(
            "formula: the density appears to be zero everywhere: the formula was undefined or "
            "infinite at every point tried. Check what is inside each log, root and power."
        )
    _check_falls_away(target, peaks[0])
    grid = Grid(target.log_values, peaks)
    _check_mass_is_finite(grid, peaks[0])
    view = rounded_out(np.array([_range(axis) for axis in grid.axes]))
    return replace(target, view=view, start=_start(target, grid), find_truth=lambda _: grid.truth())


def _check_falls_away(target: Target, peak: Array) -> None:
    rim = highest_on_rim(target.log_values)
    top, edge = target.log_values(np.array([peak, rim]))
    if edge >= top - _LEAST_FALL:
        far = np.abs(rim) > REACH / 2
        ways = [f"{name} → {'−' if at < 0 else '+'}∞" for name, at in zip("xy", rim, strict=True)]
        raise InputError(
            f"{_IMPROPER}: it does not fall as {' and '.join(np.array(ways)[far])} "
            f"(tried as far as {REACH:g}). {_ADVICE}"
        )
    place = f"({peak[0]:.3g}, {peak[1]:.3g})"
    around = covering(peak[:, None] + 0.01 * (1 + np.abs(peak[:, None])) * [-1, 1], 4)
    overflows = any(target.log_value(at, target.params) == np.inf for at in around.reshape(-1, 2))
    if overflows or top > _MOST_HEIGHT:
        raise InputError(f"{_IMPROPER}: it grows without bound near {place}. {_ADVICE}")
    if top < -_MOST_HEIGHT:
        raise InputError(f"formula: the density is all but zero everywhere, even at {place}")


def _check_mass_is_finite(grid: Grid, peak: Array) -> None:
    """Infinite mass shows as a heap at the grid's rim, or as an unresolved one on a pole."""
    for name, axis, at in zip("xy", grid.axes, peak, strict=True):
        if axis.rim_share > 0.25:
            reason = f"it falls too slowly as |{name}| grows, or lies beyond {REACH / 16:g}"
            raise InputError(f"{_IMPROPER}: {reason}. {_ADVICE}")
        if axis.shares[np.abs(axis.nodes - at) < 1e-6].sum() > 0.3 and not grid.truth().known:
            raise InputError(f"{_IMPROPER}: its mass piles up at {name} = {round(at, 5) + 0:g}")


def _range(axis: Axis) -> tuple[float, float]:
    """Nearly all the mass, but not so much of a heavy tail that the bulk shrinks to a dot."""
    least, low, high, most = axis.quantile(np.array([_VIEW_TAIL, 0.1, 0.9, 1 - _VIEW_TAIL]))
    room, thinnest = _VIEW_SPREADS * (high - low), 1e-9 * (1 + abs(low))
    return max(least, low - room) - thinnest, min(most, high + room) + thinnest


def _start(target: Target, grid: Grid) -> Array:
    """A typical point. The peak would not do: it may be a pole, a kink or the support's edge."""
    masses, points = grid.masses.ravel(), plane(*grid.nodes).reshape(-1, 2)
    tried = points[np.random.default_rng(0).choice(len(masses), 200, p=masses)]
    steps = 1e-3 * np.ptp(tried, axis=0) * covering(np.array([[-1, 1], [-1, 1]]), 2).reshape(-1, 2)
    worst_nearby = target.log_values(tried[:, None] + steps).min(axis=1)
    gradient = np.zeros(2)
    for point in tried[np.roll(np.argsort(-worst_nearby), -len(tried) // 4)]:
        target.log_density(point, target.params, gradient)
        if np.isfinite(gradient).all() and np.isfinite(target.log_values(point + steps)).all():
            return point
    return tried[0]
