"""The Python interface takes what people pass, or refuses it by name."""

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError
from sim.report import analyse
from sim.run import sample
from sim.spec import RunSpec

SPEC = RunSpec.of(target="normal", sampler="mh", warmup=10, chains=2)


@pytest.fixture(scope="module")
def run():
    return sample(SPEC, 1000)


@pytest.mark.parametrize("draws", [1e3, np.int32(1000), np.float64(1000), "1,000", "1e3"])
def test_any_spelling_of_a_count_gives_the_same_draws(run, draws):
    again = leapscope.sample(
        "Normal", sampler="MH", warmup="1e1", chains=np.uint8(2), draws=draws, threads=1.0
    )
    np.testing.assert_array_equal(again["x"], run["x"])


def test_settings_are_read_as_they_are_typed():
    typed = RunSpec.of(step_size="1e−3", metric="Dense", warmup="2 000", start=np.array([1, 2]))
    assert typed == RunSpec.of(step_size=0.001, metric="dense", warmup=2000, start="1,0; 2")


def test_a_range_is_clipped_to_the_draws_that_were_made(run):
    whole = run.values(0, 0, run.length)
    for arguments in [(0, -10, 10**9), ("x", 0.0, 1e9), (np.int64(-2), "0", run.length)]:
        np.testing.assert_array_equal(run.values(*arguments), whole)
    assert run.values(0, 5000, 6000).shape == run.values(0, 20, 10).shape == (2, 0)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda _: sample(SPEC, np.nan), "draws: should be a finite number"),
        (lambda _: sample(SPEC, None), "draws: should be a finite number"),
        (lambda _: sample(SPEC, 10.5), "draws: should be a whole number"),
        (lambda _: sample(SPEC, True), "draws: should not be true or false"),
        (lambda _: sample(SPEC, 1e20), "draws: a run holds at most"),
        (lambda _: sample(SPEC, 10, "all"), "threads: should be a number"),
        (lambda _: sample(SPEC, 10, progress=True), "progress: should be a function"),
        (lambda _: sample("banana"), "spec: should come from RunSpec.of"),
        (lambda _: RunSpec.of(warmup="10.000"), "warmup: '10.000' could mean 10 or 10000"),
        (lambda _: RunSpec.of(start=[0, np.nan]), "start.1: should be a finite number"),
        (lambda _: RunSpec.of(formula="x^^"), "formula, column 3"),
        (lambda _: sample(SPEC.changed(start="0,5 1,5")), "start: .* decimals with a point"),
        (lambda run: run.values(2, 0, 10), "parameter: should be from 0 to 1, not 2"),
        (lambda run: run.values("z", 0, 10), "there is no parameter 'z'; choose from x and y"),
        (lambda run: run.values(0, 0.5, 10), "start: should be a whole number"),
        (lambda run: run.values(0, 0, np.nan), "stop: should be a finite number"),
        (lambda run: run.positions(2, 0, 10), "chain: should be from 0 to 1"),
        (lambda run: run.statistic("energy", 0, 10), "statistic: unknown name 'energy'"),
        (lambda run: analyse(run, -5), "stop: should be at least 0"),
        (lambda run: analyse(run, estimator="geyer"), "estimator: .* choose from bulk, poster"),
        (lambda run: analyse(run["x"]), "give a run"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(run, call, complaint):
    with pytest.raises(InputError, match=f"^{complaint}"):
        call(run)
