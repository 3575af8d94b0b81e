"""The No-U-Turn Sampler, multinomial (as in Stan) and slice (Hoffman and Gelman's Algorithm 3).

The two differ in what a state weighs, here, and in what a U-turn is, in `spans`.
"""

import math
from typing import Any

from numpy.random import Generator

from samplers.core.batch import draw_noise, wants_more
from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy
from samplers.core.metropolis import probability_of
from samplers.core.recorder import note
from samplers.core.records import Array, Batch, ChainState, Density, Event, Record, record
from samplers.dynamics.leapfrog import DIVERGENCE, Path, add_scaled, leapfrog, new_path, start_path
from samplers.dynamics.spans import Span, merge
from samplers.dynamics.tree import Growth, StopReason
from samplers.dynamics.warmup import DYNAMICS, HamiltonianStepper, keep_and_adapt, search_step_size

# A warm-up that finds the target near normal sets `enough_depth`. Paths then stop there, no single
# step is tested for a U-turn, and each subtree's candidate keeps to the start's side.
TREE = {"max_depth": "i8", "has_slice": "?", "enough_depth": "i8"}
STATE = record(DYNAMICS, TREE)


@inlined
def transition(
    grow: Any,
    density: Density,
    chain: ChainState,
    path: Path,
    batch: Batch,
    uniform: float,
    rng: Generator,
) -> tuple[int, float, int, StopReason]:
    """The chosen state, the mean acceptance probability, the depth, and why it stopped. `grow`
    makes each state, as `make_leaf` does."""
    start_path(chain, path, batch.noise)
    copy(path.momentum[0], path.momentum_sum[0])
    # States are weighed against H₀, or against the slice level −log u = H₀ + Exponential(1).
    level = path.energy[0] - math.log1p(-uniform) if chain.state.has_slice else path.energy[0]
    note(batch, Event.START, 0, (0, 0), level)

    whole = Span(0, 0, 0, 0.0)
    depth, stop, steps, total_acceptance = 0, StopReason.NONE, 0, 0.0
    while stop == StopReason.NONE:
        coin = rng.random()
        direction, end = (1, whole.right) if coin < 0.5 else (-1, whole.left)
        near, far = end + direction, end + direction * (1 << depth)
        span = (min(near, far), max(near, far))
        note(batch, Growth.DOUBLING, direction, span, chance=(0.5, coin))

        subtree, stop, acceptance, built = build_subtree(
            grow, density, chain, path, batch, near, far, level, rng
        )
        depth, steps = depth + 1, steps + built
        total_acceptance += acceptance
        if stop == StopReason.NONE:  # a subtree that stopped is discarded whole
            whole, turned = merge(chain, path, batch, whole, subtree, True, rng)
            if turned:
                stop = StopReason.U_TURN
            elif depth == chain.state.enough_depth:
                stop = StopReason.FAR_ENOUGH
            elif depth == chain.state.max_depth:
                stop = StopReason.MAX_DEPTH
    return whole.candidate, total_acceptance / steps, depth, stop


@inlined
def build_subtree(
    grow: Any,
    density: Density,
    chain: ChainState,
    path: Path,
    batch: Batch,
    near: int,
    far: int,
    level: float,
    rng: Generator,
) -> tuple[Span, StopReason, float, int]:
    """Build the states `near` to `far`. Also return their summed acceptance, and their number.

    Finished spans wait on a stack, and two of one size merge at once: the carries of a binary
    counter. A recursive kernel would be shorter, but cannot be loaded from Numba's cache.
    """
    direction = 1 if near > 0 else -1
    span, waiting, total_acceptance = Span(near, near, near, 0.0), 0, 0.0
    for index in range(near, far + direction, direction):
        span, stop, acceptance = grow(density, chain, path, batch, index, level)
        total_acceptance += acceptance
        built = abs(index - near) + 1
        if stop != StopReason.NONE:
            return span, stop, total_acceptance, built

        while built % 2 == 0:
            built, waiting = built // 2, waiting - 1
            top = path.spans[waiting]
            sibling = Span(top.left, top.right, top.candidate, top.log_weight)
            span, turned = merge(chain, path, batch, sibling, span, False, rng)
            if turned:
                return span, StopReason.SUBTREE_U_TURN, total_acceptance, abs(index - near) + 1
        top = path.spans[waiting]
        top.left, top.right, top.candidate, top.log_weight = span
        waiting += 1
    return span, StopReason.NONE, total_acceptance, abs(far - near) + 1


@inlined
def make_leaf(
    density: Density, chain: ChainState, path: Path, batch: Batch, index: int, level: float
) -> tuple[Span, StopReason, float]:
    """Step outward to state `index`. Return its span, any reason to stop, and its acceptance."""
    inner = index - 1 if index > 0 else index + 1
    leapfrog(density, chain, path, inner, index)
    sum_momenta(path, inner, index)

    log_weight = level - path.energy[index]
    is_divergent = not log_weight >= -DIVERGENCE
    if chain.state.has_slice:  # a state counts once if it is in the slice, and otherwise not at all
        log_weight = 0.0 if log_weight >= 0.0 else -math.inf
    note(batch, Event.LEAPFROG, index, (index, index), log_weight, is_divergent)
    stop = StopReason.DIVERGENCE if is_divergent else StopReason.NONE
    acceptance = probability_of(path.energy[0] - path.energy[index])
    return Span(index, index, index, log_weight), stop, acceptance


@inlined
def sum_momenta(path: Path, inner: int, index: int) -> None:
    """momentum_sum[i] − momentum_sum[i − 1] = momentum[i], on both sides of state 0."""
    sign, momentum = (1.0, path.momentum[index]) if index > 0 else (-1.0, path.momentum[inner])
    add_scaled(path.momentum_sum[inner], sign, momentum, path.momentum_sum[index])


@inlined
def describe_tree(draw: Record, depth: int, stop: StopReason) -> None:
    draw.tree_depth, draw.stop = depth, stop.value
    draw.divergent, draw.saturated = stop == StopReason.DIVERGENCE, stop == StopReason.MAX_DEPTH


def advance(
    log_density: Any, params: Array, chain: ChainState, path: Path, batch: Batch, rng: Generator
) -> None:
    density = Density(params, log_density)
    while wants_more(chain, batch):
        search_step_size(density, chain, path, batch, rng)
        u = draw_noise(batch, rng)
        chosen, acceptance, depth, stop = transition(make_leaf, density, chain, path, batch, u, rng)
        describe_tree(keep_and_adapt(chain, path, batch, chosen, acceptance), depth, stop)


class NutsStepper(HamiltonianStepper):
    advance = advance

    def new_chain(self) -> ChainState:
        own = self.tuning.model_dump(include={"max_depth", "euler"})
        return self.chain_with(STATE, has_slice=self.tuning.has_slice, **own)

    def new_path(self) -> Path:
        return new_path(2**self.tuning.max_depth, self.dim)
