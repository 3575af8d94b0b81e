"""Where Stan's default warm-up differs from the `diagonal` one. It must fail where Stan does."""

import math

from numpy.random import Generator

from samplers.core.jit import inlined
from samplers.core.mass_adaptation import PRIOR_DRAWS
from samplers.core.records import Batch, ChainState, Density
from samplers.core.warmup import restart_averaging
from samplers.dynamics.leapfrog import Path, leapfrog, start_path

# All are Stan's own.
_SEARCH_ACCEPTANCE, _IMPROPER_STEP, _PRIOR_VARIANCE = 0.8, 1e7, 1e-3


@inlined
def search_as_stan(
    density: Density, chain: ChainState, path: Path, batch: Batch, rng: Generator
) -> None:
    """Each try has a fresh momentum, and the first only sets the direction. Until a window has
    closed, dual averaging stays anchored to the step that was given."""
    state = chain.state
    is_first, growing = True, False
    while 0.0 < state.step_size <= _IMPROPER_STEP:
        for i in range(len(batch.noise)):
            batch.noise[i] = rng.standard_normal()
        start_path(chain, path, batch.noise)
        leapfrog(density, chain, path, 0, 1)
        is_easy = path.energy[0] - path.energy[1] > math.log(_SEARCH_ACCEPTANCE)
        if is_first:
            is_first, growing = False, is_easy
        elif is_easy != growing:
            break
        else:
            state.step_size *= 2.0 if growing else 0.5
            state.failed = state.step_size > _IMPROPER_STEP
    if state.window:
        restart_averaging(state, 10.0 * state.step_size)


@inlined
def learn_as_stan(chain: ChainState) -> None:
    """The window's variances, drawn a little toward a fixed one, whatever the target's units."""
    draws, inverse_mass = chain.state.window_draws, chain.metric.inverse_mass
    trust = draws / (draws + PRIOR_DRAWS)
    for i in range(inverse_mass.shape[1]):
        variance = chain.windows.scatter[0, i] / (draws - 1)
        inverse_mass[0, i] = trust * variance + (1.0 - trust) * _PRIOR_VARIANCE
