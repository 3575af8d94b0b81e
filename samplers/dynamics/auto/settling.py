"""The step and the paths of the kept draws, given the step that meets the target acceptance."""

import math
from itertools import pairwise

import numpy as np

from samplers.core.learning import Learning, Refit, Settled
from samplers.core.records import Array, ChainState, Visits
from samplers.interface import Adaptive

_STIFF_SHARE, _EVEN, _CAUTION, _DEEPEST_CUT = 0.95, 1.15, 2.0, 1 / 4
_SAFE = 0.5  # an ε·ω of the stiffest paths that leaves room enough
# A target is near normal if its misfit is under both lines: so much, and so much a coordinate.
_NEAR_NORMAL, _FEWEST_POINTS = ((0.0, 0.25), (2.0, 0.02)), 30
# A path that turns has gone too far for the squares, which a quarter of an orbit makes independent.
# That is half of a tree of these depths, at these ε. Deeper trees turn near enough to it.
_QUARTER_TURNS, _REACH, _EVEN_ENOUGH = ((2, 0.8), (3, 0.42)), 1.2, 1.2
# A path turns after time π, which a tree of 7 or 15 steps just reaches at the first ε of a pair. A
# slightly smaller step doubles the tree, and a larger one, up to the second, does not shorten it.
_LEVEL_STEPS = ((0.46, 0.73), (0.22, 0.4))
_TURNING_STEPS = ((1.02, 1.4), (0.46, 1.15))


def settle(chain: ChainState, learning: Learning, tuning: Adaptive) -> Settled:
    """Leapfrog diverges where ε·ω > 2, for a local frequency ω. A short warm-up does not meet the
    highest ω that a long run will, so the more ω varies, the more room is left."""
    steered = math.exp(chain.state.mean_log_step)
    usual, unevenness = _stiffness(chain, learning)
    if not tuning.guards_step:
        return Settled(steered, steered, unevenness)
    step = steered * max(min(_EVEN / unevenness, 1.0) ** _CAUTION, _DEEPEST_CUT)
    step = max(step, min(steered, _SAFE / (usual * unevenness)))
    is_normal = tuning.fits_paths and _is_near_normal(learning.refits[-1], len(chain.position))
    if is_normal and chain.state.target_acceptance <= 0.8:
        for depth, quarter in _QUARTER_TURNS if unevenness < _EVEN_ENOUGH else ():
            if step > quarter / _REACH:
                return Settled(steered, quarter, unevenness, True, depth)
        for turning, reach in _TURNING_STEPS:
            if turning / reach < step < turning:
                step = turning
        step = next((low for low, high in _LEVEL_STEPS if low < step < high), step)
    return Settled(steered, step, unevenness, is_normal)


def _is_near_normal(fit: Refit, dim: int) -> bool:
    is_near = all(fit.misfit < base + slope * dim for base, slope in _NEAR_NORMAL)
    return is_near and fit.points >= _FEWEST_POINTS


def stiffness_between(visits: Visits, ends: list[int]) -> list[Array]:
    return [visits.paths["stiffness"][a:b] for a, b in pairwise(map(visits.kept_before, ends))]


def _stiffness(chain: ChainState, learning: Learning) -> tuple[float, float]:
    """The median path's ω lately; and the stiffest paths' over it, under the last few metrics."""
    relative, usual = [], math.inf
    ends = [*(fit.iteration for fit in learning.refits[-3:]), int(chain.state.iteration)]
    stages = stiffness_between(chain.visits, ends)
    if learning.extension and learning.extension.stiffness:
        stages = [*learning.extension.stiffness, stages[-1]]
    for seen in stages:
        if len(seen := np.sort(seen[(seen > 0) & (seen < np.inf)])) >= 5:
            usual = float(seen[len(seen) // 2])
            relative += (seen / usual).tolist()
    return usual, sorted(relative)[int(_STIFF_SHARE * len(relative))] if relative else 1.0
