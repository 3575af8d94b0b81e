"""Runs the warm-up in stages. The kernel samples and steers ε; between stages, this refits the
metric, and at the end it settles ε."""

import math

import numpy as np

from samplers.core.learning import Learning, Refit, Settled
from samplers.core.records import Array, ChainState, Metric, Visits
from samplers.dynamics.auto.shape import fit_shape

_FIRST, _GROWTH, _CLOSING, _FORGOTTEN = 5, 1.5, 0.2, 0.4
_MOST_KEPT = 300  # iterations whose points are kept; a longer warm-up is thinned
_FULL_DIM, _MOST_DIRECTIONS = 100, 32
# A direction costs two passes over the coordinates at every step, so among many it must earn more.
_FEW_DIMENSIONS, _WORTHWHILE_AMONG_FEW, _WORTHWHILE = 24, 1.2, 2.0
_MOST_STRETCH = 1e10  # beyond which rounding would spoil the products
_STIFF_SHARE, _SMALLEST_CUT = 0.95, 0.4
# On a normal, a path turns after time π, and a tree of 3 or of 7 steps just does so at these ε.
_TURNING_STEPS, _REACH = (1.02, 0.47), 1.2
_IMPROPER = 1e30


def stage_ends(warmup: int) -> list[int]:
    """The iterations after which the metric is refitted, early and often; and then the last."""
    ends, end = [warmup], warmup - max(_CLOSING * warmup, 10)
    while end >= _FIRST * _stride(warmup):
        ends.insert(0, int(end))
        end /= _GROWTH
    return ends


def _stride(warmup: int) -> int:
    return math.ceil(warmup / _MOST_KEPT)


def new_visits(warmup: int, dim: int) -> Visits:
    stride = _stride(warmup)
    kept = math.ceil(warmup / stride)
    position, gradient = np.empty((2, 2 * kept, dim))
    return Visits(stride, position, gradient, np.zeros(2 * kept, bool), np.zeros(kept))


def _kept_before(visits: Visits, iteration: float) -> int:
    return math.ceil(iteration / visits.stride)


def refit(chain: ChainState) -> Refit:
    """A metric from the newer part of the warm-up so far."""
    state, visits, dim = chain.state, chain.visits, len(chain.position)
    now = int(state.iteration)
    first, last = (2 * _kept_before(visits, it) for it in (_FORGOTTEN * now, now))
    rows = first + visits.is_new[first:last].nonzero()[0]
    if len(rows) < 3:
        return Refit(now, chain.metric, len(rows))
    scales, most = chain.metric.factor[0].copy(), dim if dim <= _FULL_DIM else _MOST_DIRECTIONS
    directions, stretches = fit_shape(visits.position[rows], visits.gradient[rows], scales, most)
    if not scales.max() * state.step_size < _IMPROPER:
        state.failed = True
        return Refit(now, chain.metric, len(rows))
    least = _WORTHWHILE_AMONG_FEW if dim <= _FEW_DIMENSIONS else _WORTHWHILE
    kept = (stretches > least) | (stretches < 1 / least)
    stretches = stretches[kept].clip(1 / _MOST_STRETCH, _MOST_STRETCH)
    return Refit(now, Metric.of(scales, directions[kept], stretches), len(rows))


def settle(chain: ChainState, learning: Learning, guards: bool, has_tree: bool) -> Settled:
    """The step for the kept draws, given the one that meets the target acceptance."""
    steered = math.exp(chain.state.mean_log_step)
    limit, unevenness = _stable_step(chain.visits, learning, int(chain.state.iteration))
    if not guards:
        return Settled(steered, steered, unevenness)
    step = max(min(steered, limit), _SMALLEST_CUT * steered)
    if has_tree and chain.state.target_acceptance <= 0.8:
        near = (it for it in _TURNING_STEPS if it / _REACH < steered < it < limit)
        step = next(near, step)
    return Settled(steered, step, unevenness)


def _stable_step(visits: Visits, learning: Learning, now: int) -> tuple[float, float]:
    """Leapfrog diverges where ε·ω > 2, for a local frequency ω. A short warm-up does not meet the
    highest ω that a long run will, so allow for as much again as ω was seen to vary."""
    ends = [*(fit.iteration for fit in learning.refits[-3:]), now]
    relative: list[Array] = []
    for first, last in zip(ends, ends[1:], strict=False):
        seen = visits.stiffness[_kept_before(visits, first) : _kept_before(visits, last)]
        if len(seen := np.sort(seen[seen > 0])) >= 5:
            usual = seen[len(seen) // 2]
            relative.append(seen / usual)
    if not relative:
        return math.inf, 1.0
    pooled = np.sort(np.concatenate(relative))
    unevenness = float(pooled[int(_STIFF_SHARE * len(pooled))])
    return 2.0 / (usual * unevenness**2), unevenness
