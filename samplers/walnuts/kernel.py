"""A macro step that refines itself, as the leaf of NUTS's tree."""

import math
from collections import namedtuple
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.random import Generator

from samplers.core.batch import draw_noise, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy, dot, to_velocity
from samplers.core.metropolis import probability_of
from samplers.core.recorder import note
from samplers.core.records import (
    Array,
    Batch,
    ChainState,
    Density,
    Event,
    Metric,
    Record,
    filled,
    record,
    zeros,
)
from samplers.dynamics.leapfrog import Path, leapfrog, new_path
from samplers.dynamics.spans import Span
from samplers.dynamics.tree import Growth, StopReason
from samplers.dynamics.warmup import DYNAMICS, HamiltonianStepper, keep_and_adapt, search_step_size
from samplers.nuts.kernel import TREE, describe_tree, sum_momenta, transition
from samplers.walnuts import Refining

_OWN = {"max_depth": "i8", "max_halvings": "i8", "max_error": "f8", "skip_reverse_check": "?"}
STATE = record(DYNAMICS, TREE, _OWN)
_SHOWN_LEVEL = 6  # a finer attempt leaves only 2⁶ of its positions on the trail
_TRAIL_NUMBERS = 1 << 19  # attempts that find the trail full are still recorded, but not drawn

# Inlined into the tree, the rarer work would take many times as long to compile.
_apart = register_jitable(error_model="numpy", _nrt=False)

# `trial` is the position, momentum, velocity and gradient of the attempt in hand. `trail` holds the
# attempts' positions, in `used.rows` of the `used.room` that it has while the recorder is on.
MicroPath = namedtuple("MicroPath", [*Path._fields, "trial", "trail", "used"])  # type: ignore[misc]


@inlined
def macro_step(
    density: Density, chain: ChainState, path: Any, batch: Batch, index: int, first_energy: float
) -> tuple[Span, StopReason, float]:
    """As NUTS's `make_leaf`. The acceptance is that of the whole step, as a refined one always
    looks good."""
    inner, stop = index - 1 if index > 0 else index + 1, StopReason.NONE
    leapfrog(density, chain, path, inner, index)
    error = path.energy[index] - path.energy[inner]
    if abs(error) <= chain.state.max_error:
        weight = first_energy - path.energy[index]
        note(batch, Event.LEAPFROG, index, (0, 0), weight, products=(error, 0.0))
    else:
        stop = refine(density, chain.state, chain.metric, path, batch, inner, index)
    sum_momenta(path, inner, index)
    span = Span(index, index, index, first_energy - path.energy[index])
    return span, stop, probability_of(-abs(error))


@_apart
def refine(
    density: Density, state: Record, metric: Metric, path: Any, batch: Batch, inner: int, index: int
) -> StopReason:
    """Make state `index` again, in ever more steps, and then check the way back."""
    step, error = (index - inner) * state.step_size, path.energy[index] - path.energy[inner]
    used, row = path.used, path.used.rows
    halvings: Any = np.int64(0)  # a literal 0 would compile `attempt` twice
    _leave_mark(path.trail, used, path.position[index])
    while not abs(error) <= state.max_error and halvings < state.max_halvings:
        note(batch, Refining.GHOST, index, (row, used.rows), products=(error, 0.0), other=halvings)
        halvings, row = halvings + 1, used.rows
        ends = attempt(density, state, metric, path, inner, step, halvings)
        path.log_density[index], path.energy[index] = ends
        error = path.energy[index] - path.energy[inner]
    for i in range(path.trial.shape[1] if halvings else 0):
        path.position[index, i], path.momentum[index, i] = path.trial[0, i], path.trial[1, i]
        path.velocity[index, i], path.gradient[index, i] = path.trial[2, i], path.trial[3, i]

    weight, fails = path.energy[0] - path.energy[index], not abs(error) <= state.max_error
    rows, errors = (row, used.rows), (error, 0.0)
    note(batch, Event.LEAPFROG, index, rows, weight, fails, products=errors, other=halvings)
    if fails:
        return StopReason.DIVERGENCE

    for fewer in range(0 if state.skip_reverse_check else halvings):
        row = used.rows  # negating the step is the same as negating the momentum
        error = attempt(density, state, metric, path, index, -step, fewer)[1] - path.energy[index]
        passes, rows, errors = abs(error) <= state.max_error, (row, used.rows), (error, 0.0)
        note(batch, Refining.REVERSE, index, rows, math.nan, passes, products=errors, other=fewer)
        if passes:
            note(batch, Growth.HALT, index, other=halvings)
            return StopReason.IRREVERSIBLE
    return StopReason.NONE


@_apart
def attempt(
    density: Density, state: Record, metric: Metric, path: Any, old: int, step: float, halvings: int
) -> tuple[float, float]:
    """Cross `step` from state `old` in equal micro steps, into `path.trial`. Return the log
    density and the energy at the end. One that leaves the support fails there."""
    position, momentum = path.trial[0], path.trial[1]
    velocity, gradient = path.trial[2], path.trial[3]
    count, unshown = 1 << halvings, (1 << max(halvings - _SHOWN_LEVEL, 0)) - 1
    micro, log_density = step / count, 0.0
    for i in range(len(position)):
        position[i] = path.position[old, i]
        momentum[i] = path.momentum[old, i] + micro / 2 * path.gradient[old, i]
    for taken in range(1, count + 1):
        to_velocity(metric, momentum, velocity)
        for i in range(len(position)):
            position[i] += micro * velocity[i]
        log_density = density.function(position, density.params, gradient)
        state.spent += 1
        if not taken & unshown:
            _leave_mark(path.trail, path.used, position)
        if not math.isfinite(log_density):
            return log_density, math.inf
        kick = micro if taken < count else micro / 2  # two half kicks in a row are one
        for i in range(len(momentum)):
            momentum[i] += kick * gradient[i]
    to_velocity(metric, momentum, velocity)
    energy = 0.5 * dot(momentum, velocity) - log_density
    return log_density, energy if math.isfinite(energy) else math.inf


@inlined
def _leave_mark(trail: Array, used: Record, position: Array) -> None:
    if used.rows < used.room:
        copy(position, trail[used.rows])
        used.rows += 1


def advance(
    log_density: Any, params: Array, chain: ChainState, path: Any, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_density)
    path.used.room = len(path.trail) if len(batch.events) else 0
    while wants_more(chain, batch):
        search_step_size(density, chain, path, batch, rng)
        u = draw_noise(batch, rng)
        chosen, acceptance, depth, stop = transition(
            macro_step, density, chain, path, batch, u, rng
        )
        describe_tree(keep_and_adapt(chain, path, batch, chosen, acceptance), depth, stop)


class WalnutsStepper(HamiltonianStepper):
    advance = advance

    def new_chain(self) -> ChainState:
        return self.chain_with(STATE, **self.tuning.model_dump(include=set(_OWN)))

    def new_path(self) -> Any:
        states, trial = new_path(2**self.tuning.max_depth, self.dim), zeros(4, self.dim)
        trail = zeros(min(_TRAIL_NUMBERS // self.dim, 1 << 14), self.dim)
        return MicroPath._make([*states, trial, trail, filled(record(rows="i8", room="i8"))])
