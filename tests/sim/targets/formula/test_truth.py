import math

import numpy as np
import pytest
from scipy import integrate, special, stats

from sim.spec import TargetSpec


def truth_of(formula):
    return TargetSpec(formula=formula).build_target().truth


def by_scipy(log_density, low, high):
    def moment(power):
        top = log_density((low + high) / 2)
        return integrate.quad(lambda x: x**power * math.exp(log_density(x) - top), low, high)[0]

    mean = moment(1) / moment(0)
    return mean, math.sqrt(moment(2) / moment(0) - mean**2)


@pytest.mark.parametrize(
    ("formula", "axis", "moments"),
    [
        (
            "100x - log(1+exp(100x)) - x^2/200 - y^2/2",
            0,
            by_scipy(lambda x: special.log_expit(100 * x) - x**2 / 200, -0.3, 70),
        ),
        ("log(exp(-(x-1)^2/2) + exp(-(x+1)^2/2)) - (x-80)^2/2 - y^2/2", 0, (40.5, 0.5**0.5)),
        (
            "log(1+erf((x-18)/sqrt(2))) - x^2/2 - y^2/2",
            0,
            by_scipy(lambda x: special.log_ndtr(x - 18) - x**2 / 2, 0, 18),
        ),
        ("lgamma(x+3) - lgamma(x) - x + 0log(x) - y^2/2", 0, (23 / 7, 185**0.5 / 7)),
        (
            r"-\frac{x^2y^2+x^2+y^2-8x-8y}{2}",
            0,
            by_scipy(lambda x: 8 / (1 + x**2) - math.log1p(x**2) / 2 - x**2 / 2 + 4 * x, -6, 12),
        ),
        ("log(exp(-(x^2+y^2)/2) + exp(-((x-1000)^2+(y-1000)^2)/2))", 0, (500, 250_001**0.5)),
        ("log(exp(-x^2-y^2) + 1e4exp(-1e4((x-1234)^2+(y+778)^2)))", 1, (-389, 389)),
        ("-(100(y-x^2)^2 + (1-x)^2)/20", 1, (11, 240.1**0.5)),
        ("log(exp(-(x^2+y^2)/2) + 1000exp(-x^2/2 - 5e5(y-x^2)^2))", 1, (0.5, 1.75**0.5)),
        ("-(1e4(y - sin(5x))^2 + x^2)/2", 1, (0, 0.5001**0.5)),
        ("0log(1e-4 - (x-500)^2 - (y-300)^2)", 0, (500, 0.005)),
        ("-2.5log(1 + (x^2+y^2)/3)", 0, (0, 3**0.5)),
        ("-0.5log(x) - 0.5log(1-x)", 0, (0.5, 0.125**0.5)),
    ],
)
def test_the_truth_is_right_and_says_that_it_is_numerical(formula, axis, moments):
    truth = truth_of(formula)
    assert (truth.of(axis).mean, truth.of(axis).sd) == pytest.approx(moments, abs=1e-4 * moments[1])
    assert "numerical quadrature out to ±10⁸" in truth.method


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("-4log(1+exp(2y)) - (100+4x^2)/(1+exp(2y))", "improper: it levels off toward y = −∞"),
        ("-log(y) - 4log(1+y^2) - (100+4x^2)/(1+y^2)", "improper: its mass piles up at y = 0"),
        ("-2log(y) - x^2/(2y^2) - 4log(1+y^2) - 100/(1+y^2)", "piles up at y = 0"),
        ("log(exp(-(x-y-20)^2) + 1e-30exp(y-x)/(x-y)) + 0log(x-y) - y^2", "improper"),
        ("-0.5log(1+x^2) - y^2", "improper: it falls too slowly"),
        ("log(sin(1 + exp(-x)) - sin(1)) - (x-80)^2/2", "arithmetic overflows or loses its digits"),
        ("log(exp(-(x^2+y^2)/2) + 1e-100)", "improper: it levels off"),
        ("-x^2 + 1e-10x^3", "improper: it rises again"),
        ("log(exp(-x^2) + exp(-(x-1e9)^2))", "mass near x = 1e+09, beyond the search"),
        ("-x^2 + 5sin(1e6x)", "too fine"),
    ],
)
def test_a_truth_that_cannot_be_known_is_withheld_with_its_reason(formula, reason):
    truth = truth_of(formula)
    assert not truth.known
    assert reason in truth.method


def test_each_parameter_and_moment_is_decided_apart():
    truth, shares = truth_of("-log(1+x^2) - 1.5log(1+(y-1)^2/2)"), np.array([0.01, 0.3, 0.9])
    x, y = truth.marginals
    assert np.isnan([x.mean, x.sd, y.sd]).all()
    assert y.mean == pytest.approx(1, abs=1e-4)
    assert x.share_below(stats.cauchy.ppf(shares)) == pytest.approx(shares, abs=1e-4)
    assert "x's tails are too heavy to give a mean or sd" in truth.method

    x, y = truth_of("-0.55log(1+x^2) - y^2/2").marginals
    assert x is None
    assert y.sd == pytest.approx(1, abs=1e-5)
