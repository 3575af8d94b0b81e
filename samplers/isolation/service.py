"""The child process's side: it answers its parent's requests, and ends when its parent does."""

import ctypes
import faulthandler
import math
import os
import pickle
import sys
import threading
import time
import traceback
from types import FrameType
from typing import Any, Literal

import psutil

_WATCH_SECONDS = 0.1
_FROZEN_SECONDS = 60  # with the GIL held: longer than any limit, so the parent must have gone
_NO_CRASH_DIALOG = 2  # Windows' SEM_NOGPFAULTERRORBOX
_LONGEST_MESSAGE = 300


class Fault(Exception):
    """What became of the user's code. `line` is 0 if no one line is known to be at fault."""

    def __init__(self, kind: Literal["error", "timeout"], line: int, words: str) -> None:
        super().__init__(kind, line, words)
        self.kind, self.line, self.words = kind, line, words


def overdue(seconds: float, line: int = 0) -> Fault:
    words = f"it was still running after {seconds:g} s; is there an endless loop?"
    return Fault("timeout", line, words)


def line_in(file: str, frame: FrameType | None) -> int:
    """The innermost line of that file among a frame and its callers, or 0."""
    while frame and frame.f_code.co_filename != file:
        frame = frame.f_back
    return (frame.f_lineno or 0) if frame else 0


class Service:
    """A subclass's methods are what a `Worker` can ask for."""

    file = ""  # the user's, as tracebacks give it
    _allowance = (math.inf, math.inf)  # a deadline, and the seconds from which it came

    def allow(self, seconds: float) -> None:
        """From now. Unlike the parent's own limit, this one can name the line that was running."""
        self._allowance = time.monotonic() + seconds, seconds

    def ask(self, *question: object) -> Any:
        """What the `Worker`'s `answer` makes of it."""
        _pipes.send("ask", question)
        return _pipes.receive()

    def explain(self, error: BaseException) -> Fault:
        if isinstance(error, Fault):
            return error
        if isinstance(error, SyntaxError) and error.filename == self.file:
            return Fault("error", error.lineno or 0, f"{type(error).__name__}: {error.msg}")
        frames = traceback.walk_tb(error.__traceback__)
        lines = [0, *(line for frame, line in frames if frame.f_code.co_filename == self.file)]
        words = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())
        if isinstance(error, SystemExit):
            words = "it called sys.exit"
        return Fault("error", lines[-1], words[:_LONGEST_MESSAGE])


class _Pipes:
    def open(self) -> None:
        """They move out of the way of the user's `print` and `input`."""
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self.nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(self.nothing, stream)
        sys.stdout = sys.stderr

    def send(self, kind: Literal["done", "ask", "fault"], body: object) -> None:
        try:
            self._replies.write(pickle.dumps((kind, body)))
            self._replies.flush()
        except OSError:  # the parent has gone
            os._exit(0)

    def receive(self) -> Any:
        try:
            return pickle.load(self._requests)
        except (EOFError, OSError):
            os._exit(0)


_pipes = _Pipes()


def _watch(service: Service, parent: psutil.Process) -> None:
    try:
        while parent.status() != psutil.STATUS_ZOMBIE:
            faulthandler.dump_traceback_later(_FROZEN_SECONDS, file=_pipes.nothing, exit=True)
            time.sleep(_WATCH_SECONDS)
            deadline, seconds = service._allowance
            if time.monotonic() > deadline:
                frame = sys._current_frames()[threading.main_thread().ident or 0]
                _pipes.send("fault", overdue(seconds, line_in(service.file, frame)))
                return
    finally:
        os._exit(0)


def main() -> None:
    _pipes.open()
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetErrorMode(_NO_CRASH_DIALOG)
    kind, parent = _pipes.receive()
    service = kind()
    threading.Thread(target=_watch, args=(service, psutil.Process(parent)), daemon=True).start()
    _pipes.send("done", os.getpid())
    while True:
        seconds, method, arguments, options = _pipes.receive()
        service.allow(seconds)
        try:
            result = method(service, *arguments, **options)
            service.allow(math.inf)
            _pipes.send("done", result)
        except BaseException as error:
            _pipes.send("fault", service.explain(error))
