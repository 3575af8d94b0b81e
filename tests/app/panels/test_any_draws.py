"""The panels on plain arrays, and on targets that have only a density."""

import numpy as np
import pytest

from app.panels.drawing.canvas import Sketch
from app.scenes.layouts import PANELS
from sim.draws import ArrayDraws
from sim.posterior import Posterior
from sim.run import Run
from sim.spec import RunSpec
from sim.targets.target import Target
from sim.targets.toys import normal
from sim.targets.truth import Marginal, Truth

PLOTS = ("density", "trace", "autocorrelation", "ess", "rank", "energy", "warmup", "truth")


class JudgedArrays(ArrayDraws):
    truth = Truth((Marginal.normal(),) * 3, "formula")


def arrays(kind=JudgedArrays, names="abc", known=True):
    rng, shape = np.random.default_rng(0), (3, 500)
    statistics = {
        "energy": rng.normal(size=shape),
        "step_size": rng.uniform(0.1, 0.2, shape),
        "tree_depth": rng.integers(1, 5, shape),
        "divergent": np.arange(1500).reshape(shape) % 250 == 249,
    }
    values = {name: rng.normal(size=shape) for name in names}
    return kind(values, statistics if known else None, warmup=100)


@pytest.fixture
def marks_in(monkeypatch):
    """The shapes that a widget paints, with how many points of each."""
    made = []
    for name in ("line", "fill", "dots", "marks"):
        real = getattr(Sketch, name)

        def spy(self, points, *rest, real=real, name=name):
            made.append((rest[0] if name == "marks" else name, np.size(points) // 2))
            real(self, points, *rest)

        monkeypatch.setattr(Sketch, name, spy)

    def marks_in(widget):
        made.clear()
        widget.grab()
        return list(made)

    return marks_in


def test_every_diagnostics_panel_works_on_plain_arrays(user, marks_in):
    user.workspace.show(Posterior(arrays()))
    assert user.workspace.target is user.workspace.run is None
    for name in PLOTS:
        panel = user.panel(name)
        assert not panel.empty_message, name
        assert max(count for _, count in marks_in(panel)) >= 10, name
    assert ("triangle", 6) in marks_in(user.panel("density"))
    assert marks_in(user.panel("trace")).count(("line", 400)) == 2 * 3
    assert [row["parameter"] for row in user.panel("metrics").table.rows[:3]] == ["a", "b", "c"]
    assert "6 of 1,200 transitions diverged" in user.panel("warnings").text.toPlainText()


def test_a_panel_that_needs_what_the_draws_lack_takes_no_room(user):
    user.workspace.show(Posterior(arrays(ArrayDraws, "a", known=False)))
    idle = {name for name in PANELS if not user.panel(name).isVisible()}
    assert idle >= {"settings", "step", "tree", "robot", "energy", "warmup", "truth"}
    assert not any(user.panel(name).empty_message for name in PANELS.keys() - idle)


@pytest.mark.parametrize("dim", [1, 5])
def test_a_target_with_only_a_density_is_stepped_through(user, marks_in, dim):
    target = Target(tuple("abcde"[:dim]), normal.log_value, normal.log_density)
    user.workspace.adopt(Run(RunSpec.of(target="normal"), target))
    user.wait()
    user.press(*["Ctrl+Right"] * 6, "Right", "Right", "Right")
    assert "Leapfrog to state" in user.panel("step").narration.text()
    assert ("square", 1) in marks_in(user.panel("density"))
    assert not any(user.panel(name).isVisible() for name in ("robot", "truth"))
    assert not any(user.panel(name).empty_message for name in PANELS)
