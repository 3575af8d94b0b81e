"""The child process in which a student's function runs. It answers its parent's requests."""

import math
import os
import pickle
import random
import sys
import threading
import time
import traceback
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.function.code import Code
from samplers.function.exams import EXAMS
from samplers.function.probe import Answer, Call, Probe, line_in

LOAD_SECONDS, STEP_SECONDS = 30.0, 10.0
_WATCH_SECONDS = 0.1


class Fault(Exception):
    """Its arguments are the verdict, "error" or "timeout", the line or 0, and what happened."""


class Steps(NamedTuple):
    positions: Array
    evaluations: list[int]
    stream: Any  # the generator's state afterwards
    seconds: float  # of the function's own
    calls: list[Call] | None  # if they were recorded; the last is the return


class Child:
    def __init__(self) -> None:
        """The pipes move out of the way of the student's `print` and `input`."""
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(nothing, stream)
        sys.stdout = sys.stderr
        self._file, self._waited, self._limit = "", 0.0, 0.0
        self._began: float | None = None  # when the student's code was last called, while it runs
        self._step: Callable[..., Any] = print

    def serve(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        while True:
            name, *arguments = self._receive()
            try:
                reply = "done", getattr(self, name)(*arguments)
            except Fault as fault:
                reply = "fault", fault.args
            except BaseException as error:
                reply = "fault", ("error", *self._explain(error))
            self._began = None
            self._send(reply)

    def load(self, code: Code, paths: list[str], step_seconds: float) -> None:
        warnings.simplefilter("ignore")
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 (so that a file that uses it is graded alike each time)
        self._file, self._began, self._limit = code.file, time.monotonic(), LOAD_SECONDS
        sys.path += [*paths, str(Path(code.file).parent)]
        if code.pickled:
            self._step = pickle.loads(code.pickled)
        else:
            module = sys.modules["_student"] = types.ModuleType("_student")
            module.__file__ = code.file
            exec(compile(code.text, code.file, "exec"), vars(module))
            if not callable(step := getattr(module, "step", None)):
                raise Fault("error", 0, "it defines no function step(x, target, rng)")
            self._step = step
        self._began, self._limit = None, step_seconds

    def steps(
        self, x: Array, stream: Any, count: int, seconds: float, evaluations: int, record: bool
    ) -> Steps:
        """On the parent's target, until `count` are made or the time or evaluations are spent."""
        rng, probe = np.random.Generator(np.random.SFC64()), Probe(self._ask, len(x), self._file)
        rng.bit_generator.state, self._waited = stream, 0.0
        began, positions, costs = time.perf_counter(), [], list[int]()
        while len(costs) < count and evaluations > 0:
            x = self._recorded(x, probe, rng) if record else self._take(x, probe, rng)
            positions.append(x)
            costs.append(probe.evaluations)
            evaluations -= costs[-1]
            if time.perf_counter() - began > seconds:
                break
        own = time.perf_counter() - began - self._waited
        return Steps(np.array(positions), costs, rng.bit_generator.state, own, probe.calls)

    def chains(self, exam: str, starts: Array, length: int, seed: int) -> tuple[Array, int]:
        """Chain × step × coordinate on one of `EXAMS`, and the evaluations that they took."""
        evaluate, rng, spent = EXAMS[exam].evaluate, np.random.default_rng(seed), 0

        def answer(point: Array, _: bool) -> Answer:
            value, *slopes = evaluate(*point.tolist())
            return value, slopes

        probe, positions = Probe(answer, 2, self._file), np.empty((len(starts), length, 2))
        for x, rows in zip(starts, positions, strict=True):
            for row in range(length):
                x = rows[row] = self._take(x, probe, rng)
                spent += probe.evaluations
        return positions, spent

    def _take(self, x: Array, probe: Probe, rng: np.random.Generator) -> Array:
        probe.begin(x)
        self._began = time.monotonic()
        made = self._step(x.copy(), probe, rng)
        if fault := _fault_in(made, len(x)):
            raise Fault("error", self._line_of_bad_return(x, probe, rng), f"step returned {fault}")
        return np.array(made, float, ndmin=1)

    def _recorded(self, x: Array, probe: Probe, rng: np.random.Generator) -> Array:
        probe.calls = []
        made, line = self._traced(lambda: self._take(x, probe, rng))
        probe.calls.append(Call("return", line, made))
        return made

    def _traced(self, work: Callable[[], Any]) -> tuple[Any, int]:
        """Its result, and the student's line that returned last."""
        lines = [0]

        def watch(frame: Any, event: str, _: Any) -> None:
            if event == "return" and frame.f_code.co_filename == self._file:
                lines[0] = frame.f_lineno

        sys.setprofile(watch)
        try:
            return work(), lines[0]
        finally:
            sys.setprofile(None)

    def _line_of_bad_return(self, x: Array, probe: Probe, rng: np.random.Generator) -> int:
        """Tracing every step would be slow, so the fault is sought again."""
        for _ in range(200):
            made, line = self._traced(lambda: self._step(x.copy(), probe, rng))
            if _fault_in(made, len(x)):
                return line
        return self._first_line

    @property
    def _first_line(self) -> int:
        return getattr(getattr(self._step, "__code__", None), "co_firstlineno", 0)

    def _explain(self, error: BaseException) -> tuple[int, str]:
        if isinstance(error, SyntaxError) and error.filename == self._file:
            return error.lineno or 0, f"{type(error).__name__}: {error.msg}"
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 0 for frame in frames if frame.filename == self._file]
        words = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, SystemExit):
            words = "it called sys.exit"
        return (lines[-1] if lines else self._first_line), " ".join(words.split())[:300]

    def _ask(self, point: Array, wants_gradient: bool) -> Answer:
        began = time.perf_counter()
        self._send(("ask", (point.tobytes(), wants_gradient)))
        value, gradient = self._receive()
        self._waited += time.perf_counter() - began
        if wants_gradient and gradient is None:
            raise ValueError("this target has no gradient")
        return value, gradient and np.frombuffer(gradient)

    def _send(self, message: Any) -> None:
        try:
            self._replies.write(pickle.dumps(message))
            self._replies.flush()
        except OSError:  # the parent has gone
            os._exit(0)

    def _receive(self) -> Any:
        try:
            return pickle.load(self._requests)
        except (EOFError, OSError):
            os._exit(0)

    def _watch(self) -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            limit, began = self._limit, self._began
            if began is not None and time.monotonic() - began > limit:
                frame = sys._current_frames()[threading.main_thread().ident or 0]
                words = f"it was still running after {limit:g} s; is there an endless loop?"
                self._send(("fault", ("timeout", line_in(self._file, frame), words)))
                os._exit(0)


def _fault_in(made: Any, dim: int) -> str:
    if made is None:
        return "nothing; it should return the next point"
    try:
        point = np.array(made, float, ndmin=1)
    except (TypeError, ValueError):
        return f"a {type(made).__name__} that is not {dim} numbers; return just the next point"
    if point.shape != (dim,):
        return f"shape {np.shape(made)}, where the point x has shape ({dim},)"
    return "" if math.isfinite(sum(point.tolist())) else "a point that is not finite"


def main() -> None:
    Child().serve()
