import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer

from app.cli import terminal
from app.cli.main import main
from app.cli.streams import Exit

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


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_redirected_output_keeps_its_signs_and_symbols(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.say("ε = 0.2, 4 × 10³, θ ≤ −4.61")
    terminal.print_table(["σ", "Mean"], [["x", "−4.61"], ["Δ", "–"]])
    first, *table = stream.buffer.getvalue().decode("ascii").splitlines()
    assert first == "eps = 0.2, 4 * 10^(3), theta <= -4.61"
    assert "-4.61" in table[2]
    assert len(set(map(len, table))) == 1


@pytest.mark.parametrize("ending", ["", "1,oops\n"], ids=["a result", "a refusal"])
def test_no_control_character_reaches_the_terminal(command, tmp_path, ending):
    name = "a\x1b]0;b\x07\x9b\u202ec"
    rows = "".join(f"0.{n * 7 % 10},{n % 3}.5\n" for n in range(9))
    (tmp_path / "fit.csv").write_text(f"{name}.0,{name}.1\n{rows}{ending}", "utf-8")
    outcome = command("diagnose", "fit.csv")
    assert r"a\x1b]0;b\x07\x9b\u202ec" in outcome.out + outcome.err
    assert (outcome.out + outcome.err).replace("\n", "").isprintable()


def test_nor_does_one_that_a_model_prints(command, tmp_path):
    model = "parameters = ['x']\nprint('\\x1b[2J')\ndef log_density(x): raise ValueError('\\x1b[H')"
    (tmp_path / "m.py").write_text(model, "utf-8")
    outcome = command("sample", "--model", "m.py")
    assert r"\x1b[H" in outcome.err
    assert "\x1b" not in outcome.out + outcome.err


@pytest.mark.parametrize("name", ["results/", "results/.", ""])
def test_a_folder_is_not_taken_for_the_name_of_a_file(command, tmp_path, name):
    outcome = command("sample", "--csv", name)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert "it is a folder" in outcome.err


def test_a_signal_to_end_during_an_export_leaves_no_draft(tmp_path):
    """Windows sends SIGBREAK when a console is closed, and its C runtime then exits with 3."""
    name, ended = ("SIGBREAK", 3) if sys.platform == "win32" else ("SIGTERM", -signal.SIGTERM)
    program = f"""
import pathlib, signal, app.cli.commands, app.cli.main, sim.formats.atomic
def export(_):
    with sim.formats.atomic.replacing(pathlib.Path({str(tmp_path / "draws.csv")!r})):
        signal.raise_signal(signal.{name})
app.cli.commands.run = export
app.cli.main.main(["sample"])
"""
    status = subprocess.call([sys.executable, "-c", program], cwd=ROOT)
    assert (status, list(tmp_path.iterdir())) == (ended, [])


@pytest.mark.parametrize("has_stderr", [False, True], ids=["on Windows", "from a menu entry"])
def test_with_no_terminal_a_bad_file_gets_a_dialog(qapp, monkeypatch, has_stderr):
    seen = []

    def read_and_close():
        seen.append(qapp.activeModalWidget().text())
        qapp.activeModalWidget().accept()

    if not has_stderr:
        monkeypatch.setattr(sys, "stderr", None)
        monkeypatch.setattr(sys, "stdout", None)
    QTimer.singleShot(0, read_and_close)
    with pytest.raises(SystemExit, match="2"):
        main([*["--windowed"] * has_stderr, "lost.leapscope"])
    assert seen == ["error: cannot open lost.leapscope: there is no such file"]


def test_a_scene_that_macos_hands_over_is_opened(tmp_path):
    scene = tmp_path / "é.leapscope"
    scene.write_text('{"run": {"target": "normal", "sampler": "mh"}}', "utf-8")
    program = """
import os, sys
from PySide6.QtCore import QCoreApplication, QSettings
from PySide6.QtGui import QFileOpenEvent
from app.window import scenes
from app.window.launch import MainWindow, open_window
QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, os.path.dirname(sys.argv[1]))
MainWindow.begin = lambda *_: None  # so that nothing is sampled
window = open_window(None)
scenes.open_scene = lambda _, __, scene, *___: print(scene.run.sampler, flush=True)
QCoreApplication.sendEvent(QCoreApplication.instance(), QFileOpenEvent(sys.argv[1]))
QCoreApplication.processEvents()
os._exit(0)
"""
    homes = {"XDG_STATE_HOME": str(tmp_path)}
    command = [sys.executable, "-c", program, scene]
    assert subprocess.check_output(command, cwd=ROOT, env=os.environ | homes).split() == [b"mh"]


def test_a_library_that_resets_the_colours_leaves_no_trace():
    Exit(stream := io.StringIO()).write("\x1b[0m")
    assert stream.getvalue() == ""
