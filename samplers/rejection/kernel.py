"""Rejection sampling: draw y from g, and accept it with probability f(y) / (M·g(y)).

The envelope g is a normal or a Student t. It stands at `chain.centre`, and has the metric's shape.
"""

import math
from typing import Any

from numpy.random import Generator

from samplers.core.batch import advance_signature, draw_noise, keep, wants_more
from samplers.core.jit import LOG_VALUE, inlined, kernel
from samplers.core.mass_matrix import dot, multiply
from samplers.core.metropolis import decide, finite_or_zero_density
from samplers.core.recorder import note
from samplers.core.records import (
    KEPT_PROPOSALS,
    PROPOSAL_BUDGET,
    PROPOSED_NUMBERS,
    Array,
    Batch,
    Chain,
    Density,
    Failure,
    Kind,
    Outcome,
    Path,
    Stop,
)

_ROUNDING = 1e-9  # a bound that f touches is not violated


@inlined
def propose(chain: Chain, noise: Array, rng: Generator, out: Array) -> float:
    """Turn `noise` into a draw from g, and return log M·g there."""
    dof, radius_squared = chain.tuning.envelope_dof, dot(noise, noise)
    if math.isinf(dof):
        stretch, fall = 1.0, radius_squared / 2
    else:
        chi_squared = rng.chisquare(dof)
        stretch = math.sqrt(dof / chi_squared)
        fall = (dof + len(out)) / 2 * math.log1p(radius_squared / chi_squared)
    multiply(chain.metric.factor, noise, out)
    for i in range(len(out)):
        out[i] = chain.centre[i] + stretch * out[i]
    return chain.tuning.envelope_log_peak - fall


@inlined
def attempt(density: Density, chain: Chain, path: Path, batch: Batch, rng: Generator) -> int:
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
    note(batch, Kind.PROPOSE, index, (0, state.spent), log_envelope)

    if log_density > log_envelope + _ROUNDING:
        state.violations += 1
    accepted, _ = decide(batch, index, log_density - log_envelope, uniform, False)
    return index if accepted else 0


@kernel(advance_signature(LOG_VALUE))
def advance(
    log_value: Any, params: Array, chain: Chain, path: Path, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_value)
    budget = min(PROPOSAL_BUDGET, PROPOSED_NUMBERS // len(chain.position))
    while wants_more(chain, batch):
        violations = chain.state.violations
        accepted = attempt(density, chain, path, batch, rng)
        if accepted:
            stop = Stop.VIOLATION.value if chain.state.violations > violations else Stop.NONE.value
            keep(chain, path, batch, Outcome(accepted, 1 / chain.state.spent, 0, stop))
        elif chain.state.spent >= budget:
            chain.state.failure = Failure.HOPELESS.value
