"""One chain of a student's function. This process evaluates the target for it."""

import copy
import math
import threading
import time
import weakref
from array import array
from itertools import count
from typing import Any, Self

import numpy as np

from samplers.core.records import EVENT, NO_LIMIT, Array, Event, Records
from samplers.errors import InputError
from samplers.function import child
from samplers.function.code import Code
from samplers.function.events import Calls, Own
from samplers.function.student import STEP_SECONDS, load_into
from samplers.interface import Model, Stepper
from samplers.isolation.service import Fault
from samplers.isolation.worker import Worker
from samplers.recording import Recording, WhatIf

_KINDS = {
    "value": Event.PROPOSE,
    "gradient": Own.GRADIENT,
    "note": Own.NOTE,
    "return": Event.FINISH,
}
_chain_numbers = count()
_workers: weakref.WeakValueDictionary[tuple[Code, int], "_Shared"] = weakref.WeakValueDictionary()


class _Shared:
    """The chains of a run take turns in one process."""

    def __init__(self, code: Code) -> None:
        self.worker, self.turn = Worker(child.Child, is_quiet=False), threading.Lock()
        try:
            load_into(self.worker, code)
        except Fault as fault:
            raise code.refusal(fault) from None


class FunctionStepper(Stepper):
    iteration = evaluations = 0

    def __init__(self, tuning: Any, model: Model, start: Array, rng: np.random.Generator) -> None:
        super().__init__(tuning, model, start, rng)
        if not np.isfinite(model.log_values(start)):
            raise InputError("start: the density is zero there; pick a point where it is positive")
        self._place = child.Place(next(_chain_numbers), start.copy(), rng.bit_generator.state)
        key = tuning.code, id(model)
        shared = _workers.get(key)
        is_usable = shared and shared.worker.is_alive
        self._shared = _workers[key] = shared if shared and is_usable else _Shared(tuning.code)
        self._code: Code = tuning.code
        self._sums = array("d")  # of each draw as it was first made; copies share it

    def fill(
        self,
        positions: Array,
        statistics: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
    ) -> tuple[int, float]:
        made, took = self._steps(positions, statistics, seconds, evaluations, False)
        return len(made.evaluations), took

    def record(self, what_if: WhatIf | None = None) -> Recording:
        before, (positions, statistics) = self._place.x, self.room(1)
        calls = self._steps(positions, statistics, math.inf, NO_LIMIT, True)[0].calls or []
        events = np.zeros(1 + len(calls), EVENT)
        events["index"] = np.arange(len(events))
        events["kind"][1:], events["left"][1:] = (
            [_KINDS[it.kind] for it in calls],
            [it.line for it in calls],
        )
        lacking = np.full(self.dim, math.nan)
        path = Calls(
            np.array([before, *(lacking if it.point is None else it.point for it in calls)]),
            np.array([self.model.log_values(before), *(it.value for it in calls)]),
            np.array([lacking, *(lacking if it.gradient is None else it.gradient for it in calls)]),
            ["", *(it.words for it in calls)],
            self._sums[self.iteration - 1] == positions.sum(axis=1)[0],
        )
        return Recording(events, path, statistics[0], positions[0], None, lacking, math.nan)

    def copy(self) -> Self:
        return copy.copy(self)

    def raise_if_failed(self) -> None:
        """A fault is raised as it happens."""

    def _steps(
        self, positions: Array, statistics: Records, seconds: float, limit: int, record: bool
    ) -> tuple[child.Steps, float]:
        model, dim, took = self.model, self.dim, 0.0

        def answer(data: bytes, wants_gradient: bool) -> tuple[float, bytes | None]:
            nonlocal took
            point, gradient, began = (
                np.frombuffer(data).copy(),
                np.empty(dim),
                time.perf_counter(),
            )
            reply: tuple[float, bytes | None]
            if wants_gradient and model.log_density:
                reply = model.log_density(point, model.params, gradient), gradient.tobytes()
            else:
                reply = model.log_value(point, model.params), None
            took += time.perf_counter() - began
            return reply

        request = (self._place, len(positions), seconds, limit - self.evaluations, record)
        patience = STEP_SECONDS + min(seconds, STEP_SECONDS)
        is_new = self.iteration == len(self._sums) and not record
        with self._shared.turn:
            worker = self._shared.worker
            worker.answer = answer
            try:
                made = worker.ask(patience, child.Child.steps, *request, is_new)
            except Fault as fault:
                raise self._code.refusal(fault) from None
        if rows := len(made.evaluations):
            positions[:rows], kept = made.positions, statistics[:rows]
            kept["log_density"], kept["evaluations"] = (
                model.log_values(made.positions),
                made.evaluations,
            )
            moved = np.diff(made.positions, axis=0, prepend=self._place.x[None]).any(axis=1)
            kept["moved"] = kept["accepted"] = moved
            self._sums.extend(made.positions.sum(axis=1)[len(self._sums) - self.iteration :])
            self._place, self.copy_bytes = made.place, len(made.place.state or b"")
            self.iteration += rows
            self.evaluations += sum(made.evaluations)
        return made, made.seconds + took
