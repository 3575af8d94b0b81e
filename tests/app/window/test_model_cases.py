"""Models at their extremes in the window: huge, in Python, lacking data, and never returning."""

import subprocess
import sys
from pathlib import Path

from app.panels.pairs.grid import cells
from tests.app.window.test_models import sampled

WIDE = "parameters { vector[1000] z; real s; } model { z ~ std_normal(); s ~ std_normal(); }"
NEEDY = "data { int N; } parameters { real m; } model { m ~ normal(N, 1); }"
UNBOUNDED = "parameters { real s; } model { 0.1 ~ normal(0, s); s ~ normal(0, 1); }"
PYTHON = 'parameters = ["a", "b"]\n\ndef log_density(x):\n    return -x @ x / 2\n'
HANGING = """
import os, sys, time
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from app.window import launch

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, os.path.dirname(sys.argv[1]))
opened, mark = launch.open_window, Path(sys.argv[1]).with_suffix(".hung")
def open_and_close(paths):
    window = opened(paths)
    QTimer(window, interval=50, timeout=lambda: mark.exists() and window.close()).start()
    return window
launch.open_window = open_and_close
launch.launch([Path(sys.argv[1])])
"""


def opened(user, path, text, draws=0):
    path.write_text(text, "utf-8")
    sampled(user, lambda: user.window.opening.open([path]))
    user.player.open(0, user.player.run.warmup + draws)
    user.wait()


def test_a_thousand_parameters_are_grouped_and_stepped_through(user, tmp_path):
    opened(user, tmp_path / "wide.stan", WIDE, 30)
    assert len(user.panel("metrics").table.rows) < 10
    user.press("Home", "Right", "Right")
    assert not user.panel("density").empty_message
    assert not user.panel("pairs").empty_message


def test_a_python_model_says_that_it_has_no_gradient(user, tmp_path):
    opened(user, tmp_path / "mine.py", PYTHON, 30)
    assert "differences" in user.panel("model").note.text.text()


def test_missing_data_is_asked_for(user, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    data, path = tmp_path / "elsewhere" / "n.json", tmp_path / "needy.stan"
    data.write_text('{"N": 40}', "utf-8")
    path.write_text(NEEDY, "utf-8")
    sampled(user, lambda: user.give_file(data, lambda: user.window.opening.open([path])))
    user.player.open(0, user.player.run.warmup + 100)
    user.wait()
    assert abs(user.player.run["m"].mean() - 40) < 1


def test_a_divergence_gives_the_models_own_message(user, tmp_path):
    opened(user, tmp_path / "edge.stan", UNBOUNDED, 200)
    narration, told = user.panel("step").narration, []
    for _ in range(10):  # some diverge in their energy, short of the edge
        user.press("N", "Left")
        told.append(narration.text())
    assert any("Scale parameter" in text for text in told)


def test_closing_the_window_ends_a_program_whose_model_never_returns(tmp_path):
    hang = "    open(__file__[:-2] + 'hung', 'w').close()\n    while True: pass\n"
    path = tmp_path / "hang.py"
    path.write_text(PYTHON.replace("    return -x @ x / 2\n", hang), "utf-8")
    ended = subprocess.run(
        [sys.executable, "-c", HANGING, path],
        cwd=Path(__file__).parents[3],
        timeout=100,
        check=False,
    )
    assert ended.returncode == 0
    assert path.with_suffix(".hung").exists()


def test_a_click_on_pairs_that_are_about_to_be_redrawn_does_nothing(user):
    user.start(20, target="normal", dim=5, warmup=20)
    panel = user.panel("pairs")
    corner = cells(panel.found, panel.plot.axes.frame)[0, 0].frame.center()
    user.workspace.look(pairs=(0, 1, 2, 3))
    view = user.workspace.view
    panel.plot.clicked.emit(corner, None)
    assert (user.workspace.view, user.notice) == (view, "")
