import subprocess
import sys
from pathlib import Path

PACKAGE = """
import time, __main__
__main__.begun.set()
time.sleep(0.1)
READY = True
"""
PROGRAM = """
import sys, threading
from app.state.jobs import Jobs
sys.path.append(sys.argv[1])
begun = threading.Event()
Jobs(print).submit("import", lambda _: __import__("slow"))
begun.wait()
from slow.part import SAW_IT_WHOLE
print(SAW_IT_WHOLE)
"""


def test_a_thread_waits_for_a_package_that_a_job_is_importing(tmp_path):
    (tmp_path / "slow").mkdir()
    (tmp_path / "slow/__init__.py").write_text(PACKAGE, "utf-8")
    part = "import sys\nSAW_IT_WHOLE = hasattr(sys.modules['slow'], 'READY')"
    (tmp_path / "slow/part.py").write_text(part, "utf-8")
    command = [sys.executable, "-c", PROGRAM, tmp_path]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[3]).split() == [b"True"]
