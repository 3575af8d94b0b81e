"""R-hat, ESS and MCSE against arviz-stats, on every kind of column that a fit may hold."""

import numpy as np
import pytest
from arviz_stats.base import array_stats

from sim.diagnostics.bulk import ranks
from sim.diagnostics.estimate import bulk_ess, estimate, r_hat
from sim.draws.series import Series
from tests.support.statistics import autoregressive

KINDS = {
    "smooth": lambda draws: draws,
    "skewed": lambda draws: np.exp(3 * draws),
    "far from zero": lambda draws: draws + 1e6,
    "alike but for their last bits": lambda draws: 1 + 2.0**-46 * draws,
    "rounded": lambda draws: draws.round(1),
    "counts": lambda draws: np.floor(2 * draws),
    "repeated": lambda draws: draws.repeat(3, axis=1)[:, : draws.shape[1]],
    "apart": lambda draws: draws + np.arange(len(draws))[:, None],
}


def ours(draws):
    found = estimate(Series.of(draws))
    return found.ess, found.ess_tail, found.r_hat, found.mcse


def theirs(draws, count=4):
    with np.errstate(all="ignore"):
        figures = (
            array_stats.ess(draws, method="bulk"),
            array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
            array_stats.rhat(draws),
            array_stats.mcse(draws),
        )
    return pytest.approx(tuple(map(float, figures[:count])), rel=1e-8, nan_ok=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("correlation", [-0.9, 0.0, 0.6, 0.97])
def test_the_figures_are_those_of_arviz_stats(kind, correlation):
    figures = 3 if "bits" in kind else 4  # its mean is lost in rounding, and so is its MCSE
    for seed, shape in enumerate([(1, 201), (2, 101), (4, 500), (3, 1021), (1, 4500)]):
        draws = KINDS[kind](autoregressive(correlation, shape, seed))
        if np.mean(np.diff(draws) != 0) > 0.1:  # below that, ours are capped on purpose
            assert ours(draws)[:figures] == theirs(draws, figures)


@pytest.mark.parametrize("length", range(4, 34))
def test_the_shortest_chains_agree_too(length):
    for correlation in (-0.5, 0.95):
        draws = autoregressive(correlation, (2, length), length)
        assert ours(draws) == theirs(draws)


@pytest.mark.parametrize("chance", [0.001, 0.02, 0.5, 0.99])
def test_a_rare_event_is_not_taken_for_a_chain_that_seldom_moves(chance):
    draws = (np.random.default_rng(0).random((4, 1000)) < chance).astype(float)
    assert ours(draws) == theirs(draws)


def test_a_constant_and_a_stuck_chain_agree():
    draws = autoregressive(0.3, (4, 300), 0)
    draws[0] = 0.25
    assert ours(draws) == theirs(draws)
    assert (bulk_ess(draws), r_hat(draws)) == ours(draws)[::2]
    constant = np.full((4, 301), 0.1)
    assert ranks.Ranked(constant).bulk_ess() == array_stats.ess(constant, method="bulk")


def test_scores_too_many_to_tabulate_are_the_same(monkeypatch):
    draws = autoregressive(0.5, (4, 300), 0).round(2)
    monkeypatch.setattr(ranks, "_TABULATED", 0)
    assert ours(draws) == theirs(draws)
