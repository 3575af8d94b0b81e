"""PyMC is no dependency, so `.ci/run` runs these in an environment of their own."""

import numpy as np
import pytest
from scipy import stats

import leapscope
from sim.models.errors import ModelError
from sim.models.load import build
from tests.support.runs import kept, sampled
from tests.support.statistics import LIMIT, errors_from_moments

pytestmark = pytest.mark.pymc
pm = pytest.importorskip("pymc")


def test_a_model_is_sampled_and_reported_in_its_own_terms():
    with pm.Model() as model:
        rate = pm.Gamma("rate", 3, 1)
        pm.Poisson("count", rate, observed=[2, 4])
        pm.Dirichlet("share", [1, 2, 3])
        pm.Normal("Z", [[0, 1], [2, 3]])
        pm.Uniform("u", 1, 3)
        pm.Deterministic("twice", 2 * rate)
    run = sampled(2000, 2, model=leapscope.model(model), chains=2)
    target = run.target
    truths = {"rate": (3, 1), "share[3]": (0.5, 1 / 28), "Z[2,1]": (2, 1), "u": (2, 1 / 3)}
    for name, moments in (truths | {"twice": (6, 4)}).items():
        assert errors_from_moments(kept(run, run.names.index(name)), *moments) < LIMIT
    assert target.sampled_parameters[:2] == ("log rate", "unconstrained share[1]")
    point = np.linspace(-1, 1, target.dim)
    np.testing.assert_allclose(target.sampled(target.reported(point)), point)


def test_a_file_may_define_the_model(saved):
    text = "import pymc as pm\nwith pm.Model() as model:\n pm.Normal('x', 1, 2)"
    target = build(leapscope.model(saved("mine.py", text)))
    assert target.log_values(np.ones(1)) == pytest.approx(-np.log(8 * np.pi) / 2)


def test_a_discrete_parameter_is_refused_by_name():
    with pm.Model() as model:
        pm.Poisson("k", 3)
    with pytest.raises(ModelError, match="k is discrete"):
        build(leapscope.model(model))


def test_elementwise_transforms_give_the_exact_density_of_what_is_reported():
    lows, highs = np.array([-1, -np.inf, 0, -np.inf]), np.array([np.inf, 2, 1, np.inf])
    with pm.Model() as model:
        top = pm.Gamma("top", 3, 2)
        pm.Uniform("moving", -top, pm.Deterministic("twice", 2 * top))
        pm.Beta("share", [[2, 3], [4, 5]], 2)
        pm.TruncatedNormal("above", 0, 1, lower=1)
        pm.TruncatedNormal("below", 0, 1, upper=-1)
        pm.TruncatedNormal("each", 0, 1, lower=lows, upper=highs)
        pm.Exponential("soft", 2, default_transform=pm.distributions.transforms.log_exp_m1)
        pm.Normal("nothing", shape=0)
    target = build(leapscope.model(model))
    for point in np.random.default_rng(0).normal(0, 1, (5, target.dim)):
        x = target.reported(point)
        exact = [
            stats.gamma(3, scale=0.5).logpdf(x[0]),
            stats.uniform(-x[0], 3 * x[0]).logpdf(x[1]),
            *stats.beta([2, 3, 4, 5], 2).logpdf(x[2:6]),
            *stats.truncnorm([1, -np.inf, *lows], [np.inf, -1, *highs]).logpdf(x[6:12]),
            stats.expon(scale=0.5).logpdf(x[12]),
        ]
        steps = 1e-6 * np.eye(target.dim)
        slopes = (target.reported(point + steps) - target.reported(point - steps)) / 2e-6
        stretch = np.linalg.slogdet(slopes[:, : target.declared])[1]
        assert target.log_values(point) == pytest.approx(sum(exact) + stretch, abs=1e-6)
        assert x[target.parameters.index("twice")] == 2 * x[0]
        np.testing.assert_allclose(target.sampled(x), point, atol=1e-9)


def test_every_other_transform_reports_what_pymc_does():
    with pm.Model() as model:
        pm.Dirichlet("shares", np.arange(1, 7).reshape(2, 3))
        pm.Normal("rising", [0, 1, 2], transform=pm.distributions.transforms.ordered)
        pm.ZeroSumNormal("balanced", shape=(3, 3), n_zerosum_axes=2)
        pm.LKJCholeskyCov("chol", n=3, eta=2, sd_dist=pm.Exponential.dist(1, size=3))
        pm.VonMises("angle", 0, 2)
        pm.Normal("plain", [[0, 1, 2], [3, 4, 5]])
    target, rng = build(leapscope.model(model)), np.random.default_rng(0)
    shown = model.unobserved_value_vars
    theirs = model.compile_fn(shown, inputs=model.value_vars, on_unused_input="ignore")
    values = {name: rng.normal(0, 0.7, at.shape) for name, at in model.initial_point().items()}
    point = np.concatenate([values[each.name] for each in model.value_vars], axis=None)
    arrays = {each.name: value for each, value in zip(shown, theirs(values), strict=True)}
    for name, value in zip(target.parameters, target.reported(point), strict=True):
        variable, _, indices = name.rstrip("]").partition("[")
        at = tuple(int(index) - 1 for index in indices.split(",") if index)
        assert value == pytest.approx(arrays[variable][at])
    slopes = np.empty(target.dim)
    density = target.log_density(point, target.params, slopes)
    assert density == pytest.approx(model.compile_logp()(values))
    steps = 1e-6 * np.eye(target.dim)
    differences = (target.log_values(point + steps) - target.log_values(point - steps)) / 2e-6
    np.testing.assert_allclose(slopes, differences, atol=1e-5)
    np.testing.assert_allclose(target.sampled(target.reported(point)), point, atol=1e-9)
