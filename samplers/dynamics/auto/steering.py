"""The kernel's part in this warm-up: it keeps what each iteration saw, and steers ε."""

import math

from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy
from samplers.core.records import ChainState, Record

STEERING = {"is_learning": "?", "stiffness": "f8", "last_error": "f8"}
_GAIN, _DECAY, _SMALLEST_STEP, _LONGEST_STEP = 1.5, 0.75, 1e-100, 1e100


@inlined
def keep_visit(chain: ChainState, draw: Record) -> None:
    state, visits = chain.state, chain.visits
    kept = (state.iteration - 1) // visits.stride
    if kept * visits.stride == state.iteration - 1:
        copy(chain.position, visits.position[kept])
        copy(chain.gradient, visits.gradient[kept])
        visits.is_new[kept] = draw.moved
        seen = visits.paths[kept]
        seen.stiffness, seen.log_density = state.stiffness, draw.log_density
        seen.evaluations = draw.evaluations
    state.stiffness = 0.0


@inlined
def steer(state: Record, acceptance: float) -> None:
    """Robbins and Monro's rule, whose gain falls each time that the error changes sign. Dual
    averaging swings so widely that its mean step is accepted far more often than was asked."""
    error = acceptance - state.target_acceptance
    state.updates += error * state.last_error < 0.0
    state.last_error = error
    step = state.step_size * math.exp(_GAIN * error * (1.0 + state.updates / 2) ** -_DECAY)
    state.step_size = min(max(step, _SMALLEST_STEP), _LONGEST_STEP)
    state.window_draws += 1  # the later steps of a stage weigh more in its mean
    share = 2.0 / (state.window_draws + 1)
    state.mean_log_step += share * (math.log(state.step_size) - state.mean_log_step)
