from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from app.panels.drawing.canvas import Sketch
from app.state.cursor import Cursor
from samplers.core.records import Event
from samplers.dynamics.tree import Tree
from samplers.recording import Phase
from samplers.registry import SAMPLERS
from sim.run import sample

DEEP = {"target": "normal", "adapt": False, "step_size": 0.2}


def seen(user):
    step = user.window.docks["step"].panel
    return user.player.cursor, step.narration.text(), step.code.lit_text, step.scrubber.value()


def test_going_back_shows_what_going_forward_showed_with_every_sampler(user):
    user.keep_only("step")
    for sampler in SAMPLERS:
        user.start(sampler=sampler, chains=1)
        forward = []
        for _ in range(20):
            forward.append(seen(user))
            user.press("Right")
        for expected in reversed(forward):
            user.press("Left")
            assert seen(user) == expected, sampler
        assert len({cursor for cursor, *_ in forward}) == 20, sampler
        assert all(text and lit for _, text, lit, _ in forward), sampler


def test_stepping_gives_the_chain_that_running_gives(user):
    run = sample(user.player.run.spec, 4)
    for iteration in range(1000, 1004):
        user.press("Shift+Right")
        while user.player.cursor.event is not None:
            user.press("Shift+Right")
        assert user.player.cursor == Cursor(0, iteration)
        draw = run.positions(0, iteration, iteration + 1)[0]
        np.testing.assert_array_equal(user.player.frame.recording.position, draw)


def test_a_doubling_step_builds_one_more_subtree(user):
    user.start(1, **DEEP)
    depth = user.player.frame.recording.draw.tree_depth
    user.press("Home")
    for doublings in range(1, depth):
        user.press("Shift+Right")
        assert len(Tree.of(user.player.frame).states) == 2**doublings
    assert depth > 2


def test_a_tree_of_depth_ten_is_drawn_and_scrubbed(user):
    user.start(1, target="normal", adapt=False, step_size=1e-4, warmup=0, chains=1)
    picture = user.panel("tree").detail
    assert (len(picture.tree.states), len(picture.tree.merges)) == (1024, 1023)
    assert not user.window.grab().isNull()
    user.press("Shift+Left", "Shift+Left")
    assert len(user.panel("tree").detail.tree.states) == 512


def test_a_leapfrog_step_splits_into_kick_drift_kick(user):
    user.start(sampler="hmc")
    user.click(user.panel("step").split)
    for phase, words in zip(Phase, ("Half kick", "Drift", "The second half kick"), strict=True):
        user.press("Right")
        assert user.player.cursor[2:] == (1, phase)
        assert seen(user)[1].startswith(words)
        assert not user.window.grab().isNull()


def test_the_scrubber_and_the_toolbar_move_through_the_transition(user):
    user.start(sampler="hmc")
    user.key(user.panel("step").scrubber, "End")
    user.click(user.window.toolbar.widgetForAction(user.window.action("back event")))
    user.wait()
    test = user.player.frame.event
    assert test["kind"] == Event.ACCEPT
    assert f"probability {test['probability']:.3f}; u = {test['uniform']:.3f}" in seen(user)[1]


def test_a_click_on_the_density_sets_the_start(user):
    user.click_at(user.panel("density").plot, (2.0, -1.0))
    np.testing.assert_allclose(user.player.run.starts, [[2.0, -1.0]] * 4, atol=0.05)
    assert user.player.cursor == Cursor(0, 0, 0)
    user.press("W")
    assert user.player.cursor.iteration == 1000


def test_a_stray_click_can_be_undone(user):
    user.start(40)
    spec = user.workspace.spec
    user.click_at(user.panel("density").plot, (2.0, -1.0))
    user.press("Ctrl+Z")
    assert (user.workspace.spec, user.workspace.shown) == (spec, 1040)


def test_space_still_plays_after_a_click_and_a_change_of_layout(user):
    user.click_at(user.panel("density").plot, (2.0, -1.0))
    user.panel("settings").fields["warmup"].editor.setFocus()
    user.press("Ctrl+2", "Ctrl+3", "Space")
    assert user.workspace.playing


def test_a_click_on_a_trace_replays_that_transition_and_leaves_the_run(user):
    user.start(30, chains=2)
    run, plot = user.player.run, user.panel("trace").plots[1]
    values = run.values(1, 1000, 1030)
    chain, draw = np.unravel_index(values.argmax(), values.shape)
    user.click_at(plot, (draw + 1, values.max()))
    assert user.player.cursor == Cursor(chain, 1000 + draw)
    assert user.player.frame.recording.position[1] == values.max()
    assert (user.player.run, user.workspace.shown) == (run, 1030)

    user.click(user.panel("trace").warmup)
    user.wait()
    user.click_at(plot, (-500, 1.0))
    assert abs(user.player.cursor.iteration - 500) < 25
    assert "warm-up" in user.panel("step").place.text()
    user.press("End")
    assert user.player.cursor.iteration == 1029


