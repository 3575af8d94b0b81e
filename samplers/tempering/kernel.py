"""One scan: every rung moves, and then alternate pairs of neighbours may swap their states.

Rung i samples log g + βᵢV, where V = log f − log g. A rung keeps log f, which no swap makes stale.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from samplers.core.annealing import draw_reference, log_add, log_reference, tempered
from samplers.core.batch import keep, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy
from samplers.core.metropolis import finite_or_zero_density, probability_of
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
from samplers.core.reference import BROAD_SD, FAR_SDS, Reference, dropped_constants
from samplers.core.stepper import KernelStepper
from samplers.gibbs.kernel import update
from samplers.tempering import RECALLED, SWEPT, Climbing
from samplers.tempering.schedule import place_rungs, round_ends

STATE = record(
    COUNTS,
    dict.fromkeys(("max_widths", "round", "warmup", "round_trips"), "i8"),
    dict.fromkeys(("beta", "newest_log_f", "constants"), "f8"),
    random_parity="?",
)
_MOST_WIDTHS, _MOVES_A_WIDTH, _SHORTEST_FOR_WIDTHS, _LEAST_REJECTION = 100, 3.0, 16, 1e-6
_RISING, _FALLING = 1, 2  # a replica that has been on rung 0; and since then on the top


class Ladder(NamedTuple):
    state: Record
    position: Array  # the top rung's
    reference: Reference
    ends: NDArray[np.int64]  # of warm-up's rounds
    betas: Array
    points: Array  # a row a rung
    log_f: Array
    widths: Array
    replicas: NDArray[np.int64]  # which one is on each rung
    headings: NDArray[np.int64]  # of each replica
    rejections: Array  # summed over this round, for each pair
    travel: Array  # each rung's absolute moves in this round, summed
    log_sums: Array  # of exp(Δβ·V) over the kept scans, for each pair
    past_replicas: NDArray[np.uint8]  # the latest scans, in a ring
    past_points: NDArray[np.float32]  # their first two coordinates, in sds of g from its centre


class Rung(NamedTuple):
    """What a slice update needs of a chain."""

    state: Record
    widths: Array


@inlined
def rung_height(point: Array, given: Any) -> float:
    target, reference, state = given
    state.newest_log_f = finite_or_zero_density(target.function(point, target.params))
    return tempered(state.newest_log_f, log_reference(reference, point), state.beta)


@inlined
def sweep(
    target: Density, chain: Ladder, path: Points, rung: int, quiet: Batch, rng: Generator
) -> bool:
    """Gibbs's sweep on that rung's density. Say if it gave up on a coordinate."""
    state, point, gave_up = chain.state, chain.points[rung], False
    given: Any = (target, chain.reference, state)
    own: Any = Rung(state, chain.widths[rung])
    state.beta = chain.betas[rung]
    copy(point, path.position[1])
    log_g = log_reference(chain.reference, point)
    path.log_density[1] = tempered(chain.log_f[rung], log_g, state.beta)
    for axis in range(len(point)):
        if update(Density(given, rung_height), own, path, axis, quiet, rng):
            chain.log_f[rung] = state.newest_log_f
        else:
            gave_up = True
        chain.travel[rung, axis] += abs(path.position[1, axis] - point[axis])
    copy(path.position[1], point)
    return gave_up


@inlined
def potential(chain: Ladder, path: Points, rung: int) -> float:
    """V, after the rung's sweep."""
    at = SWEPT + rung
    return path.log_density[at] - log_reference(chain.reference, path.position[at])


@inlined
def swap(chain: Ladder, path: Points, batch: Batch, rng: Generator) -> float:
    """Weigh every pair, and test those whose turn it is. Return the sum of their rejections."""
    state, barrier = chain.state, 0.0
    parity = int(2 * rng.random()) if state.random_parity else state.iteration % 2
    for low in range(len(chain.betas) - 1):
        high, gap = low + 1, chain.betas[low + 1] - chain.betas[low]
        below, above = potential(chain, path, low), potential(chain, path, high)
        log_ratio = gap * (below - above)
        chance = probability_of(log_ratio)
        barrier += 1 - chance
        chain.rejections[low] += 1 - chance
        if state.iteration >= state.warmup:
            chain.log_sums[low] = log_add(chain.log_sums[low], gap * below)
        if low % 2 != parity:
            continue
        uniform = rng.random()
        swaps = uniform < chance
        note(batch, Climbing.SWAP, low, (0, 0), log_ratio, swaps, (chance, uniform), (below, above))
        if swaps:
            for rung, other in ((low, high), (high, low)):
                copy(path.position[SWEPT + other], chain.points[rung])
                chain.log_f[rung] = path.log_density[SWEPT + other]
            chain.replicas[low], chain.replicas[high] = chain.replicas[high], chain.replicas[low]
    return barrier


@inlined
def follow_replicas(chain: Ladder) -> bool:
    """Say if one has just come back to rung 0 from the top."""
    bottom, top, row = chain.replicas[0], chain.replicas[-1], chain.state.iteration % RECALLED
    is_back = chain.headings[bottom] == _FALLING
    chain.headings[bottom] = _RISING
    if chain.headings[top] == _RISING:
        chain.headings[top] = _FALLING
    centre, sds = chain.reference.centre, chain.reference.sds
    for rung in range(len(chain.betas)):
        chain.past_replicas[row, rung] = chain.replicas[rung]
        for i in range(min(len(centre), 2)):
            chain.past_points[row, rung, i] = (chain.points[rung, i] - centre[i]) / sds[i]
    return bool(is_back)


