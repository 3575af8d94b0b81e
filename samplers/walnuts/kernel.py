"""A macro step that refines itself, as the leaf of NUTS's tree."""

import math
from collections import namedtuple
from typing import Any

from numpy.random import Generator

from samplers.core.batch import wants_more
from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy, dot, to_velocity
from samplers.core.metropolis import probability_of
from samplers.core.recorder import note
from samplers.core.records import Array, Batch, ChainState, Density, Event, filled, record, zeros
from samplers.dynamics.leapfrog import Path, add_scaled, leapfrog, measure_energy, new_path
from samplers.dynamics.spans import Span
from samplers.dynamics.tree import Growth, StopReason
from samplers.dynamics.warmup import DYNAMICS, HamiltonianStepper
from samplers.nuts.kernel import draw_once, sum_momenta
from samplers.walnuts import Refining

_OWN = {"max_depth": "i8", "max_halvings": "i8", "max_error": "f8", "skip_reverse_check": "?"}
STATE = record(DYNAMICS, _OWN, has_slice="?")
_SHOWN_LEVEL = 6  # a finer attempt leaves only 2⁶ of its positions on the trail
_TRAIL_NUMBERS = 1 << 19  # attempts that find the trail full are still recorded, but not drawn

# `trial` is the position, momentum, velocity and gradient of the attempt in hand. `trail` holds the
# attempts' positions while the recorder is on, and `used.rows` says how many.
MicroPath = namedtuple("MicroPath", [*Path._fields, "trial", "trail", "used"])  # type: ignore[misc]


@inlined
def macro_step(
    density: Density, chain: ChainState, path: Any, batch: Batch, index: int, first_energy: float
) -> tuple[Span, StopReason, float]:
    """As NUTS's `make_leaf`. The acceptance is that of the whole step, as a refined one always
    looks good."""
    state, inner = chain.state, index - 1 if index > 0 else index + 1
    step, halvings, row = (index - inner) * state.step_size, 0, path.used.rows
    leapfrog(density, chain, path, inner, index)
    _leave_mark(path, batch, path.position[index])
    error = path.energy[index] - path.energy[inner]
    acceptance = probability_of(-abs(error))
    while not abs(error) <= state.max_error and halvings < state.max_halvings:
        rows = (row, path.used.rows)
        note(batch, Refining.GHOST, index, rows, products=(error, 0.0), other=halvings)
        halvings, row = halvings + 1, path.used.rows
        path.log_density[index], error = attempt(density, chain, path, batch, inner, step, halvings)
    if halvings:
        copy(path.trial[0], path.position[index])
        copy(path.trial[1], path.momentum[index])
        copy(path.trial[3], path.gradient[index])
        measure_energy(chain, path, index)
    sum_momenta(path, inner, index)

    log_weight, is_divergent = first_energy - path.energy[index], not abs(error) <= state.max_error
    rows, span = (row, path.used.rows), Span(index, index, index, log_weight)
    errors = (error, 0.0)
    note(
        batch,
        Event.LEAPFROG,
        index,
        rows,
        log_weight,
        is_divergent,
        products=errors,
        other=halvings,
    )
    if is_divergent:
        state.likely_end = 0  # it may have been this state, which warm-up must not learn from
        return span, StopReason.DIVERGENCE, acceptance
    if not (
        state.skip_reverse_check or reverses(density, chain, path, batch, index, step, halvings)
    ):
        note(batch, Growth.HALT, index, other=halvings)
        return span, StopReason.IRREVERSIBLE, acceptance
    return span, StopReason.NONE, acceptance


@inlined
def reverses(
    density: Density,
    chain: ChainState,
    path: Any,
    batch: Batch,
    index: int,
    step: float,
    halvings: int,
) -> bool:
    """Whether the way back would halve as often. Negating the step is negating the momentum."""
    for fewer in range(halvings):
        row = path.used.rows
        _, error = attempt(density, chain, path, batch, index, -step, fewer)
        passes, rows = abs(error) <= chain.state.max_error, (row, path.used.rows)
        note(
            batch, Refining.REVERSE, index, rows, outcome=passes, products=(error, 0.0), other=fewer
        )
        if passes:
            return False
    return True


@inlined
def attempt(
    density: Density,
    chain: ChainState,
    path: Any,
    batch: Batch,
    start: int,
    step: float,
    halvings: int,
) -> tuple[float, float]:
    """Cross `step` from state `start` in equal micro steps, into `path.trial`. Return the log
    density at the end and the change in energy. One that leaves the support fails there."""
    position, momentum = path.trial[0], path.trial[1]
    velocity, gradient = path.trial[2], path.trial[3]
    count, unshown = 1 << halvings, (1 << max(halvings - _SHOWN_LEVEL, 0)) - 1
    micro, log_density = step / count, 0.0
    copy(path.position[start], position)
    add_scaled(path.momentum[start], micro / 2, path.gradient[start], momentum)
    for taken in range(1, count + 1):
        to_velocity(chain.metric, momentum, velocity)
        for i in range(len(position)):
            position[i] += micro * velocity[i]
        log_density = density.function(position, density.params, gradient)
        chain.state.spent += 1
        if not taken & unshown:
            _leave_mark(path, batch, position)
        if not math.isfinite(log_density):
            return log_density, math.inf
        kick = micro if taken < count else micro / 2  # two half kicks in a row are one
        for i in range(len(momentum)):
            momentum[i] += kick * gradient[i]
    to_velocity(chain.metric, momentum, velocity)
    error = 0.5 * dot(momentum, velocity) - log_density - path.energy[start]
    return log_density, error if math.isfinite(error) else math.inf


@inlined
def _leave_mark(path: Any, batch: Batch, position: Array) -> None:
    if len(batch.events) and path.used.rows < len(path.trail):
        copy(position, path.trail[path.used.rows])
        path.used.rows += 1


def advance(
    log_density: Any, params: Array, chain: ChainState, path: Any, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_density)
    while wants_more(chain, batch):
        draw_once(macro_step, density, chain, path, batch, rng)


class WalnutsStepper(HamiltonianStepper):
    advance, guards_step = advance, False

    def new_chain(self) -> ChainState:
        return self.chain_with(STATE, **self.tuning.model_dump(include=set(_OWN)))

    def new_path(self) -> Any:
        states, trial = new_path(2**self.tuning.max_depth, self.dim), zeros(4, self.dim)
        trail = zeros(min(_TRAIL_NUMBERS // self.dim, 1 << 14), self.dim)
        return MicroPath._make([*states, trial, trail, filled(record(rows="i8"))])
