import os
import sys
from pathlib import Path

import pytest
from jupyter_client import KernelManager

import leapscope
from app.export.pages.notebook import view
from app.export.pages.painter import PaintError
from app.export.pages.writer import Picture
from tests.support.browser import DESK, PHONE

ROOT = Path(leapscope.__file__).parents[1]
PATIENCE = 120  # seconds; a cold cache has kernels to compile
# It is the last cell, since a kernel's own Qt loop now and then misses the next one.
WITH_QT = """
os.environ |= {"QT_API": "pyside6", "QT_QPA_PLATFORM": "offscreen"}
%gui qt
from PySide6.QtWidgets import QApplication, QLabel
(label := QLabel()).show()
"<img" in run._repr_html_(), label.isVisible(), QApplication.instance().styleSheet()
"""


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """Runs code in a real kernel, on a server with no display, and gives what it shows."""
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    folder, manager = tmp_path_factory.mktemp("notebook"), KernelManager()
    manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"]
    env |= {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(folder)}
    manager.start_kernel(env=env, cwd=folder)
    client = manager.client()
    client.start_channels()

    def cell(code):
        said = []
        reply = client.execute_interactive(code, timeout=PATIENCE, output_hook=said.append)
        errors = [each["content"] for each in said if each["msg_type"] == "error"]
        assert (reply["content"]["status"], errors) == ("ok", [])
        results = (each["content"]["data"] for each in said if each["msg_type"] == "execute_result")
        return next(results, {})

    try:
        client.wait_for_ready(PATIENCE)
        cell("import leapscope, numpy as np, os, sys")
        yield cell
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def results(cell):
    """What each kind of result shows, by the words that it should hold."""
    fit = "leapscope.load({'<script>a</script>': np.random.default_rng(1).normal(size=(4, 500))})"
    expected = {
        "(run := leapscope.sample('funnel', dim=3, metric='stan'))": "cannot be trusted",
        "leapscope.diagnose(run)": "A funnel in",
        f"(fit := {fit})": "<script>a</script>",
        "leapscope.diagnose(fit)": "No problem was found",
        "leapscope.grade(lambda x, target, rng: x, 'normal')": "Stuck",
    }
    return {words: cell(code) for code, words in expected.items()}


def test_results_show_themselves_and_leave_qt_for_later(cell, results):
    for shown in results.values():
        assert "text/plain" in shown
        assert "<img" in shown["text/html"]
    assert cell("[it for it in sys.modules if 'PySide6' in it]")["text/plain"] == "[]"

    assert cell(WITH_QT)["text/plain"] == "(True, True, '')"


def test_a_result_is_read_whole_at_a_desk_and_on_a_phone(reader, results, tmp_path):
    for words, shown in results.items():
        (path := tmp_path / "cell.html").write_text(
            f'<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f"{shown['text/html']}",
            "utf-8",
        )
        for size in (PHONE, DESK):
            reader.open(path, size)
            assert not reader.faults()
        assert words in reader.text
        assert reader.seen("img")
        assert reader.ask("document.querySelector('.leapscope').offsetHeight") < DESK[1]


def test_without_qt_the_words_still_show_with_the_reason():
    def fail(_):
        raise PaintError("no libEGL")

    shown = view(leapscope.sample("normal", draws=500), fail)
    assert "<table" in shown
    assert "<img" not in shown
    assert shown.count("no libEGL") == 1


def test_weighted_draws_are_pictured_by_their_weights():
    run = leapscope.sample("banana", sampler="importance")
    shown = view(run, lambda it: Picture(b"", *it.size, it.words))
    assert "Resampled by their weights" in shown
    assert "The trace" not in shown
