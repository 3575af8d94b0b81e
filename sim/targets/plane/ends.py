"""Whether an integral converges at its ends, by the power law that the density follows there.

Only slopes of the log density count, so an end is judged however far below the peak it lies.
"""

from collections.abc import Callable

import numpy as np

from samplers.core.records import Array
from sim.targets.plane.peaks import REACH

Curve = Callable[[Array], Array]  # a log density of one variable; NaN where it is not known

SLACK = 0.06  # a power this near to a divergent one is not told from it

_FAR = REACH / 2.0 ** np.arange(0, 28, 0.5)
_NEAR_ZERO, _NEAR_OTHER = np.logspace(-5, -30, 6), np.logspace(-5, -10, 6)
_ROUNDING_RULES = 1e9  # a log density of this size shows no slope


@np.errstate(all="ignore")
def tail_powers(curve: Curve, centre: float, spread: float) -> Array:
    """The a in density ∝ distance⁻ᵃ, toward −∞ and toward +∞, as far out as the curve is known."""
    places = np.array([-_FAR, _FAR])
    distances, powers = (places - centre) * [[-1], [1]], np.full(2, np.inf)
    for side, values in enumerate(curve(places)):
        known = np.flatnonzero(~np.isnan(values) & (distances[side] > 4 * spread))
        last = known[: 12 if len(known) > 30 else 3]  # a long run evens out any ripple
        if len(last) > 1 and np.isfinite(values[last]).all() and values[last].min() > -1e100:
            powers[side] = -np.polyfit(np.log(distances[side, last]), values[last], 1)[0]
    return powers


@np.errstate(all="ignore")
def pole_fault(curve: Curve, places: Array, name: str) -> str:
    """What is wrong, if the mass within d of one of `places` shrinks more slowly than d^SLACK."""
    places = np.unique([0.0, *places[np.isfinite(places)]])[:, None, None]
    distances = np.where(places == 0, _NEAR_ZERO, np.abs(places) * _NEAR_OTHER)
    curves = curve(places + [[-1], [1]] * distances)
    for place, near, sides in zip(places.ravel(), distances[:, 0], curves, strict=True):
        for values in sides:
            known = np.abs(values) < _ROUNDING_RULES
            if known.sum() < 3:
                continue
            *_, before, power = 1 + np.diff(values[known]) / np.diff(np.log(near[known]))
            if power > SLACK or abs(power - before) > 0.02 + 0.2 * abs(power):
                continue
            where = f"{name} = {place:.6g}"
            if power < 1e-5:
                return f"the density appears improper: its mass piles up at {where} without limit"
            if abs(power - before) < 0.01 * power:
                return (
                    f"the density is proper, but its mass is piled at {where}, closer than "
                    "floating-point numbers can follow. Write it in the log of the distance from "
                    "there, with the Jacobian"
                )
            return f"the integral diverges slowly at {where}, or converges too slowly to work out"
    return ""
