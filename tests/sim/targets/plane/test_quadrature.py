import math

import numpy as np
import pytest
from scipy import stats

from sim.spec import TargetSpec
from sim.targets.plane.peaks import find_peaks
from sim.targets.plane.quadrature import Grid, integrate


def truth_of(log_density):
    def log_values(points):
        with np.errstate(all="ignore"):
            values = log_density(points[..., 0], points[..., 1])
        return np.where(np.isfinite(values), values, -np.inf)

    return Grid(log_values, find_peaks(log_values)).truth()


@pytest.mark.parametrize("name", ["correlated", "mixture", "banana", "donut", "funnel"])
def test_quadrature_recovers_the_toys_formulas(name):
    target, shares = TargetSpec(target=name).build_target(), np.linspace(0.01, 0.99, 15)
    for found, exact in zip(integrate(target).marginals, target.truth.marginals, strict=True):
        assert (found.mean, found.sd) == pytest.approx((exact.mean, exact.sd), abs=1e-4 * exact.sd)
        assert found.share_below(exact.quantile(shares)) == pytest.approx(shares, abs=1e-4)


@pytest.mark.parametrize(
    "law",
    [
        pytest.param(stats.norm(-4321, 0.01), id="narrow and far"),
        pytest.param(stats.norm(0, 1e5), id="wide"),
        pytest.param(stats.expon(0.3), id="a cliff"),
        pytest.param(stats.gamma(0.5), id="a pole"),
        pytest.param(stats.uniform(10, 0.1), id="a small support"),
        pytest.param(stats.t(3), id="heavy tails with a variance"),
    ],
)
def test_the_grid_finds_the_mass_by_itself(law):
    found = truth_of(lambda x, y: law.logpdf(x) - y**2).marginals[0]
    assert (found.mean, found.sd) == pytest.approx((law.mean(), law.std()), abs=1e-4 * law.std())
    shares = np.array([0.05, 0.5, 0.95])
    assert found.share_below(law.ppf(shares)) == pytest.approx(shares, abs=1e-4)


def test_a_narrow_distant_mode_is_counted():
    def twins(x, y):
        return np.logaddexp(-(x**2) - y**2, math.log(100) - 100 * ((x - 50) ** 2 + y**2))

    assert truth_of(twins).marginals[0].mean == pytest.approx(25, abs=1e-3)


def test_a_broad_mode_does_not_take_every_climber_from_a_far_one():
    def twins(x, y):
        near = stats.norm.logpdf(x, -7000, 200) + stats.norm.logpdf(y, -1000, 200)
        far = stats.norm.logpdf(x, -32000, 100) + stats.norm.logpdf(y, -21000, 100)
        return np.logaddexp(near, far)

    assert truth_of(twins).marginals[1].mean == pytest.approx(-11000, rel=1e-4)


@pytest.mark.parametrize(
    ("log_density", "reason"),
    [
        (lambda x, y: -np.log1p(x**2) - y**2, "tails"),
        (lambda x, y: -1.5 * np.log1p(y**2 / 2) - x**2, "tails"),
        (lambda x, y: -0.55 * np.log1p(x**2) - y**2, "off the quadrature grid"),
        (lambda x, y: -(x**2) - y**2 + 5 * np.sin(1000 * x * y), "too fine"),
        (lambda x, y: -1e6 * (x - y) ** 2 - y**2, "too fine"),
        (lambda x, y: -np.log(x) - x - y**2, "too fine"),
    ],
)
def test_an_untrustworthy_grid_gives_no_truth_but_a_reason(log_density, reason):
    truth = truth_of(log_density)
    assert not truth.known
    assert reason in truth.method
