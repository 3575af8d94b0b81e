"""Runs whose warm-up learns a map."""

import numpy as np
import pytest

import leapscope
from samplers.recording import WhatIf
from sim.diagnostics.warmup import warmup_story
from sim.models.examples import examples
from sim.progress import Progress
from sim.report import analyse
from sim.run import Run
from sim.spec import RunSpec
from sim.straightened import fit_straightening, straightened
from tests.support.runs import all_positions, assert_identical, sampled
from tests.support.statistics import LIMIT

SCHOOLS = {"model": examples()["Eight schools"]}
TAU = 3.59771  # its exact mean


def maps(run):
    return [run.learning(chain).refits[-1].straightening for chain in range(run.chains)]


def errors_from(values, exact):
    """By batch means."""
    means = values.reshape(40, -1).mean(axis=1)
    return abs(means.mean() - exact) / (means.std(ddof=1) / 40**0.5)


@pytest.mark.parametrize("seed", range(10))
def test_centred_eight_schools_is_right_by_default(seed):
    run = sampled(1000, seed=seed, chains=4, **SCHOOLS)
    report = analyse(run)
    assert errors_from(run["tau"], TAU) < LIMIT
    assert report.least_ess > 800
    assert report.divergences <= 2


@pytest.mark.parametrize("sampler", ["nuts", "hmc", "mala", "walnuts"])
@pytest.mark.parametrize("dim", [2, 10])
def test_the_funnels_neck_gets_its_exact_share(sampler, dim):
    run = sampled(2000, target="funnel", dim=dim, sampler=sampler, metric="auto", adapt=True)
    assert all(maps(run))
    assert errors_from(run["y"] < -4.5, 0.0668072) < LIMIT


def test_draws_and_their_densities_are_the_models_own():
    run = sampled(50, **SCHOOLS)
    points = run.positions(0, 0, run.length, sampled=True)
    kept = run.read_statistic(0, 0, run.length, "log_density")
    np.testing.assert_allclose(kept, run.target.log_values(points), atol=1e-8)
    assert run.inverse_metric(0) is None
    assert (
        run.statistic("evaluations", 0, run.length)[0].sum()
        == run.each_chain[0].stepper.evaluations
    )


def test_threads_pauses_and_previews_change_no_draw_and_replays_are_exact():
    spec = RunSpec.of(chains=2, **SCHOOLS)
    whole, pieces = Run(spec), Run(spec)
    whole.complete(170, Progress(threads=2))
    for budget in range(37, 4000, 37):
        pieces.advance(170, evaluations=budget)
    assert all(maps(whole))
    assert_identical(whole, pieces)
    own = all_positions(whole.space(True))[1]
    for iteration in (*range(28, 33), 60, 149, 150, 169):
        made = pieces.replay(1, iteration)
        np.testing.assert_array_equal(made.position, own[iteration])
        np.testing.assert_array_equal(made.path.position[made.chosen], own[iteration])
        again = pieces.replay(1, iteration, WhatIf.like(made))
        np.testing.assert_allclose(again.position, made.position, atol=1e-8)


def test_the_map_is_frozen_before_the_kept_draws():
    run = sampled(1, **SCHOOLS)
    before = maps(run)
    run.advance(400)
    assert maps(run) == before
    used = run.replay(0, 399).straightening
    np.testing.assert_array_equal(used.layers[0].table, before[0].layers[0].table)


def test_the_warm_up_is_told_in_words():
    story = warmup_story(sampled(1, **SCHOOLS), 0, (2, 1), 150)
    assert "log tau sets the spread of theta[1] to theta[8] about mu" in story.words
    assert "sampling is non-centred" in story.words
    assert story.straightened[0] == "straightened theta[1]"


@pytest.mark.parametrize(
    "settings", [SCHOOLS | {"straighten": False}, {"model": examples()["A regression"]}]
)
def test_there_is_no_map_where_none_is_wanted_or_needed(settings):
    assert not any(maps(sampled(1, **settings)))


def test_stans_warm_up_samples_a_straightened_target_well():
    spec = RunSpec.of(metric="stan", **SCHOOLS)
    pilot = sampled(30, chains=1, metric="stan", **SCHOOLS)
    made = fit_straightening(pilot.target, pilot.positions(0, pilot.warmup, pilot.length, True))
    run = Run(spec, straightened(pilot.target, made))
    run.advance(2000)
    assert run.names == pilot.names
    assert errors_from(run["tau"], TAU) < LIMIT


def test_a_python_hierarchy_is_straightened():
    y, se = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]])

    def log_density(x):
        z, misses = (x[2:] - x[0]) / np.exp(x[1]), (y - x[2:]) / se
        hyper = -(x[0] ** 2) / 50 - np.log1p(np.exp(2 * x[1]) / 25)
        return hyper - 7 * x[1] - (z @ z + misses @ misses) / 2

    run = leapscope.sample(leapscope.model(log_density, parameters=10), draws=200)
    assert all(maps(run))
    assert errors_from(np.exp(run["x[2]"]), TAU) < LIMIT


def test_three_correlated_effects_with_no_data_keep_their_prior(tmp_path):
    (program := tmp_path / "prior.stan").write_text(
        "parameters { vector<lower=0>[3] s; corr_matrix[3] C; array[10] vector[3] t; } model {"
        "s ~ std_normal(); C ~ lkj_corr(2);"
        "t ~ multi_normal(rep_vector(0, 3), quad_form_diag(C, s)); }",
        "utf-8",
    )
    run = sampled(1000, model=program)
    assert [len(each.hierarchies) for each in maps(run)] == [3] * run.chains
    assert errors_from(run["s[3]"], (2 / np.pi) ** 0.5) < LIMIT
    assert errors_from(run["C[2,3]"] ** 2, 1 / 6) < LIMIT


@pytest.mark.pymc
def test_a_pymc_hierarchy_is_straightened():
    pm = pytest.importorskip("pymc")
    with pm.Model(coords={"school": [*"ABCDEFGH"]}) as model:
        mu, tau = pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5)
        theta, y = pm.Normal("theta", mu, tau, dims="school"), [28, 8, -3, 7, -1, 1, 18, 12]
        pm.Normal("y", theta, [15, 10, 16, 11, 9, 11, 10, 18], observed=y)
    run = sampled(1000, model=model, chains=2)
    assert all(maps(run))
    assert errors_from(run["tau"], TAU) < LIMIT
