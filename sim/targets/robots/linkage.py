"""One time step of the two-link arm under its controller, and that step's derivative.

Each link's angle is measured from the x axis: a = q₁ and b = q₁ + q₂. For uniform rods, with
c = cos(b − a) / 2, s = sin(b − a) / 2 and torques Q in units of mL², Lagrange's equations are

    (4/3) ä + c b̈ = Q_a + s ḃ²
    c ä + (1/3) b̈ = Q_b − s ȧ²
"""

import math
from typing import NamedTuple

import numpy as np

from samplers.core.jit import reordered
from sim.targets.robots.constants import DISCOUNTS, DT, circle

LINK, MASS, FRICTION = 0.5, 0.5, 0.02  # m, kg, N·m·s
DAMPING = 0.5  # N·s/m
ERROR_COST, FORCE_COST = 1e6, 0.25e6
REFERENCE = circle((0.5, 0.3), 0.2)

Pair = tuple[float, float]
_INERTIA = MASS * LINK**2
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(6))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(6))
_SMALL_ANGLE = math.pi / 16  # up to here, those six terms leave an error below 10⁻¹⁷


class Link(NamedTuple):
    """The angle is kept as its cosine and sine, since turning those is cheaper than calling sin."""

    cos: float
    sin: float
    speed: float


class Shift(NamedTuple):
    """The derivative of a link's state in one gain."""

    angle: float
    speed: float


class Step(NamedTuple):
    error: Pair
    force: Pair
    accelerations: Pair
    reward: float  # discounted


@reordered
def at_rest() -> tuple[Link, Link]:
    a, b = math.pi / 3, 2 * math.pi / 3
    return Link(math.cos(a), math.sin(a), 0.0), Link(math.cos(b), math.sin(b), 0.0)


@reordered
def control(a: Link, b: Link, gains: Pair, step: int) -> Step:
    error_x = REFERENCE[step, 0] - LINK * (a.cos + b.cos)
    error_y = REFERENCE[step, 1] - LINK * (a.sin + b.sin)
    rate_x = REFERENCE[step, 2] + LINK * (a.sin * a.speed + b.sin * b.speed)
    rate_y = REFERENCE[step, 3] - LINK * (a.cos * a.speed + b.cos * b.speed)
    force = gains[0] * error_x + DAMPING * rate_x, gains[1] * error_y + DAMPING * rate_y
    c, s = _coupling(a, b)
    torque_a, torque_b = _torques(a, b, force, (a.speed, b.speed))
    accelerations = _solve(c, torque_a + s * b.speed**2, torque_b - s * a.speed**2)
    cost = ERROR_COST * (error_x**2 + error_y**2) + FORCE_COST * (force[0] ** 2 + force[1] ** 2)
    return Step((error_x, error_y), force, accelerations, -DISCOUNTS[step] * cost)


@reordered
def moved(link: Link, acceleration: float) -> Link:
    """Semi-implicit Euler: the new speed turns the link."""
    speed = link.speed + DT * acceleration
    cos, sin = _cos_and_sin(DT * speed)
    return Link(link.cos * cos - link.sin * sin, link.sin * cos + link.cos * sin, speed)


@reordered
def carried(
    a: Link, b: Link, gains: Pair, now: Step, shifts: tuple[Shift, Shift], axis: int
) -> tuple[tuple[Shift, Shift], float]:
    """Differentiate `control` and `moved` in one gain: the next shifts, and the cost's slope."""
    (da, db), force = shifts, now.force
    spin_a, spin_b = a.speed * da.angle, b.speed * db.angle
    error_x = LINK * (a.sin * da.angle + b.sin * db.angle)
    error_y = -LINK * (a.cos * da.angle + b.cos * db.angle)
    rate_x = LINK * (a.cos * spin_a + a.sin * da.speed + b.cos * spin_b + b.sin * db.speed)
    rate_y = LINK * (a.sin * spin_a - a.cos * da.speed + b.sin * spin_b - b.cos * db.speed)
    force_x = gains[0] * error_x + DAMPING * rate_x
    force_y = gains[1] * error_y + DAMPING * rate_y
    if axis == 0:
        force_x += now.error[0]
    else:
        force_y += now.error[1]

    c, s = _coupling(a, b)
    bend = db.angle - da.angle  # c changes by −s·bend, and s by c·bend
    torque_a, torque_b = _torques(a, b, (force_x, force_y), (da.speed, db.speed))
    torque_a -= LINK / _INERTIA * (a.cos * force[0] + a.sin * force[1]) * da.angle
    torque_b -= LINK / _INERTIA * (b.cos * force[0] + b.sin * force[1]) * db.angle
    torque_a += bend * (c * b.speed**2 + s * now.accelerations[1]) + 2 * s * b.speed * db.speed
    torque_b -= bend * (c * a.speed**2 - s * now.accelerations[0]) + 2 * s * a.speed * da.speed
    gained = _solve(c, torque_a, torque_b)

    speed_a, speed_b = da.speed + DT * gained[0], db.speed + DT * gained[1]
    slope = 2 * ERROR_COST * (now.error[0] * error_x + now.error[1] * error_y)
    slope += 2 * FORCE_COST * (force[0] * force_x + force[1] * force_y)
    return (Shift(da.angle + DT * speed_a, speed_a), Shift(db.angle + DT * speed_b, speed_b)), slope


@reordered
def _coupling(a: Link, b: Link) -> Pair:
    return (a.cos * b.cos + a.sin * b.sin) / 2, (a.cos * b.sin - a.sin * b.cos) / 2


@reordered
def _torques(a: Link, b: Link, force: Pair, speeds: Pair) -> Pair:
    """Q: Jᵀ·force, less the friction in both joints."""
    lever, drag = LINK / _INERTIA, FRICTION / _INERTIA
    elbow = drag * (speeds[1] - speeds[0])
    return (
        lever * (a.cos * force[1] - a.sin * force[0]) + elbow - drag * speeds[0],
        lever * (b.cos * force[1] - b.sin * force[0]) - elbow,
    )


@reordered
def _solve(c: float, torque_a: float, torque_b: float) -> Pair:
    scale = 1 / (4 / 9 - c * c)
    return scale * (1 / 3 * torque_a - c * torque_b), scale * (4 / 3 * torque_b - c * torque_a)


@reordered
def _cos_and_sin(angle: float) -> Pair:
    """Exact to rounding, and with no library call, so that many arms can share an instruction."""
    if abs(angle) <= _SMALL_ANGLE:
        return _series(_COS, angle * angle), angle * _series(_SIN, angle * angle)
    part = (angle - math.tau * np.rint(angle * (1 / math.tau))) / 16
    cos, sin = _series(_COS, part * part), part * _series(_SIN, part * part)
    for _ in range(4):
        cos, sin = cos * cos - sin * sin, 2 * cos * sin
    return cos, sin


@reordered
def _series(terms: tuple[float, ...], z: float) -> float:
    """Grouped in pairs, which the processor works on at once."""
    low, middle, high = terms[0] + terms[1] * z, terms[2] + terms[3] * z, terms[4] + terms[5] * z
    return low + z * z * (middle + z * z * high)
