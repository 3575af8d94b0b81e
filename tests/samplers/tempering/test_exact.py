"""The ladder is exact, meets its reference figures, and its classic mistakes are caught."""

import math

import numpy as np
import pytest

from samplers.tempering import SWEPT, Climbing
from samplers.tempering.schedule import place_rungs, round_ends
from sim.report import analyse
from tests.support.densities import EXACT, NAN_PAST_ONE, stepper_on
from tests.support.planted import measure_with_bugs
from tests.support.runs import all_positions, frames, kept_statistic, said, sampled
from tests.support.statistics import LIMIT, errors_from, errors_from_moments

TUNINGS = {"tempering": {"sampler": "tempering", "rungs": 3, "reference_sd": 3.0}}
FAR = {"sampler": "tempering", "target": "mixture-far"}
KERNEL = "tempering/kernel.py"
BUGS = {
    "a swap overwrites": (
        KERNEL,
        "copy(path.position[SWEPT + other], chain.points[rung])",
        "copy(chain.points[other] if BUG else path.position[SWEPT + other], chain.points[rung])",
    ),
    "stale density": (
        KERNEL,
        "chain.log_f[rung] = path.log_density[SWEPT + other]",
        "chain.log_f[rung] = path.log_density[SWEPT + (rung if BUG else other)]",
    ),
    "ratio upside down": (
        KERNEL,
        "gap * (below - above)",
        "(-gap if BUG else gap) * (below - above)",
    ),
    "g left out": (
        KERNEL,
        "state.newest_log_f, log_reference(reference, point)",
        "state.newest_log_f, 0.0 if BUG else log_reference(reference, point)",
    ),
}


def errors(target="skewed", **settings):
    """Of the top rung's moments and of the evidence, on a ladder that mixes in a few scans."""
    exact, scans = EXACT[target], 40_000
    stepper = stepper_on(exact.model, **TUNINGS["tempering"], **settings)
    positions, draws, _ = stepper.draw(1022 + scans)
    area = 2 * math.pi if target == "normal" else math.gamma(1.5) * 0.7 * math.sqrt(2 * math.pi)
    steps = np.diff(draws["log_evidence"][1022:] * np.arange(1, scans + 1), prepend=0)
    white = np.clip(exact.whiten(positions[1022:]), -10, 10)
    found = [errors_from_moments(each, 0, 1) for each in white.T]
    return float(np.nan_to_num(max(*found, errors_from(steps, math.log(area))), nan=1e9))


@pytest.mark.parametrize("settings", [{}, {"random_parity": True}, {"adapt": False}])
@pytest.mark.parametrize("target", EXACT)
def test_the_top_rung_and_the_evidence_are_exact(target, settings):
    assert errors(target, **settings) < LIMIT


@pytest.mark.thorough
def test_each_planted_bug_is_caught(tmp_path):
    found = measure_with_bugs(tmp_path, BUGS, errors)
    assert found["none"] < LIMIT < min(found[bug] for bug in BUGS)


def test_far_modes_get_their_weights_and_the_evidence_is_one():
    run = sampled(10_000, **FAR)
    report, modes = analyse(run), run.truth.modes
    shares = modes.membership(all_positions(run)[:, run.warmup :]).reshape(-1, 3)
    assert max(map(errors_from, shares.T, modes.weights)) < LIMIT
    assert abs(report.log_evidence) < LIMIT * report.log_evidence_error
    assert report.log_evidence_error == pytest.approx(0.02 / 2, rel=0.5)
    assert report.barrier == pytest.approx(2.32, abs=0.04)
    assert not report.verdict.flags


@pytest.mark.parametrize(
    ("settings", "rate"),
    [
        ({}, 0.113),
        ({"random_parity": True}, 0.039),
        ({"adapt": False}, 0.056),
        ({"rungs": 30}, 0.134),
    ],
)
def test_round_trips_come_at_the_reference_rate(settings, rate):
    trips = kept_statistic(sampled(10_000, chains=1, **FAR, **settings), "round_trip").sum()
    assert abs(trips - 10_000 * rate) < 3 * math.sqrt(10_000 * rate)  # steadier than Poisson's


def test_a_short_ladder_is_told_how_many_rungs_it_needs():
    report = analyse(sampled(300, sampler="tempering", target="normal", dim=20, rungs=4, chains=1))
    assert {"too few rungs", "few round trips"} <= set(report.verdict.topics)


def test_draws_of_g_outside_the_support_never_climb():
    positions, draws, _ = stepper_on(NAN_PAST_ONE, **TUNINGS["tempering"]).draw(21_022)
    assert positions[:, 0].max() <= 1
    assert errors_from(positions[1022:, 0], -0.2876) < LIMIT  # −φ(1) / Φ(1)
    assert draws["log_evidence"][-1] == pytest.approx(math.log(2 * math.pi * 0.8413), abs=0.06)


def test_rounds_double_and_rungs_stay_in_order():
    assert np.diff(round_ends(1022)).tolist() == [2**power for power in range(1, 10)]
    assert [round_ends(each).tolist() for each in (0, 1, 5, 20)] == [
        [0],
        [0],
        [0, 5],
        [0, 2, 6, 20],
    ]
    rng = np.random.default_rng(0)
    for _ in range(100):
        betas = np.r_[0, np.sort(rng.random(6) ** 8), 1]
        place_rungs(rng.random(7) ** 6 + 1e-6, betas, np.empty(8))
        assert (betas[0], betas[-1]) == (0, 1)
        assert (np.diff(betas) > 0).all()


def test_a_narrated_swap_can_be_checked_from_its_own_numbers():
    run = sampled(3, chains=1, **FAR)
    for frame in frames(run, Climbing.SWAP):
        low, recording = frame.event["index"], frame.recording
        points = recording.path.position[SWEPT + low :][:2]
        both = run.target.log_values(points) - recording.before.reference.log_heights(points)
        gap, text = np.diff(recording.before.betas)[low], run.story.narrate(frame, False).text
        assert [gap, *both] == said("Δβ = # apart, and have V = # and #", text)
        assert [math.exp(min(gap * (both[0] - both[1]), 0))] == said(")) = #", text)
