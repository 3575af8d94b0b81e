"""Spans of a NUTS trajectory, and the `merge` that joins two: a selection, then a U-turn test."""

import math
from typing import NamedTuple

from numpy.random import Generator

from samplers.core.jit import inlined, reordered
from samplers.core.metropolis import probability_of
from samplers.core.recorder import note
from samplers.core.records import Batch, ChainState
from samplers.dynamics.leapfrog import Path
from samplers.dynamics.tree import Growth


class Span(NamedTuple):
    """The states `left` to `right`, the one that they put forward, and their total weight."""

    left: int
    right: int
    candidate: int
    log_weight: float


@inlined
def merge(
    chain: ChainState, path: Path, batch: Batch, old: Span, new: Span, at_top: bool, rng: Generator
) -> tuple[Span, bool]:
    """Join two neighbouring spans, `new` being the one built later. Say if the result turned."""
    merged = select(batch, old, new, at_top, rng.random())
    first, second = (old, new) if old.left < new.left else (new, old)
    return merged, has_turned(chain, path, batch, first, second)


@inlined
def select(batch: Batch, old: Span, new: Span, at_top: bool, uniform: float) -> Span:
    """The new span's candidate wins with W_new / (W_old + W_new) inside a subtree. At the top it
    wins with min(1, W_new / W_old), which favours moving far."""
    gap = new.log_weight - old.log_weight  # NaN if neither has a state in the slice
    odds = probability_of(-abs(gap))  # the lighter span's weight over the heavier's
    probability = 1.0 if gap > 0.0 else odds
    if not at_top:
        probability /= 1.0 + odds
    log_weight = max(old.log_weight, new.log_weight) + math.log(1.0 + odds)

    wins = uniform < probability
    winner, loser = (new.candidate, old.candidate) if wins else (old.candidate, new.candidate)
    span = (min(old.left, new.left), max(old.right, new.right))
    kind = Growth.EXTEND if at_top else Growth.SELECT
    note(batch, kind, winner, span, log_weight, wins, (probability, uniform), other=loser)
    return Span(span[0], span[1], winner, log_weight)


@inlined
def has_turned(chain: ChainState, path: Path, batch: Batch, first: Span, second: Span) -> bool:
    if turns(chain, path, batch, first.left, second.right):
        return True
    if chain.state.has_slice or first.left == first.right:
        return False
    # A span close to a whole orbit looks straight from its ends. The two spans that reach one
    # state across the seam catch it.
    return turns(chain, path, batch, first.left, second.left) or turns(
        chain, path, batch, first.right, second.right
    )


@inlined
def turns(chain: ChainState, path: Path, batch: Batch, left: int, right: int) -> bool:
    """Whether the velocity at either end has stopped pointing along the span."""
    if chain.state.has_slice:
        products = along_displacement(path, left, right)
        turned = not (products[0] >= 0.0 and products[1] >= 0.0)
    else:
        products = along_summed_momentum(path, left, right)
        turned = not (products[0] > 0.0 and products[1] > 0.0)
    note(batch, Growth.U_TURN, 0, (left, right), outcome=turned, products=products)
    return turned


@reordered
def along_displacement(path: Path, left: int, right: int) -> tuple[float, float]:
    """(q⁺ − q⁻)·M⁻¹p at each end."""
    at_left = at_right = 0.0
    for i in range(path.position.shape[1]):
        displacement = path.position[right, i] - path.position[left, i]
        at_left += displacement * path.velocity[left, i]
        at_right += displacement * path.velocity[right, i]
    return at_left, at_right


@reordered
def along_summed_momentum(path: Path, left: int, right: int) -> tuple[float, float]:
    """ρ·M⁻¹p at each end, where ρ is the sum of the span's momenta."""
    at_left = at_right = 0.0
    for i in range(path.position.shape[1]):
        rho = path.momentum_sum[right, i] - path.momentum_sum[left, i] + path.momentum[left, i]
        at_left += rho * path.velocity[left, i]
        at_right += rho * path.velocity[right, i]
    return at_left, at_right
