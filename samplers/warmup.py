"""Learning the step size by dual averaging, and calling on the metric's windows."""

import math

from numpy.random import Generator

from samplers.jit import inlined
from samplers.leapfrog import leapfrog, start_path
from samplers.records import Batch, Chain, Density, Failure, Path, Record
from samplers.windows import observe

_SHRINKAGE, _DELAY, _DECAY = 0.05, 10.0, 0.75  # Hoffman and Gelman's γ, t₀ and κ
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
    restart_averaging(state, 10.0 * state.step_size)


@inlined
def restart_averaging(state: Record, anchor: float) -> None:
    state.anchor = math.log(anchor)
    state.updates, state.mean_error, state.mean_log_step = 0, 0.0, 0.0


@inlined
def update_step_size(state: Record, error: float) -> None:
    """One step of dual averaging, where `error` is the wanted acceptance less the one seen."""
    state.updates += 1
    state.mean_error += (error - state.mean_error) / (state.updates + _DELAY)
    log_step = state.anchor - state.mean_error * math.sqrt(state.updates) / _SHRINKAGE
    log_step = max(log_step, math.log(_SMALLEST_STEP))
    state.mean_log_step += (log_step - state.mean_log_step) * state.updates**-_DECAY
    state.step_size = math.exp(log_step)


@inlined
def adapt(chain: Chain, acceptance: float) -> None:
    """Learn from the draw just made, if it is part of an adaptive warm-up."""
    state, tuning = chain.state, chain.tuning
    if state.iteration > tuning.adapt_until:
        return
    update_step_size(state, tuning.target_acceptance - acceptance)
    if state.step_size > _IMPROPER_STEP:
        state.failure = Failure.IMPROPER.value
    if state.iteration == tuning.adapt_until:
        state.step_size = math.exp(state.mean_log_step)
    elif observe(chain):
        if tuning.uses_gradient:
            state.needs_search = True
        else:  # the best scale for a random walk that has a normal's own shape
            state.step_size = 2.38 / math.sqrt(len(chain.position))
            restart_averaging(state, state.step_size)
