"""The iterative tree against a recursive one, and faults that other NUTS samplers have shipped."""

import numpy as np
import pytest

from samplers.core.records import Event
from samplers.dynamics.tree import StopReason
from tests.support.densities import (
    INVERSE_MASSES,
    NORMAL,
    SKEWED,
    fixed_stepper,
    new_stream,
    stepper_on,
)
from tests.support.statistics import LIMIT, errors_from_moments
from tests.support.twin import Twin


@pytest.mark.parametrize("metric", INVERSE_MASSES)
@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
def test_the_iterative_tree_makes_the_draws_of_a_recursive_one(sampler, metric):
    inverse_mass, reasons = INVERSE_MASSES[metric], set()
    for step_size in (0.04, 0.45, 1.4):
        stepper = fixed_stepper(
            SKEWED, inverse_mass, sampler=sampler, step_size=step_size, max_depth=6
        )
        twin = Twin(SKEWED, inverse_mass, stepper.tuning, new_stream(0))
        positions, draws, _ = stepper.draw(int(40 + 200 * step_size))
        for before, after, draw in zip([np.zeros(2), *positions], positions, draws, strict=False):
            position, depth, reason, acceptances = twin.transition(before)
            np.testing.assert_allclose(after, position, atol=1e-9)
            assert (draw["tree_depth"], StopReason(draw["stop"]).name) == (depth, reason)
            assert draw["evaluations"] == len(acceptances)
            assert draw["acceptance"] == pytest.approx(np.mean(acceptances))
            reasons.add(reason)
    assert reasons == {"U_TURN", "SUBTREE_U_TURN", "DIVERGENCE", "MAX_DEPTH"}


def test_slice_nuts_gives_a_normal_its_variance():
    positions, _, _ = stepper_on(NORMAL, sampler="nuts-slice", step_size=0.5).draw(40_000)
    for values in positions.T:
        assert errors_from_moments(values, 0.0, 1.0) < LIMIT


def test_a_step_that_nearly_divides_the_orbit_does_not_deepen_the_tree():
    _, draws, _ = stepper_on(NORMAL, step_size=0.42, adapt=False).draw(2000)
    assert draws["tree_depth"].max() <= 4


@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
@pytest.mark.parametrize("depth", [1, 5, 12])
def test_depth_d_allows_two_to_the_d_less_one_steps(sampler, depth):
    stepper = stepper_on(NORMAL, sampler=sampler, step_size=1e-6, max_depth=depth, adapt=False)
    recording = stepper.record()
    left, right = recording.whole.extent
    assert recording.draw["stop"] == StopReason.MAX_DEPTH
    assert recording.draw["evaluations"] == right - left == 2**depth - 1
    assert recording.events[-1]["kind"] == Event.FINISH  # the recorder had room to the end
    np.testing.assert_array_equal(recording.path.position[recording.chosen], recording.position)
