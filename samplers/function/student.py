"""The child process in which a student's sampler runs, whoever asks for its draws."""

import math
import random
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import TypeVar

import numpy as np

from samplers.core.records import Array
from samplers.function.code import Code
from samplers.function.probe import Probe
from samplers.function.submission import Step, Submission, load
from samplers.isolation.service import Fault, Service
from samplers.isolation.worker import Worker

LOAD_SECONDS, STEP_SECONDS = 30.0, 10.0
_SECONDS_A_DRAW = 0.005  # added to a step's time for a whole chain: a hundred times the usual
_SEARCHES = 200  # steps in which a bad return is sought again, since tracing every one is slow

Result = TypeVar("Result")


class Student(Service):
    submission: Submission

    def __init__(self) -> None:
        self._limit, self._failures = 0.0, list[BaseException]()

    def load(self, code: Code, paths: list[str], step_seconds: float) -> None:
        warnings.simplefilter("ignore")
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 (so that a file that uses it is graded alike each time)
        self.file, self._limit, sys.dont_write_bytecode = code.file, step_seconds, True
        sys.path += [*paths, str(Path(code.file).parent)]
        self.submission = load(code, self._failures)

    def explain(self, error: BaseException) -> Fault:
        """A name, or the sampler itself, may be missing because a statement failed earlier."""
        fault = super().explain(error)
        if self._failures and (isinstance(error, NameError) or not hasattr(self, "submission")):
            causes = [*map(super().explain, self._failures)]
            cause = next((it for it in causes if getattr(error, "name", "") in it.words), causes[0])
            return Fault("error", fault.line, f"{fault.words}. Earlier, it met {cause.words}")
        if not fault.line and hasattr(self, "submission"):
            return Fault(fault.kind, self.submission.first_line, fault.words)
        return fault

    def take(self, step: Step, x: Array, probe: Probe, rng: np.random.Generator) -> Array:
        probe.begin(x)
        self.allow(self._limit)
        made = step(x.copy(), probe, rng)
        if not (fault := _fault_in(made, len(x))):
            return np.array(made, float, ndmin=1)
        for _ in range(_SEARCHES):
            made, line = self.traced(lambda: step(x.copy(), probe, rng))
            if _fault_in(made, len(x)):
                raise Fault("error", line, f"step returned {fault}")
        raise Fault("error", 0, f"step returned {fault}")

    def whole_chain(self, x: Array, probe: Probe, rng: np.random.Generator, n: int) -> Array:
        self.allow(self._limit * (1 + n * _SECONDS_A_DRAW / STEP_SECONDS))
        return self.submission.chain(x, probe, rng, n)

    def traced(self, work: Callable[[], Result]) -> tuple[Result, int]:
        """Its result, and the student's line that returned last."""
        lines = [0]

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code.co_filename == self.file:
                lines[0] = frame.f_lineno

        sys.setprofile(watch)
        try:
            return work(), lines[0]
        finally:
            sys.setprofile(None)


Kind = TypeVar("Kind", bound=Student)


def load_into(worker: Worker[Kind], code: Code) -> None:
    worker.ask(LOAD_SECONDS, Student.load, code, sys.path if code.pickled else [], STEP_SECONDS)


def _fault_in(made: object, dim: int) -> str:
    if made is None:
        return "nothing; it should return the next point"
    try:
        point = np.array(made, float, ndmin=1)
    except (TypeError, ValueError):
        return f"a {type(made).__name__} that is not {dim} numbers; return just the next point"
    if point.shape != (dim,):
        return f"shape {point.shape}, where the point x has shape ({dim},)"
    return "" if math.isfinite(sum(point.tolist())) else "a point that is not finite"
