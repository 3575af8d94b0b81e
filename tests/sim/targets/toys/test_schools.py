import numpy as np
import pytest

from sim.models.examples import examples
from sim.spec import TargetSpec
from tests.support.runs import kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from_moments, errors_from_quantiles


def test_the_truth_has_the_known_means():
    mu, tau = TargetSpec.of(target="eight-schools").build_target().truth.marginals[:2]
    assert (mu.mean, tau.mean) == pytest.approx((4.39682, 3.59771), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "example"),
    [
        ("eight-schools", "Eight schools"),
        ("eight-schools-noncentred", "Eight schools, non-centred"),
    ],
)
def test_the_density_and_gradient_are_those_of_the_stan_program(name, example):
    specs = TargetSpec.of(target=name), TargetSpec.of(model=examples()[example])
    ours, stans = (spec.build_target() for spec in specs)
    assert ours.sampled_parameters == stans.sampled_parameters
    for point in np.random.default_rng(0).normal(0, 2, (10, 10)):
        slopes = np.empty((2, 10))
        value = ours.log_density(point, ours.params, slopes[0])
        assert value == pytest.approx(stans.log_density(point, stans.params, slopes[1]))
        assert value == pytest.approx(ours.log_value(point, ours.params))
        np.testing.assert_allclose(*slopes)


def test_non_centred_draws_find_the_truth_of_every_parameter():
    run = sampled(20_000, target="eight-schools-noncentred", target_acceptance=0.95)
    for index, marginal in enumerate(run.target.truth.marginals):
        assert errors_from_moments(kept(run, index), marginal.mean, marginal.sd**2) < LIMIT
        assert errors_from_quantiles(kept(run, index), marginal) < LIMIT


def test_the_centred_form_diverges():
    assert kept_statistic(sampled(2000, target="eight-schools"), "divergent").sum() > 10
