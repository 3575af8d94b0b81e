"""What every registered sampler must do. A new one is tested here by being registered."""

from importlib import import_module
from typing import Annotated

import numpy as np
import pytest

from samplers.core.records import Event
from samplers.interface import Sampler
from samplers.recording import Frame
from samplers.registry import SAMPLERS, all_settings
from samplers.settings import StepSize, setting
from samplers.story import Size
from sim.run import Run
from sim.spec import RunSpec
from tests.support.marks import in_detail, on_density
from tests.support.runs import assert_identical, evaluations, frames, sampled
from tests.support.tunings import every_tuning

every_sampler = pytest.mark.parametrize("sampler", SAMPLERS)


@every_sampler
def test_recording_leaves_the_draws_bit_identical(sampler):
    adapts = "adapt" in SAMPLERS[sampler].model_fields
    spec = RunSpec.of(sampler=sampler, chains=1, **{"adapt": True, "warmup": 160} if adapts else {})
    positions, draws, _ = Run(spec).each_chain[0].stepper.draw(200)
    watched = Run(spec).each_chain[0].stepper
    for position, draw in zip(positions, draws, strict=True):
        recording = watched.record()
        assert recording.position.tobytes() == position.tobytes()
        np.testing.assert_equal(recording.draw.item(), draw.item())


@every_tuning
def test_threads_and_batches_leave_the_draws_bit_identical(tuning):
    whole = sampled(200, threads=1, **tuning)
    assert_identical(sampled(200, threads=3, **tuning), whole)

    pieces, rng = Run(whole.spec), np.random.default_rng(0)
    while pieces.length < whole.length:
        until = min(pieces.length + int(rng.integers(1, 90)), whole.length)
        spent = max(evaluations(pieces))
        pieces.advance(until, 10 ** rng.uniform(-6, -3), spent + int(rng.integers(1, 300)))
    assert_identical(pieces, whole)


@every_tuning
def test_replay_reproduces_past_transitions_and_leaves_the_run_alone(tuning, monkeypatch):
    monkeypatch.setattr("sim.chain._BATCHES_PER_CHECKPOINT", 0.0)  # one a batch, at any speed
    run, rng = Run(RunSpec.of(chains=2, **tuning)), np.random.default_rng(0)
    while run.length < 1500:  # a limit on evaluations leaves rejection in the middle of a draw
        run.advance(1500, evaluations=max(evaluations(run)) + 333)

    turning_points = [0, 99, 100, 101, 949, 950, 999, 1000, 1499]
    for iteration in [*turning_points, *rng.integers(0, 1500, 30).tolist()]:
        chain = int(rng.integers(2))
        recording, rows = run.replay(chain, iteration), (iteration, iteration + 1)
        assert recording.position.tobytes() == run.positions(chain, *rows).tobytes()
        for name in run.statistics:
            np.testing.assert_equal(recording.draw[name], run.statistic(name, *rows)[chain, 0])

    run.advance(1600)
    (unwatched := Run(run.spec)).advance(1600)
    assert_identical(run, unwatched)


@every_sampler
def test_a_recording_that_overflows_its_first_room_is_whole(sampler, monkeypatch):
    run = sampled(2, sampler=sampler, chains=1)
    roomy = run.replay(0, run.warmup)
    monkeypatch.setattr("samplers.core.stepper._USUAL_EVENTS", 1)
    stepper = run.each_chain[0].stepper_before(run.warmup)
    cramped = stepper.record()
    assert cramped.events[-1]["kind"] == Event.FINISH
    for name in roomy.events.dtype.names:
        np.testing.assert_array_equal(cramped.events[name], roomy.events[name])
    np.testing.assert_array_equal(
        stepper.draw(1)[0], run.positions(0, run.warmup + 1, run.warmup + 2)
    )


def picture(run, frame):
    both = on_density(run, frame), in_detail(run, frame)
    assert both[1].made
    marks = [*both[0].made, *both[1].made]
    assert all(np.isfinite(mark.points).all() for mark in marks)
    return [(mark.kind, mark.role, mark.text, mark.points.tobytes()) for mark in marks]


@every_sampler
def test_each_event_is_narrated_lights_real_lines_and_is_drawn(sampler):
    run = sampled(6, sampler=sampler, target="banana", chains=1)
    story, lit, kinds, changing = run.story, set(), set(), set()
    names = {name for name, _ in story.pseudocode}
    for iteration in range(run.warmup, run.warmup + 6):
        recording, last = run.replay(0, iteration), None
        for place in story.stops(recording, Size.EVENT, True)[:40]:
            frame = Frame(recording, *place)
            for split in (False, True):
                words, lines = story.narrate(frame, split)
                assert words.endswith(".")
                assert set(lines) & names
                lit |= set(lines)
            assert story.headline(frame)
            drawn = picture(run, frame)
            kinds.add(frame.kind)
            changing |= {frame.kind} if drawn != last else set()
            last = drawn
        assert on_density(run, recording.whole).made
        assert set(story.narrate(recording.whole, False).lines) <= names
    assert lit <= names
    assert changing >= kinds - {Event.FINISH}  # each kind of event shows as a change


@every_sampler
@pytest.mark.parametrize("size", Size)
def test_steps_of_any_size_run_in_order_from_the_start_to_the_end(sampler, size):
    run = sampled(1, sampler=sampler, chains=1)
    recording = run.replay(0, run.warmup)
    stops = run.story.stops(recording, size, False)
    assert stops == sorted(set(stops))
    assert (stops[0][0], stops[-1][0]) == (0, len(recording.events) - 1)


@every_sampler
def test_a_sampler_has_an_exactness_test_in_its_own_folder(sampler):
    tests = import_module(f"tests.{SAMPLERS[sampler].__module__}.test_exact")
    assert tests.TUNINGS[sampler]["sampler"] == sampler
    assert any(name.startswith("test_") and "exact" in name for name in vars(tests))


def test_mh_under_another_name_is_narrated_and_drawn_as_mh(monkeypatch):
    monkeypatch.setitem(SAMPLERS, "stroll", SAMPLERS["mh"])
    told = []
    for name in ("mh", "stroll"):
        run = sampled(3, sampler=name, chains=1)
        told.append([(run.story.narrate(each, False), picture(run, each)) for each in frames(run)])
    assert told[0] == told[1]
    assert "It will propose from a normal" in told[1][0][0].text


def test_the_registry_refuses_a_setting_that_already_has_another_meaning():
    class Agreeing(Sampler):
        title = "Agreeing"
        step_size: StepSize = 7.0

    class Clashing(Sampler):
        title = "Clashing"
        step_size: Annotated[int, setting("Stride", "In paces.")] = 1

    assert "step_size" in all_settings([SAMPLERS["mh"], Agreeing], [])
    with pytest.raises(TypeError, match="Clashing's setting step_size"):
        all_settings([SAMPLERS["mh"], Clashing], [])
    with pytest.raises(TypeError, match="Agreeing's setting step_size"):
        all_settings([Agreeing], ["step_size"])
