"""The posterior over the gains of a two-link arm with rigid-body dynamics."""

import numpy as np
from numba import types

from samplers.core.jit import MATRIX, VECTOR, inlined, kernel
from samplers.core.records import Array, Records
from sim.targets.robots.constants import DISCOUNTS, STEPS
from sim.targets.robots.linkage import (
    LINK,
    REFERENCE,
    Link,
    Shift,
    at_rest,
    carried,
    control,
    moved,
)
from sim.targets.robots.plant import RECORD, Plant
from sim.targets.robots.posterior import posterior
from sim.targets.target import Target

# Many arms step together, one in each SIMD lane. They share one flat array, with a block of
# lanes for each number, since fixed offsets let the compiler see that the blocks do not overlap.
_LANES = 64
_A, _B, _GAIN_X, _GAIN_Y, _REWARD, _SIZE = (_LANES * block for block in (0, 3, 6, 7, 8, 9))


@inlined
def reward_and_slopes(gain_x: float, gain_y: float) -> tuple[float, float, float]:
    """Forward sensitivities: the state's derivative in each gain is stepped along with it."""
    (a, b), gains = at_rest(), (gain_x, gain_y)
    shifts_x = shifts_y = Shift(0.0, 0.0), Shift(0.0, 0.0)
    total = slope_x = slope_y = 0.0
    for step in range(STEPS):
        now = control(a, b, gains, step)
        shifts_x, cost_x = carried(a, b, gains, now, shifts_x, 0)
        shifts_y, cost_y = carried(a, b, gains, now, shifts_y, 1)
        a, b = moved(a, now.accelerations[0]), moved(b, now.accelerations[1])
        total += now.reward
        slope_x, slope_y = slope_x - DISCOUNTS[step] * cost_x, slope_y - DISCOUNTS[step] * cost_y
    return total, slope_x, slope_y


@inlined
def _load(lanes: Array, at: int) -> Link:
    return Link(lanes[at], lanes[at + _LANES], lanes[at + 2 * _LANES])


@inlined
def _store(lanes: Array, at: int, link: Link) -> None:
    lanes[at], lanes[at + _LANES], lanes[at + 2 * _LANES] = link


@kernel(types.void(MATRIX, VECTOR, VECTOR))
def _rewards_in_lanes(gains: Array, lanes: Array, out: Array) -> None:
    for first in range(0, len(gains), _LANES):
        for lane in range(_LANES):
            row, (a, b) = min(first + lane, len(gains) - 1), at_rest()
            _store(lanes, _A + lane, a)
            _store(lanes, _B + lane, b)
            lanes[_GAIN_X + lane], lanes[_GAIN_Y + lane] = gains[row, 0], gains[row, 1]
            lanes[_REWARD + lane] = 0.0
        for step in range(STEPS):
            for lane in range(_LANES):
                a, b = _load(lanes, _A + lane), _load(lanes, _B + lane)
                now = control(a, b, (lanes[_GAIN_X + lane], lanes[_GAIN_Y + lane]), step)
                _store(lanes, _A + lane, moved(a, now.accelerations[0]))
                _store(lanes, _B + lane, moved(b, now.accelerations[1]))
                lanes[_REWARD + lane] += now.reward
        for lane in range(min(_LANES, len(gains) - first)):
            out[first + lane] = lanes[_REWARD + lane]


def _rewards(gains: Array) -> Array:
    out = np.empty(len(gains))
    _rewards_in_lanes(gains, np.empty(_SIZE), out)
    return out


@kernel(RECORD)
def _record(gains: Array, moments: Records) -> None:
    for row in range(len(gains)):
        a, b = at_rest()
        for step in range(STEPS):
            now, moment = control(a, b, (gains[row, 0], gains[row, 1]), step), moments[row, step]
            moment["elbow_x"], moment["elbow_y"] = LINK * a.cos, LINK * a.sin
            moment["x"], moment["y"] = LINK * (a.cos + b.cos), LINK * (a.sin + b.sin)
            moment["force_x"], moment["force_y"] = now.force
            moment["reward"] = now.reward
            a, b = moved(a, now.accelerations[0]), moved(b, now.accelerations[1])


PLANT = Plant(_record, REFERENCE[:, :2], LINK, "m", "N")


def build(temperature: float, prior_variance: float, gradient: str) -> Target:
    return posterior(
        reward_and_slopes, PLANT, "N/m", temperature, prior_variance, gradient, _rewards
    )
