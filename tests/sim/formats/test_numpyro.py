"""The real NumPyro's `MCMC` object."""

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError

pytestmark = pytest.mark.pymc
numpyro, jax = pytest.importorskip("numpyro"), pytest.importorskip("jax")
FIELDS = ("potential_energy", "energy", "num_steps", "accept_prob", "adapt_state.step_size")
QUIETLY = {"num_warmup": 100, "chain_method": "vectorized", "progress_bar": False}


def funnel():
    energy = numpyro.sample("energy", numpyro.distributions.Normal(0, 3))
    numpyro.sample("z", numpyro.distributions.Normal(0, jax.numpy.exp(energy)).expand([2, 3]))


def test_draws_and_statistics_are_numpyro_s():
    kernel = numpyro.infer.NUTS(funnel, max_tree_depth=4)
    mcmc = numpyro.infer.MCMC(kernel, num_samples=200, num_chains=2, **QUIETLY)
    with pytest.raises(InputError, match="no draws"):
        leapscope.load(mcmc)
    mcmc.run(jax.random.PRNGKey(0), extra_fields=FIELDS)
    fit, extra = leapscope.load(mcmc), mcmc.get_extra_fields(group_by_chain=True)
    for name, values in mcmc.get_samples(group_by_chain=True).items():
        assert np.array_equal(fit[name], values)
    assert fit.notices == ()
    for ours, theirs in {
        "log_density": -extra["potential_energy"],
        "divergent": extra["diverging"],
        "saturated": extra["num_steps"] >= 8,
        "step_size": extra["adapt_state.step_size"],
    }.items():
        assert np.array_equal(fit.statistic(ours, 0, 200), theirs)


def test_an_ensemble_kernel_s_chains_are_walkers():
    mcmc = numpyro.infer.MCMC(numpyro.infer.AIES(funnel), num_samples=20, num_chains=16, **QUIETLY)
    mcmc.run(jax.random.PRNGKey(0))
    fit = leapscope.load(mcmc)
    assert (fit.chains, fit.walkers, fit.length) == (1, 16, 320)
