import numpy as np
import pytest

from app.state.cursor import Cursor
from sim.diagnostics.warmup import SDS


def test_choosing_auto_shows_its_search_its_ellipse_and_its_reasons(user):
    user.start(target="correlated")
    panel = user.panel("warmup")
    user.choose(user.panel("settings").fields["metric"].editor, "auto")
    user.workspace.play(False)
    user.player.go(Cursor(0, 2))
    user.wait()
    assert user.player.run.warmup == 200
    assert "L-BFGS" in panel.words.text()
    assert "held-out" not in panel.words.text()  # which has not happened yet
    user.press("W")
    user.wait()
    assert "held-out draws confirmed 2 directions" in panel.words.text()
    assert [plot.isVisible() for plot in panel.plots] == [True, True, True, False]
    ellipse = panel.inputs()[1].ellipses[-1][:-1]
    covariance = 2 * np.cov(ellipse.T, bias=True) / SDS**2
    assert covariance == pytest.approx(np.array([[1, 0.95], [0.95, 1]]), abs=1e-6)

    user.start(1, target="correlated")
    assert [plot.isVisible() for plot in panel.plots] == [False, False, True, True]
    assert not panel.words.isVisible()
