"""What a transition would have done from another start, momentum or step size."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from samplers.core.records import Array, Kind, Metric
from samplers.recording import Recording

if TYPE_CHECKING:
    from samplers.core.stepper import Runner


class WhatIf(NamedTuple):
    """In the sampled space. For MH the velocity is the proposal's offset divided by σ."""

    position: tuple[float, ...]
    velocity: tuple[float, ...]
    step_size: float
    uniform: float  # for the Metropolis test, or for the slice level

    @classmethod
    def like(cls, recording: Recording) -> "WhatIf":
        """The choices that `recording` really made."""
        path, step_size = recording.path, float(recording.draw.step_size)
        if len(recording.of_kind(Kind.PROPOSE)):
            velocity = (path.position[1] - path.position[0]) / step_size
        else:
            velocity = path.velocity[0]
        tests = recording.of_kind(Kind.ACCEPT)
        level = recording.events[0]["weight"]
        uniform = tests[0]["uniform"] if len(tests) else -math.expm1(path.energy[0] - level)
        return cls(tuple(path.position[0]), tuple(velocity), step_size, float(uniform))


def preview(runner: "Runner", what_if: WhatIf) -> Recording:
    """Record the changed transition. `runner` must be a spare one, about to make the real one."""
    dim, state = len(what_if.position), runner.chain.state
    runner.move_to(np.array(what_if.position))
    state.step_size = what_if.step_size
    # Use up the random numbers that the real transition did, so that its coin tosses recur.
    if state.needs_search:
        state.needs_search = False
        runner.rng.standard_normal(dim)
    if runner.tuning.max_depth:
        runner.rng.standard_normal(dim)
        runner.rng.random()
    noise = _noise_for(runner.chain.metric, np.array(what_if.velocity))
    return runner.record(np.array([[*noise, what_if.uniform]]))


def _noise_for(metric: Metric, velocity: Array) -> Array:
    """With M⁻¹ = LLᵀ and p = L⁻ᵀz, the velocity M⁻¹p is Lz."""
    factor = metric.factor
    if len(factor) == 1:
        return velocity / factor[0]
    return np.linalg.solve(factor, velocity).astype(float)
