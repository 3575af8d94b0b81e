"""The window outlasts a model that never returns."""

import sys
import threading
from types import SimpleNamespace

import pytest

from sim.models import trial
from tests.app.window.test_models import sampled

GOOD = 'parameters = ["a", "b"]\n\ndef log_density(x):\n    return -x @ x / 2\n'
GATED = "import gate\n" + GOOD.replace("    return", "    gate.go_through()\n    return")


@pytest.fixture
def gate(monkeypatch):
    """Once `is_open` is cleared, every evaluation hangs until the test has ended."""
    gate = SimpleNamespace(is_open=threading.Event(), held=set())

    def go_through():
        if not gate.is_open.is_set():
            assert threading.current_thread() is not threading.main_thread()
            gate.held.add(threading.current_thread())
            gate.is_open.wait()

    gate.go_through = go_through
    gate.is_open.set()
    monkeypatch.setitem(sys.modules, "gate", gate)
    yield gate
    gate.is_open.set()


@pytest.mark.parametrize("is_playing", [False, True], ids=["as it starts", "as it samples"])
def test_the_next_run_starts_after_a_model_that_hangs(user, tmp_path, gate, is_playing):
    path = tmp_path / "mine.py"
    path.write_text(GATED, "utf-8")
    if is_playing:
        sampled(user, lambda: user.window.opening.open([path]))
        gate.is_open.clear()
        user.workspace.play()
    else:
        gate.is_open.clear()
        user.window.opening.open([path])
    user.until(lambda: gate.held)
    sampled(user, lambda: path.write_text(GOOD.replace('"b"', '"c"'), "utf-8"))
    user.workspace.play()
    user.until(lambda: user.workspace.report and user.workspace.report.draws > 20)
    assert user.workspace.run.names == ("a", "c")
    gate.is_open.set()
    if is_playing:  # the thread was abandoned, so closing the window will not wait for it
        user.until(lambda: not any(thread.is_alive() for thread in gate.held))


def test_a_model_that_crashes_is_refused_and_its_cure_runs(user, tmp_path, monkeypatch):
    monkeypatch.delenv(trial.SWITCH)
    monkeypatch.setattr(trial, "_idle", [])
    path = tmp_path / "mine.py"
    path.write_text("import os; os.abort()\n" + GOOD, "utf-8")
    user.window.opening.open([path])
    user.until(lambda: "mine.py: the model is refused" in str(user.window.editor.error))
    sampled(user, lambda: path.write_text(GOOD, "utf-8"))
    assert user.workspace.run.names == ("a", "b")
