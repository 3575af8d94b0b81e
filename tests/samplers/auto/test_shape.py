import numpy as np
import pytest

from samplers.core.mass_matrix import shape_momentum, to_velocity
from samplers.core.records import Metric
from samplers.dynamics.auto.algebra import decompose
from samplers.dynamics.auto.shape import fit_shape


def fitted(points, covariance, most):
    scales, gradients = np.ones(len(covariance)), -points @ np.linalg.inv(covariance)
    directions, stretches, _ = fit_shape(points + 7.0, gradients, scales, most)
    return Metric.of(scales, directions, stretches)


def mismatch(metric, covariance):
    """The condition number of the target in the metric's units."""
    ratios = np.linalg.eigvals(np.linalg.solve(metric.block([*range(len(covariance))]), covariance))
    return ratios.real.max() / ratios.real.min()


@pytest.mark.parametrize("seed", range(5))
def test_singular_values_and_vectors_rebuild_the_scatter(seed):
    rows = np.random.default_rng(seed).normal(size=(4, 6))
    vectors = rows.copy()
    values = decompose(vectors)
    np.testing.assert_allclose(np.sort(values)[::-1], np.linalg.svd(rows)[1])
    np.testing.assert_allclose((vectors.T * values**2) @ vectors, rows.T @ rows, atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_a_normal_is_learnt_exactly_from_a_few_points_whatever_its_units(seed):
    rng = np.random.default_rng(seed)
    dim = rng.integers(2, 9)
    root = rng.normal(size=(dim, dim)) * 10 ** rng.uniform(-3, 3, (dim, 1))
    points = rng.normal(size=(3 * dim + 3, dim)) @ root.T
    assert mismatch(fitted(points, root @ root.T, dim), root @ root.T) < 1.01


def test_a_wide_and_a_narrow_direction_are_found_with_fewer_points_than_dimensions():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(300, 2)))[0]
    root = np.eye(300) + (axes * [9.0, -0.9]) @ axes.T
    metric = fitted(rng.normal(size=(150, 300)) @ root, root @ root, 32)
    assert (
        mismatch(metric._replace(axes=np.zeros((0, 0)), stretches=np.zeros(0)), root @ root) > 2e3
    )
    assert mismatch(metric, root @ root) < 30


def test_directions_that_fit_only_noise_lose_their_stretch():
    points = np.random.default_rng(0).logistic(size=(150, 300))
    _, stretches, _ = fit_shape(points.copy(), -np.tanh(points / 2), np.ones(300), 32)
    assert 0.5 < stretches.min() <= stretches.max() < 2


@pytest.mark.parametrize("rank", [0, 2, 5])
def test_a_low_rank_metric_acts_as_the_matrix_that_it_stands_for(rank):
    rng = np.random.default_rng(rank)
    scales, stretches = np.exp(rng.normal(size=5)), np.exp(2 * rng.normal(size=rank))
    directions = np.linalg.qr(rng.normal(size=(5, 5)))[0][:rank]
    metric = Metric.of(scales, directions, stretches)
    matrix = np.outer(scales, scales) * (np.eye(5) + (directions.T * (stretches - 1)) @ directions)
    momenta, velocities = np.zeros((2, 5, 5))
    for noise, momentum, velocity in zip(np.eye(5), momenta, velocities, strict=True):
        shape_momentum(metric, noise, momentum)
        to_velocity(metric, momentum, velocity)
        np.testing.assert_allclose(
            [metric.velocity(momentum), metric.spread(noise)], [velocity] * 2
        )
        np.testing.assert_allclose(metric.whiten(velocity), noise, atol=1e-12)
    np.testing.assert_allclose(momenta.T @ momenta @ matrix, np.eye(5), atol=1e-10)
    np.testing.assert_allclose(velocities.T @ velocities, matrix, atol=1e-10)
    np.testing.assert_allclose(metric.block([3, 1]), matrix[np.ix_([3, 1], [3, 1])])
    np.testing.assert_allclose(metric.variances, matrix.diagonal())
