import math
from dataclasses import replace

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError, SamplingError
from samplers.recording import WhatIf
from sim.formats.stan_csv.writing import write_stan
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec
from tests.support.densities import (
    EXACT,
    FLAT,
    SCALES,
    SKEWED,
    SPIKED,
    STRETCHED,
    WALLED,
    stepper_on,
)
from tests.support.invariance import STARTS, moved_on
from tests.support.runs import all_positions, assert_identical, kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from_moments, errors_from_standard_normal

each_metric = pytest.mark.parametrize("metric", ["auto", "low-rank"])
# Two bumps; the one at x = 1.5 is lower by the given amount, in log density.
BUMPS = "log(exp(-50(x+1.5)^2) + exp(-50(x-1.5)^2 - {})) - y^2/2"


@each_metric
@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice", "hmc", "mala"])
def test_exact_draws_stay_exact_after_warm_up(sampler, metric):
    stepper = stepper_on(SKEWED, sampler=sampler, adapt=True, metric=metric, warmup=200)
    stepper.draw(200)
    assert len(stepper.chain.metric.stretches) > 0
    starts = EXACT["skewed"].draw(np.random.default_rng(0), STARTS // 2)
    points = moved_on(stepper, starts)
    assert errors_from_standard_normal(EXACT["skewed"].whiten(points)) < LIMIT
    assert (points != starts).any(axis=1).mean() > 0.5


@each_metric
def test_batches_threads_and_replays_leave_the_draws_alone(metric):
    settings = {"target": "banana", "metric": metric, "warmup": 60, "chains": 2}
    whole, pieces = sampled(20, threads=2, **settings), Run(RunSpec.of(**settings))
    for stop in [*range(1, 80, 7), 80]:
        pieces.advance(stop)
        made = pieces.replay(1, stop - 1)
        pieces.replay(1, stop - 1, WhatIf.like(made)._replace(position=(0.3, 0.2)))
    assert_identical(whole, pieces)
    for iteration in range(80):
        made = pieces.replay(1, iteration)
        np.testing.assert_array_equal(made.position, all_positions(whole)[1, iteration])
    again = pieces.replay(1, 79, WhatIf.like(made))
    np.testing.assert_allclose(again.position, made.position)


def test_the_search_is_charged_to_warm_up():
    run = sampled(5, target="banana", metric="auto", chains=1)
    first, search = run.replay(0, 0), run.learning(0).search
    assert search.evaluations > search.steps > 0
    assert first.draw.evaluations > search.evaluations + len(first.whole.states) - 1
    assert (
        run.statistic("evaluations", 0, run.length).sum() == run.each_chain[0].stepper.evaluations
    )
    np.testing.assert_array_equal(search.trail[[0, -1]], [run.starts[0], first.before.position])


@each_metric
def test_a_correlated_normal_costs_what_a_round_one_does(metric):
    run = sampled(2000, target="correlated", metric=metric)
    assert kept_statistic(run, "evaluations").mean() < 3.2
    assert kept_statistic(run, "acceptance").mean() > 0.8
    assert errors_from_moments(kept(run, 0), 0, 1) < LIMIT


def test_the_target_acceptance_is_met():
    run = sampled(2000, target="correlated", sampler="nuts-slice", adapt=True, metric="auto")
    assert kept_statistic(run, "acceptance").mean() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize(("dim", "depth"), [(2, 2), (5, 2), (100, 3)])
def test_on_a_normal_paths_stop_where_draws_and_their_squares_are_nearly_independent(dim, depth):
    """Stan's rule leaves the squares a correlation of about 0.35."""
    run = sampled(1000, target="normal", dim=dim, metric="auto")
    draws = all_positions(run)[:, run.warmup :]
    assert (kept_statistic(run, "tree_depth") == depth).all()
    assert not kept_statistic(run, "saturated").any()
    assert abs((draws[:, 1:] * draws[:, :-1]).mean()) < 0.2
    assert ((draws[:, 1:] ** 2 - 1) * (draws[:, :-1] ** 2 - 1)).mean() / 2 < 0.25
    assert errors_from_moments(kept(run, 0), 0, 1) < LIMIT


@pytest.mark.parametrize(
    "target",
    [
        {"target": "banana"},
        {"target": "donut"},
        {"target": "eight-schools", "straighten": False},
        {"formula": "-log(1 + x^2) - log(1 + y^2)"},
        {"target": "normal", "warmup": 20},
        {"target": "normal", "target_acceptance": 0.9},
    ],
    ids=str,
)
def test_paths_go_on_until_they_turn_unless_the_target_is_known_to_be_near_normal(target):
    run = sampled(1, metric="auto", chains=16, **target)
    assert not any(run.learning(chain).settled.enough_depth for chain in range(16))


def test_a_what_if_with_another_step_goes_on_until_it_turns():
    run = sampled(1, target="normal", dim=5, metric="auto", chains=1)
    made = run.replay(0, run.warmup)
    finer = run.replay(0, run.warmup, WhatIf.like(made)._replace(step_size=0.1))
    assert made.draw.tree_depth <= 2 < finer.draw.tree_depth


def test_a_higher_target_acceptance_is_met():
    run = sampled(500, target="normal", dim=5, metric="auto", target_acceptance=0.95)
    assert kept_statistic(run, "acceptance").mean() == pytest.approx(0.95, abs=0.02)


def test_independent_parameters_get_a_diagonal_metric():
    run = sampled(1, target="normal", dim=200, metric="auto", chains=1)
    metric = run.learning(0).refits[-1].metric
    assert not len(metric.stretches)
    np.testing.assert_allclose(metric.variances, 1)


@each_metric
def test_scales_far_from_one_are_learnt(metric):
    stepper = stepper_on(STRETCHED, (1.0, 1.0), metric=metric, warmup=200)
    stepper.draw(200)
    np.testing.assert_allclose(stepper.chain.metric.variances, SCALES**2, rtol=0.01)


def test_a_wall_that_the_gradient_cannot_see_bounds_the_metric():
    stepper = stepper_on(WALLED, metric="auto", warmup=200)
    positions, _, _ = stepper.draw(4200)
    assert stepper.chain.metric.variances[0] < 10
    assert errors_from_moments(positions[200:, 0], 0, 1 / 3) < LIMIT


def on_bumps(gap, **settings):
    spec = RunSpec.of(formula=BUMPS.format(gap), metric="auto", chains=16, **settings)
    run = Run(spec, replace(spec.build_target(), start=None, view=None))  # a model has neither
    run.advance(run.warmup + 5)
    return run


def test_chains_stay_in_separate_modes_that_both_hold_mass():
    run = on_bumps(3)
    assert {*np.sign(kept(run, 0).mean(axis=1))} == {-1, 1}


def test_no_chain_is_left_in_a_mode_that_holds_none_unless_it_was_started_there():
    free, placed = on_bumps(60), on_bumps(60, start=(1.4, 0))
    assert any(free.learning(chain).search.has_left for chain in range(16))
    assert (kept(free, 0) < 0).all()
    assert (kept(placed, 0) > 0).all()


def test_the_search_does_not_start_a_chain_deep_in_a_funnel():
    run = Run(RunSpec.of(target="eight-schools", metric="auto", chains=16))
    run.advance(1)
    assert np.median(run.values("tau", 0, 1)) > 0.5


def test_a_start_near_the_origin_can_rescue_a_climb_that_shrank_a_scale_to_nothing(tmp_path):
    (program := tmp_path / "areas.stan").write_text(
        "data { array[1000] int y; }"
        "parameters { real a; real<lower=0> s; vector[1000] u; vector[1000] v; }"
        "model { a ~ std_normal(); s ~ std_normal(); u ~ std_normal(); v ~ std_normal();"
        "  y ~ poisson_log(a + s * (u + v)); }",
        "utf-8",
    )
    rng = np.random.default_rng(0)
    data = {"y": rng.poisson(np.exp(rng.normal(1.5, 1.2, 1000)))}
    run = Run(RunSpec.of(model=program, data=data, chains=8))
    run.advance(1)
    have_left = [run.learning(chain).search.has_left for chain in range(8)]
    assert any(have_left)
    assert run.values("s", 0, 1)[have_left].min() > 0.1


def test_the_search_does_not_start_a_chain_where_effects_have_soaked_up_all_the_noise(tmp_path):
    (program := tmp_path / "kin.stan").write_text(
        "data { matrix[100, 100] L; vector[100] y; }"
        "parameters { vector[100] z; real<lower=0> s; real<lower=0> noise; }"
        "model { z ~ std_normal(); s ~ std_normal(); noise ~ std_normal();"
        "  y ~ normal(s * (L * z), noise); }",
        "utf-8",
    )
    rng, kin = np.random.default_rng(0), np.kron(np.eye(20), (1 + np.eye(5)) / 2)
    root = np.linalg.cholesky(kin)
    data = {"L": root, "y": rng.normal(0.5 * root @ rng.normal(size=100), 0.8)}
    run = Run(RunSpec.of(model=program, data=data, chains=32))
    run.advance(1)
    assert run.values("noise", 0, 1).min() > 0.01


def test_uneven_curvature_cuts_the_step():
    run = sampled(1, target="eight-schools-noncentred", metric="auto", straighten=False, chains=8)
    settled = [run.learning(chain).settled for chain in range(8)]
    assert np.median([it.step_size / it.steered for it in settled]) < 0.85


@each_metric
@pytest.mark.parametrize("target", [SKEWED, SPIKED])
@pytest.mark.parametrize("warmup", [1, 2, 14, 15, 31, 301, 2000])
def test_any_length_of_warm_up_is_obeyed_and_leaves_a_usable_tuning(metric, target, warmup):
    stepper = stepper_on(target, metric=metric, warmup=warmup)
    stepper.draw(warmup - 1)
    assert stepper.learning.settled is None
    _, statistics, _ = stepper.draw(4)
    assert {*statistics["step_size"][1:]} == {stepper.learning.settled.step_size}
    assert 0 < stepper.learning.settled.step_size < math.inf
    assert (stepper.chain.metric.variances > 0).all()


@each_metric
def test_a_flat_density_is_called_improper(metric):
    with pytest.raises(SamplingError, match="improper"):
        stepper_on(FLAT, metric=metric, warmup=200).draw(201)


@each_metric
def test_a_sampler_without_gradients_refuses(metric):
    with pytest.raises(InputError, match=f"metric: {metric} needs gradients"):
        RunSpec.of(sampler="mh", metric=metric)


def test_models_default_to_auto_and_its_short_warm_up_unless_told_otherwise():
    def tuned(spec):
        return spec.metric, spec.warmup

    model = RunSpec.of(model=lambda x: -x @ x)
    assert tuned(model) == tuned(RunSpec.of().changed(model=model.model)) == ("auto", 150)
    assert tuned(RunSpec.of()) == tuned(model.changed(target="normal")) == ("diagonal", 1000)
    assert tuned(model.changed(sampler="mh")) == ("diagonal", 1000)
    assert tuned(model.changed(metric="dense")) == ("dense", 1000)
    assert tuned(model.changed(warmup=1000).changed(seed=1)) == ("auto", 1000)


@pytest.mark.parametrize(("target", "kind"), [("correlated", "dense_e"), ("normal", "diag_e")])
def test_stans_layout_holds_the_metric_that_was_chosen(target, kind, tmp_path):
    run = sampled(5, target=target, metric="auto", chains=1)
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    assert f"metric = {kind}" in (tmp_path / "fit_1.csv").read_text("utf-8")
    expected = [1, 0.95, 0.95, 1] if kind == "dense_e" else [1, 1]
    written = leapscope.load(tmp_path / "fit_1.csv").inverse_metric(0)
    np.testing.assert_allclose(written.ravel(), expected, atol=1e-6)
