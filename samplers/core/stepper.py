"""Drives one chain's kernel from Python: set-up, batches, checkpoints and recordings."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from samplers.core import records
from samplers.core.envelope import Envelope
from samplers.core.mass_adaptation import window_edges
from samplers.core.records import (
    Array,
    Batch,
    Chain,
    Failure,
    Metric,
    Path,
    Record,
    Records,
    Windows,
)
from samplers.errors import InputError, SamplingError
from samplers.recording import Recording
from samplers.registry import SAMPLERS
from samplers.settings import MAX_DENSE_DIM, Tuning

NO_LIMIT = 2**62

_FAILURES = {
    Failure.IMPROPER: "Warm-up stopped: ever longer steps were accepted, so the density appears "
    "to be improper (flat in some direction). Give it tails that fall to zero.",
    Failure.HOPELESS: "Rejection sampling stopped: {spent:,} proposals in a "
    "row were rejected, so the envelope is far too loose. Use fewer dimensions, a tighter "
    "envelope or a Markov sampler.",
}
_NO_EVENTS = np.zeros(0, records.EVENT)
_NO_SCRIPT = np.zeros((0, 0))
_CACHE_LINE = 128  # bytes
# Windows and some containers count a thread's time in ticks that are longer than a batch.
_IS_FINE = len({time.thread_time_ns() for _ in range(20)}) > 3
_thread_clock = time.thread_time if _IS_FINE else time.perf_counter
_scratch = threading.local()


class Model(NamedTuple):
    """What a sampler needs of a target."""

    log_density: Callable[[Array, Array, Array], float]
    log_value: Callable[[Array, Array], float]
    params: Array
    envelope: Envelope | None = None


@dataclass(frozen=True)
class Checkpoint:
    """A chain and its random stream, frozen."""

    chain: Chain
    stream: Any

    @property
    def iteration(self) -> int:
        """The first iteration that can be rerun whole from here."""
        return int(self.chain.state.iteration) + int(self.chain.state.spent > 0)

    @property
    def warmup_bytes(self) -> int:
        """The size of what is copied only while the chain adapts."""
        return sum(part.nbytes for part in (*self.chain.metric, *self.chain.windows))


def new_stream(seed: np.random.SeedSequence | int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(seed))


class Runner:
    """One chain. How its work is cut into batches never changes its draws."""

    def __init__(self, tuning: Tuning, model: Model, chain: Chain, rng: np.random.Generator):
        self.tuning, self.model, self.chain, self.rng = tuning, model, chain, rng
        sampler = SAMPLERS[tuning.sampler]
        self._kernel = import_module(sampler.module).advance
        self._function = model.log_density if sampler.uses_gradient else model.log_value
        self._noise = _zeros(len(chain.position))
        self._states = max(
            2 ** (tuning.max_depth or 0), 1 + (tuning.steps or 0), 1 + records.KEPT_PROPOSALS
        )

    @classmethod
    def at(cls, start: Array, tuning: Tuning, model: Model, rng: np.random.Generator) -> "Runner":
        runner = cls(tuning, model, _new_chain(tuning, model.envelope, len(start)), rng)
        runner.move_to(start)
        return runner

    def move_to(self, position: Array) -> None:
        chain = self.chain
        chain.position[:] = position
        if chain.tuning.uses_gradient:
            value = self.model.log_density(chain.position, self.model.params, chain.gradient)
        else:
            value = self.model.log_value(chain.position, self.model.params)
        if not math.isfinite(value):
            raise InputError("start: the density is zero there; pick a point where it is positive")
        if not np.isfinite(chain.gradient).all():
            raise InputError("start: the gradient is not finite there; pick another point")
        chain.state.log_density = value

    def fill(
        self,
        positions: Array,
        draws: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
        script: Array = _NO_SCRIPT,
    ) -> tuple[int, float]:
        """Draw into the arrays until they are full, `seconds` pass, or the chain has made
        `evaluations` in all. Return the rows filled and the kernel's time."""
        shape = (self._states, len(self._noise))
        if getattr(_scratch, "shape", None) != shape:  # one path a thread, not one a chain
            _scratch.shape, _scratch.path = shape, _new_path(*shape)
        batch = self._batch(positions, draws, script, _NO_EVENTS)
        batch.progress.time_limit, batch.progress.evaluation_limit = seconds, evaluations
        began = _thread_clock()
        self._run(_scratch.path, batch)
        # The kernel's own clock leaves out the call, and the thread's any wait for a processor.
        return int(batch.progress.rows), min(float(batch.progress.seconds), _thread_clock() - began)

    def draw(self, count: int, script: Array = _NO_SCRIPT) -> tuple[Array, Records, float]:
        """The next `count` positions, their statistics, and the kernel's time."""
        positions, draws = np.empty((count, len(self._noise))), np.zeros(count, records.DRAW)
        _, seconds = self.fill(positions, draws, script=script)
        self.raise_if_failed()
        return positions, draws, seconds

    def record(self, script: Array = _NO_SCRIPT) -> Recording:
        """Make one transition with the recorder on."""
        chain, dim = self.chain, len(self._noise)
        path = _new_path(self._states, dim)
        path.position[0], path.log_density[0] = chain.position, chain.state.log_density
        metric = _copied(chain.metric)
        events = np.zeros(5 * self._states, records.EVENT)
        batch = self._batch(np.empty((1, dim)), np.zeros(1, records.DRAW), script, events)
        self._run(path, batch)
        if not batch.progress.rows:
            self.raise_if_failed()
        events = events[: batch.progress.events]
        skips_test = bool(self.tuning.skip_metropolis)
        return Recording(events, path, metric, batch.draws[0], batch.positions[0], skips_test)

    def raise_if_failed(self) -> None:
        if self.chain.state.failure:
            state = self.chain.state
            raise SamplingError(_FAILURES[Failure(state.failure)].format(spent=state.spent))

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._copy_of(self.chain), self.rng.bit_generator.state)

    def resumed(self, checkpoint: Checkpoint) -> "Runner":
        """A separate runner that goes on from `checkpoint`."""
        rng = new_stream(0)
        rng.bit_generator.state = checkpoint.stream
        return Runner(self.tuning, self.model, self._copy_of(checkpoint.chain), rng)

    def _copy_of(self, chain: Chain) -> Chain:
        moving = ["state", "position", "gradient"]
        if chain.state.iteration < chain.tuning.adapt_until:  # afterwards these two never change
            moving += ["metric", "windows"]
        return chain._replace(**{name: _copied(getattr(chain, name)) for name in moving})

    def _batch(self, positions: Array, draws: Records, script: Array, events: Records) -> Batch:
        if len(script) and (len(script) < len(draws) or script.shape[1] != len(self._noise) + 1):
            raise ValueError("a script needs a row of D normals and one uniform for each draw")
        progress = _blank(records.PROGRESS)
        progress.time_limit, progress.evaluation_limit = math.inf, NO_LIMIT
        return Batch(progress, positions, draws, self._noise, script, events)

    def _run(self, path: Path, batch: Batch) -> None:
        self._kernel(self._function, self.model.params, self.chain, path, batch, self.rng)


