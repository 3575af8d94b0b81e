import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.ctrl_c import INTERRUPTED, interruptible, press_ctrl_c

ENDLESS = """parameters { real x; }
model {
  print("inside");
  while (x < 1e300) { target += 0; }
}"""
ENDLESS_LOAD = 'print("inside", flush=True, file=__import__("sys").stderr)\n'
ENDLESS_LOAD += "while True:\n try:\n  while True: pass\n except BaseException: pass"
SCRIPT = "import leapscope, sys; leapscope.sample(sys.argv[1])"


@pytest.mark.parametrize(
    ("program", "name", "text"),
    [
        (["-c", SCRIPT], "a.stan", ENDLESS),
        (["-m", "app", "sample", "--model"], "a.py", ENDLESS_LOAD),
    ],
    ids=["a script, in compiled code", "a command, in Python that ignores it"],
)
def test_ctrl_c_ends_a_model_that_never_returns(saved, program, name, text):
    with interruptible(
        [sys.executable, *program, saved(name, text)],
        stderr=subprocess.PIPE,
        cwd=Path(__file__).parents[3],
    ) as process:
        try:
            assert b"inside" in process.stderr.readline()
            press_ctrl_c(process)
            assert process.wait(30) in INTERRUPTED
        finally:
            process.kill()
