"""The stages of the warm-up, and the metric that is fitted after each."""

import math

import numpy as np
from numpy.typing import NDArray

from samplers.core.learning import Refit
from samplers.core.records import VISIT, Array, ChainState, Metric, Records, Visits
from samplers.dynamics.auto.shape import fit_shape

_FIRST, _CLOSING, _FORGOTTEN = 5, 0.2, 0.4
_GROWTH, _GROWTH_IF_SMALL, _SMALL_DIM = 1.5, 2.0, 10  # from one stage's end to the next
_MOST_KEPT = 300  # iterations whose points are kept; a longer warm-up is thinned
_FULL_DIM, _MOST_DIRECTIONS, _FEWEST_SOUGHT, _SOUGHT_PER_FOUND = 100, 32, 12, 3
# A direction costs two passes over the coordinates at every step, so among many it must earn more.
_STRETCH_PER_ROOT_DIM = 0.05
_MOST_STRETCH = 1e10  # beyond which rounding would spoil the products
_IMPROPER = 1e30


def stage_ends(warmup: int, dim: int) -> list[int]:
    """The iterations after which the metric is refitted, early and often; and then the last."""
    ends, end = [warmup], warmup - max(_CLOSING * warmup, 10)
    while end >= _FIRST * _stride(warmup):
        ends.insert(0, int(end))
        end /= _GROWTH_IF_SMALL if dim <= _SMALL_DIM else _GROWTH
    return ends


def _stride(warmup: int) -> int:
    return math.ceil(warmup / _MOST_KEPT)


def new_visits(warmup: int, dim: int) -> Visits:
    stride = _stride(warmup)
    kept = math.ceil(warmup / stride)
    position, gradient = np.empty((2, kept, dim))
    return Visits(stride, position, gradient, np.zeros(kept, bool), np.zeros(kept, VISIT))


def own_copy(visits: Visits) -> Visits:
    return Visits._make([visits.stride, *(each.copy() for each in visits[1:])])


def recent_paths(chain: ChainState) -> Records:
    now, visits = int(chain.state["iteration"]), chain.visits
    return visits.paths[visits.kept_before(_FORGOTTEN * now) : visits.kept_before(now)]


def recent_rows(chain: ChainState) -> NDArray[np.intp]:
    now, visits = int(chain.state["iteration"]), chain.visits
    first, last = (visits.kept_before(it) for it in (_FORGOTTEN * now, now))
    return first + visits.is_new[first:last].nonzero()[0]


def refit(chain: ChainState) -> Refit:
    """A metric from the newer part of the warm-up so far."""
    rows = recent_rows(chain)
    return fit_metric(chain, chain.visits.position[rows], chain.visits.gradient[rows])


def fit_metric(chain: ChainState, points: Array, gradients: Array) -> Refit:
    """It overwrites both arrays."""
    state, (count, dim) = chain.state, points.shape
    now = int(state["iteration"])
    if count < 3:
        return Refit(now, chain.metric, count)
    scales, most = chain.metric.factor[0].copy(), dim if dim <= _FULL_DIM else _MOST_DIRECTIONS
    if dim > 2 * _FEWEST_SOUGHT:  # seeking costs the cube of their number
        most = min(most, _FEWEST_SOUGHT + _SOUGHT_PER_FOUND * len(chain.metric.stretches))
    directions, stretches, misfit = fit_shape(points, gradients, scales, most)
    if not scales.max() * state["step_size"] < _IMPROPER:
        state["failed"] = True
        return Refit(now, chain.metric, count)
    least = 1 + _STRETCH_PER_ROOT_DIM * math.sqrt(dim)
    kept = (stretches > least) | (stretches < 1 / least)
    stretches = stretches[kept].clip(1 / _MOST_STRETCH, _MOST_STRETCH)
    return Refit(now, Metric.of(scales, directions[kept], stretches), count, misfit)
