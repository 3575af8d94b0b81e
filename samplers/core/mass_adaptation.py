"""Learning the metric from windows of warm-up that double in length."""

import math

from samplers.core.jit import inlined
from samplers.core.mass_matrix import refactor
from samplers.core.records import ChainState

_OPENING, _FIRST_WINDOW, _CLOSING, _SHORTEST_WARMUP = 75, 25, 50, 20
SHORTEST_CLOSING = 10  # dual averaging overshoots at first, and needs this long to come back
PRIOR_DRAWS = 5.0


def window_edges(warmup: int, as_stan: bool = False) -> list[int]:
    """The iterations at which the first window opens and each one closes."""
    if warmup < _SHORTEST_WARMUP:
        return []
    if warmup < _OPENING + _FIRST_WINDOW + _CLOSING:
        closing = max(int(0.1 * warmup), 0 if as_stan else SHORTEST_CLOSING)
        return [int(0.15 * warmup), warmup - closing]
    edges, length, last = [_OPENING], _FIRST_WINDOW, warmup - _CLOSING
    while edges[-1] + 3 * length <= last:  # the next window, twice as long, must fit too
        edges.append(edges[-1] + length)
        length *= 2
    if as_stan and len(edges) == 1 and last > _OPENING + _FIRST_WINDOW:
        edges.append(_OPENING + _FIRST_WINDOW)  # Stan never lengthens its first window
    return [*edges, last]


@inlined
def observe(chain: ChainState) -> bool:
    """Add the chain's state to the open window. Say if that filled it."""
    state, edges = chain.state, chain.windows.edges
    if state.window + 1 >= len(edges) or state.iteration <= edges[0]:
        return False
    accumulate(chain)
    return state.iteration >= edges[state.window + 1]


@inlined
def accumulate(chain: ChainState) -> None:
    """Welford's update, for the position and the gradient."""
    windows, position, gradient = chain.windows, chain.position, chain.gradient
    mean, mean_gradient, scatter = windows.means[0], windows.means[1], windows.scatter
    chain.state.window_draws += 1
    share = 1.0 / chain.state.window_draws
    for i in range(len(position)):
        deviation = (1.0 - share) * (position[i] - mean[i])
        if len(scatter) == 1:
            scatter[0, i] += deviation * (position[i] - mean[i])
        else:
            for j in range(len(position)):
                scatter[i, j] += deviation * (position[j] - mean[j])
        windows.gradient_scatter[i] += (1.0 - share) * (gradient[i] - mean_gradient[i]) ** 2
    for i in range(len(position)):
        mean[i] += share * (position[i] - mean[i])
        mean_gradient[i] += share * (gradient[i] - mean_gradient[i])


@inlined
def close_window(chain: ChainState) -> None:
    """Take up the M⁻¹ that was learnt from the window, and open the next."""
    windows, inverse_mass = chain.windows, chain.metric.inverse_mass
    refactor(chain.metric)
    for i in range(inverse_mass.shape[1]):
        variance = inverse_mass[min(i, len(inverse_mass) - 1), i]
        if not math.isfinite(variance):
            chain.state.failed = True
        windows.history[chain.state.window, i] = variance
        windows.means[0, i] = windows.means[1, i] = windows.gradient_scatter[i] = 0.0
        for row in range(len(inverse_mass)):
            windows.scatter[row, i] = 0.0
    chain.state.window += 1
    chain.state.window_draws = 0
