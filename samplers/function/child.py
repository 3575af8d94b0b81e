"""The child's side of a run: a student's steps, on a target that the parent evaluates."""

import io
import pickle
import time
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.function.probe import Answer, Call, Probe
from samplers.function.student import Student
from samplers.function.submission import Step
from samplers.isolation.service import Fault

BLOCK = 2000  # draws that `sample` is asked for at once: twice the usual burn-in
_MOST_STATE = 200_000  # bytes that are sent back with each batch, so that it can be replayed


class Place(NamedTuple):
    """Where a chain stands."""

    chain: int  # any number that no other chain has
    x: Array
    stream: Mapping[str, Any]  # the generator's state
    state: bytes | None = b""  # its instance, pickled; empty at first, and None if it cannot be


class Steps(NamedTuple):
    positions: Array
    evaluations: list[int]
    place: Place  # afterwards
    seconds: float  # of the function's own
    calls: list[Call] | None  # if they were recorded; the last is the return


class Child(Student):
    def __init__(self) -> None:
        super().__init__()
        self._waited, self._rng = 0.0, np.random.Generator(np.random.SFC64())
        self._probe = Probe(self._ask, 0, "")
        self._instances: dict[int, object] = {}  # of each chain, as its newest step left them

    def steps(
        self, place: Place, count: int, seconds: float, evaluations: int, record: bool, is_new: bool
    ) -> Steps:
        """Until `count` are made or the time or evaluations are spent. A replay is not `is_new`."""
        x, probe, rng = place.x, self._probe, self._rng
        probe.dim, probe.file, probe.calls = len(x), self.file, [] if record else None
        rng.bit_generator.state, self._waited = dict(place.stream), 0.0
        instance = self._resumed(place, is_new)
        step = self._step_of(instance)
        began, positions, costs = time.perf_counter(), [], list[int]()
        while len(costs) < count and evaluations > 0:
            if probe.calls is None:
                x = self.take(step, x, probe, rng)
            else:
                x, line = self.traced(lambda: self.take(step, place.x, probe, rng))
                probe.calls.append(Call("return", line, x))
            positions.append(x)
            costs.append(probe.evaluations)
            evaluations -= costs[-1]
            if time.perf_counter() - began > seconds:
                break
        own = time.perf_counter() - began - self._waited
        if is_new:
            self._instances[place.chain] = instance
        after = Place(place.chain, x, rng.bit_generator.state, self._pickled(instance))
        return Steps(np.array(positions), costs, after, own, probe.calls)

    def _step_of(self, instance: object) -> Step:
        """For a whole-chain function, the instance is the draws that are not yet handed out."""
        if not isinstance(instance, list):
            return self.submission.step_of(instance)

        def step(x: Array, probe: Probe, rng: np.random.Generator) -> object:
            if not instance:
                instance.extend(self.whole_chain(x, probe, rng, BLOCK)[::-1].tolist())
            if not instance:
                raise Fault("error", 0, f"sample returned no draws when asked for {BLOCK:,}")
            return instance.pop()

        return step

    def _resumed(self, place: Place, is_new: bool) -> object:
        if place.state is None:
            newest, shared = self._instances[place.chain], (self._probe, self._rng)
            return newest if is_new else deepcopy(newest, {id(each): each for each in shared})
        if not place.state:
            return [] if self.submission.form == "sample" else self.submission.instance()
        return _Reader(io.BytesIO(place.state), (self._probe, self._rng)).load()

    def _pickled(self, instance: object) -> bytes | None:
        with suppress(Exception):  # of whatever kind the student's objects raise
            _Writer(file := io.BytesIO(), (self._probe, self._rng)).dump(instance)
            return file.getvalue() if file.tell() <= _MOST_STATE else None
        return None

    def _ask(self, point: Array, wants_gradient: bool) -> Answer:
        began = time.perf_counter()
        value, gradient = self.ask(point.tobytes(), wants_gradient)
        self._waited += time.perf_counter() - began
        if wants_gradient and gradient is None:
            raise ValueError("this target has no gradient")
        return value, gradient and np.frombuffer(gradient)


class _Writer(pickle.Pickler):
    """An instance may keep the target or the generator, which must not be copied."""

    def __init__(self, file: io.BytesIO, shared: tuple[object, ...]) -> None:
        super().__init__(file)
        self._file, self._places = file, {id(each): at for at, each in enumerate(shared)}

    def persistent_id(self, value: object) -> int | None:
        if self._file.tell() > _MOST_STATE:
            raise OverflowError
        return self._places.get(id(value))


class _Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: tuple[object, ...]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, place: int) -> object:
        return self._shared[place]
