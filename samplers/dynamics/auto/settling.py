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
# A quarter of a normal's orbit makes a draw and its square independent of the last; by a U-turn the
# square is back where it began. Paths that are refused shorten the mean, so aim a little past it.
_QUARTER, _REACH = 1.05 * math.pi / 2, 1.2  # the second is how far ε may be raised to fit it
_USUAL_ACCEPTANCE = 0.8  # a higher target is met as it was asked for


def settle(chain: ChainState, learning: Learning, tuning: Adaptive) -> Settled:
    """Leapfrog diverges where ε·ω > 2, for a local frequency ω. A short warm-up does not meet the
    highest ω that a long run will, so the more ω varies, the more room is left."""
    steered = math.exp(chain.state.mean_log_step)
    usual, unevenness = _stiffness(chain, learning)
    if not tuning.guards_step:
        return Settled(steered, steered, unevenness)
    step = steered * max(min(_EVEN / unevenness, 1.0) ** _CAUTION, _DEEPEST_CUT)
    step = max(step, min(steered, _SAFE / (usual * unevenness)))
    is_free = tuning.fits_paths and chain.state.target_acceptance <= _USUAL_ACCEPTANCE
    if is_free and _is_near_normal(learning.refits[-1], len(chain.position)):
        for depth in range(2, chain.state.max_depth + 1):  # the draw is half of the tree away
            if step * _REACH > (fitting := 2 * math.sin(_QUARTER / 2**depth)):
                return Settled(steered, fitting, unevenness, depth)
    return Settled(steered, step, unevenness)


def _is_near_normal(fit: Refit, dim: int) -> bool:
    is_near = all(fit.misfit < base + slope * dim for base, slope in _NEAR_NORMAL)
    return is_near and fit.points >= _FEWEST_POINTS


def stiffness_between(visits: Visits, ends: list[int]) -> list[Array]:
    return [visits.paths["stiffness"][a:b] for a, b in pairwise(map(visits.kept_before, ends))]


def _stiffness(chain: ChainState, learning: Learning) -> tuple[float, float]:
    """The median path's ω lately; and the stiffest paths' over it, under the last few metrics
    of the coordinates in use."""
    relative, usual = [], math.inf
    fits = (
        it for it in learning.refits[-3:] if it.straightening is learning.refits[-1].straightening
    )
    ends = [*(fit.iteration for fit in fits), int(chain.state.iteration)]
    stages = stiffness_between(chain.visits, ends)
    if learning.extension and learning.extension.stiffness:
        stages = [*learning.extension.stiffness, stages[-1]]
    for seen in stages:
        if len(seen := np.sort(seen[(seen > 0) & (seen < np.inf)])) >= 5:
            usual = float(seen[len(seen) // 2])
            relative += (seen / usual).tolist()
    return usual, sorted(relative)[int(_STIFF_SHARE * len(relative))] if relative else 1.0
