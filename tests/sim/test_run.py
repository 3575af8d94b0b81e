"""Runs: right on the robot, the same however they are computed, and replayable."""

import numpy as np
import pytest

from samplers.core.records import DRAW
from samplers.errors import InputError
from samplers.registry import SAMPLERS
from sim.diagnostics.estimate import bulk_ess
from sim.run import Run
from sim.spec import RunSpec
from tests.support.runs import all_positions, kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from, errors_from_moments

# By quadrature: the mean, the sd and P(k < 0) of each gain.
ROBOT = [(0.638231, 0.775483, 0.22473), (0.858482, 0.737703, 0.10708)]
EVERY_TUNING = [
    *({"sampler": sampler} for sampler in SAMPLERS),
    *(
        {"sampler": name, "adapt": True, "metric": "dense"}
        for name in SAMPLERS
        if name != "rejection"
    ),
]
every_tuning = pytest.mark.parametrize(
    "tuning", EVERY_TUNING, ids=lambda t: "-".join(map(str, t.values()))
)


def assert_on_the_robots_posterior(run):
    for index, (mean, sd, negative) in enumerate(ROBOT):
        assert errors_from_moments(kept(run, index), mean, sd**2) < LIMIT
        assert errors_from(kept(run, index) < 0, negative) < LIMIT


def assert_identical(first, second):
    assert all_positions(first).tobytes() == all_positions(second).tobytes()
    for name in DRAW.names:
        np.testing.assert_array_equal(
            *(run.statistic(name, 0, run.length) for run in (first, second))
        )


@every_tuning
def test_a_sampler_finds_the_robots_posterior(tuning):
    assert_on_the_robots_posterior(
        sampled(100_000 if tuning["sampler"] == "mh" else 6000, **tuning)
    )


def test_nuts_makes_a_quarter_of_an_effective_draw_a_draw_on_the_robot():
    for seed in range(5):
        run = sampled(1000, seed=seed)
        assert min(bulk_ess(kept(run, index)) for index in range(2)) > 0.25 * 4000


def test_nuts_reaches_the_robots_posterior_from_far_out_within_warm_up():
    run = sampled(100, start=(-2, -2), chains=50)
    assert kept_statistic(run, "log_density").min() > -20  # it is −173 at the start
    assert_on_the_robots_posterior(run)


@every_tuning
def test_threads_and_batches_leave_the_draws_bit_identical(tuning):
    whole = sampled(200, threads=1, **tuning)
    assert_identical(sampled(200, threads=3, **tuning), whole)

    pieces, rng = Run(whole.spec), np.random.default_rng(0)
    while pieces.length < whole.length:
        until = min(pieces.length + int(rng.integers(1, 90)), whole.length)
        spent = max(track.evaluations for track in pieces.tracks)
        pieces.advance(until, 10 ** rng.uniform(-6, -3), spent + int(rng.integers(1, 300)))
    assert_identical(pieces, whole)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_chains_from_one_start_differ_and_so_do_neighbouring_seeds(sampler):
    runs = [sampled(20, sampler=sampler, seed=seed, start=(0.1, 0.1)) for seed in (42, 43)]
    ends = {tuple(chain[-1]) for run in runs for chain in all_positions(run)}
    assert len(ends) == 8


def test_starts_are_dispersed_unless_one_is_given():
    assert len(np.unique(Run(RunSpec.of(chains=64)).starts, axis=0)) == 64
    assert Run(RunSpec.of(chains=2, start=(1, 2))).starts.tolist() == [[1, 2], [1, 2]]


@every_tuning
def test_replay_reproduces_past_transitions_and_leaves_the_run_alone(tuning, monkeypatch):
    monkeypatch.setattr("sim.chain._CHECKPOINT_SECONDS", 0.0)  # one a batch, at any speed
    run, rng = Run(RunSpec.of(chains=2, **tuning)), np.random.default_rng(0)
    while run.length < 1500:  # a limit on evaluations leaves rejection in the middle of a draw
        run.advance(1500, evaluations=max(track.evaluations for track in run.tracks) + 333)

    turning_points = [0, 99, 100, 101, 949, 950, 999, 1000, 1499]
    for iteration in [*turning_points, *rng.integers(0, 1500, 30).tolist()]:
        chain = int(rng.integers(2))
        recording, rows = run.replay(chain, iteration), (iteration, iteration + 1)
        assert recording.position.tobytes() == run.positions(chain, *rows).tobytes()
        for name in DRAW.names:
            np.testing.assert_equal(recording.draw[name], run.statistic(name, *rows)[chain, 0])

    run.advance(1600)
    assert_identical(run, sampled(1600 - run.warmup, chains=2, **tuning))


def test_a_run_lists_its_divergences():
    run = sampled(500, target="funnel")
    flags = run.statistic("divergent", 0, run.length)
    assert flags.any()
    assert [track.divergences for track in run.tracks] == [
        np.flatnonzero(f).tolist() for f in flags
    ]


@pytest.mark.parametrize(
    ("draws", "settings", "message"),
    [
        (0, {}, "draws: should be at least 1"),
        (10**9, {}, "draws: a run holds at most"),
        (10, {"threads": 0}, "threads: should be at least 1"),
        (10, {"start": (1, 2, 3)}, "start: the target needs 2 numbers"),
        (10, {"start": (1e200, 0), "target": "normal"}, "start: the density is zero"),
    ],
)
def test_a_run_that_cannot_be_made_is_refused_by_name(draws, settings, message):
    with pytest.raises(InputError, match=message):
        sampled(draws, **settings)


def test_warm_up_checkpoints_never_outweigh_the_draws():
    tuning = {"sampler": "hmc", "adapt": True, "metric": "dense", "steps": 100, "warmup": 600}
    track = sampled(1, target="normal", dim=100, chains=1, **tuning).tracks[0]
    warming = [each for each in track._checkpoints[1:] if each.iteration < 600]
    assert 0 < sum(each.warmup_bytes for each in warming) <= 600 * (100 * 8 + 40)
