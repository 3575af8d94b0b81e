"""The figures and marks are worked out again here from the standard normal."""

import numpy as np
import pytest

from samplers.core.records import Event
from samplers.gibbs.events import TAKE, Slicing
from tests.support.marks import in_detail, on_density
from tests.support.runs import frames, said, sampled


@pytest.fixture(scope="module")
def run():
    return sampled(12, target="normal", dim=3, sampler="gibbs", exact_conditionals=False, chains=1)


def test_each_test_quotes_the_density_where_the_sweep_has_got_to(run):
    seen = set()
    for frame in frames(run, Slicing.STEP_OUT, Slicing.MISS, TAKE):
        (start, end), axis = frame.recording.path.position, frame.event["other"]
        point = np.r_[end[:axis], frame.event["probability"], start[axis + 1 :]]
        text = run.story.narrate(frame, False).text
        assert said("log f = # is", text) == [-point @ point / 2]
        level = frame.so_far(Slicing.LEVEL)[-1]["uniform"]
        assert said("h = #", text) == [level]
        assert ("not above" in text) == (-point @ point / 2 <= level)
        seen.add(frame.kind)
    assert len(seen) == 3


@pytest.mark.parametrize("pair", [(0, 1), (2, 0)])
def test_the_staircase_moves_along_the_earlier_coordinate_first(run, pair):
    for frame in frames(run, Event.FINISH):
        start, end = frame.recording.path.position
        corners = np.array([start, [end[0], *start[1:]], end])
        np.testing.assert_array_equal(
            on_density(run, frame, pair).points("line", "path"), corners[:, pair]
        )


def test_the_slice_is_drawn_where_the_curve_is_above_the_level_with_every_miss(run):
    for frame in frames(run, TAKE):
        marks, event = in_detail(run, frame), frame.event
        rest = event["weight"] + event["probability"] ** 2 / 2
        reach = np.sqrt(2 * (rest - event["uniform"]))
        exact = np.clip([-reach, reach], *marks.x)
        drawn = marks.points("segments", "path")[:, 0]
        np.testing.assert_allclose(drawn, exact, atol=np.ptp(marks.x) / 200)
        misses = frame.so_far(Slicing.MISS)
        own = misses["probability"][misses["other"] == event["other"]]
        assert marks.points("cross")[:, 0].tolist() == [*own, *own]
        assert marks.texts.count("shrink") == len(own)
        assert marks.points("star")[0, 0] == frame.recording.position[event["other"]]
