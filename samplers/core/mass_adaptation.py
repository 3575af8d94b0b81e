"""Learning the metric from windows of warm-up that double in length."""

import math

from samplers.core.jit import inlined
from samplers.core.mass_matrix import refactor
from samplers.core.records import Chain, Failure

_OPENING, _FIRST_WINDOW, _CLOSING, _SHORTEST_WARMUP = 75, 25, 50, 20
SHORTEST_CLOSING = 10  # dual averaging overshoots at first, and needs this long to come back
_PRIOR_DRAWS = 5.0
_WIDEST = 10.0  # M⁻¹ over the variance that a window saw


def window_edges(warmup: int) -> list[int]:
    """The iterations at which the first window opens and each one closes."""
    if warmup < _SHORTEST_WARMUP:
        return []
    if warmup < _OPENING + _FIRST_WINDOW + _CLOSING:
        return [int(0.15 * warmup), warmup - max(int(0.1 * warmup), SHORTEST_CLOSING)]
    edges, length, last = [_OPENING], _FIRST_WINDOW, warmup - _CLOSING
    while edges[-1] + 3 * length <= last:  # the next window, twice as long, must fit too
        edges.append(edges[-1] + length)
        length *= 2
    return [*edges, last]


@inlined
def observe(chain: Chain) -> bool:
    """Add the chain's state to the open window. Say if that closed it and changed the metric."""
    state, edges = chain.state, chain.windows.edges
    if state.window + 1 >= len(edges) or state.iteration <= edges[0]:
        return False
    accumulate(chain)
    if state.iteration < edges[state.window + 1]:
        return False
    update_metric(chain)
    state.window += 1
    state.window_draws = 0
    return True


@inlined
def accumulate(chain: Chain) -> None:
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
def update_metric(chain: Chain) -> None:
    """Set M⁻¹ from the window, and empty it. Every rule here is free of the target's units."""
    windows, inverse_mass = chain.windows, chain.metric.inverse_mass
    if chain.tuning.uses_gradient:
        learn_inverse_mass(chain)
    else:
        learn_proposal(chain)
    refactor(chain.metric)
    for i in range(inverse_mass.shape[1]):
        variance = inverse_mass[min(i, len(inverse_mass) - 1), i]
        if not math.isfinite(variance):
            chain.state.failure = Failure.IMPROPER.value
        windows.history[chain.state.window, i] = variance
        windows.means[0, i] = windows.means[1, i] = windows.gradient_scatter[i] = 0.0
        for row in range(len(inverse_mass)):
            windows.scatter[row, i] = 0.0


@inlined
def learn_inverse_mass(chain: Chain) -> None:
    windows, inverse_mass = chain.windows, chain.metric.inverse_mass
    draws, is_dense = chain.state.window_draws, len(inverse_mass) > 1
    # Shrinking the correlations keeps a dense M⁻¹ positive definite however few the draws.
    shrink = draws / (draws + _PRIOR_DRAWS)
    for i in range(inverse_mass.shape[1]):
        row = i if is_dense else 0
        variance = windows.scatter[row, i] / (draws - 1)
        if is_dense:
            for j in range(len(inverse_mass)):
                if j != i:
                    inverse_mass[i, j] = shrink * windows.scatter[i, j] / (draws - 1)
        elif windows.gradient_scatter[i] > 0.0:
            # √(Var q / Var ∇log π̃) is exact for independent normals after two draws. It is capped
            # because the gradient does not see a wall, such as the edge of a truncated density.
            ratio = math.sqrt(windows.scatter[0, i] / windows.gradient_scatter[i])
            variance = min(ratio, _WIDEST * variance)
        if variance != 0.0:  # a window that never moved teaches nothing
            inverse_mass[row, i] = variance


@inlined
def learn_proposal(chain: Chain) -> None:
    """A random walk needs some 3D steps for one effective draw, so its window is worth little.
    It is averaged with the covariance for which the present proposal would be the best one."""
    covariance, draws = chain.metric.inverse_mass, chain.state.window_draws
    dim = covariance.shape[1]
    trust = draws / (draws + 3 * dim * _PRIOR_DRAWS)
    implied = (math.exp(chain.state.mean_log_step) / best_walk_scale(dim)) ** 2
    for row in range(len(covariance)):
        for i in range(dim):
            seen = chain.windows.scatter[row, i] / (draws - 1)
            covariance[row, i] = trust * seen + (1.0 - trust) * implied * covariance[row, i]


@inlined
def best_walk_scale(dim: int) -> float:
    """The best σ for a random walk on a normal whose shape it knows."""
    return 2.38 / math.sqrt(dim)
