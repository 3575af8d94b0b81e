"""Metropolis–Hastings with a Gaussian random walk."""

from typing import Any

from numpy.random import Generator

from samplers.core.batch import advance_signature, draw_noise, keep, wants_more
from samplers.core.jit import LOG_VALUE, inlined, kernel
from samplers.core.mass_matrix import multiply
from samplers.core.metropolis import decide, finite_or_zero_density
from samplers.core.recorder import note
from samplers.core.records import Array, Batch, Chain, Density, Kind, Outcome, Path, Stop
from samplers.core.warmup import adapt


@inlined
def transition(density: Density, chain: Chain, path: Path, batch: Batch, uniform: float) -> Outcome:
    note(batch, Kind.START, 0)

    proposal = path.position[1]
    multiply(chain.metric.factor, batch.noise, proposal)
    for i in range(len(proposal)):
        proposal[i] = chain.position[i] + chain.state.step_size * proposal[i]
    path.log_density[1] = finite_or_zero_density(density.function(proposal, density.params))
    chain.state.spent += 1
    note(batch, Kind.PROPOSE, 1)

    # The proposal is symmetric, so q(x | y) / q(y | x) = 1 and only the densities remain.
    log_ratio = path.log_density[1] - chain.state.log_density
    accepted, probability = decide(batch, 1, log_ratio, uniform, chain.tuning.skip_metropolis)
    return Outcome(1 if accepted else 0, probability, 0, Stop.NONE.value)


@kernel(advance_signature(LOG_VALUE))
def advance(
    log_value: Any, params: Array, chain: Chain, path: Path, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_value)
    while wants_more(chain, batch):
        outcome = transition(density, chain, path, batch, draw_noise(batch, rng))
        keep(chain, path, batch, outcome)
        adapt(chain, outcome.acceptance)
