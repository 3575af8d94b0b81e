"""One random-walk transition, and how warm-up learns the walk's scale and shape."""

import math
from typing import Any

from numpy.random import Generator

from samplers.core.batch import draw_noise, keep, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_adaptation import PRIOR_DRAWS, close_window
from samplers.core.mass_matrix import multiply
from samplers.core.metropolis import decide, finite_or_zero_density
from samplers.core.recorder import note
from samplers.core.records import (
    COUNTS,
    Array,
    Batch,
    ChainState,
    Density,
    Event,
    Points,
    record,
    zeros,
)
from samplers.core.warmup import (
    ADAPTATION,
    SHRINKAGE,
    AdaptiveStepper,
    learn_from_draw,
    restart_averaging,
)

STATE = record(COUNTS, ADAPTATION, skip_metropolis="?")
# A random walk's acceptances are nearly 0 or 1. Once its scale is roughly known, a larger γ keeps
# that noise out of σ.
_WALK_SHRINKAGE = 0.5


@inlined
def transition(
    density: Density, chain: ChainState, path: Points, batch: Batch, uniform: float
) -> tuple[bool, float]:
    note(batch, Event.START, 0)

    proposal = path.position[1]
    multiply(chain.metric.factor, batch.noise, proposal)
    for i in range(len(proposal)):
        proposal[i] = chain.position[i] + chain.state.step_size * proposal[i]
    path.log_density[1] = finite_or_zero_density(density.function(proposal, density.params))
    chain.state.spent += 1
    note(batch, Event.PROPOSE, 1)

    # The proposal is symmetric, so q(x | y) / q(y | x) = 1 and only the densities remain.
    log_ratio = path.log_density[1] - chain.state.log_density
    return decide(batch, 1, log_ratio, uniform, chain.state.skip_metropolis)


def advance(
    log_value: Any, params: Array, chain: ChainState, path: Points, batch: Batch, rng: Generator
) -> None:
    density, state = Density(params, log_value), chain.state
    while wants_more(chain, batch):
        accepted, probability = transition(density, chain, path, batch, draw_noise(batch, rng))
        draw = keep(chain, path, batch, 1 if accepted else 0)
        draw.accepted, draw.acceptance, draw.step_size = accepted, probability, state.step_size
        if learn_from_draw(chain, probability, _WALK_SHRINKAGE if state.window else SHRINKAGE):
            learn_proposal(chain)
            close_window(chain)
            state.step_size = best_walk_scale(len(chain.position))
            restart_averaging(state, state.step_size)


@inlined
def learn_proposal(chain: ChainState) -> None:
    """A random walk needs some 3D steps for one effective draw, so its window is worth little.
    It is averaged with the covariance for which the present proposal would be the best one."""
    covariance, draws = chain.metric.inverse_mass, chain.state.window_draws
    dim = covariance.shape[1]
    trust = draws / (draws + 3 * dim * PRIOR_DRAWS)
    implied = (math.exp(chain.state.mean_log_step) / best_walk_scale(dim)) ** 2
    for row in range(len(covariance)):
        for i in range(dim):
            seen = chain.windows.scatter[row, i] / (draws - 1)
            covariance[row, i] = trust * seen + (1.0 - trust) * implied * covariance[row, i]


@inlined
def best_walk_scale(dim: int) -> float:
    """The best σ for a random walk on a normal whose shape it knows."""
    return 2.38 / math.sqrt(dim)


class MhStepper(AdaptiveStepper):
    advance = advance

    def new_chain(self) -> ChainState:
        aim, skips = 0.234 + 0.23 / self.dim, self.tuning.skip_metropolis
        return self.chain_with(STATE, target_acceptance=aim, skip_metropolis=skips)

    def new_path(self) -> Points:
        return Points(zeros(2, self.dim), zeros(2))