def _copied(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_copied, value))
    return np.array([value])[0] if isinstance(value, np.record) else value.copy()


def _zeros(*shape: int, dtype: Any = float) -> Any:
    """Zeros on cache lines of their own. Small arrays are otherwise packed together, and two
    threads that write to neighbours slow each other down."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 2 * _CACHE_LINE, np.uint8)
    first = -room.ctypes.data % _CACHE_LINE
    return room[first : first + size].view(dtype).reshape(shape)


def _blank(dtype: np.dtype[Any]) -> Record:
    return _zeros(1, dtype=dtype)[0]


def _new_path(states: int, dim: int) -> Path:
    position, momentum, velocity, gradient, sums = (_zeros(states, dim) for _ in range(5))
    log_density, energy = _zeros(2, states)
    spans = _zeros(states.bit_length(), dtype=records.SPAN)
    return Path(position, momentum, velocity, gradient, sums, log_density, energy, spans)


def _new_chain(tuning: Tuning, envelope: Envelope | None, dim: int) -> Chain:
    uses_gradient = SAMPLERS[tuning.sampler].uses_gradient
    fixed, state = _blank(records.TUNING), _blank(records.STATE)
    fixed.steps, fixed.max_depth = tuning.steps or 0, tuning.max_depth or 0
    fixed.adapt_until = tuning.warmup_draws if tuning.adapts else 0
    fixed.target_acceptance = tuning.target_acceptance or 0.234 + 0.23 / dim
    fixed.jitter, fixed.slice = tuning.adapts, tuning.sampler == "nuts-slice"
    fixed.uses_gradient = uses_gradient
    fixed.skip_metropolis, fixed.euler = bool(tuning.skip_metropolis), bool(tuning.euler)
    state.step_size = tuning.step_size or math.nan
    state.anchor = math.log(10 * state.step_size)
    state.needs_search = tuning.adapts and uses_gradient

    if tuning.metric_in_use == "dense" and dim > MAX_DENSE_DIM:
        raise InputError(f"metric: a dense metric allows at most {MAX_DENSE_DIM} dimensions")
    unit = np.eye(dim) if tuning.metric_in_use == "dense" else np.ones((1, dim))
    metric, centre = Metric(unit, unit.copy()), np.zeros(dim)
    if tuning.envelope_scale is not None:
        assert envelope is not None, "rejection sampling needs an envelope"
        metric, centre = Metric(unit, envelope.factor), envelope.centre
        fixed.envelope_dof = envelope.dof
        fixed.envelope_log_peak = envelope.log_peak + math.log(tuning.envelope_scale)

    learns_metric = tuning.metric_in_use in ("diagonal", "dense")
    edges = np.array(window_edges(tuning.warmup_draws) if learns_metric else [], np.int64)
    history = np.ones((max(len(edges) - 1, 0), dim))
    windows = Windows(edges, np.zeros((2, dim)), np.zeros_like(unit), np.zeros(dim), history)
    return Chain(fixed, state, _zeros(dim), _zeros(dim), centre, metric, windows)
