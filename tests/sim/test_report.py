"""A run's report and its warnings, which count kept draws only."""

import math
from dataclasses import replace

import numpy as np
import pytest

from samplers.dynamics.tree import StopReason
from samplers.registry import SAMPLERS
from sim.diagnostics.estimate import estimate
from sim.draws import ArrayDraws
from sim.draws.series import Series
from sim.report import analyse
from tests.support.runs import evaluations, kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, autoregressive


def topics(report):
    return set(report.verdict.topics)


def test_a_healthy_run_has_no_warning():
    assert topics(analyse(sampled(2000, target="normal"))) == set()


def test_a_report_counts_the_kept_draws_up_to_its_stop():
    run = sampled(300, sampler="hmc", warmup=100, chains=2)
    report = analyse(run, stop=300)
    values = run.values(1, 100, 300)
    assert (report.draws, report.evaluations, report.warmup_evaluations) == (200, 8000, 4000)
    assert report.acceptance == (np.diff(run.values(0, 99, 300)) != 0).mean()
    found = report.parameters[1].estimate
    assert (found.mean, found.sd) == pytest.approx((values.mean(), values.std(ddof=1)))


def test_rejections_acceptance_is_draws_over_proposals():
    run = sampled(500, sampler="rejection")
    report = analyse(run)
    assert report.acceptance == 2000 / sum(evaluations(run))
    assert report.gradients == 0


def test_the_mcse_is_the_real_spread_of_the_mean():
    runs = (sampled(500, target="normal", chains=1, seed=seed) for seed in range(200))
    found = [estimate(Series.of(kept(run, 0))) for run in runs]
    spread = np.mean([(each.mean / each.mcse) ** 2 for each in found])
    assert abs(spread - 1) < LIMIT * math.sqrt(2 / len(found))


def test_e_bfmi_is_one_on_a_normal():
    """Half the energy's variance is kinetic, and a fresh momentum redraws that half."""
    report = analyse(sampled(20_000, target="normal", chains=1, step_size=0.1, adapt=False))
    assert report.bfmi == pytest.approx(1, abs=0.06)  # its error here is 0.014
    assert "low E-BFMI" in topics(replace(report, bfmi=0.29))


def test_the_depth_limit_is_no_warning_if_it_is_hit_in_warm_up_only():
    run = sampled(500, target="normal", max_depth=5)
    assert (run.statistic("stop", 0, run.warmup) == StopReason.MAX_DEPTH).any()
    assert "depth limit" not in topics(analyse(run))


def test_divergences_in_warm_up_only_are_no_warning():
    run = sampled(500, target="correlated")
    assert run.statistic("divergent", 0, run.warmup).any()
    assert "divergences" not in topics(analyse(run))


@pytest.mark.parametrize(
    ("topic", "settings"),
    [
        ("depth limit", {"adapt": False, "step_size": 0.01, "max_depth": 3}),
        ("divergences", {"target": "funnel"}),
        ("high R-hat", {"target": "mixture", "sampler": "mh"}),
        ("low ESS", {"sampler": "mh"}),
        ("stuck", {"sampler": "hmc", "step_size": 100}),
        ("envelope violated", {"sampler": "rejection", "envelope_scale": 0.1}),
        ("broken on purpose", {"sampler": "hmc", "euler": True}),
    ],
)
def test_a_fault_gets_its_warning(topic, settings):
    assert topic in topics(analyse(sampled(1000, **settings)))


def test_a_short_slow_chain_is_flagged_as_too_short_to_trust():
    for seed in range(10):
        run = ArrayDraws({"x": autoregressive(0.97, (1, 300), seed)})
        assert "low ESS" in topics(analyse(run))


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("draws", [0, 1, 3])
def test_a_run_that_has_hardly_begun_is_reported_as_too_short(sampler, draws):
    run = sampled(3, sampler=sampler, target="normal")
    rows = draws * run.walkers
    report = analyse(run, stop=run.warmup + rows)
    assert "too short" in topics(report)
    assert math.isnan(report.parameters[0].estimate.ess)
    assert report.evaluations == kept_statistic(run, "evaluations")[:, :rows].sum()


def test_only_the_violations_among_the_measured_draws_are_counted():
    run = sampled(500, target="normal", sampler="rejection", envelope_scale=0.5, chains=1)
    draws = run.positions(0, 0, 20)
    ceilings = run.target.envelope.log_height(draws) + np.log(0.5)
    assert analyse(run, 20).violations == (run.target.log_values(draws) > ceilings).sum() > 0
