"""The poster's point mass, one step at a time: for drawing, and as the oracle for `doubling`."""

import math

from samplers.core.jit import inlined, kernel
from samplers.core.records import Array, Records
from sim.targets.robots.constants import DISCOUNTS, DT, STEPS, circle
from sim.targets.robots.doubling import DAMPING, ERROR_COST, FORCE_COST, RADIUS, RATE_COST, TERMS
from sim.targets.robots.plant import RECORD, Plant

LINK = 180.0  # mm
REFERENCE = circle((0.0, 224.15), RADIUS)

Mass = tuple[float, float]  # position and velocity along one axis


@inlined
def _control(mass: Mass, gain: float, axis: int, step: int) -> tuple[float, float, float, float]:
    """The error, its rate, the force and the discounted reward."""
    error, rate = REFERENCE[step, axis] - mass[0], REFERENCE[step, 2 + axis] - mass[1]
    force = gain * error + DAMPING[axis] * rate
    cost = ERROR_COST * error**2 + RATE_COST * rate**2 + FORCE_COST * force**2
    return error, rate, force, -DISCOUNTS[step] * cost


@inlined
def _pushed(mass: Mass, force: float) -> Mass:
    velocity = mass[1] + force * DT
    return mass[0] + velocity * DT, velocity


@inlined
def reward_and_slopes(gain_x: float, gain_y: float) -> tuple[float, float, float]:
    x, y = (REFERENCE[0, 0], REFERENCE[0, 2]), (REFERENCE[0, 1], REFERENCE[0, 3])
    shift_x = shift_y = (0.0, 0.0)
    total = slope_x = slope_y = 0.0
    for step in range(TERMS):
        x, shift_x, reward_x, change_x = _step_with_slope(x, shift_x, gain_x, 0, step)
        y, shift_y, reward_y, change_y = _step_with_slope(y, shift_y, gain_y, 1, step)
        total += reward_x + reward_y
        slope_x, slope_y = slope_x + change_x, slope_y + change_y
    return total, slope_x, slope_y


@inlined
def _step_with_slope(
    mass: Mass, shift: Mass, gain: float, axis: int, step: int
) -> tuple[Mass, Mass, float, float]:
    """`shift` is the derivative of `mass` in the gain, and `push` that of the force."""
    error, rate, force, reward = _control(mass, gain, axis, step)
    push = error - gain * shift[0] - DAMPING[axis] * shift[1]
    change = ERROR_COST * error * shift[0] + RATE_COST * rate * shift[1] - FORCE_COST * force * push
    return _pushed(mass, force), _pushed(shift, push), reward, 2 * DISCOUNTS[step] * change


@inlined
def _elbow(x: float, y: float) -> tuple[float, float]:
    """Inverse kinematics. Out of reach, the arm is stretched straight toward the point."""
    distance = math.hypot(x, y)
    along = min(distance / 2, LINK)
    across = math.sqrt(LINK**2 - along**2)
    return (along * x + across * y) / distance, (along * y - across * x) / distance


@kernel(RECORD)
def _record(gains: Array, moments: Records) -> None:
    for row in range(len(gains)):
        x, y = (REFERENCE[0, 0], REFERENCE[0, 2]), (REFERENCE[0, 1], REFERENCE[0, 3])
        for step in range(STEPS):
            now = moments[row, step]
            _, _, now["force_x"], reward_x = _control(x, gains[row, 0], 0, step)
            _, _, now["force_y"], reward_y = _control(y, gains[row, 1], 1, step)
            now["x"], now["y"] = x[0], y[0]
            now["elbow_x"], now["elbow_y"] = _elbow(x[0], y[0])
            now["reward"] = reward_x + reward_y if step < TERMS else 0.0
            x, y = _pushed(x, now["force_x"]), _pushed(y, now["force_y"])


PLANT = Plant(_record, REFERENCE[:, :2], LINK, "mm", "mN")  # 1 kg at 1 mm/s²
