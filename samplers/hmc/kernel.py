"""One HMC transition: L leapfrog steps, then a Metropolis test."""

import math
from typing import Any

from numpy.random import Generator

from samplers.core.batch import draw_noise, wants_more
from samplers.core.jit import inlined
from samplers.core.metropolis import decide
from samplers.core.recorder import note
from samplers.core.records import Array, Batch, ChainState, Density, Event, record
from samplers.dynamics.leapfrog import (
    DIVERGENCE,
    Path,
    new_path,
    start_path,
    unwatched_leapfrog,
    watch,
)
from samplers.dynamics.warmup import DYNAMICS, HamiltonianStepper, keep_and_adapt, search_step_size

STATE = record(DYNAMICS, steps="i8", jitter="?", skip_metropolis="?")


@inlined
def transition(
    density: Density, chain: ChainState, path: Path, batch: Batch, steps: int, uniform: float
) -> tuple[bool, float, bool]:
    """Whether the path's end is accepted, with what probability, and whether it diverged."""
    start_path(chain, path, batch.noise)
    note(batch, Event.START, 0, (0, steps), path.energy[0])

    for index in range(1, steps + 1):
        unwatched_leapfrog(density, chain, path, index - 1, index)
        log_ratio = path.energy[0] - path.energy[index]
        is_divergent = not log_ratio >= -DIVERGENCE
        note(batch, Event.LEAPFROG, index, (0, steps), log_ratio, is_divergent)
        if is_divergent:
            break
    for new in range(1, index + 1 if chain.state.is_learning else 0):
        watch(chain, path, new - 1, new)  # in the loop above, even the test would cost a quarter
    if is_divergent:
        decide(batch, index, -math.inf, uniform, False)
        return False, 0.0, True

    accepted, probability = decide(batch, steps, log_ratio, uniform, chain.state.skip_metropolis)
    return accepted, probability, False


def advance(
    log_density: Any, params: Array, chain: ChainState, path: Path, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_density)
    while wants_more(chain, batch):
        search_step_size(density, chain, path, batch, rng)
        steps = chain.state.steps
        if chain.state.jitter:  # so that an adapted ε cannot make every path a full orbit
            steps = 1 + int(rng.random() * steps)
        uniform = draw_noise(batch, rng)
        accepted, probability, diverged = transition(density, chain, path, batch, steps, uniform)
        draw = keep_and_adapt(chain, path, batch, steps if accepted else 0, probability)
        draw.accepted, draw.divergent = accepted, diverged


class HmcStepper(HamiltonianStepper):
    advance = advance

    def new_chain(self) -> ChainState:
        own = self.tuning.model_dump(include={"steps", "skip_metropolis", "euler"})
        return self.chain_with(STATE, jitter=self.tuning.adapts, **own)

    def new_path(self) -> Path:
        return new_path(1 + self.tuning.steps, self.dim)
