"""The stretch move is exact and affine invariant, and its classic mistakes are caught."""

import numpy as np
import pytest

from samplers.core.jit import inlined
from samplers.errors import InputError, SamplingError
from sim.report import analyse
from tests.support.densities import EXACT, FLAT, NORMAL, SCALES, SPIKED, STRETCHED, stepper_on
from tests.support.invariance import STARTS, every_target, moved_on
from tests.support.planted import measure_with_bugs
from tests.support.runs import kept, sampled
from tests.support.statistics import LIMIT, errors_from, errors_from_standard_normal

TUNINGS = {"ensemble": {"sampler": "ensemble", "walkers": 4}}
KERNEL = "ensemble/kernel.py"
BUGS = {
    "exponent D - 2": (KERNEL, "(dim - 1) *", "(dim - 1 - int(BUG)) *"),
    "exponent D": (KERNEL, "* math.log(z)", "* math.log(z) * (2 if BUG else 1)"),
    "stale density": (
        KERNEL,
        "chain.log_densities[walker] = state.log_density",
        "chain.log_densities[walker] = path.log_density[0 if BUG else 1]",
    ),
}


@inlined
def place(function, params, chain, row):
    for walker in range(4):
        chain.points[walker, 0], chain.points[walker, 1] = row[2 * walker], row[2 * walker + 1]
        chain.log_densities[walker] = function(chain.points[walker], params)


@inlined
def take(chain, row):
    for walker in range(4):
        row[2 * walker], row[2 * walker + 1] = chain.points[walker, 0], chain.points[walker, 1]


@every_target
def test_exact_draws_stay_exact(target):
    exact = EXACT[target]
    starts = exact.draw(np.random.default_rng(0), 4 * STARTS).reshape(STARTS, 8)
    points = moved_on(stepper_on(exact.model, **TUNINGS["ensemble"]), starts, place, take)
    white = exact.whiten(points.reshape(-1, 2)).reshape(STARTS, 4, 2)
    for walker in range(4):
        assert errors_from_standard_normal(white[:, walker]) < LIMIT
    assert errors_from(white[:, 0, 0] * white[:, 1, 0], 0.0) < LIMIT  # and they stay independent
    assert (points != starts).any(axis=1).mean() > 0.5


def measure():
    positions, _, _ = stepper_on(NORMAL, sampler="ensemble").draw(32 * 41_000)
    squares = positions[32_000:] ** 2
    return {"errors": errors_from(squares, 1.0), "variance": squares.mean()}


@pytest.mark.thorough
def test_the_variance_shows_each_planted_bug(tmp_path):
    found = measure_with_bugs(tmp_path, BUGS, measure)
    assert found["none"]["errors"] < LIMIT < min(found[bug]["errors"] for bug in BUGS)
    assert found["exponent D - 2"]["variance"] == pytest.approx(0.69, abs=0.04)
    assert found["exponent D"]["variance"] == pytest.approx(1.35, abs=0.06)


def test_each_walker_moves_once_a_sweep_against_the_other_halfs_current_places():
    stepper = stepper_on(NORMAL, sampler="ensemble", walkers=7)
    places, splits = stepper.chain.points.copy(), set()
    for _ in range(20):
        sweep = [stepper.record() for _ in range(7)]
        order = [each.draw.walker - 1 for each in sweep]
        assert sorted(order) == list(range(7))
        splits.add(frozenset(order[:3]))
        for turn, (walker, made) in enumerate(zip(order, sweep, strict=True)):
            partner, z = made.events[1]["other"], made.events[2]["weight"]
            assert partner in (order[3:] if turn < 3 else order[:3])
            x, c = places[walker], places[partner]
            np.testing.assert_allclose(made.path.position[1], c + z * (x - c))
            places[walker] = made.position
    assert len(splits) > 5


def test_on_a_stretched_target_the_run_is_a_linear_image():
    plain, stretched = (stepper_on(each, sampler="ensemble") for each in (NORMAL, STRETCHED))
    stretched.chain.points[:] = plain.chain.points * SCALES
    stretched.chain.log_densities[:] = plain.chain.log_densities
    np.testing.assert_allclose(stretched.draw(1600)[0] / SCALES, plain.draw(1600)[0], atol=1e-10)


@pytest.mark.parametrize("target", ["normal", "correlated"])
def test_it_accepts_and_mixes_as_emcee_does(target):
    report = analyse(sampled(5000, sampler="ensemble", target=target))
    assert report.acceptance == pytest.approx(0.715, abs=0.005)
    times = [report.total_draws / each.estimate.ess for each in report.parameters]
    assert np.mean(times) == pytest.approx(32.5, rel=0.2)
    assert not report.biased


def test_it_samples_one_parameter():
    run = sampled(4000, sampler="ensemble", formula="-x^2/2")
    assert errors_from(kept(run, 0) ** 2, 1.0) < LIMIT


def test_too_few_walkers_and_a_start_that_spans_too_little_are_refused():
    with pytest.raises(InputError, match="walkers: 20 dimensions need at least 40, not 39"):
        sampled(1, sampler="ensemble", target="normal", dim=20, walkers=39)
    with pytest.raises(InputError, match="never leave the flat"):
        stepper_on(SPIKED, sampler="ensemble")
    with pytest.raises(InputError, match="sweeps of 4,000 walkers"):
        sampled(1000, sampler="ensemble", target="normal", dim=1000)


def test_walkers_that_run_apart_stop_the_run():
    with pytest.raises(SamplingError, match="improper"):
        stepper_on(FLAT, sampler="ensemble").draw(500_000)
