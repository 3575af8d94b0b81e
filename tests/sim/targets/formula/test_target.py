import numpy as np
import pytest

from samplers.errors import InputError
from sim.findings.truth import against_truth
from sim.report import analyse
from sim.run import sample
from sim.spec import RunSpec, TargetSpec

GAMMA = "2*log(x) - x - y^2/2"


def built(formula):
    return TargetSpec(target="formula", formula=formula).build_target()


def test_the_gamma_example_has_a_mean_and_a_variance_of_three():
    x, y = built(GAMMA).truth.marginals
    assert (x.mean, x.sd**2, y.mean, y.sd) == pytest.approx((3, 3, 0, 1), abs=1e-5)


@pytest.mark.parametrize("sampler", ["nuts", "rejection"])
def test_samplers_match_the_gamma_example_and_stay_in_its_support(sampler):
    run = sample(RunSpec(target="formula", formula=GAMMA, sampler=sampler), 20_000, threads=1)
    x = run.values(0, run.warmup, run.length)
    assert x.min() > 0
    for values in (x, (x - 3) ** 2):
        batches = values.reshape(40, -1).mean(axis=1)
        assert batches.mean() == pytest.approx(3, abs=4 * batches.std(ddof=1) / 40**0.5)


@pytest.mark.parametrize(
    "formula", [GAMMA, "log(x - 10) + log(10.1 - x) - |y + 500|", "-x - y + 0 sqrt(x) log(y)"]
)
def test_the_view_frames_the_mass_and_the_start_is_inside_the_support(formula):
    target, gradient = built(formula), np.zeros(2)
    assert np.isfinite([target.log_density(target.start, target.params, gradient), *gradient]).all()
    for marginal, (low, high), start in zip(
        target.truth.marginals, target.view, target.start, strict=True
    ):
        assert marginal.share_below(high) - marginal.share_below(low) > 0.99
        assert high - low < 12 * marginal.sd
        assert 0.001 < marginal.share_below(start) < 0.999


@pytest.mark.parametrize("sampler", ["nuts", "rejection"])
def test_a_formula_in_x_alone_is_a_target_of_one_parameter(sampler):
    run = sample(RunSpec.of(formula="2 log x - x", sampler=sampler), 10_000, threads=1)
    assert (run.names, run.target.view.shape) == (("x",), (1, 2))
    assert run.truth.of(0).sd ** 2 == pytest.approx(3, abs=1e-5)
    x = run.values(0, run.warmup, run.length)
    for values in (x, (x - 3) ** 2):
        batches = values.reshape(40, -1).mean(axis=1)
        assert batches.mean() == pytest.approx(3, abs=4 * batches.std(ddof=1) / 40**0.5)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("-2", "improper: it does not depend on x or y"),
        ("-y", "improper: it does not fall as y → −∞"),
        ("x - y^2", r"improper: it does not fall as x → \+∞"),
        ("exp(-x^2 - y^2)", "improper.*A log density must fall"),
        ("-(y - x^2)^2", r"improper: it does not fall as y → \+∞"),
        ("-0.4 log(1 + x^2) - y^2", r"improper: it falls too slowly as \|x\|"),
        ("-log(1+|x|) - (y-x)^2", r"improper: it falls too slowly as \|x\|"),
        ("exp(x) - y^2", "improper: it grows without bound"),
        ("-log(x) - x - y^2", "improper: its mass piles up at x = 0"),
        ("-x^2exp(-2y)/2 - 2y - |y|/2", "improper: its mass piles up at x = 0"),
        ("-0.999log(x) - 0.001x - y^2/2", "is proper, but its mass is piled at x = 0"),
        ("-log(x) - log(-log(x)) + 0log(0.5 - x)", "diverges slowly at x = 0"),
        ("log(x^20 x^20 x^20 x^20) - (x - 1e5)^2", "arithmetic overflows"),
        ("log(-1 - x^2 - y^2)", "zero everywhere"),
    ],
)
def test_what_is_not_a_density_is_refused(formula, message):
    with pytest.raises(InputError, match=message):
        built(formula)


def test_the_verdict_says_what_was_searched_and_what_has_no_truth():
    run = sample(RunSpec.of(formula="-log(1 + x^2) - y^2/2"), 200, threads=1)
    verdict = against_truth(analyse(run))
    assert "numerical quadrature out to ±10⁸" in verdict
    assert "x's tails are too heavy" in verdict
    assert np.ptp(run.target.view[0]) < 100


def test_a_heavy_tail_along_a_diagonal_ridge_is_framed_and_started_in_its_bulk():
    """P(|x| > d) = (1 + d)^(-1/2), so four fifths of the mass lie within 24 of the origin."""
    target = built("-1.5log(1+|x|) - (y-x)^2")
    assert (np.abs(target.view) > 24).all()
    assert (np.abs(target.view) < 1000).all()
    assert np.abs(target.start).max() < 24


def test_a_funnel_whose_peak_is_infinite_is_framed_and_started_in_its_bulk():
    """x is normal with sd exp(y), and y is Laplace: four fifths of it lie within 3.2 of zero."""
    target = built("-x^2exp(-2y)/2-y-|y|/2")
    assert (np.abs(target.view[1]) > 3.2).all()
    assert (np.abs(target.view) < 100).all()
    x, y = target.start
    assert abs(y) < 6
    assert abs(x) < 3 * np.exp(y)
