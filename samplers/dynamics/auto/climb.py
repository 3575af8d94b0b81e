"""Climbs the density by L-BFGS, and judges points on the way as places to start sampling.

The top can be a bad start: a hierarchical model's is deep in its funnel. So, as in Pathfinder, a
point is judged by the evidence lower bound (ELBO) of the normal that L-BFGS has fitted there,
which weighs width as well as height.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.random import Generator

from samplers.core.jit import LOG_DENSITY, allocating, inlined, kernel
from samplers.core.mass_matrix import add_multiple, copy, dot
from samplers.core.records import Array, Density, LogDensity

MOST_STEPS = 64
_MEMORY, _TRIES, _PROBES = 10, 20, 4
_SUFFICIENT, _FLATTER = 1e-4, 0.9  # Wolfe's conditions
_SMALL_GAIN, _SMALL_GAIN_OF_RESTART, _PATIENCE = 0.02, 0.3, 3
_MOST_RESTARTS, _RESTART_BUDGET, _RESTART_TRIES = 8, 200, 40
# Of the box, for the first restart. Among thousands of effects that all start far out, the quickest
# way up is to shrink their scale to nothing, and the way back is long.
_NEAR = 0.025
_SPACING = 1.5  # between the steps that are judged


class Climb(NamedTuple):
    """A row for the start and for each step."""

    position: Array
    log_density: Array
    elbo: Array  # −inf where the step was not judged
    draw: Array  # from its normal
    variance: Array  # that normal's, before its correlations


class _Curvature(NamedTuple):
    """The inverse Hessian H: a diagonal, updated by each move s and the fall y in the gradient."""

    diagonal: Array
    moves: Array
    falls: Array
    weights: Array  # 1 / s·y, or 0 for a pair that is not there yet


@inlined
def _newton_step(fitted: _Curvature, gradient: Array, shares: Array, out: Array) -> None:
    diagonal, moves, falls, weights = fitted
    copy(gradient, out)
    for k in range(_MEMORY - 1, -1, -1):
        shares[k] = weights[k] * dot(moves[k], out)
        add_multiple(-shares[k], falls[k], out)
    for i in range(len(out)):
        out[i] *= diagonal[i]
    for k in range(_MEMORY):
        add_multiple(shares[k] - weights[k] * dot(falls[k], out), moves[k], out)


@inlined
def _remember(fitted: _Curvature, move: Array, fall: Array) -> None:
    """Keep the pair, and update the diagonal by Gilbert and Lemaréchal's rule."""
    diagonal, moves, falls, weights = fitted
    bend = dot(move, fall)
    if not 1e-12 * math.sqrt(dot(move, move) * dot(fall, fall)) < bend < math.inf:
        return
    of_fall = of_move = 0.0
    for i in range(len(move)):
        of_fall += fall[i] ** 2 * diagonal[i]
        of_move += move[i] ** 2 / diagonal[i]
    for i in range(len(move)):
        kept = max(1.0 - move[i] ** 2 / (diagonal[i] * of_move), 1e-8)
        diagonal[i] = bend / (of_fall * kept / diagonal[i] + fall[i] ** 2)
    for k in range(_MEMORY):
        is_new = k == _MEMORY - 1
        copy(move if is_new else moves[k + 1], moves[k])
        copy(fall if is_new else falls[k + 1], falls[k])
        weights[k] = 1.0 / bend if is_new else weights[k + 1]


@allocating
def _log_determinant(fitted: _Curvature) -> float:
    """Each pair multiplies det H by s·H⁻¹s / s·y."""
    diagonal, moves, falls, weights = fitted
    images, total = np.zeros(moves.shape), 0.0  # H⁻¹s, as H stood before each pair
    for i in range(len(diagonal)):
        total += math.log(diagonal[i])
    for k in range(_MEMORY):
        if weights[k] > 0.0:
            for i in range(len(diagonal)):
                images[k, i] = moves[k, i] / diagonal[i]
            for j in range(k):
                if weights[j] > 0.0:
                    add_multiple(weights[j] * dot(falls[j], moves[k]), falls[j], images[k])
                    share = dot(images[j], moves[k]) / dot(images[j], moves[j])
                    add_multiple(-share, images[j], images[k])
            total += math.log(abs(dot(images[k], moves[k])) * weights[k])
    return total


@inlined
def _evaluate(
    density: Density, base: Array, length: float, offset: Array, point: Array, gradient: Array
) -> float:
    copy(base, point)
    add_multiple(length, offset, point)
    value = density.function(point, density.params, gradient)
    return value if math.isfinite(value + dot(gradient, gradient)) else -math.inf


