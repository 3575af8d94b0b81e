"""Whether a chain needs more warm-up than it was given. Most do not, so the usual one is short."""

import math

import numpy as np

from samplers.core.learning import Extension
from samplers.core.records import Array, Records

_FEWEST_PATHS, _MOST_IN_ALL, _STAGES = 30, 1650, 5
_DRIFT = 2.0  # between the halves' mean log densities, in standard deviations within them
# Effective numbers of those log densities. A random walk shows the first by chance about one time
# in 11, and the second, which is asked of a chain that has drifted, one time in 200.
_EFFECTIVE, _EFFECTIVE_AFTER_DRIFT = 6.0, 12.0
_SMALL_DIM = 100
_LONG_PATH, _SHORTER = 64, 0.75  # in gradients; and as a share of the round before


def another_round(
    paths: Records, so_far: Extension | None, warmup: int, dim: int, has_tree: bool
) -> Extension | None:
    """`paths` are the newest. Long ones mean a poor metric, which is worth more rounds for as
    long as they shorten. Those of a chain that was still on its way are no measure of that."""
    rounds, done = (so_far.rounds, so_far.iterations) if so_far else (0, 0)
    more = warmup * (rounds + 1)
    if len(paths) < _FEWEST_PATHS or warmup + done + more > _MOST_IN_ALL:
        return None
    effective = _EFFECTIVE_AFTER_DRIFT if so_far and so_far.drifted else _EFFECTIVE
    drifts = _drifts(paths[len(paths) % 2 :]["log_density"], effective)
    length = float(np.median(paths["evaluations"][-(len(paths) // 3) :]))
    usual = _LONG_PATH * max(1.0, dim / _SMALL_DIM) ** 0.25  # as the step shrinks, on a normal
    is_long = has_tree and usual < length < _SHORTER * (so_far.length if so_far else math.inf)
    if not (drifts or is_long):
        return None
    drifted = drifts or bool(so_far and so_far.drifted)
    return Extension(rounds + 1, done + more, drifted, math.inf if drifts else length)


def round_ends(iterations: int) -> list[int]:
    """A round refits after each stage but its last, which tries the metric out. A chain that is
    on its way soon leaves any one metric behind."""
    return [iterations * stage // _STAGES for stage in range(1, _STAGES + 1)]


@np.errstate(all="ignore")  # a log density may be near the largest float
def _drifts(heights: Array, effective: float) -> bool:
    """It climbs, or it wanders, as on the long way out of a funnel's neck. The effective number
    is that of an autoregression, n(1 − ρ)/(1 + ρ), where 1 − ρ is `jump` over the variance."""
    older, newer = heights.reshape(2, -1)
    climbs = abs(newer.mean() - older.mean()) > _DRIFT * math.sqrt((older.var() + newer.var()) / 2)
    jump = ((heights[1:] - heights[:-1]) ** 2).mean() / 2
    return bool(climbs or len(heights) * jump < effective * (2 * heights.var() - jump))
