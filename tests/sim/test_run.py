"""Runs: right on the robot, the same however they are computed, and replayable."""

import numpy as np
import pytest

from samplers.errors import InputError
from samplers.registry import SAMPLERS
from sim.diagnostics.estimate import bulk_ess
from sim.run import Run
from sim.spec import RunSpec
from tests.support.runs import (
    all_positions,
    kept,
    kept_statistic,
    sampled,
)
from tests.support.statistics import LIMIT, errors_from
from tests.support.tunings import every_tuning

# By quadrature: the mean, the sd and P(k < 0) of each gain.
ROBOT = [(0.638231, 0.775483, 0.22473), (0.858482, 0.737703, 0.10708)]
DRAWS = {"mh": 100_000, "mala": 100_000, "function": 1500}


def assert_on_the_robots_posterior(run):
    """With weights w of mean 1, w·(g − E g) has mean 0."""
    weights = 1.0
    if "log_weight" in run.statistics:
        weights = np.exp(run.statistic("log_weight", run.warmup, run.length))
    for index, (mean, sd, negative) in enumerate(ROBOT):
        offsets = kept(run, index) - mean
        for centred in (offsets, offsets**2 - sd**2, (offsets < -mean) - negative):
            assert errors_from(weights * centred, 0.0) < LIMIT


@every_tuning
def test_a_sampler_finds_the_robots_posterior(tuning):
    assert_on_the_robots_posterior(sampled(DRAWS.get(tuning["sampler"], 6000), **tuning))


def test_nuts_makes_a_quarter_of_an_effective_draw_a_draw_on_the_robot():
    for seed in range(5):
        run = sampled(1000, seed=seed)
        assert min(bulk_ess(kept(run, index)) for index in range(2)) > 0.25 * 4000


def test_nuts_reaches_the_robots_posterior_from_far_out_within_warm_up():
    run = sampled(100, start=(-2, -2), chains=50)
    assert kept_statistic(run, "log_density").min() > -20  # it is −173 at the start
    assert_on_the_robots_posterior(run)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_chains_from_one_start_differ_and_so_do_neighbouring_seeds(sampler):
    runs = [sampled(20, sampler=sampler, seed=seed, start=(0.1, 0.1)) for seed in (42, 43)]
    ends = {tuple(chain[-1]) for run in runs for chain in all_positions(run)}
    assert len(ends) == 8


def test_starts_are_dispersed_unless_one_is_given():
    assert len(np.unique(Run(RunSpec.of(chains=64)).starts, axis=0)) == 64
    assert Run(RunSpec.of(chains=2, start=(1, 2))).starts.tolist() == [[1, 2], [1, 2]]


def test_a_run_lists_its_divergences():
    run = sampled(500, target="funnel")
    flags = run.statistic("divergent", 0, run.length)
    assert flags.any()
    assert [run.divergences(chain) for chain in range(4)] == [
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
    chain = sampled(1, target="normal", dim=100, chains=1, **tuning).each_chain[0]
    warming = [each for each in chain._checkpoints[1:] if each.iteration < 600]
    assert 0 < sum(each.copy_bytes for each in warming) <= 600 * (100 * 8 + 40)
