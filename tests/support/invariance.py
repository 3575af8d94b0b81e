"""The invariance test: exact draws in, a few transitions each, and the draws must still be exact.

The results are independent, so their standard errors are known and slow mixing cannot hide a bias.
"""

from functools import cache, partial

import numpy as np
from numba import types

from samplers.core.batch import advance_signature
from samplers.core.jit import LOG_DENSITY, LOG_VALUE, MATRIX, kernel
from samplers.core.mass_matrix import copy
from tests.support.densities import EXACT, INVERSE_MASSES, fixed_runner
from tests.support.statistics import errors_from_standard_normal

STARTS, TRANSITIONS = 100_000, 3
# Long steps make large energy errors, so that the test or the weights have work to do.
TUNINGS = {
    "mh": {"step_size": 1.5},
    "hmc": {"step_size": 0.7, "steps": 5},
    "nuts-slice": {"step_size": 0.5},
    "nuts": {"step_size": 0.5},
}


def _restart(advance, log_density, points, function, params, chain, path, batch, rng):
    for row in range(len(points)):
        point = points[row]
        copy(point, chain.position)
        chain.state.log_density = log_density(point, params, chain.gradient)
        batch.progress.rows = 0
        advance(function, params, chain, path, batch, rng)
        copy(chain.position, point)


@cache
def _compiled_restart(function):
    """A call from Python for each start would cost a hundred times the transitions."""
    advance = advance_signature(function)
    given = types.FunctionType(advance), types.FunctionType(LOG_DENSITY), MATRIX
    return kernel(types.void(*given, *advance.args))(_restart)


def prepared_runner(sampler, metric, target, **changes):
    tuning = TUNINGS[sampler] | changes
    return fixed_runner(EXACT[target].model, INVERSE_MASSES[metric], sampler=sampler, **tuning)


def invariance(runner, target):
    """How many standard errors from exact the draws end up, and the share of them that moved."""
    exact = EXACT[target]
    starts = exact.draw(np.random.default_rng(0), STARTS)
    points = starts.copy()
    restart = _compiled_restart(LOG_DENSITY if runner.chain.tuning.uses_gradient else LOG_VALUE)
    runner._kernel = partial(restart, runner._kernel, exact.model.log_density, points)
    runner.draw(TRANSITIONS)
    return errors_from_standard_normal(exact.whiten(points)), (points != starts).any(axis=1).mean()
