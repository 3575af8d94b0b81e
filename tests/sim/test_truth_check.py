"""The truth check seldom accuses right draws, and does accuse wrong ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import binom

from sim.diagnostics.estimate import bulk_ess
from sim.diagnostics.quantile_check import FALSE_ALARM_RATE, SHARES, check_quantiles
from sim.draws import ArrayDraws
from sim.draws.series import Series
from sim.findings.truth import against_truth
from sim.report import analyse
from sim.targets.truth import Marginal, Truth
from tests.support.false_alarms import alarms_on_a_sampler, alarms_on_independent_draws
from tests.support.runs import sampled


@pytest.mark.parametrize(("runs", "parameters"), [(200, 2), (20, 50)])
def test_exact_draws_are_seldom_accused_however_often_they_are_looked_at(runs, parameters):
    alarms = alarms_on_independent_draws(runs, parameters, chains=4, draws=1000, growth=1.03)
    assert alarms <= binom.isf(0.001, runs, FALSE_ALARM_RATE)


def test_a_shift_of_a_tenth_of_an_sd_is_caught():
    assert alarms_on_independent_draws(10, 2, chains=4, draws=2000, growth=1.3, shift=0.1) == 10


@pytest.mark.parametrize(
    "settings",
    [
        {"sampler": "hmc", "step_size": 1.0, "steps": 2, "skip_metropolis": True},
        {"sampler": "hmc", "steps": 5, "euler": True},
        {"sampler": "mh", "skip_metropolis": True},
        {"sampler": "nuts", "euler": True},
        {"sampler": "rejection", "envelope_scale": 0.3},
    ],
)
def test_a_broken_sampler_is_accused(settings):
    report = analyse(sampled(5000, target="normal", **settings))
    assert "further from the truth" in against_truth(report)


def test_a_chain_that_misses_a_tail_is_named_even_if_a_stuck_one_hides_it():
    draws = np.random.default_rng(0).standard_normal((4, 4000))
    draws[0, 1000:1200] = -2.0  # this makes up the missing share, and widens the joint error
    draws[2] = np.where(draws[2] < -1.6, -draws[2], draws[2])
    check = check_quantiles(Series.of(draws), ndtri(SHARES), bulk_ess(draws), 2)
    assert (check.biased, check.chain, check.worst) == (True, 2, 0)


@pytest.mark.parametrize("sampler", ["mh", "hmc"])
def test_a_right_but_slow_sampler_is_not_accused_while_it_is_young(sampler):
    assert alarms_on_a_sampler(20, 200, growth=1.5, sampler=sampler) <= 1


def test_a_run_with_few_effective_draws_is_not_judged():
    report = analyse(sampled(50, sampler="mh", chains=1))
    assert "Too few effective draws" in against_truth(report)


def test_a_long_run_that_has_stalled_is_set_beside_the_truth():
    report = analyse(sampled(20_000, target="normal", sampler="hmc", euler=True))
    sd = max(each.estimate.sd for each in report.parameters)
    assert sd > 2
    assert f"sd {sd:.1f}, where the truth is 0.0 and 1.0" in against_truth(report)


def test_a_bias_too_small_to_see_is_not_called_agreement():
    report = analyse(sampled(1000, target="normal", sampler="hmc", skip_metropolis=True))
    assert "still hidden" in against_truth(report)


def test_a_run_with_many_divergences_is_never_said_to_agree():
    verdict = against_truth(analyse(sampled(2000, target="funnel")))
    assert "diverged" in verdict or "further from the truth" in verdict


def test_a_short_chain_in_one_mode_is_not_said_to_agree():
    verdict = against_truth(analyse(sampled(1000, target="mixture", sampler="mh", chains=1)))
    assert "where the truth is −0.40 and 1.88" in verdict


@pytest.mark.parametrize(
    ("divergences", "word"), [(0, "sound"), (1, "doubtful"), (99, "divergent")]
)
def test_exact_draws_with_any_divergence_are_not_called_sound(divergences, word):
    x, y = np.random.default_rng(0).standard_normal((2, 4, 2000))
    draws = ArrayDraws(
        {"x": x, "y": y}, {"divergent": np.arange(8000).reshape(4, -1) < divergences}
    )
    partial = Truth((None, replace(Marginal.normal(), mean=np.nan, sd=np.nan)), "formula")
    report = analyse(draws, truth=partial)
    assert report.verdict.word == word
    assert ("agree with" in against_truth(report)) == (not divergences)
    assert "nan" not in against_truth(report)


def funnel_counts(target):
    """Of twenty seeds, how many report divergences, and how many report bias."""
    runs = (sampled(10_000, target=target, chains=16, seed=seed) for seed in range(20))
    reports = [analyse(run, exact_limit=0) for run in runs]
    return sum(each.divergences > 0 for each in reports), sum(bool(each.biased) for each in reports)


def test_nuts_on_the_funnel_typically_reports_divergences_and_bias():
    assert min(funnel_counts("funnel")) > 10


def test_nuts_on_the_non_centred_funnel_reports_neither():
    assert max(funnel_counts("funnel-noncentred")) <= 2
