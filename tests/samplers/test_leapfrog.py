"""The integrator and the metric, and paths that leave the density's support."""

import numpy as np
import pytest

from samplers.core.mass_matrix import refactor, shape_momentum
from samplers.core.records import Event, Metric
from tests.support.densities import NAN_PAST_ONE, NORMAL, fixed_stepper, scripted, stepper_on
from tests.support.statistics import LIMIT, errors_from


def pushed(stepper, momentum):
    return scripted(stepper, [*momentum, 0.5]).record()


def test_one_step_on_a_normal_matches_the_step_worked_by_hand():
    stepper = stepper_on(NORMAL, (1.0, 0.0), sampler="hmc", step_size=0.1, steps=1)
    path = pushed(stepper, (0.0, 0.0)).path
    assert path.position[1, 0] == pytest.approx(0.995, abs=1e-15)
    assert path.momentum[1, 0] == pytest.approx(-0.09975, abs=1e-15)


def test_eulers_method_takes_both_changes_from_the_old_state():
    stepper = stepper_on(NORMAL, (1.0, 0.0), sampler="hmc", step_size=0.1, steps=1, euler=True)
    path = pushed(stepper, (2.0, 0.0)).path
    assert (path.position[1, 0], path.momentum[1, 0]) == pytest.approx((1.2, 1.9))


def test_momentum_has_the_inverse_of_a_dense_metric_as_its_covariance():
    stepper = fixed_stepper(NORMAL, np.array([[1.0, 0.9], [0.9, 1.0]]), sampler="hmc", steps=1)
    # Momentum is linear in the noise, so the two unit noises give its covariance exactly.
    images = np.array([pushed(stepper, noise).path.momentum[0] for noise in np.eye(2)])
    np.testing.assert_allclose(images.T @ images, [[5.263, -4.737], [-4.737, 5.263]], atol=5e-4)


def test_a_larger_dense_metric_is_factored_and_inverted():
    root = np.random.default_rng(0).standard_normal((6, 9))
    metric, images = Metric(root @ root.T, np.zeros((6, 6))), np.zeros((6, 6))
    refactor(metric)
    for noise, image in zip(np.eye(6), images, strict=True):
        shape_momentum(metric, noise, image)
    np.testing.assert_allclose(metric.factor, np.linalg.cholesky(metric.inverse_mass))
    np.testing.assert_allclose(images.T @ images, np.linalg.inv(metric.inverse_mass))


@pytest.mark.parametrize("sampler", ["hmc", "nuts", "nuts-slice"])
def test_a_path_into_nan_is_a_divergence_with_acceptance_zero(sampler):
    stepper = stepper_on(NAN_PAST_ONE, (0.99, 0.0), sampler=sampler, adapt=False)
    pushes = []
    for push in (3.0, -3.0):  # NUTS may set out in either direction; one of these crosses
        pushes.append(pushed(stepper, (push, 0.0)))
    crossed = min(pushes, key=lambda recording: recording.draw["evaluations"])
    assert crossed.of_kind(Event.LEAPFROG)["outcome"].tolist() == [True]
    assert (crossed.draw["acceptance"], crossed.draw["divergent"]) == (0.0, True)
    assert crossed.position.tolist() == [0.99, 0.0]


@pytest.mark.parametrize("sampler", ["mh", "hmc", "nuts", "nuts-slice"])
def test_a_density_that_is_nan_past_one_is_sampled_as_truncated_there(sampler):
    stepper = stepper_on(NAN_PAST_ONE, sampler=sampler, adapt=True)
    positions, draws, _ = stepper.draw(41_000)
    assert (positions[:, 0] <= 1).all()
    assert np.isfinite(draws["acceptance"]).all()
    assert ((draws["step_size"] > 0) & np.isfinite(draws["step_size"])).all()
    assert ("divergent" in draws.dtype.names and draws["divergent"].any()) == (sampler != "mh")
    assert errors_from(positions[1000:, 0], -0.2876) < LIMIT  # −φ(1) / Φ(1)
