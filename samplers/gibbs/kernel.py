"""One sweep: of exact draws, or of slice steps (Neal's stepping out and shrinking) and widths."""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from samplers.core.batch import keep, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_adaptation import window_edges
from samplers.core.mass_matrix import copy
from samplers.core.metropolis import finite_or_zero_density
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
from samplers.errors import InputError
from samplers.gibbs import MOST_TRIES
from samplers.gibbs.events import CONDITION, Slicing

STATE = record(COUNTS, max_widths="i8", window="i8")
_MOVES_A_WIDTH = 3.0
Interval = tuple[float, float]


class Sweeper(NamedTuple):
    state: Record
    position: Array
    widths: Array
    edges: NDArray[np.int64]  # of warm-up's windows
    travel: Array  # each coordinate's absolute moves in the open window, summed
    history: Array  # the widths after each window
    precision: Array  # the target's, if its conditionals are drawn from; or else it has no rows


@inlined
def tell(
    batch: Batch,
    kind: IntEnum,
    index: int,
    axis: int,
    place: float,
    height: float,
    level: float,
    interval: Interval,
) -> None:
    note(batch, kind, index, (0, 0), height, height > level, (place, level), interval, axis)


@inlined
def height_at(density: Density, state: Record, point: Array, axis: int, place: float) -> float:
    point[axis] = place
    state.spent += 1
    return finite_or_zero_density(density.function(point, density.params))


@inlined
def step_out(
    density: Density,
    chain: Sweeper,
    point: Array,
    axis: int,
    level: float,
    batch: Batch,
    rng: Generator,
) -> Interval:
    """Place an interval at random over the coordinate's value, and grow it past the slice."""
    width, limit = chain.widths[axis], chain.state.max_widths
    left = point[axis] - rng.random() * width
    right = left + width
    to_left = int(limit * rng.random())
    steps = (to_left, limit - 1 - to_left)
    note(batch, Slicing.PLACE, 0, steps, products=(left, right), other=axis)
    for side in (-1, 1):
        for _ in range(steps[0] if side < 0 else steps[1]):
            end = left if side < 0 else right
            height = height_at(density, chain.state, point, axis, end)
            if height > level:
                left, right = (left - width, right) if side < 0 else (left, right + width)
            tell(batch, Slicing.STEP_OUT, side, axis, end, height, level, (left, right))
            if not height > level:
                break
    return left, right


@inlined
def update(
    density: Density, chain: Sweeper, path: Points, axis: int, batch: Batch, rng: Generator
) -> bool:
    """Move one coordinate of state 1. Say if a point of the slice was found."""
    point, here = path.position[1], path.log_density[1]
    value, level = point[axis], here - rng.standard_exponential()
    tell(batch, Slicing.LEVEL, 0, axis, value, here, level, (value, value))
    left, right = step_out(density, chain, point, axis, level, batch, rng)
    for _ in range(MOST_TRIES):
        place = left + rng.random() * (right - left)
        height = height_at(density, chain.state, point, axis, place)
        if height > level:
            path.log_density[1] = height
            tell(batch, Event.PROPOSE, 1, axis, place, height, level, (left, right))
            return True
        tell(batch, Slicing.MISS, 0, axis, place, height, level, (left, right))
        side = -1 if place < value else 1
        left, right = (place, right) if side < 0 else (left, place)
        tell(batch, Slicing.SHRINK, side, axis, place, height, level, (left, right))
    point[axis] = value
    tell(batch, Slicing.GIVE_UP, 0, axis, value, here, level, (left, right))
    return False


@inlined
def draw_exactly(chain: Sweeper, point: Array, axis: int, batch: Batch, rng: Generator) -> None:
    """With precision Q, the conditional has mean −Σⱼ Qᵢⱼθⱼ / Qᵢᵢ over j ≠ i, and variance 1 / Qᵢᵢ.
    It counts as one evaluation."""
    is_dense, mean = len(chain.precision) > 1, 0.0
    row = chain.precision[axis if is_dense else 0]
    for j in range(len(point) if is_dense else 0):
        if j != axis:
            mean -= row[j] * point[j] / row[axis]
    sd, noise = 1 / math.sqrt(row[axis]), rng.standard_normal()
    note(batch, CONDITION, 0, chance=(point[axis], math.nan), products=(mean, sd), other=axis)
    point[axis] = mean + sd * noise
    chain.state.spent += 1
    note(batch, Event.PROPOSE, 1, chance=(point[axis], noise), products=(mean, sd), other=axis)


@inlined
def learn_widths(chain: Sweeper, moved_to: Array) -> None:
    """Add the sweep in hand to the open window, and close the window if that fills it."""
    state, edges = chain.state, chain.edges
    if state.window + 1 >= len(edges) or state.iteration < edges[0]:
        return
    for i in range(len(moved_to)):
        chain.travel[i] += abs(moved_to[i] - chain.position[i])
    if state.iteration + 1 < edges[state.window + 1]:
        return
    for i in range(len(moved_to)):
        width = _MOVES_A_WIDTH * chain.travel[i] / (edges[state.window + 1] - edges[state.window])
        if 0.0 < width < math.inf:  # a coordinate that never moved teaches nothing
            chain.widths[i] = width
        chain.history[state.window, i], chain.travel[i] = chain.widths[i], 0.0
    state.window += 1


def advance(
    log_value: Any, params: Array, chain: Sweeper, path: Points, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_value)
    while wants_more(chain, batch):
        note(batch, Event.START, 0)
        copy(chain.position, path.position[1])
        path.log_density[1], moved, gave_up = chain.state.log_density, False, False
        for axis in range(len(chain.position)):
            if len(chain.precision):
                draw_exactly(chain, path.position[1], axis, batch, rng)
            else:
                gave_up |= not update(density, chain, path, axis, batch, rng)
            moved |= path.position[1, axis] != chain.position[axis]
        if len(chain.precision):
            path.log_density[1] = log_value(path.position[1], params)
        learn_widths(chain, path.position[1])
        draw = keep(chain, path, batch, 1 if moved else 0)
        draw.gave_up = gave_up


class GibbsStepper(KernelStepper):
    advance = advance

    def new_chain(self) -> Sweeper:
        tuning, dim = self.tuning, self.dim
        edges = np.array(window_edges(tuning.warmup) if tuning.adapts else [], np.int64)
        widths = np.full(dim, tuning.slice_width)
        history = np.tile(widths, (len(edges[1:]), 1))
        state = filled(STATE, max_widths=tuning.max_widths)
        precision = self.model.precision if tuning.exact_conditionals else np.zeros((0, 0))
        if precision is None:
            raise InputError("exact_conditionals: this target's conditionals are not known")
        return Sweeper(state, zeros(dim), widths, edges, zeros(dim), history, precision)

    def new_path(self) -> Points:
        return Points(zeros(2, self.dim), zeros(2))

    @property
    def fixed_parts(self) -> tuple[str, ...]:
        is_learning = self.chain.state.window < len(self.chain.history)
        return (
            ("precision",) if is_learning else ("precision", "widths", "edges", "travel", "history")
        )

    @property
    def learnt_scales(self) -> tuple[Array, Array]:
        """The mean absolute move, which on a normal is close to the conditional sd."""
        return self.chain.edges[1:], self.chain.history / _MOVES_A_WIDTH
