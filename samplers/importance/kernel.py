"""Draw from g, and weigh the draw by f / g."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from samplers.core.annealing import draw_reference, log_add, log_reference
from samplers.core.batch import keep, wants_more
from samplers.core.metropolis import finite_or_zero_density
from samplers.core.recorder import note
from samplers.core.records import COUNTS, Array, Batch, Event, Points, Record, filled, record, zeros
from samplers.core.reference import Reference, dropped_constants
from samplers.core.stepper import KernelStepper
from samplers.importance import RECALLED, Weighing

STATE = record(COUNTS, constants="f8", log_sum="f8", log_sum_of_squares="f8")


class Weigher(NamedTuple):
    state: Record
    position: Array
    reference: Reference
    recent: Array  # the latest log weights, in a ring


def advance(
    log_value: Any, params: Array, chain: Weigher, path: Points, batch: Batch, rng: Generator
) -> None:
    state, point = chain.state, path.position[1]
    while wants_more(chain, batch):
        note(batch, Event.START, 0)
        draw_reference(chain.reference, rng, point)
        log_g = log_reference(chain.reference, point)
        note(batch, Event.PROPOSE, 1, (0, 0), log_g)

        path.log_density[1] = finite_or_zero_density(log_value(point, params))
        state.spent += 1
        log_weight = path.log_density[1] - log_g
        note(batch, Weighing.WEIGH, 1, (0, 0), log_weight)

        chain.recent[state.iteration % RECALLED] = log_weight
        state.log_sum = log_add(state.log_sum, log_weight)
        state.log_sum_of_squares = log_add(state.log_sum_of_squares, 2 * log_weight)
        draw = keep(chain, path, batch, 1)
        draw.log_weight = log_weight
        draw.log_evidence = state.log_sum - math.log(state.iteration) + state.constants


class ImportanceStepper(KernelStepper):
    advance, fixed_parts = advance, ("reference",)

    def new_chain(self) -> Weigher:
        state = filled(STATE, log_sum=-math.inf, log_sum_of_squares=-math.inf)
        state.constants = dropped_constants(self.model)
        reference = Reference.of(self.model, self.tuning.reference_sd)
        return Weigher(state, zeros(self.dim), reference, np.full(RECALLED, -math.inf))

    def new_path(self) -> Points:
        return Points(zeros(2, self.dim), zeros(2))
