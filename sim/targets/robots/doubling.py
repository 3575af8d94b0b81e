"""The poster's discounted reward and its slope, exactly, in 14 matrix steps instead of 499.

One axis's error s = (e, ė) is linear: sₜ₊₁ = B sₜ + C uₜ, where uₜ = (cos ωt, sin ωt) turns by a
fixed rotation. The reward is a quadratic form in Σ γᵗ sₜsₜᵀ, which is a block of W = Σ γᵗ zₜzₜᵀ for
z = (s, u), and with zₜ₊₁ = A zₜ the horizon doubles by W₂ₙ = Wₙ + γⁿ Aⁿ Wₙ Aⁿᵀ. In 2 × 2 blocks,

    Aⁿ = | free  forced |        Wₙ = | errors  cross |
         |  0     turn  |             | crossᵀ  phases|

where `turn` and `phases` do not depend on the gain and are worked out once.
"""

import math

import numpy as np

from samplers.core.jit import reordered
from sim.targets.robots.constants import DISCOUNT, DT, OMEGA

TERMS = 499  # the poster prints 500, but its figures come from 499
RADIUS = 20.0
DAMPING = (0.0013, 0.000125)
ERROR_COST, RATE_COST, FORCE_COST = 50.0, 0.05, 0.01

Matrix = tuple[float, float, float, float]  # 2 × 2, by rows
Dual = tuple[Matrix, Matrix]  # a matrix and its derivative in the gain
_ZERO = (0.0, 0.0, 0.0, 0.0)


def _turn(steps: int) -> Matrix:
    cos, sin = math.cos(OMEGA * DT * steps), math.sin(OMEGA * DT * steps)
    return cos, -sin, sin, cos


def _phases(steps: int) -> Matrix:
    angles = OMEGA * DT * np.arange(steps)
    phase = np.array([np.cos(angles), np.sin(angles)])
    return tuple((phase * DISCOUNT ** np.arange(steps) @ phase.T).ravel())


def _drive(reference: tuple[float, float]) -> Matrix:
    """C for an axis whose reference is `reference` · u: the part of the reference's own motion
    that one step of semi-implicit Euler does not follow."""
    turn, position = np.reshape(_turn(1), (2, 2)), np.array(reference)
    velocity = OMEGA * np.array([position[1], -position[0]])
    gained = velocity @ turn - velocity
    return (*(position @ turn - position - DT * velocity), *gained)


# The horizon grows along the binary digits of TERMS: each doubles it, and a 1 then adds a step.
_HORIZONS = [TERMS >> shift for shift in range(TERMS.bit_length() - 1, 0, -1)]
_ADDS_A_STEP = tuple(digit == "1" for digit in f"{TERMS:b}"[1:])
_DISCOUNTS = tuple(DISCOUNT**steps for steps in _HORIZONS)
_TURNS = np.array([_turn(steps) for steps in _HORIZONS])
_PHASES = np.array([_phases(steps) for steps in _HORIZONS])
_DRIVES = (_drive((RADIUS, 0.0)), _drive((0.0, RADIUS)))


@reordered
def _times(a: Matrix, b: Matrix) -> Matrix:
    return (
        a[0] * b[0] + a[1] * b[2],
        a[0] * b[1] + a[1] * b[3],
        a[2] * b[0] + a[3] * b[2],
        a[2] * b[1] + a[3] * b[3],
    )


@reordered
def _plus(a: Matrix, b: Matrix, weight: float) -> Matrix:
    return a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2], a[3] + weight * b[3]


@reordered
def _flip(a: Matrix) -> Matrix:
    return a[0], a[2], a[1], a[3]


@reordered
def _product(a: Dual, b: Dual) -> Dual:
    return _times(a[0], b[0]), _plus(_times(a[1], b[0]), _times(a[0], b[1]), 1.0)


@reordered
def _by_constant(a: Dual, b: Matrix) -> Dual:
    return _times(a[0], b), _times(a[1], b)


@reordered
def _sum(a: Dual, b: Dual, weight: float) -> Dual:
    return _plus(a[0], b[0], weight), _plus(a[1], b[1], weight)


@reordered
def _transposed(a: Dual) -> Dual:
    return _flip(a[0]), _flip(a[1])


@reordered
def _first_column(a: Dual) -> Dual:
    return (a[0][0], 0.0, a[0][2], 0.0), (a[1][0], 0.0, a[1][2], 0.0)


@reordered
def axis_reward(gain: float, axis: int) -> tuple[float, float]:
    """One axis's share of R, and its derivative in that axis's gain."""
    damping, drive = DAMPING[axis], _DRIVES[axis]
    kept = 1 - damping * DT
    step = (1 - gain * DT * DT, kept * DT, -gain * DT, kept), (-DT * DT, 0.0, -DT, 0.0)
    free, forced = step, (drive, _ZERO)
    errors = cross = (_ZERO, _ZERO)  # the mass starts on the reference

    for stage in range(len(_DISCOUNTS)):
        discount = _DISCOUNTS[stage]
        turn = _TURNS[stage, 0], _TURNS[stage, 1], _TURNS[stage, 2], _TURNS[stage, 3]
        phases = _PHASES[stage, 0], _PHASES[stage, 1], _PHASES[stage, 2], _PHASES[stage, 3]
        # The top row of Aⁿ Wₙ, then its product with Aⁿᵀ.
        left = _sum(_product(free, errors), _product(forced, _transposed(cross)), 1.0)
        right = _sum(_product(free, cross), _by_constant(forced, phases), 1.0)
        later = _sum(_product(left, _transposed(free)), _product(right, _transposed(forced)), 1.0)
        errors = _sum(errors, later, discount)
        cross = _sum(cross, _by_constant(right, _flip(turn)), discount)
        forced = _sum(_product(free, forced), _by_constant(forced, turn), 1.0)
        free = _product(free, free)

        if _ADDS_A_STEP[stage]:  # z₀ = (0, 0, 1, 0), so the newest z is a column of A²ⁿ
            turn = _times(turn, turn)
            newest = _first_column(forced)
            errors = _sum(errors, _product(newest, _transposed(newest)), discount**2)
            cross = _sum(cross, _by_constant(newest, _flip(turn)), discount**2)
            forced = _sum(_product(step, forced), (_times(drive, turn), _ZERO), 1.0)
            free = _product(step, free)

    squares, slopes = errors
    direct = 2 * FORCE_COST * (gain * squares[0] + damping * squares[1])
    return -_cost(squares, gain, damping), -_cost(slopes, gain, damping) - direct


@reordered
def _cost(squares: Matrix, gain: float, damping: float) -> float:
    """The reward's quadratic form, given the summed e², eė and ė², with F = gain·e + damping·ė."""
    error, both, _, rate = squares
    force = gain * gain * error + 2 * gain * damping * both + damping * damping * rate
    return ERROR_COST * error + RATE_COST * rate + FORCE_COST * force
