"""The real emcee's sampler, backend, file and flat chain."""

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError

pytestmark = [pytest.mark.pymc, pytest.mark.filterwarnings("ignore::FutureWarning")]
emcee = pytest.importorskip("emcee")
START = np.random.default_rng(0).normal(size=(32, 3))


def begun(density, **options):
    sampler = emcee.EnsembleSampler(*START.shape, density, **options)
    sampler.random_state = np.random.RandomState(0).get_state()
    return sampler


@pytest.fixture(scope="module")
def sampler():
    sampler = begun(lambda x: -(x**2).sum(axis=1) / 2, vectorize=True)
    sampler.run_mcmc(START, 4000)
    return sampler


def test_every_way_of_giving_it_keeps_the_walkers_and_emcee_s_own_ess(sampler):
    import arviz

    flat = sampler.get_chain(flat=True, discard=100)
    ess = len(flat) / sampler.get_autocorr_time(discard=100, quiet=True)
    fits = [
        leapscope.load(it, discard=100)
        for it in (sampler, sampler.backend, arviz.from_emcee(sampler))
    ]
    for fit in (*fits, leapscope.load(a=flat[:, 0], b=flat[:, 1], c=flat[:, 2])):
        assert (fit.chains, fit.walkers) == (1, 32)
        assert np.array_equal(fit.positions(0, fit.warmup, fit.length), flat)
        # An IACT from n of them has a relative error of about √(20 / n), and here n is near 100.
        ours = [row["ess"] for row in leapscope.metrics(fit)]
        assert abs(np.log(ours / ess).mean()) < 3 * (20 / 100 / len(ours)) ** 0.5
    kept = fits[0].statistic("log_density", fits[0].warmup, fits[0].length)
    assert np.array_equal(kept[0], sampler.get_log_prob(flat=True, discard=100))


def test_a_file_that_was_stopped_early_gives_only_the_steps_that_it_reached(tmp_path):
    backend = emcee.backends.HDFBackend(tmp_path / "chain.h5", name="mine")
    sampler = begun(lambda x: -x @ x / 2, backend=backend)
    for _ in zip(range(12), sampler.sample(START, iterations=50), strict=False):
        pass
    fit = leapscope.load(tmp_path / "chain.h5")
    assert (fit.walkers, fit.length) == (32, 12 * 32)
    assert np.array_equal(fit["x"][0], backend.get_chain(flat=True))
    emcee.backends.HDFBackend(tmp_path / "chain.h5", name="other").reset(8, 2)
    with pytest.raises(InputError, match=r"several runs \(mine and other\)"):
        leapscope.load(tmp_path / "chain.h5")


def test_names_are_kept_and_several_samplers_are_several_ensembles():
    both = [begun(lambda p: -(p["mu"] ** 2), parameter_names={"b": [1, 2], "mu": 0}) for _ in "ab"]
    with pytest.raises(InputError, match="Run the sampler first"):
        leapscope.load(both[0])
    for shift, sampler in enumerate(both):
        sampler.run_mcmc(START + shift, 10)
    fit = leapscope.load(both)
    assert (fit.names, fit.chains, fit.walkers) == (("b[1]", "b[2]", "mu"), 2, 32)
    assert np.array_equal(fit["mu"][1], both[1].get_chain(flat=True)[:, 0])
