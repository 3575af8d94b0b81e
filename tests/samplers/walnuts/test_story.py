"""The words and marks of a refined step agree with what the kernel did."""

import numpy as np

from samplers.core.records import Event
from samplers.dynamics.tree import Growth, Tree
from samplers.walnuts import Refining
from tests.support.marks import in_detail, on_density
from tests.support.runs import frames, said, sampled

NECK = {"sampler": "walnuts", "target": "funnel", "adapt": False, "warmup": 0, "chains": 1}


def test_each_attempt_is_told_with_its_error_and_drawn_to_its_end():
    run, kinds = sampled(12, start=(0.01, -7), **NECK), set()
    for frame in frames(run, Refining.GHOST, Refining.REVERSE, Event.LEAPFROG):
        event, path = frame.event, frame.recording.path
        text = run.story.narrate(frame, False).text
        if np.isfinite(event["left_product"]):
            assert said("|ΔH| = #", text) == [abs(event["left_product"])]
        assert ("within" in text) == (abs(event["left_product"]) <= 0.5)
        if frame.kind == Event.LEAPFROG and event["other"]:
            assert (path.trail[event["right"] - 1] == path.position[event["index"]]).all()
        for picture in (on_density(run, frame), in_detail(run, frame)):
            assert all(np.isfinite(mark.points).all() for mark in picture.made)
        kinds.add(frame.kind)
    assert len(kinds) == 3


def test_an_irreversible_step_discards_its_doubling_and_is_not_called_a_divergence():
    run = sampled(40, start=(0.01, -7), **NECK)
    halts = list(frames(run, Growth.HALT))
    assert halts
    for frame in halts:
        low, high = Tree.of(frame).discarded
        assert low <= frame.event["index"] <= high
        assert not low <= frame.recording.chosen <= high
        assert not frame.recording.draw.divergent
        assert "irreversible" in run.story.headline(frame.recording.whole)
