"""Dual averaging, the metric's windows, and what they do on awkward densities."""

import math

import numpy as np
import pytest

from samplers.core.mass_adaptation import close_window, observe, window_edges
from samplers.core.warmup import SHRINKAGE, learn_from_draw
from samplers.dynamics.warmup import learn_inverse_mass
from samplers.errors import InputError, SamplingError
from samplers.mh.kernel import learn_proposal
from tests.support.densities import FLAT, NORMAL, SCALES, STRETCHED, WALLED, stepper_on
from tests.support.runs import kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from_moments

MARKOV = ["mh", "hmc", "nuts-slice", "nuts", "mala"]


def step_sizes_after(acceptances):
    """The step size after each update of a warm-up that sees these acceptances."""
    chain = stepper_on(NORMAL, warmup=len(acceptances), metric="unit", step_size=0.3).chain
    sizes = []
    for acceptance in acceptances:
        chain.state.iteration += 1
        learn_from_draw(chain, acceptance, SHRINKAGE)
        sizes.append(chain.state.step_size)
    return np.array(sizes)


def test_dual_averaging_follows_its_closed_form():
    acceptances = np.random.default_rng(0).uniform(0.6, 1.0, 50)
    count = np.arange(1, 51)
    logs = math.log(3.0) - np.cumsum(0.8 - acceptances) / (count + 10) * np.sqrt(count) / 0.05
    shares = count**-0.75
    average = sum(logs[m] * shares[m] * np.prod(1 - shares[m + 1 :]) for m in range(50))
    np.testing.assert_allclose(step_sizes_after(acceptances), np.exp([*logs[:-1], average]))


def test_the_step_size_survives_two_thousand_rejections():
    sizes = step_sizes_after(np.zeros(2000))
    assert (np.isfinite(sizes) & (sizes > 0)).all()


@pytest.mark.parametrize("sampler", MARKOV)
def test_without_warm_up_the_step_size_stays_as_given(sampler):
    _, draws, _ = stepper_on(NORMAL, sampler=sampler, step_size=0.3, adapt=True, warmup=0).draw(50)
    assert (draws["step_size"] == 0.3).all()


@pytest.mark.parametrize("sampler", MARKOV)
def test_nothing_adapts_after_warm_up(sampler):
    stepper = stepper_on(NORMAL, sampler=sampler, adapt=True, warmup=200)
    stepper.draw(200)
    learnt = stepper.chain.metric.inverse_mass.copy()
    assert len(set(stepper.draw(500)[1]["step_size"])) == 1
    np.testing.assert_array_equal(stepper.chain.metric.inverse_mass, learnt)


@pytest.mark.parametrize(
    ("warmup", "edges"),
    [(1000, [75, 100, 150, 250, 450, 950]), (150, [75, 100]), (100, [15, 90]), (19, [])],
)
def test_windows_double_between_an_opening_and_a_closing(warmup, edges):
    assert window_edges(warmup) == edges


def test_no_warm_up_has_a_window_of_one_draw():
    assert min(np.diff(window_edges(warmup)).min() for warmup in range(20, 1200)) > 1


@pytest.mark.parametrize("warmup", [1, 19, 20, 149, 150, 151])
@pytest.mark.parametrize("metric", ["diagonal", "dense"])
@pytest.mark.parametrize("sampler", ["mh", "hmc", "nuts"])
def test_a_short_warm_up_ends_with_a_finite_step_size_and_metric(sampler, metric, warmup):
    stepper = stepper_on(NORMAL, sampler=sampler, adapt=True, metric=metric, warmup=warmup)
    stepper.draw(warmup + 1)
    assert 0 < stepper.chain.state.step_size < math.inf
    assert np.isfinite([stepper.chain.metric.inverse_mass, stepper.chain.metric.factor]).all()
    assert (stepper.chain.windows.history > 0).all()


@pytest.mark.parametrize("warmup", [3, 20, 30])
def test_a_short_warm_up_does_not_end_on_an_overshoot(warmup):
    run = sampled(100, target="normal", warmup=warmup, chains=32)
    assert np.median(kept_statistic(run, "acceptance").mean(axis=1)) > 0.7


