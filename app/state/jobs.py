"""The one service for slow side work: compiling, grids, diagnostics, replays, studies, exports.

Work runs on other threads. Its result is handed over in `deliver`, on the caller's own thread,
and only if it is still wanted.
"""

from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib import import_module
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from samplers.errors import LeapscopeError
from sim.models.escape import AbandonableThreads
from sim.progress import Progress

Value = TypeVar("Value")
_THREADS = 256  # they start on demand, and a model that never returns keeps those that it has
_STUCK_SECONDS = 1.0  # a cancelled job that is older may be in such a model, and is left behind
_CLOSING_SECONDS = 10.0  # longer than a compilation, which cannot be interrupted


class _Job(NamedTuple):
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[LeapscopeError], None]
    progress: Progress
    submitted: float


class Jobs:
    """Jobs have names. A new one cancels the last of its name, and starts when that has ended."""

    def __init__(self, failed: Callable[[LeapscopeError], None]) -> None:
        self._failed = failed
        self._pool = AbandonableThreads(_THREADS, "leapscope-job")
        self._running: dict[str, tuple[_Job, Future[Any]]] = {}
        self._waiting: dict[str, _Job] = {}
        self._closed = False

    def submit(
        self,
        name: str,
        work: Callable[[Progress], Value],
        done: Callable[[Value], None] = lambda _: None,
        failed: Callable[[LeapscopeError], None] | None = None,
    ) -> Progress:
        self.cancel(name)
        progress = Progress()
        if not self._closed:
            self._waiting[name] = _Job(work, done, failed or self._failed, progress, monotonic())
            self._start(name)
        return progress

    def cancel(self, name: str) -> None:
        self._waiting.pop(name, None)
        if name in self._running:
            self._running[name][0].progress.cancel()

    def busy(self, name: str | None = None) -> bool:
        return name in self._running if name else bool(self._running)

    def deliver(self) -> None:
        """Hand over finished work. An error that is not the product's own is raised here."""
        for name in list(self._running):
            self._deliver(name)

    def wait(self, name: str | None = None, seconds: float | None = None) -> None:
        """Wait for that job, or for all that are running, and deliver what has finished."""
        names = [each for each in self._running if name in (None, each)]
        wait([self._running[each][1] for each in names], seconds)
        for each in names:
            self._deliver(each)

    def finish(self, start: str = "export") -> None:
        """Wait for the jobs whose names start so."""
        wait([future for name, (_, future) in self._running.items() if name.startswith(start)])

    def close(self, finish: str = "export") -> None:
        """Cancel everything but the jobs whose names start with `finish`, and wait for the end."""
        self._closed = True
        for name in list(self._running):
            if not name.startswith(finish):
                self.cancel(name)
        self.finish(finish)
        self._pool.leave(_CLOSING_SECONDS)
        self._running.clear()
        self._waiting.clear()

    def _start(self, name: str) -> None:
        if name in self._waiting and name not in self._running:
            # Panels and jobs both need Numba, whose parts import each other. Two threads that
            # began it at once could deadlock, so this one imports it before any job starts.
            import_module("numba")
            job = self._waiting.pop(name)
            self._running[name] = job, self._pool.submit(job.work, job.progress)

    def _deliver(self, name: str) -> None:
        if name not in self._running:
            return
        job, future = self._running[name]
        is_stuck = job.progress.cancelled and monotonic() - job.submitted > _STUCK_SECONDS
        if not (future.done() or is_stuck):
            return
        del self._running[name]
        self._start(name)
        if job.progress.cancelled:
            return
        error = future.exception()
        if isinstance(error, LeapscopeError):
            job.failed(error)
        else:
            job.done(future.result())
