"""Drives one chain's compiled kernel from Python: set-up, batches, copies and recordings."""

import copy
import math
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numba
import numpy as np

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, kernel
from samplers.core.records import (
    EVENT,
    NO_LIMIT,
    PROGRESS,
    Array,
    Batch,
    Density,
    Records,
    filled,
    zeros,
)
from samplers.errors import InputError, SamplingError
from samplers.interface import Model, Need, Sampler, Stepper
from samplers.recording import Recording, WhatIf

_NO_EVENTS = np.zeros(0, EVENT)
_ANY_SEED = np.random.SeedSequence(0)
_USUAL_EVENTS = 1024
# Windows and some containers count a thread's time in ticks that are longer than a batch.
_IS_FINE = len({time.thread_time_ns() for _ in range(20)}) > 3
thread_clock = time.thread_time if _IS_FINE else time.perf_counter
_scratch, _compiling = threading.local(), threading.Lock()
_kernels: dict[Callable[..., None], Callable[..., None]] = {}
_spare_generators: dict[type, list[np.random.Generator]] = {}


class KernelStepper(Stepper):
    """A subclass names its kernel, `advance(function, params, chain, path, batch, rng)`, and makes
    two named tuples for it. The chain has at least a `state` with `COUNTS`, and a `position`. The
    path is scratch space for one transition, with at least `Points`' fields."""

    advance: ClassVar[Callable[..., None]]
    failure: ClassVar[str] = ""  # why `state.failed` is set; it may quote {state}

    def __init__(
        self, tuning: Sampler, model: Model, start: Array, rng: np.random.Generator
    ) -> None:
        super().__init__(tuning, model, start, rng)
        self._uses_gradient = Need.GRADIENT in tuning.needs
        function = model.log_density if self._uses_gradient else model.log_value
        self.density = Density(model.params, function)  # a warm-up may change its coordinates
        self.chain = self.new_chain()
        self.move_to(start)
        self._kernel = self._compiled()

    def new_chain(self) -> Any:
        raise NotImplementedError

    def new_path(self) -> Any:
        raise NotImplementedError

    @property
    def fixed_parts(self) -> tuple[str, ...]:
        """The chain's fields that will not change again, which its copies may share."""
        return ()

    @property
    def iteration(self) -> int:
        return int(self.chain.state["iteration"])  # several times quicker than the attribute

    @property
    def unfinished(self) -> int:
        return int(self.chain.state["spent"])

    @property
    def evaluations(self) -> int:
        return int(self.chain.state["evaluations"] + self.chain.state["spent"])

    @property
    def copy_bytes(self) -> int:
        fixed = self.fixed_parts
        return sum(_bytes(part) for name, part in self.chain._asdict().items() if name not in fixed)

    def move_to(self, position: Array) -> None:
        chain, gradient = self.chain, [self.chain.gradient] if self._uses_gradient else []
        chain.position[:] = position
        value = self.density.function(chain.position, self.density.params, *gradient)
        if not math.isfinite(value):
            raise InputError("start: the density is zero there; pick a point where it is positive")
        if not np.isfinite(gradient).all():
            raise InputError("start: the gradient is not finite there; pick another point")
        chain.state.log_density = value

    def fill(
        self,
        positions: Array,
        statistics: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
    ) -> tuple[int, float]:
        shape = (self.tuning, self.dim)
        if getattr(_scratch, "shape", None) != shape:  # one path a thread, not one a chain
            _scratch.shape, _scratch.path = shape, self.new_path()
        batch = self._batch(positions, statistics, self.script[self.iteration :], _NO_EVENTS)
        progress = batch.progress
        progress["time_limit"], progress["evaluation_limit"] = seconds, evaluations
        began = thread_clock()
        self._run(_scratch.path, batch)
        # The kernel's own clock leaves out the call, and the thread's any wait for a processor.
        return int(progress["rows"]), min(float(progress["seconds"]), thread_clock() - began)

    def record(self, what_if: WhatIf | None = None) -> Recording:
        """A transition whose events overflow their room is made again, with enough."""
        script, room = self.script[self.iteration :], _USUAL_EVENTS
        if what_if:
            self.move_to(np.array(what_if.position))
            self.chain.state.step_size = what_if.step_size
            noise = self.chain.metric.whiten(np.array(what_if.velocity))
            script = np.array([[*noise, what_if.uniform]])
        before, stream = self.chain, self.rng.bit_generator.state
        while True:
            self.chain, self.rng.bit_generator.state = self._copy_of(before), stream
            path, events = self.new_path(), np.zeros(room, EVENT)
            path.position[0], path.log_density[0] = before.position, before.state.log_density
            batch = self._batch(*self.room(1), script, events)
            self._run(path, batch)
            if (room := int(batch.progress.events)) <= len(events):
                break
        if not batch.progress.rows:
            self.raise_if_failed()
        chance = batch.noise, float(batch.progress.uniform)
        return Recording(events[:room], path, batch.draws[0], batch.positions[0], before, *chance)

    def raise_if_failed(self) -> None:
        if self.chain.state.failed:
            raise SamplingError(self.failure.format(state=self.chain.state))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.chain, twin.rng = self._copy_of(self.chain), _lent(self.rng, twin)
        return twin

    def _copy_of(self, chain: Any) -> Any:
        moving = (name for name in chain._fields if name not in self.fixed_parts)
        return chain._replace(**{name: _copied(getattr(chain, name)) for name in moving})

    def _batch(self, positions: Array, draws: Records, script: Array, events: Records) -> Batch:
        if len(script) and (len(script) < len(draws) or script.shape[1] != self.dim + 1):
            raise ValueError("a script needs a row of D normals and one uniform for each draw")
        progress = filled(PROGRESS, time_limit=math.inf, evaluation_limit=NO_LIMIT)
        return Batch(progress, positions, draws, zeros(self.dim), script, events)

    def _run(self, path: tuple[object, ...], batch: Batch) -> None:
        self._kernel(self.density.function, self.density.params, self.chain, path, batch, self.rng)

    def _compiled(self) -> Callable[..., None]:
        """A kernel that takes a function finds its cache only if it is given its signature."""
        advance = type(self).advance
        with _compiling:
            if advance not in _kernels:
                function = numba.types.FunctionType(
                    LOG_DENSITY if self._uses_gradient else LOG_VALUE
                )
                batch = self._batch(*self.room(1), self.script, _NO_EVENTS)
                rest = (np.zeros(0), self.chain, self.new_path(), batch, self.rng)
                _kernels[advance] = kernel(numba.void(function, *map(numba.typeof, rest)))(advance)
            return _kernels[advance]


def _lent(rng: np.random.Generator, owner: object) -> np.random.Generator:
    """A copy, for as long as `owner` lives. A kernel keeps no reference counts, and so never lets
    go of a generator: one made for each replay would never be freed."""
    kind = type(rng.bit_generator)
    spare = _spare_generators.setdefault(kind, [])
    try:
        lent = spare.pop()
    except IndexError:
        lent = np.random.Generator(kind(_ANY_SEED))
    lent.bit_generator.state = rng.bit_generator.state
    weakref.finalize(owner, spare.append, lent).atexit = False
    return lent


def _copied(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_copied, value))
    return np.array([value])[0] if isinstance(value, np.record) else value.copy()


def _bytes(value: Any) -> int:
    return sum(map(_bytes, value)) if isinstance(value, tuple) else value.nbytes
