"""The bookkeeping round a transition: its random numbers, its draw, and when to return."""

from typing import Any

import numba
import numpy as np
from numba import types
from numpy.random import Generator

from samplers.core import records
from samplers.core.jit import MATRIX, VECTOR, clock, inlined
from samplers.core.mass_matrix import copy
from samplers.core.recorder import note
from samplers.core.records import Batch, Chain, Kind, Outcome, Path, Stop

_EVALUATIONS_PER_CLOCK_CHECK = 64


def advance_signature(target_function: Any) -> Any:
    """The signature of a sampler's `advance(function, params, chain, path, batch, rng)`.

    A kernel that takes a function finds its cache only if it is given this explicitly.
    """
    tuning, state, draw, event, span, progress = (
        numba.from_dtype(getattr(records, name))
        for name in ("TUNING", "STATE", "DRAW", "EVENT", "SPAN", "PROGRESS")
    )
    named = types.BaseTuple.from_types
    metric = named([MATRIX, MATRIX], records.Metric)
    windows = named([types.int64[::1], MATRIX, MATRIX, VECTOR, MATRIX], records.Windows)
    return types.void(
        types.FunctionType(target_function),
        VECTOR,
        named([tuning, state, VECTOR, VECTOR, VECTOR, metric, windows], Chain),
        named([MATRIX] * 5 + [VECTOR, VECTOR, span[::1]], Path),
        named([progress, MATRIX, draw[::1], VECTOR, MATRIX, event[::1]], Batch),
        numba.typeof(np.random.default_rng(0)),
    )


@inlined
def wants_more(chain: Chain, batch: Batch) -> bool:
    """Whether the batch has room, evaluations and time left. It also keeps the batch's time."""
    progress = batch.progress
    evaluations = chain.state.evaluations + chain.state.spent
    more = (
        progress.rows < len(batch.draws)
        and evaluations < progress.evaluation_limit
        and chain.state.failure == 0
    )
    if not more or evaluations >= progress.next_clock_check:
        now = clock()
        if progress.began == 0.0:
            progress.began = now
        progress.seconds = now - progress.began
        progress.next_clock_check = evaluations + _EVALUATIONS_PER_CLOCK_CHECK
    return more and progress.seconds < progress.time_limit


@inlined
def draw_noise(batch: Batch, rng: Generator) -> float:
    """Fill `batch.noise` with standard normals, and return one uniform."""
    noise = batch.noise
    if len(batch.script):
        row = batch.script[batch.progress.rows]
        copy(row, noise)
        return row[len(noise)]
    for i in range(len(noise)):
        noise[i] = rng.standard_normal()
    return rng.random()


@inlined
def keep(chain: Chain, path: Path, batch: Batch, outcome: Outcome) -> None:
    """Move the chain to the chosen state and store the draw. State 0 repeats the last draw."""
    state, chosen = chain.state, outcome.chosen
    if chosen != 0:
        copy(path.position[chosen], chain.position)
        state.log_density = path.log_density[chosen]
        if chain.tuning.uses_gradient:
            copy(path.gradient[chosen], chain.gradient)
    note(batch, Kind.FINISH, chosen)

    copy(chain.position, batch.positions[batch.progress.rows])
    draw = batch.draws[batch.progress.rows]
    draw.log_density = state.log_density
    draw.acceptance = outcome.acceptance
    draw.energy = path.energy[chosen] if chain.tuning.uses_gradient else np.nan
    draw.step_size = state.step_size
    draw.evaluations = state.spent
    draw.tree_depth = outcome.tree_depth
    draw.stop = outcome.stop
    draw.divergent = outcome.stop == Stop.DIVERGENCE.value
    draw.moved = chosen != 0

    batch.progress.rows += 1
    state.iteration += 1
    state.evaluations += state.spent
    state.spent = 0
