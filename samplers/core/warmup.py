"""Learning the step size by dual averaging, and calling on the metric's windows."""

import math

from numpy.random import Generator

from samplers.core.jit import inlined
from samplers.core.mass_adaptation import SHORTEST_CLOSING, best_walk_scale, observe
from samplers.core.records import Batch, Chain, Density, Failure, Path, Record
from samplers.dynamics.leapfrog import leapfrog, start_path

_SHRINKAGE, _DELAY, _DECAY = 0.05, 10.0, 0.75  # Hoffman and Gelman's γ, t₀ and κ
# A random walk's acceptances are nearly 0 or 1. Once its scale is roughly known, a larger γ keeps
# that noise out of σ.
_WALK_SHRINKAGE = 0.5
_SEARCH_ACCEPTANCE, _SEARCH_TRIES = 0.8, 128
_SMALLEST_STEP = 1e-100
_IMPROPER_STEP = 1e30  # only a flat density goes on accepting steps as long as this


@inlined
def search_step_size(
    density: Density, chain: Chain, path: Path, batch: Batch, rng: Generator
) -> None:
    """If due, double or halve ε until the acceptance of a single step crosses 0.8."""
    state = chain.state
    if not state.needs_search:
        return
    state.needs_search = False
    for i in range(len(batch.noise)):
        batch.noise[i] = rng.standard_normal()
    start_path(chain, path, batch.noise)
    growing = False
    for attempt in range(_SEARCH_TRIES):
        leapfrog(density, chain, path, 0, 1)
        is_easy = path.energy[0] - path.energy[1] > math.log(_SEARCH_ACCEPTANCE)
        if attempt > 0 and is_easy != growing:
            break
        growing = is_easy
        state.step_size *= 2.0 if growing else 0.5
    has_time = chain.tuning.adapt_until - state.iteration >= SHORTEST_CLOSING
    restart_averaging(state, (10.0 if has_time else 1.0) * state.step_size)


@inlined
def restart_averaging(state: Record, anchor: float) -> None:
    state.anchor = math.log(anchor)
    state.updates, state.mean_error, state.mean_log_step = 0, 0.0, 0.0


@inlined
def update_step_size(state: Record, error: float, shrinkage: float) -> None:
    """One step of dual averaging, where `error` is the wanted acceptance less the one seen."""
    state.updates += 1
    state.mean_error += (error - state.mean_error) / (state.updates + _DELAY)
    log_step = state.anchor - state.mean_error * math.sqrt(state.updates) / shrinkage
    log_step = max(log_step, math.log(_SMALLEST_STEP))
    state.mean_log_step += (log_step - state.mean_log_step) * state.updates**-_DECAY
    state.step_size = math.exp(log_step)


@inlined
def adapt(chain: Chain, acceptance: float) -> None:
    """Learn from the draw just made, if it is part of an adaptive warm-up."""
    state, tuning = chain.state, chain.tuning
    if state.iteration > tuning.adapt_until:
        return
    shrinkage = _SHRINKAGE if tuning.uses_gradient or state.window == 0 else _WALK_SHRINKAGE
    update_step_size(state, tuning.target_acceptance - acceptance, shrinkage)
    if state.step_size > _IMPROPER_STEP:
        state.failure = Failure.IMPROPER.value
    if state.iteration == tuning.adapt_until:
        state.step_size = math.exp(state.mean_log_step)
    elif observe(chain):
        if tuning.uses_gradient:
            state.needs_search = True
        else:
            state.step_size = best_walk_scale(len(chain.position))
            restart_averaging(state, state.step_size)
