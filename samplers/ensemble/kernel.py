"""One walker's stretch move, and where the walkers start."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from samplers.core.batch import keep, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy
from samplers.core.metropolis import decide, finite_or_zero_density
from samplers.core.recorder import note
from samplers.core.records import COUNTS, Array, Batch, Event, Points, Record, filled, record, zeros
from samplers.core.stepper import KernelStepper
from samplers.ensemble import Stretching
from samplers.errors import InputError

STATE = record(COUNTS, stretch="f8", turn="i8")
_BALL_SHARE, _BALL_SD = 0.02, 0.1  # of the view; or, without one, in the sampled space
_TRIES, _SHRINK = 200, 0.85  # for each walker's start
_FAR = 1e100  # only a flat density lets walkers run so far


class Walkers(NamedTuple):
    state: Record  # `turn` counts the moves made in this sweep
    position: Array  # of the walker in hand
    points: Array
    log_densities: Array
    order: NDArray[np.int64]  # of this sweep's moves; its two halves are the halves of the split


@inlined
def split(order: NDArray[np.int64], rng: Generator) -> None:
    for place in range(len(order) - 1, 0, -1):
        other = int(rng.random() * (place + 1))
        order[place], order[other] = order[other], order[place]


def advance(
    log_value: Any, params: Array, chain: Walkers, path: Points, batch: Batch, rng: Generator
) -> None:
    state, count, dim = chain.state, len(chain.order), len(chain.position)
    half, proposal = count // 2, path.position[1]
    while wants_more(chain, batch):
        walker = chain.order[state.turn]
        here, state.log_density = chain.points[walker], chain.log_densities[walker]
        copy(here, chain.position)
        copy(here, path.position[0])
        path.log_density[0] = state.log_density
        note(batch, Event.START, 0, other=walker)

        first, choices = (half, count - half) if state.turn < half else (0, half)
        partner = chain.order[first + int(rng.random() * choices)]
        note(batch, Stretching.PARTNER, 0, other=partner)

        uniform = rng.random()
        z, centre = (
            (1.0 + (state.stretch - 1.0) * uniform) ** 2 / state.stretch,
            chain.points[partner],
        )
        for i in range(dim):
            proposal[i] = centre[i] + z * (here[i] - centre[i])
        path.log_density[1] = finite_or_zero_density(log_value(proposal, params))
        state.spent += 1
        note(batch, Event.PROPOSE, 1, weight=z, chance=(math.nan, uniform))

        log_ratio = (dim - 1) * math.log(z) + path.log_density[1] - state.log_density
        accepted, probability = decide(batch, 1, log_ratio, rng.random(), False)
        draw = keep(chain, path, batch, 1 if accepted else 0)
        draw.accepted, draw.acceptance, draw.walker = accepted, probability, walker + 1
        if accepted:
            copy(proposal, here)
            chain.log_densities[walker] = state.log_density
            for i in range(dim):
                state.failed |= abs(here[i]) > _FAR
        state.turn += 1
        if state.turn == count:
            state.turn = 0
            split(chain.order, rng)


class EnsembleStepper(KernelStepper):
    advance = advance
    failure = (
        "Sampling stopped: the walkers ran apart without end, so the density appears to be "
        "improper (flat in some direction). Give it tails that fall to zero."
    )

    def new_chain(self) -> Walkers:
        count, state = self.tuning.walkers_in(self.dim), filled(STATE, stretch=self.tuning.stretch)
        order = self.rng.permutation(count).astype(np.int64)
        return Walkers(state, zeros(self.dim), zeros(count, self.dim), zeros(count), order)

    def new_path(self) -> Points:
        return Points(zeros(2, self.dim), zeros(2))

    def move_to(self, position: Array) -> None:
        """Scatter the walkers in a small ball round `position`. It shrinks to fit the support."""
        super().move_to(position)
        chain, view = self.chain, self.model.sampled_view
        sds = np.full(self.dim, _BALL_SD) if view is None else _BALL_SHARE * np.ptp(view, axis=1)
        chain.points[:], chain.log_densities[:] = position, chain.state.log_density
        waiting = np.arange(1, len(chain.order))
        for tries in range(_TRIES):
            offsets = sds * _SHRINK**tries * self.rng.standard_normal((len(waiting), self.dim))
            logs = self.model.log_values(points := position + offsets)
            fits = np.isfinite(logs)
            chain.points[waiting[fits]], chain.log_densities[waiting[fits]] = (
                points[fits],
                logs[fits],
            )
            if not len(waiting := waiting[~fits]):
                break
        if np.linalg.matrix_rank((chain.points - position) / sds) < self.dim:
            raise InputError(
                "start: the walkers cannot spread in every direction from there, and would never "
                "leave the flat that they start in; pick a point well inside the support"
            )
