"""Every target's gradient, each toy's truth, and the samplers against those truths."""

import math

import numpy as np
import pytest

from samplers.registry import SAMPLERS
from sim.diagnostics.symptoms import total
from sim.spec import TargetSpec
from sim.targets.registry import TARGETS
from tests.support.runs import kept, sampled
from tests.support.statistics import (
    LIMIT,
    SHARES,
    errors_from,
    errors_from_moments,
    errors_from_quantiles,
)


def _mixture(rng, count):
    mode = rng.choice(3, count, p=[0.5, 0.3, 0.2])
    return rng.normal(
        np.array([[-2, 2, 0], [-1, -1, 2.5]])[:, mode], np.array([0.8, 0.6, 0.5])[mode]
    )


def _banana(rng, count):
    x = rng.normal(size=count)
    return x, rng.normal(x * x - 1, 0.5)


def _donut(rng, count):
    radius = rng.normal(2.5, 0.25, 3 * count)
    radius = radius[rng.uniform(0, 5, 3 * count) < radius][:count]  # a ring's area grows with r
    angle = rng.uniform(0, 2 * math.pi, count)
    return radius * np.cos(angle), radius * np.sin(angle)


def _funnel(rng, count):
    y = rng.normal(0, 3, count)
    return rng.normal(0, np.exp(y / 2)), y


def _normal(correlation):
    covariance = [[1, correlation], [correlation, 1]]
    return lambda rng, count: rng.multivariate_normal([0, 0], covariance, count).T


# Each toy's means and variances, and a way to draw from it directly.
POSTERS = ("rejection", "mh", "hmc", "nuts-slice", "nuts")  # the rest have tests of their own
TOYS = {
    "normal": ((0, 0), (1, 1), _normal(0.0)),
    "correlated": ((0, 0), (1, 1), _normal(0.95)),
    "mixture": ((-0.4, -0.3), (3.518, 2.438), _mixture),
    "banana": ((0, 0), (1, 2.25), _banana),
    "donut": ((0, 0), (3.21875, 3.21875), _donut),
    "funnel": ((0, 0), (math.exp(4.5), 9), _funnel),
    "funnel-noncentred": ((0, 0), (math.exp(4.5), 9), _funnel),
}


def built(name, **options):
    return TargetSpec.of(target=name, **options).build_target()


def gradients(target, points):
    found = np.empty_like(points)
    for point, gradient in zip(points, found, strict=True):
        target.log_density(point, target.params, gradient)
    return found


@pytest.mark.parametrize("name", TARGETS)
def test_the_gradient_matches_central_differences(name):
    target, step = built(name), 1e-5
    points = np.random.default_rng(0).normal(0.5, 1, (20, target.dim))
    for point in [np.resize([0.7, -1.3], target.dim), *points]:
        gradient = np.empty(target.dim)
        value = target.log_density(point, target.params, gradient)
        above, below = (
            target.log_values(point + sign * step * np.eye(target.dim)) for sign in (1, -1)
        )
        np.testing.assert_allclose(gradient, (above - below) / (2 * step), rtol=1e-5, atol=1e-6)
        assert value == pytest.approx(target.log_value(point, target.params), rel=1e-10)


@pytest.mark.parametrize("name", TOYS)
def test_a_toy_knows_its_moments_and_quantiles(name):
    means, variances, draw = TOYS[name]
    marginals, draws = built(name).truth.marginals, draw(np.random.default_rng(0), 400_000)
    assert [marginal.mean for marginal in marginals] == pytest.approx(means, abs=1e-9)
    assert [marginal.sd**2 for marginal in marginals] == pytest.approx(variances)
    for marginal, values in zip(marginals, draws, strict=True):
        assert errors_from_quantiles(values, marginal) < LIMIT
        np.testing.assert_allclose(marginal.share_below(marginal.quantile(SHARES)), SHARES)


@pytest.mark.parametrize("name", TOYS)
def test_a_toys_density_is_that_of_its_direct_draws(name):
    """Stein's identity: E[f ∂ log π] = −E[∂f], here for f = tanh of each coordinate."""
    target = built(name)
    points = target.sampled(np.column_stack(TOYS[name][2](np.random.default_rng(0), 30_000)))
    points = np.ascontiguousarray(points)
    slopes, bent = gradients(target, points), np.tanh(points)
    for i, j in np.ndindex(2, 2):
        assert errors_from(bent[:, i] * slopes[:, j] + (i == j) * (1 - bent[:, i] ** 2), 0) < LIMIT


def test_the_mixtures_modes_have_their_weights():
    modes = built("mixture").truth.modes
    shares = modes.membership(_mixture(np.random.default_rng(0), 100_000).T)
    assert modes.weights.tolist() == [0.5, 0.3, 0.2]
    assert max(map(errors_from, shares.T, modes.weights)) < LIMIT


def test_the_normal_names_its_parameters_by_dimension():
    assert built("normal").parameters == ("x", "y")
    assert built("normal", dim=3).parameters == ("x1", "x2", "x3")


# No fixed step reaches into the centred funnel's neck, or far along the banana's arms, so the
# Markov samplers are spared the first and given fine steps on the second.
@pytest.mark.parametrize(
    ("sampler", "name"),
    [(s, name) for s in POSTERS for name in TOYS if name != "funnel" or s == "rejection"],
)
def test_a_sampler_finds_a_toys_truth(sampler, name):
    tuning = {} if sampler == "rejection" else {"adapt": True}
    if name == "banana" and "energy" in SAMPLERS[sampler].statistics:
        tuning = {"adapt": False, "step_size": 0.08}
    draws = {"rejection": 10_000, "mh": 100_000}.get(sampler, 20_000)
    run = sampled(draws, sampler=sampler, target=name, **tuning)
    assert not total(run, "violation", 0, run.length)
    for index, marginal in enumerate(run.target.truth.marginals):
        values = kept(run, index)
        assert errors_from_quantiles(values, marginal) < LIMIT
        if not (name.startswith("funnel") and index == 0):  # x² there has no usable error
            assert errors_from_moments(values, marginal.mean, marginal.sd**2) < LIMIT


def test_nuts_finds_a_normal_in_a_hundred_dimensions():
    run = sampled(2000, target="normal", dim=100, chains=1)
    positions = run.positions(0, run.warmup, run.length)
    assert errors_from(positions.mean(axis=1), 0) < LIMIT
    assert errors_from((positions**2).sum(axis=1), 100) < LIMIT
