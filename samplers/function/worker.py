"""The parent's handle on the child process that runs a student's function."""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from samplers.errors import InputError
from samplers.function import child
from samplers.function.code import Code

CHILD_FLAG = "--run-a-sampler"  # with which the double-click app starts itself as the child
_ROOT = str(Path(__file__).parents[2])
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import samplers.function.child as c; c.main()"
)
_GRACE = 3.0  # seconds for the child to report its own time-out
_WATCH_SECONDS = 0.1


class CodeError(InputError):
    """What went wrong in a student's function. `verdict` is "error" or "timeout"."""

    def __init__(self, name: str, verdict: str, line: int, words: str) -> None:
        self.verdict, self.evidence = verdict, f"line {line}: " * bool(line) + words
        super().__init__(f"{name}{',' if line else ':'} {self.evidence}")


class Worker:
    """One request runs at a time. The child ends when this is closed or dropped."""

    def __init__(self, code: Code, is_quiet: bool = False) -> None:
        """What the function prints goes to standard error, unless it `is_quiet`."""
        self._name, self._lock = code.name, threading.Lock()
        self._failure: tuple[str, int, str] | None = None
        is_frozen = getattr(sys, "frozen", False)
        command = [sys.executable, *([CHILD_FLAG] if is_frozen else ["-P", "-c", _PROGRAM, _ROOT])]
        self._process = process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if is_quiet or sys.__stderr__ is None else None,
            env=os.environ | {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._deadline = [math.inf]
        self.close = weakref.finalize(self, _end, process)
        threading.Thread(target=_watch, args=(process, self._deadline), daemon=True).start()
        paths = sys.path if code.pickled else []
        self.ask("load", code, paths, child.STEP_SECONDS, seconds=2 * child.LOAD_SECONDS)

    def ask(self, *request: Any, seconds: float, answer: Callable[..., Any] | None = None) -> Any:
        """Call a method of the `Child`, which may be silent for that many `seconds` at most.
        `answer` evaluates the target for it."""
        with self._lock:
            message: Any = request
            while self._failure is None:
                self._deadline[0] = time.monotonic() + seconds + _GRACE
                kind, body = self._exchange(message, seconds)
                self._deadline[0] = math.inf
                if kind == "done":
                    return body
                if kind == "fault":
                    self._failure = body
                    self.close()
                elif answer:
                    message = answer(*body)
            raise CodeError(self._name, *self._failure)

    def _exchange(self, message: Any, seconds: float) -> tuple[str, Any]:
        process = self._process
        assert process.stdin
        assert process.stdout
        with suppress(OSError, ValueError):  # it may have ended, and left its reason
            process.stdin.write(pickle.dumps(message))
            process.stdin.flush()
        try:
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            if time.monotonic() > self._deadline[0]:
                return "fault", ("timeout", 0, f"it gave no answer in {seconds:g} s")
            self.close()
            return "fault", ("error", 0, f"its process ended, with status {process.returncode}")


def _watch(process: "subprocess.Popen[bytes]", deadline: list[float]) -> None:
    """A loop inside compiled code keeps the child from reporting its own time-out."""
    while process.poll() is None:
        time.sleep(_WATCH_SECONDS)
        if time.monotonic() > deadline[0]:
            process.kill()


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
