"""The narration's figures are worked out again here from the path alone."""

import numpy as np
import pytest

from samplers.core.records import Event
from samplers.dynamics.tree import Growth, StopReason, Tree
from tests.support import runs
from tests.support.runs import said, sampled


def frames(*kinds, draws=40, **settings):
    run = sampled(draws, chains=1, **settings)
    for frame in runs.frames(run, *kinds):
        yield frame, run.story.narrate(frame, False).text


def test_a_merge_quotes_the_weights_of_its_halves():
    for frame, text in frames(Growth.SELECT, Growth.EXTEND, target="banana"):
        event, energy = frame.event, frame.recording.path.energy
        halves = np.arange(event["left"], event["right"] + 1).reshape(2, -1)
        nearer_first = halves[np.abs(halves).min(axis=1).argsort()]
        old, new = np.exp(energy[0] - energy[nearer_first]).sum(axis=1)
        if frame.kind == Growth.SELECT:
            assert said("# / (# + #) = #;", text) == [new, old, new, new / (old + new)]
        else:
            assert said("min(1, # / #) = #;", text) == [new, old, min(1, new / old)]


def test_a_merge_that_favours_the_starts_side_quotes_both_shares():
    run, told = sampled(20, target="normal", dim=100, metric="auto", chains=1), set()
    for frame in runs.frames(run, Growth.SELECT):
        event, energy = frame.event, frame.recording.path.energy
        text, size = run.story.narrate(frame, False).text, event["right"] - event["left"] + 1
        own = next(it for it in Tree.of(frame).merges if it["right"] - it["left"] + 1 == size)
        side = int(own["left"] + own["right"] < 0)
        spans = [np.arange(it["left"], it["right"] + 1).reshape(2, -1) for it in (event, own)]
        weights = np.exp(energy[0] - energy[spans]).sum(axis=2)
        here, start = weights[:, side] / weights.sum(axis=1)
        is_newer = side == (event["left"] > 0)
        chance = min(1, here / start) if is_newer else 1 - min(1, here / start)
        assert said("min(1, # / #) = #;", text) == [here, start, chance]
        assert f"start is in the {('left', 'right')[side]} half" in text
        told.add((side, is_newer))
    assert len(told) == 4


@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
def test_a_u_turn_test_quotes_the_products_that_decide_it(sampler):
    for frame, text in frames(Growth.U_TURN, target="banana", sampler=sampler):
        path, ends = frame.recording.path, [frame.event["left"], frame.event["right"]]
        summed = path.momentum[np.arange(ends[0], ends[1] + 1)].sum(axis=0)
        vector = summed if sampler == "nuts" else np.diff(path.position[ends], axis=0)[0]
        products = path.velocity[ends] @ vector
        assert said("gives # and #.", text) == list(products)
        assert ("stop" in text) == (products.min() < 0)


def test_mh_and_rejection_quote_their_ratios():
    for frame, text in frames(Event.ACCEPT, target="normal", sampler="mh", step_size=1):
        here, there = (frame.recording.path.position[:2] ** 2).sum(axis=1)
        assert said(") = #, so", text) == [np.exp((here - there) / 2)]
    for frame, text in frames(Event.ACCEPT, target="normal", sampler="rejection"):
        square = (frame.recording.path.position[frame.event["index"]] ** 2).sum()
        assert said(") = #, so", text) == [np.exp(square / 2 * (1 / 1.2**2 - 1))]


def test_a_ratio_too_large_for_a_float_is_told_as_a_bound():
    settings = {"sampler": "mh", "step_size": 50, "skip_metropolis": True, "adapt": False}
    bounded = []
    for frame, text in frames(Event.ACCEPT, target="normal", **settings):
        here, there = (frame.recording.path.position[:2] ** 2).sum(axis=1)
        bounded.append(") = more than 1e+300," in text)
        assert bounded[-1] == ((here - there) / 2 / np.log(10) > 300)
    assert any(bounded)


@pytest.mark.parametrize("skipped", [False, True])
def test_the_headline_says_when_no_test_was_made(skipped):
    run = sampled(40, target="normal", sampler="mh", skip_metropolis=skipped, chains=1)
    for frame in runs.frames(run, Event.ACCEPT):
        assert ("switched off" in run.story.headline(frame)) == skipped


def test_adapted_mh_quotes_the_spread_that_its_proposals_have():
    settings = {"sampler": "mh", "adapt": True, "formula": "-(x/100)^2/2 - y^2/2", "draws": 400}
    told = list(frames(Event.START, **settings))
    steps = np.array([np.diff(frame.recording.path.position[:2], axis=0)[0] for frame, _ in told])
    quoted = said("sds (#, #)", told[0][1]).expected
    assert steps.std(axis=0) == pytest.approx(quoted, rel=4.5 / np.sqrt(2 * len(steps)))


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "donut", "sampler": "nuts-slice", "step_size": 0.45},
        {"target": "normal", "sampler": "hmc", "step_size": 2.5},
        {"sampler": "nuts", "start": (-4, -4), "warmup": 0, "step_size": 0.01},
    ],
)
def test_no_merge_or_test_is_told_as_a_quotient_of_zeros_or_infinities(settings):
    texts = [text for _, text in frames(Growth.SELECT, Growth.EXTEND, Event.ACCEPT, **settings)]
    assert texts
    assert not [text for text in texts if "∞" in text or "(0 + 0)" in text]


def test_the_tree_discards_just_the_last_doubling_when_it_turns_inside():
    reasons = set()
    for frame, _ in frames(Event.FINISH, target="banana", draws=100):
        tree, stop = Tree.of(frame), frame.recording.draw.stop
        reasons.add(stop)
        assert (tree.discarded is not None) == (
            stop in (StopReason.SUBTREE_U_TURN, StopReason.DIVERGENCE)
        )
        if tree.discarded:
            lost = np.arange(tree.discarded[0], tree.discarded[1] + 1)
            assert len(tree.states) - len(lost) == 2 ** (len(tree.doublings) - 1)
            assert not tree.chances[lost - tree.states[0]].any()
    assert {StopReason.U_TURN, StopReason.SUBTREE_U_TURN} <= reasons
