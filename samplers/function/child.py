"""The child process in which a student's function runs. It answers its parent's requests."""

import math
import pickle
import random
import sys
import time
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.function.code import Code
from samplers.function.exams import EXAMS
from samplers.function.probe import Answer, Call, Probe
from samplers.isolation.service import Fault, Service
from samplers.isolation.worker import Worker

LOAD_SECONDS, STEP_SECONDS = 30.0, 10.0


class Steps(NamedTuple):
    positions: Array
    evaluations: list[int]
    stream: Any  # the generator's state afterwards
    seconds: float  # of the function's own
    calls: list[Call] | None  # if they were recorded; the last is the return


class Child(Service):
    def __init__(self) -> None:
        self._waited, self._limit = 0.0, 0.0
        self._step: Callable[..., Any] = print

    def load(self, code: Code, paths: list[str], step_seconds: float) -> None:
        warnings.simplefilter("ignore")
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 (so that a file that uses it is graded alike each time)
        self.file, self._limit = code.file, step_seconds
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

    def steps(
        self, x: Array, stream: Any, count: int, seconds: float, evaluations: int, record: bool
    ) -> Steps:
        """On the parent's target, until `count` are made or the time or evaluations are spent."""
        rng, probe = np.random.Generator(np.random.SFC64()), Probe(self._ask, len(x), self.file)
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

        probe, positions = Probe(answer, 2, self.file), np.empty((len(starts), length, 2))
        for x, rows in zip(starts, positions, strict=True):
            for row in range(length):
                x = rows[row] = self._take(x, probe, rng)
                spent += probe.evaluations
        return positions, spent

    def _take(self, x: Array, probe: Probe, rng: np.random.Generator) -> Array:
        probe.begin(x)
        self.allow(self._limit)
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
            if event == "return" and frame.f_code.co_filename == self.file:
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

    def _ask(self, point: Array, wants_gradient: bool) -> Answer:
        began = time.perf_counter()
        value, gradient = self.ask(point.tobytes(), wants_gradient)
        self._waited += time.perf_counter() - began
        if wants_gradient and gradient is None:
            raise ValueError("this target has no gradient")
        return value, gradient and np.frombuffer(gradient)


def load_into(worker: Worker[Child], code: Code) -> None:
    worker.ask(LOAD_SECONDS, Child.load, code, sys.path if code.pickled else [], STEP_SECONDS)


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
