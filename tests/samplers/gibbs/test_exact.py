"""Slice updates are exact and cost what they should, and the classic mistakes are caught."""

import numpy as np
import pytest

from samplers.gibbs import MOST_TRIES
from sim.report import analyse
from sim.run import Run
from sim.spec import RunSpec
from tests.support.densities import (
    FLAT,
    NAN_PAST_ONE,
    NORMAL,
    SCALES,
    SPIKED,
    STRETCHED,
    stepper_on,
)
from tests.support.invariance import assert_invariant, every_target, invariance
from tests.support.planted import measure_with_bugs
from tests.support.runs import kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from, errors_from_moments

# Ample stepping out would hide a misplaced interval.
TUNINGS = {"gibbs": {"sampler": "gibbs", "slice_width": 3.0, "max_widths": 1}}
UNSTEPPED = TUNINGS["gibbs"]
FEW_STEPS = {"sampler": "gibbs", "slice_width": 0.7, "max_widths": 3}
KERNEL = "gibbs/kernel.py"
BUGS = {
    "centred interval": (
        KERNEL,
        "- rng.random() * width",
        "- (0.5 if BUG else rng.random()) * width",
    ),
    "steps shared evenly": (
        KERNEL,
        "int(limit * rng.random())",
        "limit // 2 if BUG else int(limit * rng.random())",
    ),
    "stale density": (
        KERNEL,
        "path.log_density[1] = height",
        "path.log_density[1] = here if BUG else height",
    ),
}


@every_target
@pytest.mark.parametrize("tuning", [UNSTEPPED, FEW_STEPS, {"sampler": "gibbs"}])
def test_exact_draws_stay_exact(tuning, target):
    assert_invariant(target, **tuning)


def measure():
    squares = stepper_on(NORMAL, adapt=False, **UNSTEPPED).draw(50_000)[0] ** 2
    errors = max(invariance("normal", **tuning)[0] for tuning in (UNSTEPPED, FEW_STEPS))
    return {"errors": errors, "from": [errors_from(squares, each) for each in (1.0, 0.75)]}


@pytest.mark.thorough
def test_the_invariance_test_catches_each_planted_bug(tmp_path):
    found = measure_with_bugs(tmp_path, BUGS, measure)
    assert found["none"]["errors"] < LIMIT < min(found[bug]["errors"] for bug in BUGS)
    assert max(found["none"]["from"][0], found["centred interval"]["from"][1]) < LIMIT


def test_on_a_correlated_normal_it_mixes_as_exact_gibbs_does():
    run = sampled(50_000, target="correlated", sampler="gibbs", exact_conditionals=False)
    x = kept(run, 0)
    assert errors_from((x[:, 1:] - x[:, :-1]) ** 2 / 2, 1 - 0.95**2) < LIMIT
    # The variance of a long batch's mean is IACT / length, and IACT = (1 + ρ²) / (1 − ρ²).
    assert errors_from(500 * x.reshape(-1, 500).mean(axis=1) ** 2, 19.5) < LIMIT
    assert kept_statistic(run, "evaluations").mean() / 2 == pytest.approx(4.8, abs=0.1)
    assert np.isnan(analyse(run, run.warmup + 100).acceptance)


def test_each_width_is_three_mean_moves_of_the_last_window_and_then_stays():
    stepper = stepper_on(STRETCHED, sampler="gibbs")
    positions, _, _ = stepper.draw(11_000)
    moves = np.abs(np.diff(positions[449:950], axis=0))
    np.testing.assert_allclose(stepper.chain.widths, 3 * moves.mean(axis=0))
    for values in (positions[1000:] / SCALES).T:
        assert errors_from_moments(values, 0.0, 1.0) < LIMIT


def test_nan_is_outside_the_slice():
    positions, _, _ = stepper_on(NAN_PAST_ONE, sampler="gibbs").draw(21_000)
    assert positions[:, 0].max() <= 1
    assert errors_from(positions[1000:, 0], -0.2876) < LIMIT  # −φ(1) / Φ(1)


def test_stepping_out_ends_on_a_flat_density():
    _, draws, _ = stepper_on(FLAT, sampler="gibbs").draw(20)
    assert (draws["evaluations"] == 2 * 100).all()


def test_shrinking_ends_and_warns_when_the_slice_is_too_thin_to_find():
    run = Run(RunSpec.of(sampler="gibbs", start=(0, 0), chains=1, warmup=0), SPIKED)
    run.advance(10)
    assert (kept(run, 0) == 0).all()
    assert len(set(kept(run, 1)[0])) == 10
    assert kept_statistic(run, "evaluations").max() < MOST_TRIES + 30
    assert "In 10 of 10 sweeps, 200 tries" in analyse(run).verdict.reason
    recording = run.replay(0, 0)
    last_of_x = np.flatnonzero(recording.events["other"][:-1] == 0)[-1]
    told = run.story.narrate(recording.whole._replace(number=last_of_x), False)
    assert told.text == "All 200 tries missed, so x stays at 0."
