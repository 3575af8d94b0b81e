"""What both robots share."""

import math

DT = 0.01  # s
OMEGA = 2 * math.pi / 5  # rad/s: the reference goes once round its circle in a rollout
DISCOUNT = 0.99
