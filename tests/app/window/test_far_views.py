"""Views that floating point can hardly hold. An exception in a painter fails these."""

import sys
from importlib import import_module

import numpy as np
import pytest
from PySide6.QtGui import QPainter, QPicture

from app.state.density.projection import is_drawable

RUNAWAY = {"sampler": "mh", "step_size": 50, "skip_metropolis": True, "adapt": False, "chains": 1}


def test_zoom_to_path_follows_a_chain_that_runs_away(user):
    user.start(300, target="funnel-noncentred", **RUNAWAY)
    plot = user.panel("density").plot
    user.workspace.look(space="reported")
    run, reached = user.player.run, []
    for iteration in range(0, run.warmup + 300, 50):
        user.player.open(0, iteration)
        user.wait()
        plot.grab()
        assert is_drawable((plot.axes.x, plot.axes.y))
        reached.append(np.abs(plot.axes.x).max())
    assert max(reached) > 1e17  # where neighbouring numbers are further apart than a usual view


def test_limits_that_cannot_be_drawn_give_the_whole_target(user):
    for x in ((-1e30, -0.9999999999999999e30), (1e60, 2e60), (0, 1e-320)):
        plot = user.panel("density").plot
        whole = plot.axes.x, plot.axes.y
        user.workspace.look(limits=(x, x))
        user.wait()
        plot.grab()
        assert (plot.axes.x, plot.axes.y) == whole


def test_every_tick_of_a_deep_or_far_view_is_shown_with_its_value(user):
    for y in ((-1345.73, -1345.70), (20000.0, 20004.0), (-9e40, -1e40)):
        plot = user.panel("density").plot
        user.workspace.look(limits=(y, y))
        user.wait()
        axis, picture = plot.axis("left"), QPicture()
        with QPainter(picture) as painter:
            shown = [text for *_, text in axis.generateDrawSpecs(painter)[2]]
        [(_, values)] = axis.tickValues(*axis.range, axis.height())
        assert len(values) > 1
        assert [float(text.replace("−", "-")) for text in shown] == pytest.approx(values, rel=1e-12)


def test_an_axis_of_no_length_has_no_ticks(user):
    for logarithmic in (False, True):
        axis = user.panel("density").plot.axis("bottom")
        axis.logarithmic = logarithmic
        assert axis.tickValues(-6e38, -6e38, 500.0) == []


def test_an_error_in_painting_an_axis_is_reported_once_and_kept_from_qt(user, monkeypatch):
    plot, reported = user.panel("density").plot, []
    axis = plot.axis("bottom")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", lambda _, error, __: reported.append(str(error)))
        patch.setattr(axis, "tickValues", lambda *_: 1 / 0)
        axis.picture = None
        plot.grab()
    assert reported == ["division by zero"]


def test_an_error_in_painting_a_widget_is_kept_from_qt(user, monkeypatch):
    reported = []
    for name, module, kind in (
        ("robot", "robot.stage", "Stage"),
        ("robot", "robot.header", "Headline"),
        ("step", "pseudocode", "Pseudocode"),
    ):
        module = import_module(f"app.panels.{module}")
        widget = user.panel(name).findChild(getattr(module, kind))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "excepthook", lambda _, error, __: reported.append(str(error)))
            patch.setattr(module, "QPainter", lambda _: 1 / 0)
            widget.grab()
    assert reported == ["division by zero"] * 3


def test_draws_beyond_the_reach_of_the_axes_raise_nothing(user, tmp_path):
    draws = np.random.default_rng(0).normal(size=(50, 2)) * [1e99, 1]
    np.savetxt(table := tmp_path / "far.csv", draws, delimiter=",", header="a,b", comments="")
    user.window.opening.open([table])
    user.until(lambda: user.window.fits.current)
    user.wait()
    assert user.panel("density").inputs().layers.history.marginals[0].any()
