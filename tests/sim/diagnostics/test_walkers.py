"""An ensemble is one chain: its walkers are neither independent chains nor one point's path."""

import csv

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError
from sim.diagnostics import plot_data
from sim.draws import ArrayDraws
from sim.formats.draws_csv.writing import write_draws
from sim.progress import Progress
from sim.report import analyse
from tests.support.runs import kept, sampled

FIGURES = ("draws", "mean", "sd", "mcse", "ess", "ess_tail", "r_hat", "iact", "warnings")


def ensembles(draws, **settings):
    return sampled(draws, **{"sampler": "ensemble", "target": "normal"} | settings)


def test_the_ess_and_the_error_match_the_spread_of_many_ensembles():
    run = ensembles(2000, chains=60, walkers=8, warmup=300)
    report, spread = analyse(run), np.mean([(kept(run, at).mean(axis=1) ** 2) for at in (0, 1)])
    found = report.parameters[0].estimate
    chance = 3 * np.sqrt(2 / 120)  # three sds of a variance from 120 means
    assert found.ess / 60 * spread == pytest.approx(1, abs=chance)
    assert found.mcse**2 * 60 / spread == pytest.approx(1, abs=chance)
    assert analyse(run, exact_limit=1).parameters[0].estimate.ess == pytest.approx(found.ess, 0.2)
    assert not report.biased


def test_r_hat_compares_ensembles_and_never_walkers():
    values = np.random.default_rng(0).standard_normal((2, 4000)) + np.array([[0], [10]])
    walkers = np.tile(np.arange(8), (2, 500))
    both = analyse(ArrayDraws({"x": values}, {"walker": walkers})).parameters[0].estimate
    one = analyse(ArrayDraws({"x": values[0]}, {"walker": walkers[0]})).parameters[0].estimate
    assert both.r_hat > 1.5
    assert both.mcse > 1
    assert np.isnan(one.r_hat)


def test_walkers_that_stand_still_have_no_ess():
    walkers = np.tile(np.arange(8), 100)
    still = analyse(ArrayDraws({"x": walkers / 7}, {"walker": walkers})).parameters[0].estimate
    assert still.undefined == "the walkers never moved"


def test_it_warns_under_fifty_iacts_and_counts_only_whole_sweeps():
    run = ensembles(4000)
    early = analyse(run, run.warmup + 600 * 32 + 5)
    assert early.sweeps == 600
    assert "too few sweeps" in early.verdict.topics
    assert analyse(run).verdict.topics == []


def test_traces_and_autocorrelations_follow_the_mean_of_the_walkers():
    run = ensembles(300)
    trace = plot_data.trace(run, (0, 1), run.warmup, run.length)
    np.testing.assert_allclose(trace.values[0], kept(run, 0).reshape(4, 300, 32).mean(axis=-1))
    assert trace.iterations[-1] == run.length - 1
    assert plot_data.correlations(run, (0, 1), run.length).plots[0][0][:, 1].min() > 0.7


def test_a_draws_file_reopens_with_the_same_figures(tmp_path):
    run, path = ensembles(201, walkers=6), tmp_path / "draws.csv"
    write_draws(path, run, run.length, Progress())
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [row["draw"] for row in rows[:7]] == ["1"] * 6 + ["2"]
    assert sorted(row["walker"] for row in rows[:6]) == list("123456")
    again = leapscope.metrics(leapscope.load(path))
    for before, after in zip(leapscope.metrics(run), again, strict=True):
        assert [after[name] for name in FIGURES] == pytest.approx([before[it] for it in FIGURES])
    assert again[0]["draws"] == 201


def test_a_file_may_hold_one_walker_after_another_but_not_uneven_ones(tmp_path):
    values = np.random.default_rng(0).standard_normal((4, 100)).cumsum(axis=1)
    lines = [f"{walker},{value}" for walker, path in enumerate(values) for value in path]
    (path := tmp_path / "emcee.csv").write_text("\n".join(["walker,x", *lines]), "utf-8")
    np.testing.assert_allclose(leapscope.load(path)["x"], [values.T.ravel()])
    path.write_text("\n".join(["walker,x", *lines[:-10]]), "utf-8")
    with pytest.raises(InputError, match="one walker has 90 draws and another 100"):
        leapscope.load(path)
