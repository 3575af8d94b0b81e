"""What the recorder shows is what the kernel does, and watching changes nothing."""

import gc
from collections import Counter

import numpy as np
import pytest

from samplers.core.records import Event
from samplers.dynamics.tree import Growth, Tree
from tests.support.densities import (
    INVERSE_MASSES,
    SKEWED,
    fixed_stepper,
    new_stream,
    scripted,
    stepper_on,
)
from tests.support.runs import sampled
from tests.support.statistics import LIMIT


@pytest.mark.parametrize(("sampler", "enough"), [("nuts", 0), ("nuts", 4), ("nuts-slice", 0)])
def test_selection_probabilities_match_the_kernels_frequencies(sampler, enough):
    """One start, momentum and slice: the coins then fix the path, and only the selection varies."""
    stepper = stepper_on(SKEWED, (0.9, 0.2), sampler=sampler, step_size=0.55, adapt=False)
    stepper.chain.state.enough_depth = enough
    start, stepper.script = stepper.chain.position.copy(), np.tile([0.9, 1.4, 0.12], (3000, 1))
    paths, chosen, shown = Counter(), Counter(), {}
    for _ in range(3000):
        stepper.move_to(start)
        recording = stepper.record()
        coins = tuple(recording.of_kind(Growth.DOUBLING)["index"])
        paths[coins] += 1
        chosen[coins, recording.chosen] += 1
        if coins not in shown:
            tree = Tree.of(recording.whole)
            shown[coins] = dict(zip(tree.states.tolist(), tree.chances, strict=True))

    assert max(sum(0.02 < chance < 0.98 for chance in each.values()) for each in shown.values()) > 2
    for coins, chances in shown.items():
        assert sum(chances.values()) == pytest.approx(1)
        assert sum(chosen[coins, index] for index in chances) == paths[coins]
        for index, chance in chances.items():
            expected = paths[coins] * chance
            error = np.sqrt(expected * abs(1 - chance))
            assert abs(chosen[coins, index] - expected) <= LIMIT * error + 1e-6


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("sampler", ["mh", "hmc"])
def test_the_chance_shown_for_a_proposal_is_how_often_it_is_taken(sampler, skip):
    stepper = stepper_on(SKEWED, sampler=sampler, step_size=0.8, skip_metropolis=skip)
    recordings = [stepper.record() for _ in range(500)]
    tests = np.concatenate([recording.of_kind(Event.ACCEPT) for recording in recordings])
    stays = 1.0 - tests["outcome" if skip else "probability"]
    stayed = sum(recording.chosen == 0 for recording in recordings)
    assert abs(stayed - stays.sum()) <= LIMIT * np.sqrt((stays * (1 - stays)).sum())


@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
def test_a_u_turn_event_holds_the_products_of_the_recorded_states(sampler):
    inverse_mass = INVERSE_MASSES["dense"]
    recording = fixed_stepper(SKEWED, inverse_mass, sampler=sampler, step_size=0.1).record()
    path, tests = recording.path, recording.of_kind(Growth.U_TURN)
    assert len(tests) > 10
    for test in tests:
        left, right = test["left"], test["right"]
        along = path.momentum[np.arange(left, right + 1)].sum(axis=0)
        if sampler == "nuts-slice":
            along = path.position[right] - path.position[left]
        products = path.momentum[[left, right]] @ inverse_mass @ along
        np.testing.assert_allclose([test["left_product"], test["right_product"]], products)
        assert test["outcome"] == (products.min() < 0)


def test_a_script_of_a_streams_numbers_gives_that_streams_draws():
    rng = new_stream(0)
    script = np.array([[*rng.standard_normal(2), rng.random()] for _ in range(100)])
    from_stream, _, _ = stepper_on(SKEWED, sampler="hmc").draw(100)
    from_script, _, _ = scripted(stepper_on(SKEWED, seed=1, sampler="hmc"), script).draw(100)
    np.testing.assert_array_equal(from_script, from_stream)


def test_replays_leave_no_generators_behind():
    run, counts = sampled(100, target="normal"), []
    for _ in range(2):
        for iteration in range(100):
            run.replay(0, iteration)
        counts.append(sum(type(each) is np.random.Generator for each in gc.get_objects()))
    assert counts[1] - counts[0] < 10
