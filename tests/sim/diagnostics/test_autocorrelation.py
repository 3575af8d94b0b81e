"""Autocorrelation and the poster's IACT, against their definitions."""

import numpy as np
import pytest

from sim.diagnostics.autocorrelation import autocorrelation, poster_iact
from tests.support.statistics import autoregressive


def by_definition(draws):
    centred = draws - draws.mean()
    return np.correlate(centred, centred, "full")[len(draws) - 1 :] / (centred @ centred)


def test_autocorrelation_has_divisor_n():
    draws = autoregressive(0.8, (3, 101), 0)
    np.testing.assert_allclose(autocorrelation(draws), [*map(by_definition, draws)], atol=1e-12)


@pytest.mark.parametrize("correlation", [-0.5, 0.9])
def test_the_posters_iact_stops_before_the_first_lag_that_is_not_positive(correlation):
    draws = autoregressive(correlation, 300, 0)
    lags = by_definition(draws)
    assert poster_iact(draws) == pytest.approx(1 + 2 * lags[1 : np.argmax(lags <= 0)].sum())


def test_a_constant_chain_has_no_autocorrelation():
    assert np.isnan(autocorrelation(np.full(50, 0.1))).all()