@allocating
def _judge(density: Density, fitted: _Curvature, made: Climb, step: int, rng: Generator) -> None:
    diagonal, moves, falls, weights = fitted
    work = np.zeros((3, len(diagonal)))
    offset, point, gradient = work[0], work[1], work[2]
    total, best = 0.0, -math.inf
    copy(diagonal, made.variance[step])
    for probe in range(_PROBES):
        if probe % 2 == 0:  # H ← (I − ρsyᵀ)H(I − ρysᵀ) + ρssᵀ, applied to a draw
            for i in range(len(offset)):
                offset[i] = math.sqrt(diagonal[i]) * rng.standard_normal()
            for k in range(_MEMORY):
                fresh = math.sqrt(weights[k]) * rng.standard_normal()
                add_multiple(fresh - weights[k] * dot(falls[k], offset), moves[k], offset)
        value = _evaluate(density, made.position[step], (-1.0) ** probe, offset, point, gradient)
        total += value / _PROBES
        if value > best:
            best = value
            copy(point, made.draw[step])
    if not best > made.log_density[step] - 5.0 * len(offset):  # the normal is a poor fit
        copy(made.position[step], made.draw[step])
    elbo = total + 0.5 * _log_determinant(fitted)
    made.elbo[step] = elbo if elbo > -1e300 else -1e300


def new_climb(start: Array) -> Climb:
    position, draw, variance = np.empty((3, MOST_STEPS + 1, len(start)))
    position[0] = start
    return Climb(position, np.empty(len(draw)), np.full(len(draw), -np.inf), draw, variance)


def _signature(*rest: object) -> tuple[numba.types.Type, ...]:
    examples = (np.zeros(0), new_climb(np.zeros(2)), *rest, np.random.default_rng(0))
    return (numba.types.FunctionType(LOG_DENSITY), *map(numba.typeof, examples))


@kernel(_signature(True), _nrt=True)
def climb(
    log_density: LogDensity, params: Array, made: Climb, judges: bool, rng: Generator
) -> tuple[int, int]:
    """Fill `made` from its first position. Return the steps taken and the gradients spent."""
    density, dim = Density(params, log_density), made.position.shape[1]
    work, shares = np.zeros((5, dim)), np.zeros(_MEMORY)
    gradient, direction, point, slope, fall = work[0], work[1], work[2], work[3], work[4]
    pairs = (_MEMORY, dim)
    fitted = _Curvature(np.zeros(dim), np.zeros(pairs), np.zeros(pairs), np.zeros(_MEMORY))
    height = made.log_density[0] = _evaluate(density, made.position[0], 0.0, fall, point, gradient)
    for i in range(dim):
        fitted.diagonal[i] = 1.0 / max(math.sqrt(dot(gradient, gradient)), 1e-8)
    small_gain = _SMALL_GAIN if judges else _SMALL_GAIN_OF_RESTART
    step, spent, idle, due = 0, 1, 0, 2.0
    while height > -math.inf and step < MOST_STEPS and idle < _PATIENCE:
        _newton_step(fitted, gradient, shares, direction)
        promised, length, reached, has_shrunk = dot(gradient, direction), 1.0, height, False
        for _ in range(_TRIES if promised > 1e-12 else 0):
            value = _evaluate(density, made.position[step], length, direction, point, slope)
            spent += 1
            if value > max(reached, height + _SUFFICIENT * length * promised):
                reached = value
                copy(point, made.position[step + 1])
                copy(slope, fall)
                if has_shrunk or dot(slope, direction) < _FLATTER * promised:
                    break
                length *= 4.0
            elif reached > height:
                break
            else:  # to the top of the parabola through what is known
                top = 0.5 * promised * length / (height + promised * length - value)
                length, has_shrunk = length * min(max(top, 0.1), 0.5), True
        if not reached > height:
            break
        step += 1
        for i in range(dim):
            direction[i] = made.position[step, i] - made.position[step - 1, i]
            gradient[i], fall[i] = fall[i], gradient[i] - fall[i]
        _remember(fitted, direction, fall)
        idle = idle + 1 if reached - height < small_gain else 0
        height = made.log_density[step] = reached
        if judges and step >= due:
            _judge(density, fitted, made, step, rng)
            spent, due = spent + _PROBES, _SPACING * step
    if judges and fitted.weights[-1] > 0.0 and made.elbo[step] == -math.inf:
        _judge(density, fitted, made, step, rng)
        spent += _PROBES
    return step, spent


@kernel(_signature(np.zeros((1, 2)), 0.0), _nrt=True)
def restart(
    log_density: LogDensity, params: Array, made: Climb, box: Array, bar: float, rng: Generator
) -> tuple[bool, int, int]:
    """Make quick climbs from random points of the `box`, or of its middle, until one ends above
    the `bar`; `made` then holds it. Return whether one did, the climbs, and the gradients spent."""
    climbs = spent = 0
    for attempt in range(_RESTART_TRIES):
        reach = 0.5 if attempt % 2 else 0.25 if attempt else _NEAR
        for i in range(len(box)):
            share = 0.5 + reach * (2.0 * rng.random() - 1.0)
            made.position[0, i] = box[i, 0] + share * (box[i, 1] - box[i, 0])
        steps, evaluations = climb(log_density, params, made, False, rng)
        climbs, spent = climbs + (steps > 0), spent + evaluations
        if made.log_density[steps] > bar:
            return True, climbs, spent
        if climbs == _MOST_RESTARTS or spent >= _RESTART_BUDGET:
            break
    return False, climbs, spent
