import numpy as np
import pytest
from scipy.stats import norm

from sim.spec import TargetSpec
from tests.support.runs import kept, sampled
from tests.support.statistics import LIMIT, errors_from_quantiles


@pytest.mark.parametrize("name", ["funnel", "funnel-noncentred"])
def test_in_more_dimensions_y_scales_every_other_parameter(name):
    target = TargetSpec.of(target=name, dim=5).build_target()
    assert target.parameters == ("x[1]", "x[2]", "x[3]", "x[4]", "y")
    points = np.random.default_rng(0).normal(size=(6, 5))
    x, y = points[:, :-1], points[:, -1:]
    scale = np.exp(y / 2) if name == "funnel" else 1
    exact = norm.logpdf(x, 0, scale).sum(axis=1) + norm.logpdf(y[:, 0], 0, 3)
    assert np.ptp(target.log_values(points) - exact) < 1e-12
    gradient, steps = np.empty(5), 1e-6 * np.eye(5)
    target.log_density(points[0], target.params, gradient)
    rise = target.log_values(points[0] + steps) - target.log_values(points[0] - steps)
    np.testing.assert_allclose(gradient, rise / 2e-6, rtol=1e-6)


def test_non_centred_draws_find_the_truth_in_ten_dimensions():
    run = sampled(5000, target="funnel-noncentred", dim=10)
    for index, marginal in enumerate(run.target.truth.marginals):
        assert errors_from_quantiles(kept(run, index), marginal) < LIMIT


def test_two_dimensions_are_the_funnel_of_old_scenes():
    assert "dim" not in TargetSpec.of(target="funnel", dim=2).model_dump(exclude_none=True)
