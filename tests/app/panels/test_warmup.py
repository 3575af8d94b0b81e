import numpy as np
import pytest

from sim.diagnostics.warmup import SDS, warmup_story


def test_choosing_auto_shows_its_search_its_ellipse_and_its_reasons(user):
    user.start(target="correlated")
    panel = user.panel("warmup")
    user.choose(user.panel("settings").fields["metric"].editor, "auto")
    user.wait()
    user.workspace.play(False)
    user.wait()
    assert user.player.run.warmup == 150
    assert "L-BFGS" in panel.words.text()
    assert "held-out" not in warmup_story(user.player.run, 0, (0, 1), 3).words  # not by then
    assert "held-out draws confirmed 2 directions" in panel.words.text()
    assert [plot.isVisible() for plot in panel.plots] == [True, True, True, False]
    ellipse = panel.inputs()[1].ellipses[-1][:-1]
    covariance = 2 * np.cov(ellipse.T, bias=True) / SDS**2
    assert covariance == pytest.approx(np.array([[1, 0.95], [0.95, 1]]), abs=1e-6)

    user.start(1, target="correlated")
    assert [plot.isVisible() for plot in panel.plots] == [False, False, True, True]
    assert not panel.words.isVisible()


def test_a_straightened_funnel_is_told_and_is_stepped_through_in_both_spaces(user):
    user.start(100, target="funnel", metric="auto", chains=1)
    assert "y sets the spread of x" in user.panel("warmup").words.text()
    straight = user.panel("density").straight
    user.press("Right", "Right")
    assert straight.isVisible()
    assert "straightened x" in straight.axis("bottom").labelText

    user.start(100, target="funnel", metric="auto", straighten=False, chains=1)
    user.press("Right", "Right")
    assert not straight.isVisible()