@inlined
def learn(chain: Ladder, scratch: Array) -> None:
    """If the scan in hand ends a round, move the rungs and set their widths."""
    state, ends = chain.state, chain.ends
    if state.round + 1 >= len(ends) or state.iteration + 1 < ends[state.round + 1]:
        return
    scans = ends[state.round + 1] - ends[state.round]
    for pair in range(len(chain.rejections)):
        chain.rejections[pair] = chain.rejections[pair] / scans + _LEAST_REJECTION
    place_rungs(chain.rejections, chain.betas, scratch)
    for rung in range(1, len(chain.betas)):
        chain.rejections[rung - 1] = 0.0
        for axis in range(len(chain.position)):
            width = _MOVES_A_WIDTH * chain.travel[rung, axis] / scans
            if scans >= _SHORTEST_FOR_WIDTHS and 0.0 < width < math.inf:
                chain.widths[rung, axis] = width
            chain.travel[rung, axis] = 0.0
    state.round += 1


@inlined
def log_evidence(chain: Ladder) -> float:
    """Over the kept scans, with the one in hand."""
    scans, total = chain.state.iteration + 1 - chain.state.warmup, chain.state.constants
    for log_sum in chain.log_sums:
        total += log_sum - math.log(max(scans, 1))
    return total if scans > 0 else math.nan


def advance(
    log_value: Any, params: Array, chain: Ladder, path: Points, batch: Batch, rng: Generator
) -> None:
    target, state, reference = Density(params, log_value), chain.state, chain.reference
    quiet = Batch(  # the slice updates go unrecorded
        batch.progress, batch.positions, batch.draws, batch.noise, batch.script, batch.events[:0]
    )
    while wants_more(chain, batch):
        note(batch, Event.START, 0)
        draw_reference(reference, rng, chain.points[0])
        chain.log_f[0] = finite_or_zero_density(log_value(chain.points[0], params))
        state.spent += 1
        note(batch, Climbing.REFRESH, 0)

        gave_up = False
        for rung in range(len(chain.betas)):
            if rung:
                gave_up |= sweep(target, chain, path, rung, quiet, rng)
            copy(chain.points[rung], path.position[SWEPT + rung])
            path.log_density[SWEPT + rung] = chain.log_f[rung]
        note(batch, Climbing.SWEEP, len(path.position) - 1)

        barrier = swap(chain, path, batch, rng)
        is_back, evidence = follow_replicas(chain), log_evidence(chain)
        state.round_trips += is_back and state.iteration >= state.warmup
        learn(chain, path.log_density[SWEPT + len(chain.betas) :])

        moved, far_out = False, False
        for i in range(len(chain.position)):
            path.position[1, i] = chain.points[-1, i]
            moved |= chain.points[-1, i] != chain.position[i]
            far_out |= abs(chain.points[-1, i] - reference.centre[i]) > FAR_SDS * reference.sds[i]
        path.log_density[1] = chain.log_f[-1]
        draw = keep(chain, path, batch, 1 if moved else 0)
        draw.barrier, draw.round_trip, draw.log_evidence = barrier, is_back, evidence
        draw.gave_up, draw.far_out = gave_up, far_out


class TemperingStepper(KernelStepper):
    advance, fixed_parts = advance, ("reference", "ends")

    def new_chain(self) -> Ladder:
        tuning, dim, rungs = self.tuning, self.dim, self.tuning.rungs
        reference = Reference.of(self.model, tuning.reference_sd)
        settings = {"warmup": tuning.warmup, "random_parity": tuning.random_parity}
        constants = dropped_constants(self.model)
        return Ladder(
            state=filled(STATE, max_widths=_MOST_WIDTHS, constants=constants, **settings),
            position=zeros(dim),
            reference=reference,
            ends=round_ends(tuning.warmup * tuning.adapts),
            betas=np.linspace(0.0, 1.0, rungs),
            points=zeros(rungs, dim),
            log_f=zeros(rungs),
            widths=np.tile(reference.sds / BROAD_SD, (rungs, 1)),
            replicas=np.arange(rungs, dtype=np.int64),
            headings=np.eye(1, rungs, dtype=np.int64)[0] * _RISING,
            rejections=zeros(rungs - 1),
            travel=zeros(rungs, dim),
            log_sums=np.full(rungs - 1, -math.inf),
            past_replicas=zeros(RECALLED, rungs, dtype=np.uint8),
            past_points=zeros(RECALLED, rungs, 2, dtype=np.float32),
        )

    def new_path(self) -> Points:
        """`log_density` runs on past the states, as room in which to place the rungs."""
        rungs = self.tuning.rungs
        return Points(zeros(SWEPT + rungs, self.dim), zeros(SWEPT + 2 * rungs))

    def move_to(self, position: Array) -> None:
        super().move_to(position)
        self.chain.points[:], self.chain.log_f[:] = position, self.chain.state.log_density
