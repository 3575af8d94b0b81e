"""Fits that the real PyMC made."""

import numpy as np
import pytest

import leapscope
from sim.posterior import Posterior
from sim.spec import RunSpec

pytestmark = [pytest.mark.pymc, pytest.mark.filterwarnings("ignore")]
pm = pytest.importorskip("pymc")
SCHOOLS, Y = ["Choate", "Deerfield"], [50.0, -50.0]
BRIEFLY = {
    "draws": 60,
    "tune": 100,
    "chains": 2,
    "cores": 1,
    "random_seed": 0,
    "progressbar": False,
}


@pytest.fixture
def model():
    with pm.Model(coords={"school": SCHOOLS}) as model:
        theta = pm.Normal("theta", 0, 100, dims="school")
        pm.Normal("y", theta, pm.LogNormal("sigma", 0, 0.2), observed=Y, dims="school")
    return model


def predicted(model, draws):
    data = pm.sample_posterior_predictive(draws.to_arviz(), model, progressbar=False, random_seed=0)
    return data.posterior_predictive["y"].mean(("chain", "draw")).sel(school=SCHOOLS).values


def test_a_fit_with_two_steps_keeps_its_divergences_and_predicts_from_the_posterior(
    model, tmp_path
):
    with model:
        steps = [pm.NUTS([model["theta"]]), pm.NUTS([model["sigma"]], Emax=0.05)]
        data = pm.sample(step=steps, **BRIEFLY)
    data.to_netcdf(tmp_path / "fit.nc")
    diverged = int(data.sample_stats["diverging"].values.any(axis=-1).sum())
    for fit in (leapscope.load(data), leapscope.load(tmp_path / "fit.nc")):
        assert leapscope.metrics(fit)[0]["divergences"] == diverged > 0
        assert fit.to_arviz().groups() == data.groups()
        assert predicted(model, fit) == pytest.approx(Y, abs=1)


def test_a_run_of_the_model_has_its_coordinates_and_predicts_from_the_posterior(model):
    run = leapscope.sample(model, draws=60, warmup=150, chains=2)
    assert run.labels == ("theta[Choate]", "theta[Deerfield]", "sigma")
    assert predicted(model, run) == pytest.approx(Y, abs=1)


def test_a_fit_by_numpyro_has_the_model_s_own_log_density(model):
    pytest.importorskip("numpyro")
    fit = leapscope.load(pm.sample(model=model, nuts_sampler="numpyro", **BRIEFLY))
    posterior = Posterior(fit, RunSpec.of(model=model).build_target())
    own = posterior.target.log_values(posterior.sampled(0, 0, 60))
    assert np.allclose(fit.statistic("log_density", 0, 60)[0], own)
