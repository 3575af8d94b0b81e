"""Eight schools (Rubin, 1981): the classic hierarchical model, with a funnel in its posterior.

mu ~ N(0, sd 5); tau ~ half-Cauchy(0, 5); theta[j] ~ N(mu, sd tau); y[j] ~ N(theta[j], sd sigma[j]).
"""

import math

import numpy as np

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, inlined, kernel
from samplers.core.records import Array
from sim.targets.target import Target, Transform
from sim.targets.truth import Marginal, Truth, normal_density

EFFECTS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])
PRIOR_SCALE = 5.0
_SCHOOLS = range(1, len(EFFECTS) + 1)


@inlined
def _evaluate(position: Array, is_centred: bool, gradient: Array | None) -> float:
    """`position` is mu, log tau, and then each theta, or its z = (theta − mu) / tau."""
    mu, log_tau = position[0], position[1]
    tau = math.exp(log_tau)
    ratio = (tau / PRIOR_SCALE) ** 2
    value = -0.5 * (mu / PRIOR_SCALE) ** 2 - math.log1p(ratio) + log_tau
    by_mu, by_log_tau = -mu / PRIOR_SCALE**2, 1 - 2 * ratio / (1 + ratio)
    for j in range(len(EFFECTS)):
        own = position[2 + j]
        theta, z = (own, (own - mu) / tau) if is_centred else (mu + tau * own, own)
        pull = (EFFECTS[j] - theta) / ERRORS[j] ** 2
        value -= 0.5 * (z * z + pull * (EFFECTS[j] - theta))
        if is_centred:
            value -= log_tau
            by_mu, by_log_tau, by_own = by_mu + z / tau, by_log_tau + z * z - 1, pull - z / tau
        else:
            by_mu, by_log_tau, by_own = by_mu + pull, by_log_tau + pull * tau * z, pull * tau - z
        if gradient is not None:
            gradient[2 + j] = by_own
    if gradient is not None:
        gradient[0], gradient[1] = by_mu, by_log_tau
    return value


@kernel(LOG_VALUE)
def log_value(position: Array, params: Array) -> float:
    return _evaluate(position, params[0] == 1, None)


@kernel(LOG_DENSITY)
def log_density(position: Array, params: Array, gradient: Array) -> float:
    return _evaluate(position, params[0] == 1, gradient)


def given_tau(tau: Array) -> tuple[Array, Array, Array]:
    """Given tau all else is normal. For each tau: its unnormalised density, and the means and
    variances of mu and then of each theta."""
    spread = tau[:, None] ** 2 + ERRORS**2  # of y, given mu
    variance = 1 / (PRIOR_SCALE**-2 + (1 / spread).sum(axis=1, keepdims=True))
    mean = variance * (EFFECTS / spread).sum(axis=1, keepdims=True)
    misfit = (np.log(spread) + EFFECTS**2 / spread).sum(axis=1, keepdims=True) - mean**2 / variance
    density = (np.sqrt(variance) * np.exp(-misfit / 2)).ravel() / (1 + (tau / PRIOR_SCALE) ** 2)
    pooled = ERRORS**2 / spread
    means = pooled * mean + (1 - pooled) * EFFECTS
    variances = pooled**2 * variance + (1 - pooled) * ERRORS**2
    return density, np.hstack([mean, means]), np.hstack([variance, variances])


def _truth(_: Target) -> Truth:
    # All is even in tau, so the midpoint rule converges geometrically.
    nodes = np.arange(0.05, 7, 0.1)
    taus = 2 * np.sinh(nodes)
    density, means, variances = given_tau(taus)
    weights = density * np.cosh(nodes) / (density @ np.cosh(nodes))
    points = 5 + 8 * np.sinh(np.linspace(-3.2, 3.2, 2001))
    marginals = []
    for mean, variance in zip(means.T, variances.T, strict=True):
        mixed = normal_density(points[:, None], mean, np.sqrt(variance)) @ weights
        moments = weights @ mean, weights @ (variance + mean**2) - (weights @ mean) ** 2
        marginals.append(Marginal.tabulated(points, mixed, moments))
    fine = 2 * np.sinh(np.linspace(0, 7, 8001))
    marginals.insert(1, Marginal.tabulated(fine, given_tau(fine)[0]))
    return Truth(tuple(marginals), "quadrature")


def build(is_centred: bool = True) -> Target:
    @np.errstate(all="ignore")
    def to_reported(positions: Array) -> Array:
        mu, tau, own = positions[..., :1], np.exp(positions[..., 1:2]), positions[..., 2:]
        return np.concatenate([mu, tau, own if is_centred else mu + tau * own], axis=-1)

    @np.errstate(all="ignore")
    def to_sampled(positions: Array) -> Array:
        mu, tau, theta = positions[..., :1], positions[..., 1:2], positions[..., 2:]
        return np.concatenate(
            [mu, np.log(tau), theta if is_centred else (theta - mu) / tau], axis=-1
        )

    thetas = [f"theta[{j}]" for j in _SCHOOLS]
    own = thetas if is_centred else [f"z[{j}]" for j in _SCHOOLS]
    mu_view, theta_view = (-8.0, 16.0), (-15.0, 28.0)
    own_view = theta_view if is_centred else (-4.0, 4.0)
    sampled_view = np.array([mu_view, (-4.0, 4.0), *[own_view] * len(own)])
    return Target(
        parameters=("mu", "tau", *thetas),
        log_value=log_value,
        log_density=log_density,
        params=np.array([float(is_centred)]),
        start=np.concatenate([[4.0, 4.0], 2 + EFFECTS / 4]),
        view=np.array([mu_view, (0.0, 20.0), *[theta_view] * len(own)]),
        find_truth=_truth,
        transform=Transform(to_reported, to_sampled, ("mu", "log tau", *own), sampled_view),
    )


def build_noncentred() -> Target:
    return build(is_centred=False)