def test_a_draw_on_the_density_replays_with_ctrl_click(user):
    user.start(40, target="normal", chains=1)
    draws = user.player.run.positions(0, 1000, 1040)
    outermost = int(draws[:, 0].argmax())
    keys = Qt.KeyboardModifier.ControlModifier
    user.click_at(user.panel("density").plot, draws[outermost], keys=keys)
    np.testing.assert_array_equal(user.player.frame.recording.position, draws[outermost])


def test_divergences_are_one_key_away(user):
    user.start(2000, target="funnel")
    chains, iterations = np.nonzero(user.player.run.statistic("divergent", 1000, 3000))
    places = sorted(zip(1000 + iterations, chains, strict=True))
    user.player.go(Cursor(3, places[5][0] - 1))
    first = next(number for number, place in enumerate(places) if place[0] == places[5][0])
    for key, number in (("N", first), ("N", first + 1), ("P", first), ("P", first - 1)):
        user.press(key)
        assert user.player.cursor[:2] == places[number][::-1]
        assert user.player.frame.recording.draw.divergent
    user.press("End", "N", "N")
    assert user.player.cursor.iteration >= 1000  # the warm-up's are hidden, and so passed over


def test_hovering_links_the_tree_and_the_density(user):
    user.start(1, **DEEP)
    tree, density = user.panel("tree"), user.panel("density")
    shape = tree.detail.tree
    with Sketch(Mock(), tree.plot.axes.frame, tree.detail.x, (0, 1)).row(
        (0, 0.55), tree.detail._heights(tree.plot.axes.gain), "tree"
    ) as row:
        node = row.pixels(shape.nodes[2])[0]
    QTest.mouseMove(tree.plot.viewport(), QPoint(*map(round, node)))
    user.until(lambda: user.workspace.lit == tuple(shape.merges[["left", "right"]][2]))
    end = int(shape.states[-1])
    place = user.player.frame.recording.path.position[end]
    QTest.mouseMove(density.plot.viewport(), user.pixel(density.plot, place))
    user.until(lambda: user.workspace.lit == (end, end))
    user.wait()
    assert tree.headline.text().startswith(f"State {end}")


@pytest.mark.parametrize("sampler", ["mh", "hmc", "nuts-slice", "nuts"])
def test_a_preview_follows_the_mouse_and_leaves_the_chain_alone(user, sampler):
    user.start(3, target="normal", sampler=sampler, step_size=0.9, adapt=False)
    run, real, plot = user.player.run, user.player.frame.recording, user.panel("density").plot
    user.press("I")
    np.testing.assert_allclose(user.player.frame.recording.position, real.position)

    user.drag(plot, plot.handles(plot.axes)[0], (-2.0, 1.0))
    user.drag(plot, plot.handles(plot.axes)[1], (-2.0, 2.5))
    user.key(user.panel("step").step_size, "Home")
    user.wait()
    preview = user.player.frame.recording
    np.testing.assert_allclose(preview.path.position[0], (-2.0, 1.0), atol=0.05)
    later = 1 if preview.whole.extent[1] else -1
    across, up = (preview.path.position[later] - preview.path.position[0]) * later
    assert up > 10 * abs(across)
    assert preview.draw.step_size == 0.005

    user.press("Esc")
    assert (user.player.run, user.workspace.shown) == (run, 1003)
    np.testing.assert_array_equal(user.player.frame.recording.position, real.position)


def test_a_pair_is_picked_above_two_dimensions(user):
    user.start(10, target="normal", dim=8)
    density = user.panel("density")
    user.type_into(density.bar.pair[1], "7")
    user.wait()
    assert density.projection.names(user.workspace.draws) == ("x1", "x7")
    assert user.panel("trace").names == ["x1", "x7"]


def test_a_right_click_pins_gains_and_another_unpins_them(user):
    plot = user.panel("density").plot
    user.click_at(plot, (1.0, 2.0), Qt.MouseButton.RightButton)
    np.testing.assert_allclose(user.workspace.pinned, [(1.0, 2.0)], atol=0.05)
    user.click_at(plot, (1.0, 2.0), Qt.MouseButton.RightButton)
    assert user.workspace.pinned == ()
