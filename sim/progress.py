"""Shares a study's tasks among the cores, with progress and a way to stop."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import TypeVar

from samplers.errors import Cancelled, InputError
from sim.cores import cores

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Crew:
    """`progress` hears the share done. `check`, which any thread may call, raises `Cancelled`."""

    progress: Callable[[float], None] = lambda share: None
    check: Callable[[], None] = lambda: None
    threads: int | None = None
    _abandoned: threading.Event = field(default_factory=threading.Event, init=False)

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads: should be at least 1, not {self.threads}")

    def pause(self) -> None:
        """A point at which a task may be stopped."""
        self.check()
        if self._abandoned.is_set():
            raise Cancelled

    def each(
        self,
        work: Callable[[Task], Result],
        tasks: Sequence[Task],
        span: tuple[float, float] = (0.0, 1.0),
    ) -> list[Result]:
        """The results in the tasks' order. Progress crosses `span` as they finish."""

        def start(task: Task) -> Result:
            self.pause()
            return work(task)

        # More threads than cores would wait on one another inside the timed kernels.
        with ThreadPoolExecutor(min(self.threads or cores(), cores())) as pool:
            futures = [pool.submit(start, task) for task in tasks]
            try:
                for done, future in enumerate(as_completed(futures), start=1):
                    future.result()
                    self.progress(span[0] + (span[1] - span[0]) * done / len(tasks))
            except BaseException:  # Ctrl+C too: the other tasks must not run on
                self._abandoned.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]
