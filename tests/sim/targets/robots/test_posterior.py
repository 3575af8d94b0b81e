import numpy as np
import pytest

from sim.spec import TargetSpec
from sim.targets.plane.peaks import covering

CORNERS = [(1e3, 1e-3), (1e3, 1e3), (1e12, 1e-3), (1e12, 1e3)]


@pytest.mark.parametrize("name", ["robot", "arm"])
def test_forward_differences_approximate_the_exact_gradient(name):
    exact, rough = (
        TargetSpec(target=name, gradient=kind).build_target()
        for kind in ("exact", "forward-difference")
    )
    slopes, differences = np.zeros((2, 2))
    for gains in np.random.default_rng(0).normal(1, 0.7, (10, 2)):
        value = exact.log_density(gains, exact.params, slopes)
        assert rough.log_density(gains, rough.params, differences) == pytest.approx(value, 1e-12)
        assert differences == pytest.approx(slopes, rel=1e-4, abs=1e-4)
        assert np.abs(differences - slopes).max() > 1e-9


def test_the_posters_settings_give_the_posters_view_and_start():
    target = TargetSpec().build_target()
    assert target.view.tolist() == [[-2, 4], [-2, 4]]
    assert target.start.tolist() == [0.1, 0.1]


@pytest.mark.parametrize(
    ("name", "temperature", "prior_variance"),
    [*(("robot", *corner) for corner in CORNERS), ("robot", 1e5, 1.2), ("arm", 1e3, 1e3)],
)
def test_view_truth_and_envelope_follow_the_settings(name, temperature, prior_variance):
    spec = TargetSpec(target=name, temperature=temperature, prior_variance=prior_variance)
    target = spec.build_target()
    box = target.view + np.ptp(target.view, axis=1)[:, None] * [-0.5, 0.5]
    points = covering(box, 241).reshape(-1, 2)
    values = target.log_values(points)
    weights = np.exp(values - values.max())
    for axis, marginal in enumerate(target.truth.marginals):
        mean = np.average(points[:, axis], weights=weights)
        sd = np.average((points[:, axis] - mean) ** 2, weights=weights) ** 0.5
        assert (marginal.mean, marginal.sd) == pytest.approx((mean, sd), abs=0.02 * sd)
        low, high = target.view[axis]
        assert np.diff(marginal.share_below(target.view[axis])) > 0.99
        assert high - low < 12 * sd
        assert low < target.start[axis] < high
    assert target.truth.known
    envelope = target.envelope
    assert (values <= envelope.log_height(points)).all()
    log_mass = values.max() + np.log(weights.mean() * np.ptp(box, axis=1).prod())
    assert np.exp(log_mass - envelope.log_bound) > 0.01
