"""PyMC is no dependency, so these run only where it has been installed by hand."""

import numpy as np
import pytest

import leapscope
from sim.models.errors import ModelError
from sim.models.load import build
from tests.support.runs import kept, sampled
from tests.support.statistics import LIMIT, errors_from_moments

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
