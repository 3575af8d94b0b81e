"""How a Hamiltonian sampler keeps a draw, and what its warm-up learns from it."""

import math

import numpy as np
from numpy.random import Generator

from samplers.core.batch import keep
from samplers.core.jit import inlined
from samplers.core.mass_adaptation import PRIOR_DRAWS, SHORTEST_CLOSING, close_window
from samplers.core.mass_matrix import copy
from samplers.core.records import COUNTS, Batch, ChainState, Density, Record
from samplers.core.warmup import (
    ADAPTATION,
    SHRINKAGE,
    AdaptiveStepper,
    learn_from_draw,
    restart_averaging,
)
from samplers.dynamics.auto.steering import STEERING, keep_visit, steer
from samplers.dynamics.leapfrog import Path, leapfrog, start_path
from samplers.dynamics.stan_warmup import learn_as_stan, search_as_stan

# Part of a state record.
DYNAMICS = COUNTS | ADAPTATION | STEERING | dict.fromkeys(("needs_search", "as_stan", "euler"), "?")
_SEARCH_ACCEPTANCE, _SEARCH_TRIES = 0.8, 128
_WIDEST = 10.0  # M⁻¹ over the variance that a window saw


class HamiltonianStepper(AdaptiveStepper):
    def chain_with(self, layout: np.dtype[np.void], **values: float) -> ChainState:
        aim, adapts = self.tuning.target_acceptance, self.tuning.adapts
        values["as_stan"] = self.tuning.metric_in_use == "stan"
        return super().chain_with(layout, target_acceptance=aim, needs_search=adapts, **values)


@inlined
def search_step_size(
    density: Density, chain: ChainState, path: Path, batch: Batch, rng: Generator
) -> None:
    """If due, double or halve ε until the acceptance of a single step crosses 0.8."""
    state = chain.state
    if not state.needs_search:
        return
    state.needs_search = False
    for i in range(len(batch.noise)):
        batch.noise[i] = rng.standard_normal()
    if len(batch.script):  # a preview keeps the step that it was given
        return
    if state.as_stan:
        search_as_stan(density, chain, path, batch, rng)
        return
    start_path(chain, path, batch.noise)
    growing = False
    for attempt in range(_SEARCH_TRIES):
        leapfrog(density, chain, path, 0, 1)
        is_easy = path.energy[0] - path.energy[1] > math.log(_SEARCH_ACCEPTANCE)
        if attempt > 0 and is_easy != growing:
            break
        growing = is_easy
        state.step_size *= 2.0 if growing else 0.5
    state.stiffness = 0.0
    has_time = state.adapt_until - state.iteration >= SHORTEST_CLOSING
    restart_averaging(state, (10.0 if has_time else 1.0) * state.step_size)


@inlined
def keep_and_adapt(
    chain: ChainState, path: Path, batch: Batch, chosen: int, acceptance: float
) -> Record:
    if chosen != 0:
        copy(path.gradient[chosen], chain.gradient)
    draw = keep(chain, path, batch, chosen)
    draw.acceptance, draw.step_size = acceptance, chain.state.step_size
    draw.energy = path.energy[chosen]
    if chain.state.is_learning:
        keep_visit(chain, draw)
        steer(chain.state, acceptance)
    elif learn_from_draw(chain, acceptance, SHRINKAGE):
        if chain.state.as_stan:
            learn_as_stan(chain)
        else:
            learn_inverse_mass(chain)
        close_window(chain)
        chain.state.needs_search = True
    return draw


@inlined
def learn_inverse_mass(chain: ChainState) -> None:
    """Every rule here is free of the target's units."""
    windows, inverse_mass = chain.windows, chain.metric.inverse_mass
    draws, is_dense = chain.state.window_draws, len(inverse_mass) > 1
    # Shrinking the correlations keeps a dense M⁻¹ positive definite however few the draws.
    shrink = draws / (draws + PRIOR_DRAWS)
    for i in range(inverse_mass.shape[1]):
        row = i if is_dense else 0
        variance = windows.scatter[row, i] / (draws - 1)
        if is_dense:
            for j in range(len(inverse_mass)):
                if j != i:
                    inverse_mass[i, j] = shrink * windows.scatter[i, j] / (draws - 1)
        elif windows.gradient_scatter[i] > 0.0:
            # √(Var q / Var ∇log π̃) is exact for independent normals after two draws. It is capped
            # because the gradient does not see a wall, such as the edge of a truncated density.
            ratio = math.sqrt(windows.scatter[0, i] / windows.gradient_scatter[i])
            variance = min(ratio, _WIDEST * variance)
        if variance != 0.0:  # a window that never moved teaches nothing
            inverse_mass[row, i] = variance
