"""The bookkeeping round a transition: its random numbers, its draw, and when to return."""

from typing import Any

from numpy.random import Generator

from samplers.core.jit import clock, inlined
from samplers.core.mass_matrix import copy
from samplers.core.recorder import note
from samplers.core.records import Batch, Event, Record

_EVALUATIONS_PER_CLOCK_CHECK = 64


@inlined
def wants_more(chain: Any, batch: Batch) -> bool:
    """Whether the batch has room, evaluations and time left. It also keeps the batch's time."""
    progress = batch.progress
    evaluations = chain.state.evaluations + chain.state.spent
    more = (
        progress.rows < len(batch.draws)
        and evaluations < progress.evaluation_limit
        and not chain.state.failed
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
    """Fill `batch.noise` with standard normals, and return one uniform. A script replaces them
    after they are drawn, so that a preview meets the real transition's later coin tosses."""
    noise, progress = batch.noise, batch.progress
    for i in range(len(noise)):
        noise[i] = rng.standard_normal()
    progress.uniform = rng.random()
    if len(batch.script):
        copy(batch.script[progress.rows], noise)
        progress.uniform = batch.script[progress.rows, len(noise)]
    return progress.uniform


@inlined
def keep(chain: Any, path: Any, batch: Batch, chosen: int) -> Record:
    """Move the chain to the chosen state and store the draw; state 0 repeats the last one.
    Return the draw's statistics, for the sampler to add its own."""
    state = chain.state
    if chosen != 0:
        copy(path.position[chosen], chain.position)
        state.log_density = path.log_density[chosen]
    note(batch, Event.FINISH, chosen)

    copy(chain.position, batch.positions[batch.progress.rows])
    draw = batch.draws[batch.progress.rows]
    draw.log_density, draw.evaluations, draw.moved = state.log_density, state.spent, chosen != 0
    batch.progress.rows += 1
    state.iteration += 1
    state.evaluations += state.spent
    state.spent = 0
    return draw
