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
    merged = select(chain, path, batch, old, new, at_top, rng.random())
    first, second = (old, new) if old.left < new.left else (new, old)
    return merged, has_turned(chain, path, batch, first, second)


@inlined
def select(
    chain: ChainState, path: Path, batch: Batch, old: Span, new: Span, at_top: bool, uniform: float
) -> Span:
    """The new span's candidate wins with W_new / (W_old + W_new) inside a subtree. At the top it
    wins with min(1, W_new / W_old), which favours moving far."""
    gap = new.log_weight - old.log_weight  # NaN if neither has a state in the slice
    odds = probability_of(-abs(gap))  # the lighter span's weight over the heavier's
    probability = 1.0 if gap > 0.0 else odds
    share, shares = probability / (1.0 + odds), (math.nan, math.nan)
    if not at_top:
        probability = share
    if chain.state.enough_depth:
        side, start = 1 if new.left > old.left else -1, path.spans[_level(old)]
        if at_top:
            start.start_side, start.start_share = -side, 1.0 - share
        else:
            probability, shares = favour_start(share, side == start.start_side, start.start_share)
    log_weight = max(old.log_weight, new.log_weight) + math.log(1.0 + odds)

    wins = uniform < probability
    winner, loser = (new.candidate, old.candidate) if wins else (old.candidate, new.candidate)
    span = (min(old.left, new.left), max(old.right, new.right))
    kind = Growth.EXTEND if at_top else Growth.SELECT
    note(batch, kind, winner, span, log_weight, wins, (probability, uniform), shares, loser)
    return Span(span[0], span[1], winner, log_weight)


@inlined
def favour_start(
    share: float, is_on_its_side: bool, start_share: float
) -> tuple[float, tuple[float, float]]:
    """The chance of a half with that share of the weight, if the half on the start's side wins as
    often as it can; and the two shares whose ratio gives that.

    A start that is drawn by weight is on each side with its share, so the candidate still is too.
    It is then mostly as far from the start as the subtree is long, where an independent one may be
    the start's neighbour, or have gone so far that the squares are back where they began.
    """
    own = share if is_on_its_side else 1.0 - share
    kept = 1.0 if own >= start_share else own / start_share
    return kept if is_on_its_side else 1.0 - kept, (own, start_share)


@inlined
def _level(span: Span) -> int:
    level = 0
    while (span.right - span.left) >> level:
        level += 1
    return level


@inlined
def has_turned(chain: ChainState, path: Path, batch: Batch, first: Span, second: Span) -> bool:
    # In few dimensions one step often turns, as it passes the far end of an orbit.
    if chain.state.enough_depth and first.left == first.right:
        return False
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
