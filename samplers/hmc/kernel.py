"""Hamiltonian Monte Carlo: L leapfrog steps, then a Metropolis test."""

import math
from typing import Any

from numpy.random import Generator

from samplers.core.batch import advance_signature, draw_noise, keep, wants_more
from samplers.core.jit import LOG_DENSITY, inlined, kernel
from samplers.core.metropolis import decide
from samplers.core.recorder import note
from samplers.core.records import (
    DIVERGENCE,
    Array,
    Batch,
    Chain,
    Density,
    Kind,
    Outcome,
    Path,
    Stop,
)
from samplers.core.warmup import adapt, search_step_size
from samplers.dynamics.leapfrog import leapfrog, start_path


@inlined
def transition(
    density: Density, chain: Chain, path: Path, batch: Batch, steps: int, uniform: float
) -> Outcome:
    start_path(chain, path, batch.noise)
    note(batch, Kind.START, 0, (0, steps), path.energy[0])

    for index in range(1, steps + 1):
        leapfrog(density, chain, path, index - 1, index)
        log_ratio = path.energy[0] - path.energy[index]
        is_divergent = not log_ratio >= -DIVERGENCE
        note(batch, Kind.LEAPFROG, index, (0, steps), log_ratio, is_divergent)
        if is_divergent:
            decide(batch, index, -math.inf, uniform, False)
            return Outcome(0, 0.0, 0, Stop.DIVERGENCE.value)

    accepted, probability = decide(batch, steps, log_ratio, uniform, chain.tuning.skip_metropolis)
    return Outcome(steps if accepted else 0, probability, 0, Stop.NONE.value)


@kernel(advance_signature(LOG_DENSITY))
def advance(
    log_density: Any, params: Array, chain: Chain, path: Path, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_density)
    while wants_more(chain, batch):
        search_step_size(density, chain, path, batch, rng)
        steps = chain.tuning.steps
        if chain.tuning.jitter:  # so that an adapted ε cannot make every path a full orbit
            steps = 1 + int(rng.random() * steps)
        outcome = transition(density, chain, path, batch, steps, draw_noise(batch, rng))
        keep(chain, path, batch, outcome)
        adapt(chain, outcome.acceptance)
