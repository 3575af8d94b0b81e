import numpy as np
import pytest

from samplers.core.records import VISIT
from samplers.dynamics.auto import extension
from samplers.dynamics.auto.extension import another_round
from samplers.recording import WhatIf
from sim.diagnostics.warmup import warmup_story
from sim.run import Run
from sim.spec import RunSpec
from tests.support.densities import EXACT, SKEWED, stepper_on
from tests.support.invariance import STARTS, moved_on
from tests.support.runs import all_positions, assert_identical, sampled
from tests.support.statistics import LIMIT, errors_from_standard_normal

SETTINGS = {"target": "banana", "metric": "auto", "warmup": 70, "chains": 2}
_PAY = """
data { array[100] int firm; vector[100] pay; }
parameters { real usual; vector[20] level; real<lower=0> between; real<lower=0> within; }
model { level ~ normal(usual, between); pay ~ normal(level[firm], within); }
"""


def paths(gradients=7, climb=0, count=72, seed=0):
    made = np.zeros(count, VISIT)
    made["log_density"] = np.random.default_rng(seed).normal(np.linspace(0, climb, count))
    made["evaluations"] = gradients
    return made


@pytest.fixture
def every_path_is_long(monkeypatch):
    monkeypatch.setattr(extension, "_LONG_PATH", 0)


def test_a_settled_chain_gets_no_extension_and_a_climbing_one_does():
    for seed in range(200):
        assert another_round(paths(seed=seed), None, 150, 10, True) is None
        assert another_round(paths(climb=20, seed=seed), None, 150, 10, True).drifted


def test_a_chain_that_has_drifted_is_seldom_let_off_while_it_wanders():
    before, wandering = another_round(paths(climb=20), None, 150, 10, True), paths(count=90)
    let_off = 0
    for walk in np.random.default_rng(0).normal(size=(1000, 90)).cumsum(axis=1):
        wandering["log_density"] = walk
        let_off += another_round(wandering, before, 150, 10, True) is None
    assert let_off < 5 + LIMIT * 5**0.5  # one in 200 is expected
    assert another_round(paths(count=90), before, 150, 10, True) is None


@pytest.mark.parametrize("straighten", [True, False])
def test_every_chain_leaves_a_neck_when_the_data_are_far_from_zero(tmp_path, straighten):
    (program := tmp_path / "pay.stan").write_text(_PAY, "utf-8")
    rng, firm = np.random.default_rng(0), np.repeat(np.arange(20), 5)
    pay = rng.normal(5000, 800, 20)[firm] + rng.normal(0, 200, 100)
    run = sampled(
        20, model=program, data={"firm": firm + 1, "pay": pay}, chains=12, straighten=straighten
    )
    assert run["between"].min() > 300
    assert run["within"].max() < 300


def test_long_paths_earn_rounds_only_while_they_shorten():
    first = another_round(paths(500), None, 150, 10, True)
    assert (first.iterations, first.drifted) == (150, False)
    assert another_round(paths(450), first, 150, 10, True) is None
    assert another_round(paths(200), first, 150, 10, True).iterations == 450
    assert another_round(paths(500), None, 150, 10, False) is None  # whose length the user chose


def test_paths_may_be_longer_in_many_dimensions():
    assert another_round(paths(127), None, 150, 100, True)
    assert not another_round(paths(127), None, 150, 4000, True)


@pytest.mark.parametrize(("warmup", "total"), [(150, 1650), (300, 1200), (1000, 1000)])
def test_extension_ends_on_a_chain_that_never_settles(warmup, total):
    done = None
    while more := another_round(paths(climb=20), done, warmup, 10, True):
        done = more
    assert warmup + (done.iterations if done else 0) == total


def test_extension_is_charged_to_warm_up_and_told(every_path_is_long):
    run = sampled(5, **SETTINGS)
    learning, spent = run.learning(0), run.statistic("evaluations", 0, run.length)[0]
    assert run.warmup == 70
    assert spent.sum() == run.each_chain[0].stepper.evaluations
    assert spent[learning.refits[-1].iteration] > learning.extension.iterations >= 70
    assert f"took {learning.extension.iterations} more" in warmup_story(run, 0, (0, 1), 70).words


def test_pauses_and_replays_leave_extension_alone(every_path_is_long):
    whole, pieces = sampled(10, **SETTINGS), Run(RunSpec.of(**SETTINGS))
    for budget in range(50, 100_000, 50):
        pieces.advance(80, evaluations=budget)
        if pieces.length == 80:
            break
    assert pieces.learning(1).extension
    assert_identical(whole, pieces)
    for iteration in range(50, 80):
        made = pieces.replay(1, iteration)
        pieces.replay(1, iteration, WhatIf.like(made)._replace(position=(0.3, 0.2)))
        np.testing.assert_array_equal(made.position, all_positions(whole)[1, iteration])


def test_exact_draws_stay_exact_after_extension(every_path_is_long):
    stepper = stepper_on(SKEWED, metric="auto", warmup=150)
    stepper.draw(150)
    assert stepper.learning.extension
    points = moved_on(stepper, EXACT["skewed"].draw(np.random.default_rng(0), STARTS // 2))
    assert errors_from_standard_normal(EXACT["skewed"].whiten(points)) < LIMIT
