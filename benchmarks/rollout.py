"""The baseline for `robot`: a plain compiled rollout, step by step, with its exact gradient."""

import numpy as np

from samplers.core.jit import LOG_DENSITY, kernel, reordered
from samplers.core.records import Array
from sim.targets.robots.constants import DISCOUNT, DT, OMEGA
from sim.targets.robots.doubling import DAMPING, ERROR_COST, FORCE_COST, RADIUS, RATE_COST, TERMS

# To be fair to it, the reference is tabulated and the compiler has the same freedom as in ours.
_ANGLES = OMEGA * DT * np.arange(TERMS)
PLACES = RADIUS * np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
SPEEDS = RADIUS * OMEGA * np.array([-np.sin(_ANGLES), np.cos(_ANGLES)])

# One axis: its position, velocity and cost so far, then the derivative of each in its gain.
Axis = tuple[float, float, float, float, float, float]


@reordered
def _step(state: Axis, gain: float, axis: int, time: int, discount: float) -> Axis:
    place, speed, cost, d_place, d_speed, d_cost = state
    error, rate = PLACES[axis, time] - place, SPEEDS[axis, time] - speed
    force = gain * error + DAMPING[axis] * rate
    d_force = error - gain * d_place - DAMPING[axis] * d_speed
    cost += discount * (ERROR_COST * error**2 + RATE_COST * rate**2 + FORCE_COST * force**2)
    d_cost += (2 * discount) * (
        FORCE_COST * force * d_force - ERROR_COST * error * d_place - RATE_COST * rate * d_speed
    )
    speed, d_speed = speed + force * DT, d_speed + d_force * DT
    return place + speed * DT, speed, cost, d_place + d_speed * DT, d_speed, d_cost


@kernel(LOG_DENSITY, cached=False)
def log_density(gains: Array, params: Array, gradient: Array) -> float:
    """Both axes advance in one loop, so that the processor can overlap them."""
    temperature, prior_variance = params[0], params[1]
    x = PLACES[0, 0], SPEEDS[0, 0], 0.0, 0.0, 0.0, 0.0
    y = PLACES[1, 0], SPEEDS[1, 0], 0.0, 0.0, 0.0, 0.0
    discount = 1.0
    for time in range(TERMS):
        x, y = _step(x, gains[0], 0, time, discount), _step(y, gains[1], 1, time, discount)
        discount *= DISCOUNT
    gradient[0] = -x[5] / temperature - gains[0] / prior_variance
    gradient[1] = -y[5] / temperature - gains[1] / prior_variance
    return -(x[2] + y[2]) / temperature - (gains[0] ** 2 + gains[1] ** 2) / (2 * prior_variance)
