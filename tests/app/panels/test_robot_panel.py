import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.export.picture import save_picture
from app.panels.robot.panel import RobotPanel
from app.state.cursor import Cursor
from app.state.workspace import Workspace
from sim.run import Run
from sim.spec import RunSpec

SMALL, LARGE = (400, 230), (650, 600)
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def open_panel(qtbot):
    workspace = Workspace()

    def open_panel(size=LARGE, **settings):
        workspace.adopt(Run(RunSpec.of(**settings)))
        workspace.player.go(Cursor(0, workspace.run.warmup + 999))
        panel = RobotPanel(workspace)
        qtbot.addWidget(panel)
        panel.resize(*size)
        panel.show()
        workspace.settle(panel.refresh)
        return panel, workspace

    yield open_panel
    workspace.close()


def test_it_follows_the_chain_without_restarting_the_rollout(open_panel):
    panel, workspace = open_panel()
    panel.playback.slider.setValue(123)
    for chain, iteration in ((0, 1100), (2, 1500)):
        workspace.player.go(Cursor(chain, iteration))
        workspace.settle(panel.refresh)
        draw = workspace.run.positions(chain, iteration, iteration + 1)[0]
        assert panel.shot.motion.gains.tolist() == draw.tolist()
        assert panel.shot.step == 123
        assert panel.headline.text.startswith(f"Chain {chain + 1}")


def test_while_playing_the_arm_glides_to_the_new_gains(open_panel):
    panel, workspace = open_panel()
    workspace.hover = (9.0, 9.0)
    panel.refresh()
    workspace.hover = None
    workspace.play()
    panel.refresh()
    draw = workspace.run.positions(0, 1999, 2000)[0]
    panel.playback.advance(0.1)
    assert (draw < panel.shot.motion.gains).all()
    assert (panel.shot.motion.gains < 9).all()
    panel.playback.advance(0.2)
    assert panel.shot.motion.gains.tolist() == draw.tolist()


def test_playback_runs_by_itself_loops_pauses_and_scrubs(open_panel, qtbot):
    panel, workspace = open_panel()
    playback, first = panel.playback, panel.shot.step
    for is_playing in (False, True, False, True):  # the arm stops with the run
        workspace.play(is_playing)
        panel.refresh()
        step = panel.shot.step
        playback.advance(0.5)
        assert (panel.shot.step != step) == is_playing
    qtbot.waitUntil(lambda: panel.shot.step != first)
    step = panel.shot.step
    playback.advance(6.0)
    assert panel.shot.step == (step + 100) % 500

    qtbot.mouseClick(playback.button, LEFT)
    playback.advance(1.0)
    assert panel.shot.step == (step + 100) % 500

    qtbot.mouseClick(playback.button, LEFT)
    qtbot.keyClick(playback.slider, Qt.Key.Key_End)
    assert (panel.shot.step, playback.clock.text, playback.playing) == (499, "4.99 s", False)


def test_hovering_previews_gains_and_labels_unstable_ones(open_panel):
    panel, workspace = open_panel()
    for gains, unstable in (((1.0, 2.0), False), ((-1.0, 2.0), True)):
        workspace.hover = gains
        panel.refresh()
        assert tuple(panel.shot.motion.gains) == gains
        assert panel.headline.text.startswith("Preview")
        assert ("Unstable" in panel.headline.text) == unstable


def test_a_playing_chain_raises_no_alarm_over_an_unstable_draw(open_panel, monkeypatch):
    panel, workspace = open_panel()
    monkeypatch.setattr(panel, "_chain_gains", lambda: (-1.0, 2.0))
    for playing in (True, False):
        workspace.play(playing)
        panel.refresh()
        assert ("Unstable" in panel.headline.text) != playing


def test_the_close_up_always_holds_the_tool_point(open_panel):
    panel, workspace = open_panel()
    workspace.hover = (-2.0, -1.0)
    panel.refresh()
    for step in range(0, 500, 7):
        panel.playback.slider.setValue(step)
        low, high = panel.close_up.box
        tool, slack = panel.shot.motion.tool[step], 0.02 * (high - low)
        assert ((low - slack <= tool) & (tool <= high + slack)).all()


@pytest.mark.parametrize("target", ["robot", "arm"])
def test_rollouts_that_blow_up_can_still_be_drawn(open_panel, target):
    panel, workspace = open_panel(target=target, sampler="mh")
    for gains in ((-1e3, 5.0), (1e5, 1e5), (1e100, -1e100)):
        workspace.hover, workspace.pinned = gains, (gains,)
        panel.refresh()
        panel.playback.slider.setValue(499)
        assert not panel.grab().isNull()  # an error in painting fails the test
        assert np.isfinite(panel.shot.motion.tool).all()
        assert "Unstable" in panel.headline.text


def test_a_pins_button_unpins_it(open_panel, qtbot):
    panel, workspace = open_panel()
    workspace.pinned = ((1.0, 1.0), (2.0, 2.0), (3.0, 3.0))
    panel.refresh()
    qtbot.mouseClick(panel.pins.buttons[1], LEFT)
    assert workspace.pinned == ((1.0, 1.0), (3.0, 3.0))
    assert [tuple(pin.gains) for pin in panel.shot.pinned] == list(workspace.pinned)
    assert [button.isVisible() for button in panel.pins.buttons] == [True, True, False]


def test_the_fans_show_what_the_inference_bought(open_panel):
    panel, workspace = open_panel()
    *_, prior, posterior, _ = panel.inputs()
    stable = np.prod([1 - each.share_below(0.0) for each in workspace.run.target.truth.marginals])
    assert prior.unstable == 0.75
    assert posterior.unstable == pytest.approx(1 - stable, abs=4 * 0.5 / posterior.count**0.5)
    assert posterior.typical_error < prior.typical_error / 2
    assert panel.prior.box.tolist() == panel.posterior.box.tolist()


@pytest.mark.parametrize(
    ("settings", "loose"), [({}, True), ({"temperature": 1e4, "prior_variance": 100}, False)]
)
def test_loose_tracking_is_explained_only_when_it_is_loose(open_panel, settings, loose):
    panel, _ = open_panel(**settings)
    assert ("tracking is no fault" in panel.caption.text()) == loose


def test_a_small_panel_has_tabs_and_a_large_one_shows_everything(open_panel, qtbot):
    panel, _ = open_panel(SMALL)

    def visible():
        return [each.isVisible() for each in (panel.arm, panel.prior, panel.error, panel.tabs)]

    assert visible() == [True, False, False, True]
    qtbot.mouseClick(panel.tabs, LEFT, pos=panel.tabs.tabRect(2).center())
    assert visible() == [False, False, True, True]
    panel.resize(*LARGE)
    qtbot.waitUntil(lambda: visible() == [True, True, True, False])


def test_a_vector_export_holds_no_cached_pixels(open_panel, tmp_path):
    panel, _ = open_panel()
    panel.grab()
    save_picture(panel, tmp_path / "robot.svg")
    text = (tmp_path / "robot.svg").read_text("utf-8")
    assert "○ reference" in text
    assert "grid " in text


def test_a_target_with_no_robot_says_what_to_do(open_panel):
    panel, workspace = open_panel(target="banana")
    assert "Choose “Robot”" in panel.empty_message
    workspace.change(target="robot")
    workspace.settle(panel.refresh)
    assert not panel.empty_message
    assert panel.arm.isVisible()
