"""Walkers that take turns are found, and nothing else is taken for them."""

import numpy as np
import pytest
from scipy.signal import lfilter

from sim.formats.load import load


def paths(seed, *shape, poles=(0.9,)):
    """Autoregressive along the first axis."""
    return lfilter([1], np.poly(poles).real, np.random.default_rng(seed).normal(size=shape), axis=0)


@pytest.mark.parametrize(("walkers", "memory"), [(32, 0.97), (32, 0.3), (4, 0.9), (250, 0.9)])
@pytest.mark.parametrize("seed", range(3))
def test_a_flat_chain_is_read_as_its_walkers(seed, walkers, memory):
    flat = paths(seed, 400, walkers, 2, poles=[memory]).reshape(-1, 2)[5:]
    fit = load(a=flat[:, 0], b=flat[:, 1])
    assert fit.walkers == walkers
    assert "take turns" in fit.notices[0]


@pytest.mark.parametrize("count", [120, 4000])
@pytest.mark.parametrize("memory", [0, 0.5, 0.95, 0.999])
@pytest.mark.parametrize("period", [1, 2, 3, 4, 7, 20])
def test_a_chain_that_drifts_or_swings_is_no_ensemble(count, memory, period):
    pole = memory * np.exp(2j * np.pi / period)
    for seed in range(10):
        x = paths(seed, count, poles=[pole, pole.conjugate()][: 1 + (period > 2)])
        assert [load(x=each).walkers for each in (x, x**3, x > np.quantile(x, 0.99))] == [1] * 3


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_gets_a_chain_for_each_walker_and_gives_the_ensembles_back():
    given = paths(0, 200, 8, 2).transpose(2, 0, 1)
    fit = load(x=given.reshape(2, -1), discard=50)
    data = fit.to_arviz()
    assert np.array_equal(data.posterior["x"], given[:, 50:].swapaxes(1, 2).reshape(16, -1))
    back = load(data)
    assert (back.chains, back.walkers, back.warmup) == (2, 8, 400)
    assert np.array_equal(back["x"], fit["x"])
