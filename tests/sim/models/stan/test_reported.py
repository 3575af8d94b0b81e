"""Generated programs, with every kind of declaration, beside stanli's own sampler."""

import math
import re

import numpy as np
import pytest
import stanli
from scipy.special import logit

from sim.models.stan.target import from_text

PROGRAMS = 40
HEAD = """
functions { real halved(real x) { return x / 2; } }
data {
  int N; int none; int yes; real L; real U; real lowest; real highest;
  vector[N] lows; vector[N] highs; matrix[2, N] floors; array[N] real ends;
}
transformed data { real below = L - 1; real never = log(0); }
parameters { real first; real<lower=0> scale;
"""
DATA = {
    "N": 3,
    "none": 0,
    "yes": 1,
    "L": -2.5,
    "U": 4.0,
    "lowest": -math.inf,
    "highest": math.inf,
    "lows": [-1.0, -math.inf, 0.0],
    "highs": [math.inf, 6.0, 1.0],
    "floors": [[-1.0, -2.0, -math.inf], [0.0, -4.0, -5.0]],
    "ends": [5.0, math.inf, 7.0],
}
LOWERS = [
    *("0", "-3.", "-1e3", "L", "-U", "lowest", "-highest", "below", "never", "halved(L)"),
    *("negative_infinity()", "(yes ? 0 : negative_infinity())", "(none ? 0 : lowest)"),
    *("min(lows)", "lows[1]", "-scale", "-exp(first)", "(first > 0 ? lowest : -1)"),
]
UPPERS = [
    *("1", "2.5", "U", "highest", "positive_infinity()", "(none ? 1 : highest)"),
    *("(yes ? 1 : positive_infinity())", "max(highs)", "1 + scale", "U + square(first)"),
]
LIMITS = [
    "",
    *(f"<lower={each}>" for each in LOWERS),
    *(f"<upper={each}>" for each in UPPERS),
    *(f"<lower={low}, upper={UPPERS[at % len(UPPERS)]}>" for at, low in enumerate(LOWERS * 2)),
    *("<offset=L>", "<multiplier=U>", "<offset=first, multiplier=scale>"),
]
SHAPES = ["real{}", "vector{}[N]", "row_vector{}[2]", "matrix{}[2, N]", "vector{}[none]"]
CONSTRAINED = [
    *("simplex[N]", "simplex[1]", "unit_vector[N]", "ordered[N]", "positive_ordered[N + 1]"),
    *("sum_to_zero_vector[N]", "sum_to_zero_matrix[N, 4]", "corr_matrix[N]", "cov_matrix[2]"),
    *("cholesky_factor_corr[N]", "cholesky_factor_corr[1]", "cholesky_factor_cov[N]"),
    *("cholesky_factor_cov[N, 2]", "ordered[none]"),
]
BY_ELEMENT = [
    *("vector<lower=lows>[N]", "vector<upper=highs>[N]", "vector<lower=lows, upper=highs>[N]"),
    *("vector<lower=lows, upper=9>[N]", "matrix<lower=floors>[2, N]", "array[N] real<upper=ends>"),
    *("vector<lower=lows - scale>[N]", "vector<offset=rep_vector(first, N), multiplier=scale>[N]"),
]
ARRAYS = ["", "", "array[2] ", "array[2, N] ", "array[none] ", "array[1] "]
DERIVED = [
    "",
    "transformed parameters { vector[2] both = [first, scale]'; }",
    "generated quantities { matrix[2, 2] table = [[first, 1], [scale, 2]]; int up = first > 0; }",
]


def program(seed):
    """Between them the seeds take every kind in turn, each in a random shape and order."""
    rng = np.random.default_rng(seed)
    types = [rng.choice(SHAPES).format(each) for each in LIMITS[seed % 20 :: 20]]
    types = [rng.choice(ARRAYS) + each for each in (*types, *CONSTRAINED[seed % 7 :: 7])]
    types += [SHAPES[0].format(each) for each in LIMITS[seed::PROGRAMS]]
    types += [BY_ELEMENT[seed % len(BY_ELEMENT)], CONSTRAINED[seed % len(CONSTRAINED)]]
    lines = (f"{kind} x{at};" for at, kind in enumerate(rng.permutation(types)))
    return HEAD + "\n".join(lines) + "\n}\n" + DERIVED[seed % len(DERIVED)]


def stans_own(text, data, points):
    """What its sampler writes, and its log density, after a step too short to move."""
    fit = stanli.Model(stan_code=text, data=data).sample(
        chains=len(points),
        inits=points,
        warmup=0,
        samples=1,
        step_size=1e-14,
        max_depth=1,
        adapt_engaged=False,
        parallel_chains=1,
        refresh=0,
    )
    return tuple(fit.names), fit.draws()[:, 0], fit.sampler_stats[:, 0, 0]


@pytest.fixture(scope="module", params=range(PROGRAMS))
def case(request):
    text = program(request.param)
    target = from_text(text, DATA)
    return text, target, np.random.default_rng(request.param).normal(0, 1, (4, target.dim))


def test_a_point_reports_what_stans_sampler_writes_there(case):
    text, target, points = case
    names, values, densities = stans_own(text, DATA, points)
    assert target.parameters == names
    assert np.isfinite(values).all()
    np.testing.assert_allclose(target.reported(points), values, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(target.log_values(points), densities, rtol=1e-9, atol=1e-9)


def test_reported_values_lead_back_to_themselves_and_lie_within_their_bounds(case):
    _, target, points = case
    values = target.reported(points)
    np.testing.assert_allclose(target.reported(target.sampled(values)), values, atol=1e-8)
    (low, high), declared = target.bounds.T, values[:, : target.declared]
    assert not ((declared < low) | (declared > high)).any()


def test_a_sampled_coordinates_name_says_what_it_is(case):
    _, target, (point, *_) = case
    values = target.reported(point)
    moved = target.reported(point + 0.1 * np.eye(target.dim)) != values
    for at, own in enumerate(target.coordinates):
        assert set(np.flatnonzero(moved[:, at])) - {0, 1} <= set(own)  # others' limits use those
        label = target.sampled_parameters[own[0]] if len(own) == 1 else "unconstrained"
        if not label.startswith(("unconstrained", "standardised")):
            (low, high), x = target.bounds[at], values[at]
            formula = label.replace(target.parameters[at], "x").replace("−", "-")
            formula = re.sub(r"^(log|logit) x", r"\1(x)", formula)
            formula = formula.replace("scaled logit x", f"logit((x - {low}) / {high - low})")
            value = eval(formula, {"x": x, "log": math.log, "logit": logit})
            assert value == pytest.approx(point[own[0]], abs=1e-8)
