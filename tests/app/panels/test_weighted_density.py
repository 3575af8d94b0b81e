"""Weighted draws on the density, and in the panels that are about chains."""

from functools import partial

import numpy as np
import pytest

from app.state.density import histogram
from app.state.density.projection import Projection
from sim.progress import Progress
from tests.support.runs import sampled


def test_the_marginals_and_the_fitted_view_follow_the_weights():
    run = sampled(20_000, sampler="importance", target="normal", reference_sd=3)
    projection, limits = Projection.of(run.target, (0, 1), False), ((-9.0, 9.0), (-9.0, 9.0))
    count = partial(histogram.accumulate, run, projection, limits, cells=(360, 240))
    bars = count(run.length, Progress(), count(500, Progress(), None)).marginals[0]
    middles = np.linspace(-9, 9, 2 * len(bars) + 1)[1::2]
    assert bars @ middles**2 * 18 / len(bars) == pytest.approx(1, abs=0.05)  # 9 without weights
    assert max(projection.fitted(run, run.length)[0]) < 5


@pytest.mark.parametrize("sampler", ["importance", "smc"])
def test_the_window_steps_through_weighted_draws_and_drops_what_does_not_apply(user, sampler):
    user.start(20, sampler=sampler, target="mixture-far")
    user.press("Right", "Right", "Right", "Left")
    assert user.player.frame.number == 1
    for name in ("autocorrelation", "ess", "rank"):
        assert not user.panel(name).isVisible()
    assert "without their weights" in user.panel("trace").hint.text()
    assert user.panel("metrics").extras.text().startswith("Log evidence")
    user.set("reference_sd", "7")
    assert user.workspace.spec.reference_sd == 7
    user.set("reference_sd", "")
    assert user.workspace.spec.reference_sd is None
