"""ESS, R-hat and MCSE on series whose answers are known, and on series that have none."""

import math

import numpy as np
import pytest

from sim.diagnostics.estimate import bulk_ess, estimate, ranking_ess
from sim.draws.series import Series
from tests.support.statistics import LIMIT, autoregressive


def estimated(draws, *arguments, **options):
    return estimate(Series.of(draws), *arguments, **options)


@pytest.mark.parametrize("estimator", ["bulk", "poster"])
@pytest.mark.parametrize(
    ("draws", "reason"),
    [
        (np.full(2000, 0.1), "never moved"),
        (np.repeat([[0.1], [0.7]], 2000, axis=1), "never moved"),
        *[(np.arange(count), "fewer than 4 draws") for count in range(4)],
        (np.full(2000, np.nan), "not finite"),
        (np.append(np.arange(99), np.inf), "not finite"),
    ],
)
def test_draws_with_no_ess_say_why(draws, reason, estimator):
    found = estimated(draws, estimator)
    assert reason in found.undefined
    assert np.isnan([found.ess, found.ess_tail, found.r_hat, found.mcse, bulk_ess(draws)]).all()
    assert math.isnan(ranking_ess(np.atleast_2d(draws)[..., None].astype(float)))


def test_a_chain_that_moved_once_gets_no_perfect_score():
    draws = np.append(np.zeros(1999), 1.0)
    found = estimated(draws)
    assert max(found.ess, found.ess_tail, ranking_ess(draws[None, :, None])) < 3


def test_one_stuck_chain_among_good_ones_raises_r_hat():
    draws = autoregressive(0.0, (4, 1000), 0)
    draws[0] = 0.0
    assert estimated(draws).r_hat > 1.1
    assert estimated(draws, "poster").ess == estimated(draws[1:], "poster").ess


@pytest.mark.parametrize(("correlation", "length"), [(0.0, 2000), (-0.3, 100_000), (0.9, 100_000)])
def test_ess_and_mcse_match_an_autoregressive_chain(correlation, length):
    exact = length * (1 - correlation) / (1 + correlation)
    found = estimated(autoregressive(correlation, length, 0))
    # Sokal's error for an IACT summed to lag W is √((4W + 2) / N), and W is some three IACTs.
    tolerance = LIMIT * math.sqrt((4 * max(3 * length / exact, 2) + 2) / length)
    assert found.ess == pytest.approx(exact, rel=tolerance)
    assert found.mcse == pytest.approx(exact**-0.5, rel=tolerance)


def test_r_hat_needs_two_chains():
    assert math.isnan(estimated(autoregressive(0.0, 2000, 0)).r_hat)
    assert estimated(autoregressive(0.0, (2, 2000), 0)).r_hat < 1.01


@pytest.mark.parametrize(("scale", "shift"), [(1e-20, 0.0), (1e20, 0.0), (1.0, 1e8)])
def test_the_units_of_the_draws_do_not_matter(scale, shift):
    draws = autoregressive(0.5, (2, 1000), 0)
    plain, scaled = estimated(draws), estimated(scale * draws + shift)
    assert (scaled.ess, scaled.ess_tail) == pytest.approx((plain.ess, plain.ess_tail), rel=1e-4)
    assert (scaled.sd / scale, scaled.mcse / scale) == pytest.approx(
        (draws.std(ddof=1), plain.mcse)
    )


def test_ranking_sees_through_an_antithetic_chain():
    draws = autoregressive(-0.9, (1, 20_000), 0)
    assert bulk_ess(draws) > 20_000
    assert ranking_ess(draws[..., None] + 5) < 0.25 * 20_000  # its squares have ρ = 0.81


def both_ways(draws):
    exact, blocks = estimated(draws), estimated(draws, exact_limit=0)
    assert (exact.estimator, blocks.estimator) == ("bulk", "bulk-blocks")
    assert (blocks.mean, blocks.sd) == (exact.mean, exact.sd)
    assert blocks.r_hat == pytest.approx(exact.r_hat, abs=0.002)
    return exact, blocks


@pytest.mark.parametrize(("correlation", "bend"), [(-0.3, abs), (-0.3, np.sinh), (0.95, np.exp)])
def test_the_block_estimator_agrees_with_the_exact_one(correlation, bend):
    exact, blocks = both_ways(bend(autoregressive(correlation, (4, 40_000), 0)))
    for name in ("ess", "ess_tail", "mcse"):  # each has an error of its own of about 3%
        assert getattr(blocks, name) == pytest.approx(getattr(exact, name), rel=0.15)


@pytest.mark.parametrize(("scale", "shift"), [(1.0, 0.6), (2.0, 0.0)])
def test_both_estimators_notice_one_chain_that_is_shifted_or_wider(scale, shift):
    draws = autoregressive(0.5, (4, 40_000), 0)
    draws[0] = scale * draws[0] + shift
    for found in both_ways(draws):
        assert found.r_hat > 1.01
        assert found.ess_tail < 0.01 * draws.size
