"""`import leapscope`, as a user's script meets it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import leapscope

ROOT = Path(__file__).parents[1]


def script(folder, text):
    (folder / "script.py").write_text(text, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    options = {"env": environment, "capture_output": True}
    return subprocess.run([sys.executable, folder / "script.py"], encoding="utf-8", **options)


def test_a_script_samples_and_measures_without_qt_or_the_app(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('a script of the user')", encoding="utf-8")
    done = script(
        tmp_path,
        "import sys, leapscope\n"
        "rows = leapscope.metrics(leapscope.sample('normal', sampler='mh', draws=50))\n"
        "loaded = {name.partition('.')[0] for name in sys.modules}\n"
        "print([row['parameter'] for row in rows], loaded & {'PySide6', 'pyqtgraph', 'app'})",
    )
    assert done.stdout.strip() == "['x', 'y'] set()", done.stderr


def test_the_metrics_are_those_of_the_draws():
    run = leapscope.sample("normal", dim=3, draws=200, chains=2)
    assert run["x3"].shape == (2, 200)
    assert leapscope.metrics(run)[2]["mean"] == pytest.approx(run["x3"].mean())


def test_a_bad_setting_or_an_unknown_name_is_refused_by_name():
    with pytest.raises(leapscope.InputError, match="step_size"):
        leapscope.sample("normal", step_size=-1)
    with pytest.raises(AttributeError, match=r"no 'smaple'; it has .*sample"):
        _ = leapscope.smaple


@pytest.mark.parametrize("name", ["samplers", "sim"])
def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").touch()
    last_line = script(tmp_path, "import leapscope").stderr.splitlines()[-1]
    assert f"{name}.py hides Leapscope's own package" in last_line


def test_the_package_runs_as_the_command():
    command = [sys.executable, "-m", "leapscope", "--version"]
    assert subprocess.check_output(command, cwd=ROOT).startswith(b"Leapscope ")
