import signal
import subprocess
import sys
from pathlib import Path

import pytest

ENDLESS = """parameters { real x; }
model {
  print("inside");
  while (x < 1e300) { target += 0; }
}"""
ENDLESS_LOAD = 'print("inside", flush=True, file=__import__("sys").stderr)\n'
ENDLESS_LOAD += "while True:\n try:\n  while True: pass\n except BaseException: pass"
SCRIPT = "import leapscope, sys; leapscope.sample(sys.argv[1])"


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C would reach the tests too")
@pytest.mark.parametrize(
    ("program", "name", "text"),
    [
        (["-c", SCRIPT], "a.stan", ENDLESS),
        (["-m", "app", "sample", "--model"], "a.py", ENDLESS_LOAD),
    ],
    ids=["a script, in compiled code", "a command, in Python that ignores it"],
)
def test_ctrl_c_ends_a_model_that_never_returns(saved, program, name, text):
    with subprocess.Popen(
        [sys.executable, *program, saved(name, text)],
        stderr=subprocess.PIPE,
        cwd=Path(__file__).parents[4],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert b"inside" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) in (130, -signal.SIGINT)
        finally:
            process.kill()
