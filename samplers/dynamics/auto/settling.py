"""The step size for the kept draws, given the one that meets the target acceptance."""

import math
from itertools import pairwise

import numpy as np

from samplers.core.learning import Learning, Settled
from samplers.core.records import Array, ChainState, Visits

_STIFF_SHARE, _EVEN, _CAUTION, _DEEPEST_CUT = 0.95, 1.15, 2.0, 1 / 4
# On a normal a path turns after time π, which a tree of 3, 7 or 15 steps just reaches at these ε.
# A slightly smaller step doubles the tree, and a somewhat larger one does not shorten it.
_TURNING_STEPS = ((1.02, 1.4), (0.46, 1.15))  # each with how far it is worth reaching up for
_LEVEL_STEPS = ((0.46, 0.73), (0.22, 0.4))


def settle(chain: ChainState, learning: Learning, guards: bool, has_tree: bool) -> Settled:
    """Leapfrog diverges where ε·ω > 2, for a local frequency ω. A short warm-up does not meet the
    highest ω that a long run will, so the more ω varies, the more room is left."""
    steered = math.exp(chain.state.mean_log_step)
    unevenness = _unevenness(chain, learning)
    if not guards:
        return Settled(steered, steered, unevenness)
    step = steered * max(min(_EVEN / unevenness, 1.0) ** _CAUTION, _DEEPEST_CUT)
    if has_tree and chain.state.target_acceptance <= 0.8:
        for turning, reach in _TURNING_STEPS:
            if turning / reach < step < turning:
                step = turning
        for low, high in _LEVEL_STEPS:
            if low < step < high:
                step = low
    return Settled(steered, step, unevenness)


def stiffness_between(visits: Visits, ends: list[int]) -> list[Array]:
    return [visits.paths["stiffness"][a:b] for a, b in pairwise(map(visits.kept_before, ends))]


def _unevenness(chain: ChainState, learning: Learning) -> float:
    """The stiffest paths' ω over the median path's, under the last few metrics."""
    relative = []
    ends = [*(fit.iteration for fit in learning.refits[-3:]), int(chain.state.iteration)]
    stages = stiffness_between(chain.visits, ends)
    if learning.extension and learning.extension.stiffness:
        stages = [*learning.extension.stiffness, stages[-1]]
    for seen in stages:
        if len(seen := np.sort(seen[(seen > 0) & (seen < np.inf)])) >= 5:
            relative += (seen / seen[len(seen) // 2]).tolist()
    return sorted(relative)[int(_STIFF_SHARE * len(relative))] if relative else 1.0
