import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def in_a_new_process(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "app", *arguments],
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
    )


def test_help_lists_the_commands_and_loads_neither_qt_nor_numba():
    done = in_a_new_process("--help")
    assert all(name in done.stdout for name in ("poster", "sample", "compare", "audit", "render"))
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"PySide6", "numba"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_and_names_the_headless_commands():
    done = in_a_new_process(QT_QPA_PLATFORM="xcb", DISPLAY="", WAYLAND_DISPLAY="")
    assert done.returncode == 2
    assert "there is no display" in done.stderr
    assert "poster, sample, compare" in done.stderr


@pytest.mark.parametrize(
    ("word", "complaint"),
    [("postr", "did you mean poster?"), ("lost.leapscope", "there is no such file")],
)
def test_a_mistyped_command_or_scene_is_named(command, word, complaint):
    outcome = command(word)
    assert outcome.status == 2
    assert complaint in outcome.err
