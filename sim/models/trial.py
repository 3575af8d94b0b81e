"""A model is loaded and first evaluated in a child process, so that it cannot take the app down."""

import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

import psutil

from samplers.errors import LeapscopeError
from samplers.isolation.service import Fault, Service
from samplers.isolation.worker import Worker
from sim.models.errors import ModelError

if TYPE_CHECKING:  # a child is started before anything slow is imported
    from sim.models.source import Source
    from sim.targets.target import Target

SECONDS = 30.0  # for loading, and for one evaluation
SWITCH = "LEAPSCOPE_NO_TRIAL"  # set in the environment, it lets every model load untried
_RUNTIME = "sim.models.stan.runtime"  # it loads Numba, which settings must not
_PYMC_PATIENCE = 10  # times as long, since it compiles C as it is loaded and first evaluated
_POINTS, _ENOUGH_SECONDS = 20, 0.01  # points after the first are tried only while that costs little
_RETIRING_SHARE = 0.1  # of the limit on memory: a child that holds more would count against others

_Build = Callable[["Source"], "Target"]
_idle: list[Worker["Trial"]] = []  # a child takes half a second to start, so one is kept


class Trial(Service):
    """An ordinary error is no fault here. The parent will meet it too, and can say more of it."""

    def __init__(self) -> None:
        import_module("sim.models.stan.target")
        self._target: Target | None = None

    def reserved(self) -> int:
        return psutil.Process().memory_info().vms

    def load(self, build: _Build, source: "Source", folder: str, paths: list[str]) -> None:
        self.file, sys.path[:] = source.file, paths
        with suppress(LeapscopeError, OSError):
            os.chdir(folder)
            self._target = build(source)

    def compiled(self, source: "Source") -> tuple[str, str] | None:
        """A Stan program's text and what it compiles to, which on Windows takes a process."""
        if self._target is None:
            return None
        return (text := source.stan_text().text), import_module(_RUNTIME).compiled(text)

    def evaluate(self, seconds: float) -> None:
        """The density, its gradient and what is reported, at points where chains might start."""
        import numpy as np

        target, self._target = self._target, None
        rng, began = np.random.default_rng(0), time.monotonic()
        for _ in range(_POINTS):
            if target is None or time.monotonic() - began > _ENOUGH_SECONDS:
                return
            self.allow(seconds)
            point = rng.uniform(-2.0, 2.0, target.dim)
            with suppress(Exception):
                # A gradient by differences is many evaluations, and only repeats the first.
                is_usable = np.isfinite(target.log_values(point))
                if is_usable and not target.gradient_notice and not target.rejection(point):
                    target.reported(point)


def prepare() -> None:
    """Start a child, which gets ready while this process does. No model runs yet."""
    if not _idle and not os.environ.get(SWITCH):
        _idle.append(Worker(Trial))


def try_out(build: _Build, source: "Source") -> None:
    """Refuse a model that never returns, outgrows its share of memory, or crashes."""
    if os.environ.get(SWITCH):
        return
    worker = _take()
    seconds = SECONDS * (_PYMC_PATIENCE if "pymc" in source.text else 1)
    stage = "loaded"
    try:
        # Python's libraries may set aside far more than they will ever fill. Stan does not.
        is_stan = source.language == "stan"
        worker.limits.reserved_before = worker.ask(seconds, Trial.reserved) if is_stan else math.inf
        worker.ask(seconds, Trial.load, build, source, os.getcwd(), sys.path)  # noqa: PTH109
        if is_stan and (compiled := worker.ask(seconds, Trial.compiled, source)):
            import_module(_RUNTIME).remember(*compiled)
        stage = "first evaluated"
        worker.ask(seconds, Trial.evaluate, seconds)
        if not _idle and worker.limits.used() < _RETIRING_SHARE * worker.limits.bytes:
            _idle.append(worker)
    except Fault as fault:
        cause = f"the model is refused: when it was {stage}, {fault.words}"
        raise ModelError(cause, source.file, fault.line or None) from None
    finally:
        prepare()


def _take() -> Worker[Trial]:
    with suppress(IndexError):  # another thread has it
        if (worker := _idle.pop()).is_alive:
            return worker
    return Worker(Trial)
