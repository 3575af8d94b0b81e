"""What the recorder shows is what the kernel does, and watching changes nothing."""

from collections import Counter

import numpy as np
import pytest

from samplers.core.records import Kind
from samplers.core.stepper import new_stream
from samplers.registry import SAMPLERS
from sim.run import Run
from sim.spec import RunSpec
from tests.support.densities import INVERSE_MASSES, SKEWED, fixed_runner, runner_on
from tests.support.statistics import LIMIT


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_recording_leaves_the_draws_bit_identical(sampler):
    tuning = {} if sampler == "rejection" else {"adapt": True, "warmup": 160}
    spec = RunSpec.of(sampler=sampler, chains=1, **tuning)
    positions, draws, _ = Run(spec).tracks[0].runner.draw(200)
    watched = Run(spec).tracks[0].runner
    for position, draw in zip(positions, draws, strict=True):
        recording = watched.record()
        assert recording.position.tobytes() == position.tobytes()
        np.testing.assert_equal(recording.draw.item(), draw.item())


@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
def test_selection_probabilities_match_the_kernels_frequencies(sampler):
    """One start, momentum and slice: the coins then fix the path, and only the selection varies."""
    runner = runner_on(SKEWED, (0.9, 0.2), sampler=sampler, step_size=0.55, adapt=False)
    start, script = runner.chain.position.copy(), np.array([[0.9, 1.4, 0.12]])
    paths, chosen, shown = Counter(), Counter(), {}
    for _ in range(3000):
        runner.move_to(start)
        recording = runner.record(script)
        coins = tuple(recording.of_kind(Kind.DOUBLING)["index"])
        paths[coins] += 1
        chosen[coins, recording.chosen] += 1
        if coins not in shown:
            shown[coins] = recording.selection_probabilities()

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
    runner = runner_on(SKEWED, sampler=sampler, step_size=0.8, skip_metropolis=skip)
    recordings = [runner.record() for _ in range(500)]
    stays = np.array([recording.selection_probabilities()[0] for recording in recordings])
    stayed = sum(recording.chosen == 0 for recording in recordings)
    assert abs(stayed - stays.sum()) <= LIMIT * np.sqrt((stays * (1 - stays)).sum())


@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
def test_a_u_turn_event_holds_the_products_of_the_recorded_states(sampler):
    inverse_mass = INVERSE_MASSES["dense"]
    recording = fixed_runner(SKEWED, inverse_mass, sampler=sampler, step_size=0.1).record()
    path, tests = recording.path, recording.of_kind(Kind.U_TURN)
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
    from_stream, _, _ = runner_on(SKEWED, sampler="hmc").draw(100)
    from_script, _, _ = runner_on(SKEWED, seed=1, sampler="hmc").draw(100, script)
    np.testing.assert_array_equal(from_script, from_stream)
