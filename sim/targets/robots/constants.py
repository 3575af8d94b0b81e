"""What both robots share."""

import math

import numpy as np

DT = 0.01  # s
OMEGA = 2 * math.pi / 5  # rad/s: the reference goes once round its circle in a rollout
DISCOUNT = 0.99
STEPS = 500

TIMES = DT * np.arange(STEPS)
DISCOUNTS = DISCOUNT ** np.arange(STEPS)


def circle(centre: tuple[float, float], radius: float) -> np.ndarray:
    """The reference, with a row of x, y, ẋ and ẏ a step."""
    x, y = radius * np.cos(OMEGA * TIMES), radius * np.sin(OMEGA * TIMES)
    return np.column_stack([centre[0] + x, centre[1] + y, -OMEGA * y, OMEGA * x])