@pytest.mark.parametrize("metric", ["diagonal", "dense"])
@pytest.mark.parametrize("sampler", ["mh", "nuts"])
def test_a_window_of_identical_states_leaves_a_usable_metric(sampler, metric):
    stepper = stepper_on(NORMAL, sampler=sampler, adapt=True, metric=metric)
    stepper.draw(100)  # the first window, whose means must not leak into the second
    stepper.move_to(np.array([0.001, -0.003]))
    chain = stepper.chain
    for chain.state.iteration in range(101, 151):
        closed = observe(chain)
    assert closed
    (learn_proposal if sampler == "mh" else learn_inverse_mass)(chain)
    close_window(chain)
    assert np.isfinite([chain.metric.inverse_mass, chain.metric.factor]).all()
    assert (chain.windows.history[1] > 0.01 * chain.windows.history[0]).all()


@pytest.mark.parametrize("sampler", MARKOV)
def test_a_flat_density_stops_warm_up_promptly_and_says_why(sampler):
    stepper = stepper_on(FLAT, sampler=sampler, adapt=True)
    with pytest.raises(SamplingError, match="improper"):
        stepper.draw(2000)
    assert stepper.chain.state.evaluations < 2000


@pytest.mark.parametrize("metric", ["diagonal", "dense"])
def test_the_metric_learns_scales_five_orders_apart(metric):
    stepper = stepper_on(STRETCHED, metric=metric)
    positions, _, _ = stepper.draw(11_000)
    np.testing.assert_allclose(stepper.chain.windows.history[-1], SCALES**2, rtol=0.5)
    for values in (positions[1000:] / SCALES).T:
        assert errors_from_moments(values, 0.0, 1.0) < LIMIT


def test_a_wall_that_the_gradient_cannot_see_does_not_inflate_the_metric():
    stepper = stepper_on(WALLED)
    positions, _, _ = stepper.draw(41_000)
    assert errors_from_moments(positions[1000:, 0], 0.0, 1 / 3) < LIMIT
    assert errors_from_moments(positions[1000:, 1], 0.0, 1.0) < LIMIT


@pytest.mark.parametrize("sampler", ["mh", "nuts"])
def test_a_dense_metric_learns_the_correlation(sampler):
    run = sampled(1, target="correlated", sampler=sampler, adapt=True, metric="dense", chains=16)
    learnt = np.array([each.stepper.chain.metric.inverse_mass for each in run.each_chain])
    correlations = learnt[:, 0, 1] / np.sqrt(learnt[:, 0, 0] * learnt[:, 1, 1])
    assert np.median(correlations) == pytest.approx(0.95, abs=0.03)


def test_a_dense_metric_is_refused_in_many_dimensions():
    with pytest.raises(InputError, match="at most 100 dimensions"):
        sampled(1, target="normal", dim=101, metric="dense")


@pytest.mark.parametrize("step_size", [1e-5, 0.15, 1e3])
@pytest.mark.parametrize("dim", [2, 10, 50])
def test_adapted_mh_reaches_its_acceptance_from_any_scale(dim, step_size):
    run = sampled(
        2000, target="normal", dim=dim, sampler="mh", adapt=True, step_size=step_size, chains=16
    )
    rates = kept_statistic(run, "moved").mean(axis=1)
    assert np.median(rates) == pytest.approx(0.234 + 0.23 / dim, abs=0.06)


@pytest.mark.parametrize("sampler", ["hmc", "nuts-slice", "nuts"])
@pytest.mark.parametrize("wanted", [0.6, 0.8, 0.95])
def test_an_uninterrupted_warm_up_reaches_the_target_acceptance(sampler, wanted):
    settings = {"adapt": True, "metric": "unit", "target_acceptance": wanted, "chains": 8}
    run = sampled(500, target="normal", dim=10, sampler=sampler, **settings)
    # Dual averaging drives the mean over warm-up to the target. The averaged step that is then
    # kept is spared the worst trials, and is accepted a little more often.
    assert run.statistic("acceptance", 0, run.warmup).mean() == pytest.approx(wanted, abs=0.01)
    assert wanted - 0.01 < kept_statistic(run, "acceptance").mean() < (1 + wanted) / 2


def test_adapted_hmc_varies_its_path_length_and_so_cannot_resonate():
    run = sampled(2000, target="normal", sampler="hmc", adapt=True, chains=16)
    assert set(kept_statistic(run, "evaluations").ravel()) == set(range(1, 21))
    for squares in kept(run, 0) ** 2:
        assert np.corrcoef(squares[1:], squares[:-1])[0, 1] < 0.8
