"""The parent's handle on a child process."""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import psutil

from samplers.isolation.service import Fault, Service, overdue

MEMORY_SHARE = 0.25  # of the computer's: the app needs as much again, and the user has other work
_ROOT = str(Path(__file__).parents[2])
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv.pop()); "
    "from samplers.isolation.service import main; main()"
)
_START_SECONDS = 300.0  # none of the user's code runs yet, but kernels may have to be compiled
_GRACE = 3.0  # seconds for the child to report its own time-out
_WATCH_SECONDS = 0.02  # in which a program can fill about 100 MB

Kind = TypeVar("Kind", bound=Service)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Worker(Generic[Kind]):
    """One request runs at a time. The child ends at a `Fault`, or when this is closed or dropped.
    Making one does not wait for the child."""

    def __init__(self, service: type[Kind], is_quiet: bool = True) -> None:
        """What the child prints goes to standard error, unless it `is_quiet`."""
        is_frozen = getattr(sys, "frozen", False)  # the double-click app starts itself
        self._process = process = subprocess.Popen(
            [sys.executable, *(["--child"] if is_frozen else ["-P", "-c", _PROGRAM, _ROOT])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if is_quiet or sys.__stderr__ is None else None,
            env=os.environ | {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            start_new_session=True,  # Ctrl+C is for the parent to act on
        )
        self.answer: Callable[..., object] = lambda *_: None  # to what the service asks meanwhile
        self.limits, self._lock = _Limits(process), threading.Lock()
        self.close = weakref.finalize(self, _end, process, os.getpid())
        self._send((service, os.getpid()))

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(
        self,
        seconds: float,
        method: Callable[Concatenate[Kind, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """Call a method of the service, which may be silent for that many `seconds` at most."""
        with self._lock:
            try:
                if (
                    self.limits.child is None
                ):  # which on Windows is not the process that was started
                    self.limits.child = psutil.Process(self._receive(_START_SECONDS))
                self._send((seconds, method, arguments, options))
                return self._receive(seconds)
            except BaseException:  # Ctrl+C too, since the reply would go to the next request
                self.close()
                raise

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it may have ended, and left its reason
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def _receive(self, seconds: float) -> Any:
        assert self._process.stdout
        limits = self.limits
        while limits.fault is None:
            limits.seconds, limits.deadline = seconds, time.monotonic() + seconds + _GRACE
            try:
                kind, body = pickle.load(self._process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                self.close()
                kind, body = "fault", limits.fault or _crash(self._process.returncode)
            limits.deadline = math.inf
            if kind == "done":
                return body
            if kind == "fault":
                limits.fault = body
            else:
                self._send(self.answer(*body))
        raise Fault(*limits.fault.args)


class _Limits:
    """They are kept from outside, since compiled code can keep the child from noticing."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.seconds = self.deadline = math.inf
        self.child: psutil.Process | None = None
        self.fault: Fault | None = None
        self.bytes = MEMORY_SHARE * psutil.virtual_memory().total
        # If finite, memory counts as soon as it is set aside beyond this, and before it is filled.
        self.reserved_before = math.inf
        threading.Thread(target=self._watch, args=(process,), daemon=True).start()

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        while self.fault is None and process.poll() is None:
            time.sleep(_WATCH_SECONDS)
            if time.monotonic() > self.deadline:
                self.fault = overdue(self.seconds)
            elif self.deadline < math.inf and self.used() > self.bytes:
                share = f"{MEMORY_SHARE:.0%} of this computer's memory"
                self.fault = Fault("error", 0, f"it needed over {self.bytes / 1e9:.2g} GB, {share}")
        _kill(process)

    def used(self) -> float:
        with suppress(psutil.Error):
            if self.child:
                memory = self.child.memory_info()
                return max(memory.rss, memory.vms - self.reserved_before)
        return 0


def _crash(status: int) -> Fault:
    name = signal.strsignal(-status) if status < 0 else None
    return Fault("error", 0, f"it crashed, with {f'“{name}”' if name else f'status {status}'}")


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With whatever it has started."""
    with suppress(OSError, psutil.Error):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            for each in psutil.Process(process.pid).children(recursive=True):
                each.kill()
    process.kill()


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner and process.poll() is None:  # a fork of the parent has no say
        _kill(process)
        process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
