"""While stepping, the step is the picture, and nothing else passes for it."""

import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from app.panels.drawing.canvas import Sketch
from samplers.markup import pieces
from samplers.registry import SAMPLERS
from sim.run import Run
from tests.app.window.test_lessons import lecturer  # noqa: F401
from tests.support.runs import frames, sampled


def test_a_path_is_framed_with_labels_off_it_and_its_loops_in_sight(lecturer, monkeypatch):  # noqa: F811
    user, labels, write = lecturer, [], Sketch._write
    user.start(100, step_size=0.1, adapt=False, warmup=50, max_depth=3)
    plot, code = user.window.docks["density"].panel.plot, user.panel("step").code
    whole = np.ptp(plot.axes.x)

    def noted(sketch, box, *look, **more):
        labels.extend([box] if more.get("backed") else [])
        write(sketch, box, *look, **more)

    monkeypatch.setattr(Sketch, "_write", noted)
    counted = 0
    for _ in range(16):
        user.press("PgDown")
        labels.clear()
        plot.grab()
        frame, counted = user.workspace.frame, counted + len(labels)
        path = plot.axes.pixels(frame.recording.path.position[frame.states])
        along = np.linspace(path[:-1], path[1:], 20).reshape(-1, 2)
        for point in (QPointF(*each) for each in np.vstack([path, along])):
            assert plot.axes.frame.contains(point)
            assert not any(box.contains(point) for box in labels)
        shown = [code.lines[row][0] for row in code.rows]
        assert len(shown) < len(code.lines)
        assert "doubling" in shown
        assert "" in shown or not code.lit_text[0].startswith(("p ←", "halves"))
    assert counted > 16
    assert np.ptp(plot.axes.x) < whole / 2
    assert (plot.history.opacity() < 0.5, plot.axes.frame.height() > 600) == (True, True)
    user.press("Z")
    assert np.ptp(plot.axes.x) == pytest.approx(whole, rel=0.2)


def test_an_importance_draw_far_from_the_density_is_shown_with_it(user):
    user.start(20, target="normal", sampler="importance", reference_sd=30, chains=1)
    user.press("Right", "Right")
    axes = user.panel("density").plot.axes
    for pixel in axes.pixels([user.workspace.frame.recording.position, (-3, -3), (3, 3)]):
        assert axes.frame.contains(QPointF(*pixel))


@pytest.mark.parametrize("sampler", ["smc", "importance"])
def test_the_first_weighted_draws_are_not_called_broken(user, sampler):
    user.start(sampler=sampler)
    user.keep_only("warnings")
    for _ in range(6):
        user.press("Ctrl+Right")
        assert all(flag.topic != "not finite" for flag in user.workspace.report.verdict.flags)
        assert "numbers" not in user.window.status.warnings.text()


def test_the_old_picture_is_covered_while_another_sampler_compiles(user, monkeypatch):
    compiled, build = threading.Event(), Run.__init__
    monkeypatch.setattr(
        Run, "__init__", lambda *given: build(*given) if compiled.wait(60) else None
    )
    panels = [user.panel(name) for name in ("density", "tree", "trace")]
    user.choose(user.window.toolbar.sampler, "mh")
    user.window.clock.refresh_all()
    said = {panel.empty_message for panel in panels}, panels[1].headline.text()
    compiled.set()
    assert said == ({"Preparing the sampler…"}, "")
    user.wait()
    assert not panels[0].empty_message


@pytest.mark.parametrize("sampler", sorted(SAMPLERS.keys() - {"function"}))
def test_no_point_is_called_by_an_axis_name(sampler):
    run = sampled(1, target="normal", sampler=sampler, chains=1)
    told = [
        run.story.narrate(frame, True).words
        for frame, _ in zip(frames(run), range(30), strict=False)
    ]
    texts = [*told, *(text for _, text in run.story.pseudocode)]
    formulas = " ".join(it.text for text in texts for it in pieces(text) if it.is_formula)
    assert formulas
    assert not re.search(r"(?<![A-Za-z])[xy](?![A-Za-z])", formulas)
