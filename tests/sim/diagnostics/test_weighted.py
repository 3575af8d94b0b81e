"""Weighted draws: their estimates and errors, their verdict, and their files."""

import math

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError
from sim.diagnostics.pareto import pareto_k
from sim.diagnostics.weighted import Weights
from sim.draws import ArrayDraws
from sim.formats.draws_csv.writing import write_draws
from sim.formats.stan_csv.writing import write_stan
from sim.metrics import metrics_rows
from sim.progress import Progress
from sim.report import analyse
from sim.targets.truth import Marginal, Truth
from tests.support.runs import sampled
from tests.support.statistics import LIMIT

NORMAL = Truth((Marginal.normal(),), "formula")
weighted_samplers = pytest.mark.parametrize("sampler", ["importance", "smc"])


def independent(rng, shift=0.0):
    x = rng.normal(0, 3, (2, 1000))
    return x, x**2 / 18 - (x - shift) ** 2 / 2 + math.log(3)


def populations(rng, shift=0.0):
    """Eight, whose particles share a twentieth of their variance."""
    x = 0.05**0.5 * rng.normal(size=(8, 1)) + 0.95**0.5 * rng.normal(size=(8, 250)) + shift
    return x.reshape(2, -1), np.repeat(rng.normal(0, 0.05, 8), 250).reshape(2, -1)


def report_of(x, logs):
    return analyse(ArrayDraws({"x": x}, {"log_weight": logs}), truth=NORMAL)


@pytest.mark.parametrize("make", [independent, populations])
def test_errors_are_the_true_spread_and_only_a_real_bias_is_called(make):
    rng = np.random.default_rng(0)
    reports = [report_of(*make(rng)) for _ in range(400)]
    means, errors = np.array(
        [(it.parameters[0].estimate.mean, it.parameters[0].estimate.mcse) for it in reports]
    ).T
    assert np.mean(errors**2) == pytest.approx(np.mean(means**2), rel=LIMIT * math.sqrt(2 / 400))
    assert not any(each.biased for each in reports)
    assert report_of(*make(rng, 1.5)).verdict.word == "biased"


def test_a_draw_of_no_weight_may_hold_anything():
    found = Weights(np.array([[0, -np.inf, 0.0, np.nan, math.log(2)]])).estimate(
        np.array([[1, np.nan, 3, np.inf, 2]])
    )
    assert (found.mean, found.ess) == pytest.approx((2, 16 / 6))
    assert Weights(np.full((1, 9), -np.inf)).estimate(np.ones((1, 9))).undefined


@pytest.mark.parametrize("k", [0.2, 0.9])
def test_pareto_k_is_the_shape_of_a_pareto_tail(k):
    values = np.random.default_rng(0).random(400_000) ** -k
    assert pareto_k(values) == pytest.approx(k, abs=LIMIT * (1 + k) / math.sqrt(1900))


@weighted_samplers
def test_a_draws_file_reopens_with_the_same_estimates_and_no_chain_diagnostics(sampler, tmp_path):
    run = sampled(2000, sampler=sampler, target="banana", reference_sd=3)
    write_draws(tmp_path / "draws.csv", run, run.length, Progress())
    made, opened = (
        metrics_rows(analyse(it))[1] for it in (run, leapscope.load(tmp_path / "draws.csv"))
    )
    for name in ("mean", "sd", "mcse", "ess"):
        assert opened[name] == pytest.approx(made[name], rel=1e-12)
    assert np.isnan([made["iact"], made["r_hat"], opened["r_hat"], opened["log_evidence"]]).all()
    assert "log_evidence" in made
    assert made["log_evidence"] == pytest.approx(math.log(math.pi), abs=0.2)
    with pytest.raises(InputError, match="no place for weights"):
        write_stan(tmp_path / "fit.csv", run, run.length, Progress())


def test_arviz_is_given_resampled_draws_and_a_warning():
    run = sampled(5000, sampler="importance", target="normal", reference_sd=3)
    with pytest.warns(UserWarning, match="resampled"):
        x = run.to_arviz().posterior["x"].values
    assert x.std() == pytest.approx(analyse(run).parameters[0].estimate.sd, rel=0.02)


@pytest.mark.parametrize("sampler", ["importance", "smc", "tempering"])
def test_a_stan_model_is_sampled_but_has_no_evidence(sampler, tmp_path):
    program = "parameters { real<lower=0> rate; } model { rate ~ gamma(3, 2); }"
    (tmp_path / "gamma.stan").write_text(program, encoding="utf-8")
    report = analyse(sampled(2000, sampler=sampler, model=tmp_path / "gamma.stan"))
    found = report.parameters[0].estimate
    assert abs(found.mean - 1.5) < LIMIT * found.mcse
    assert math.isnan(report.log_evidence)
