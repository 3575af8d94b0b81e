"""Rejection sampling: draw y from g, and accept it with probability f(y) / (M·g(y)).

The envelope g is a normal or a Student t. A PROPOSE event's `weight` is log M·g.
"""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from samplers.core.batch import draw_noise, keep, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_matrix import dot, multiply
from samplers.core.metropolis import decide, finite_or_zero_density
from samplers.core.recorder import note
from samplers.core.records import (
    COUNTS,
    Array,
    Batch,
    Density,
    Event,
    Points,
    Record,
    filled,
    record,
    zeros,
)
from samplers.core.stepper import KernelStepper
from samplers.rejection import KEPT_PROPOSALS, ROUNDING

PROPOSAL_BUDGET = 1_000_000  # rejections in a row after which a run is hopeless
PROPOSED_NUMBERS = 100_000_000  # the same, in proposals times dimensions
STATE = record(COUNTS, dof="f8", log_peak="f8", is_violated="?")


class Proposer(NamedTuple):
    state: Record
    position: Array
    centre: Array
    factor: Array


@inlined
def propose(chain: Proposer, noise: Array, rng: Generator, out: Array) -> float:
    """Turn `noise` into a draw from g, and return log M·g there."""
    dof, radius_squared = chain.state.dof, dot(noise, noise)
    if math.isinf(dof):
        stretch, fall = 1.0, radius_squared / 2
    else:
        chi_squared = rng.chisquare(dof)
        stretch = math.sqrt(dof / chi_squared)
        fall = (dof + len(out)) / 2 * math.log1p(radius_squared / chi_squared)
    multiply(chain.factor, noise, out)
    for i in range(len(out)):
        out[i] = chain.centre[i] + stretch * out[i]
    return chain.state.log_peak - fall


@inlined
def attempt(density: Density, chain: Proposer, path: Points, batch: Batch, rng: Generator) -> int:
    """Try one proposal. Return its index in the path if it is accepted, and otherwise 0."""
    state = chain.state
    state.spent += 1
    index = min(state.spent, KEPT_PROPOSALS)
    if state.spent > KEPT_PROPOSALS and len(batch.events):
        batch.progress.events -= 2  # the newest proposal takes the last place in a recording

    uniform = draw_noise(batch, rng)
    log_envelope = propose(chain, batch.noise, rng, path.position[index])
    log_density = finite_or_zero_density(density.function(path.position[index], density.params))
    path.log_density[index] = log_density
    note(batch, Event.PROPOSE, index, (0, state.spent), log_envelope)

    state.is_violated = log_density > log_envelope + ROUNDING  # such a proposal is always accepted
    accepted, _ = decide(batch, index, log_density - log_envelope, uniform, False)
    return index if accepted else 0


def advance(
    log_value: Any, params: Array, chain: Proposer, path: Points, batch: Batch, rng: Generator
) -> None:
    density, state = Density(params, log_value), chain.state
    budget = min(PROPOSAL_BUDGET, PROPOSED_NUMBERS // len(chain.position))
    while wants_more(chain, batch):
        accepted = attempt(density, chain, path, batch, rng)
        if accepted:
            draw = keep(chain, path, batch, accepted)
            draw.proposals, draw.acceptance = draw.evaluations, 1 / draw.evaluations
            draw.violation = state.is_violated
        elif state.spent >= budget:
            state.failed = True


class RejectionStepper(KernelStepper):
    advance, fixed_parts = advance, ("centre", "factor")
    failure = (
        "Rejection sampling stopped: {state.spent:,} proposals in a row were rejected, so the "
        "envelope is far too loose. Use fewer dimensions, a tighter envelope or a Markov sampler."
    )

    def new_chain(self) -> Proposer:
        envelope = self.model.envelope
        assert envelope is not None
        log_peak = envelope.log_peak + math.log(self.tuning.envelope_scale)
        state = filled(STATE, dof=envelope.dof, log_peak=log_peak)
        return Proposer(state, zeros(self.dim), envelope.centre, envelope.factor)

    def new_path(self) -> Points:
        return Points(zeros(1 + KEPT_PROPOSALS, self.dim), zeros(1 + KEPT_PROPOSALS))
