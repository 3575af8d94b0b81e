"""A model cannot take the app down as it is loaded and first evaluated."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from samplers.isolation import worker
from sim.models import trial
from sim.models.errors import ModelError
from sim.models.load import build
from sim.models.source import Source

STAN = "parameters { real x; } model { x ~ std_normal(); }"
PYTHON = "parameters = 1\ndef log_density(x):\n    return -x @ x / 2\n"
ENDLESS = PYTHON.replace("return -x @ x / 2", "while True: pass")
REFUSED = {
    "loop.stan": (
        STAN.replace("x ~ std_normal();", "real y = 0; while (x < 1e300) { y = 0; } target += y;"),
        "first evaluated, it (was still running after 1 s|needed over)",
    ),
    "generated.stan": (
        STAN + " generated quantities { int k = 0; while (x < 1e300) k = 1 - k; }",
        "first evaluated, it (was still running after 1 s|needed over)",
    ),
    "vast.stan": (
        "transformed data { int n = max(1, 2000000000); vector[n] v = rep_vector(1, n); }" + STAN,
        "loaded, it needed over 0.6 GB",
    ),
    "loop.py": (ENDLESS, "line 3: .* first evaluated, it was still running after 1 s"),
    "crash.py": ("import os\nos.abort()\n" + PYTHON, "loaded, it crashed"),
}


@pytest.fixture(autouse=True)
def tried(monkeypatch):
    monkeypatch.delenv(trial.SWITCH)
    monkeypatch.setattr(worker, "MEMORY_SHARE", 6e8 / psutil.virtual_memory().total)
    monkeypatch.setattr(trial, "_RETIRING_SHARE", 1)
    yield
    trial._idle.clear()


def evaluate_briefly(monkeypatch):
    """An endless evaluation outlasts any limit. Loading keeps its own, however slow the machine."""
    ask = worker.Worker.ask

    def ask_briefly(child, seconds, method, *arguments):
        if method is trial.Trial.evaluate:
            return ask(child, seconds, method, 1)
        return ask(child, seconds, method, *arguments)

    monkeypatch.setattr(worker.Worker, "ask", ask_briefly)


@pytest.mark.parametrize("name", REFUSED)
def test_a_model_that_would_take_the_app_down_is_refused(name, saved, monkeypatch):
    text, words = REFUSED[name]
    evaluate_briefly(monkeypatch)
    with pytest.raises(ModelError, match=f"{name}.*{words}"):
        build(Source.read(saved(name, text)))


def test_one_child_serves_every_load_and_ordinary_errors_keep_their_words(saved, monkeypatch):
    log = saved("log", "")
    monkeypatch.chdir(log.parent)
    text = "import os\nwith open('log', 'a') as log: print(os.getpid(), file=log)\n" + PYTHON
    source = Source.read(saved("a.py", text))
    assert build(source).log_values(np.ones(1)) == -0.5
    with pytest.raises(ModelError, match="line 1: ZeroDivisionError"):
        build(source.edited("1 / 0"))
    build(source)
    build(source, trial=False)
    child, parent, *rest = log.read_text("utf-8").split()
    assert child != parent
    assert rest == [child, parent, parent]


def test_a_child_ends_with_a_parent_that_is_killed(saved):
    mark = "import os\nopen(__file__ + '.tmp', 'w').write(str(os.getpid()))\n"
    path = saved("a.py", mark + "os.rename(__file__ + '.tmp', __file__ + '.pid')\n" + ENDLESS)
    script = "import leapscope, sys; leapscope.model(sys.argv[1])"
    with subprocess.Popen(
        [sys.executable, "-c", script, path], cwd=Path(__file__).parents[3]
    ) as it:
        while not (pid := Path(f"{path}.pid")).exists():
            assert it.poll() is None
            time.sleep(0.05)
        child = psutil.Process(int(pid.read_text("utf-8")))
        it.kill()
    deadline = time.monotonic() + trial.SECONDS / 2
    with pytest.raises(psutil.NoSuchProcess):  # noqa: PT012
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        raise psutil.NoSuchProcess(child.pid)  # it has ended, and waits only to be collected
