"""The invariance test: exact draws in, a few transitions each, and the draws must still be exact.

The results are independent, so their standard errors are known and slow mixing cannot hide a bias.
"""

from functools import cache, partial

import numpy as np
import pytest
from numba import types

from samplers.core.jit import MATRIX, inlined, kernel
from samplers.core.mass_matrix import copy
from samplers.interface import Need
from tests.support.densities import EXACT, INVERSE_MASSES, fixed_stepper
from tests.support.statistics import LIMIT, errors_from_standard_normal

STARTS, TRANSITIONS = 100_000, 3
every_target = pytest.mark.parametrize("target", EXACT)
every_metric = pytest.mark.parametrize("metric", INVERSE_MASSES)


@inlined
def _place(function, params, chain, point):
    copy(point, chain.position)
    chain.state.log_density = function(point, params)


@inlined
def _place_with_gradient(function, params, chain, point):
    copy(point, chain.position)
    chain.state.log_density = function(point, params, chain.gradient)


@inlined
def _take(chain, point):
    copy(chain.position, point)


@cache
def _compiled_restart(arguments, place, take):
    """A call from Python for each start would cost a hundred times the transitions."""

    def restart(advance, points, function, params, chain, path, batch, rng):
        for row in range(len(points)):
            place(function, params, chain, points[row])
            batch.progress.rows = 0
            advance(function, params, chain, path, batch, rng)
            take(chain, points[row])

    advance = types.FunctionType(types.void(*arguments))
    return kernel(types.void(advance, MATRIX, *arguments), cached=False)(restart)


def moved_on(stepper, starts, place=None, take=_take):
    """Where each row of `starts` is after a few transitions. A chain that is more than one point
    needs its own `inlined` functions to `place` it at a row and to `take` the row back."""
    place = place or (_place_with_gradient if Need.GRADIENT in stepper.tuning.needs else _place)
    points, advance = starts.copy(), stepper._kernel
    restart = _compiled_restart(advance.signatures[0], place, take)
    stepper._kernel = partial(restart, advance, points)
    stepper.draw(TRANSITIONS)
    stepper._kernel = advance
    return points


def invariance(target, metric="unit", enough_depth=0, **tuning):
    """How many standard errors from exact the draws end up, and the share of them that moved."""
    exact = EXACT[target]
    starts = exact.draw(np.random.default_rng(0), STARTS)
    stepper = fixed_stepper(exact.model, INVERSE_MASSES[metric], **tuning)
    if enough_depth:  # as warm-up sets it for NUTS, on a target that is near normal
        stepper.chain.state.enough_depth = enough_depth
    points = moved_on(stepper, starts)
    return errors_from_standard_normal(exact.whiten(points)), (points != starts).any(axis=1).mean()


def assert_invariant(target, metric="unit", **tuning):
    errors, moved = invariance(target, metric, **tuning)
    assert errors < LIMIT
    assert moved > 0.5  # a sampler that stood still would pass too


def assert_biased(**tuning):
    assert invariance("normal", **tuning)[0] > 2 * LIMIT
