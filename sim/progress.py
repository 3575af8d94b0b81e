"""How slow work tells its progress, is cancelled, and is shared among the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from samplers import typed
from samplers.errors import Cancelled, InputError

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Progress:
    """Slow work calls `tell` or `check` now and then, from any thread. Once the work is no longer
    wanted, they raise `Cancelled`."""

    def __init__(
        self,
        hear: Callable[[float], None] = lambda share: None,
        threads: int | None = None,
        within: "Progress | None" = None,
    ) -> None:
        """Work that is `within` other work is cancelled with it, and tells it nothing."""
        if threads is not None and (threads := typed.whole(threads, "threads")) < 1:
            raise InputError(f"threads: should be at least 1, not {threads}")
        # More threads than cores would wait on one another inside the timed kernels.
        self.threads = min(threads or cores(), cores())
        self.share, self.cancelled, self._abandoned = 0.0, False, False
        self._hear, self._within = hear, within

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled or self._abandoned:
            raise Cancelled
        if self._within:
            self._within.check()

    def tell(self, share: float) -> None:
        self.share = share
        self._hear(share)
        self.check()

    def each(
        self,
        work: Callable[[Task], Result],
        tasks: Sequence[Task],
        span: tuple[float, float] = (0.0, 1.0),
    ) -> list[Result]:
        """The results in the tasks' order. Progress crosses `span` as they finish."""

        def start(task: Task) -> Result:
            self.check()
            return work(task)

        with ThreadPoolExecutor(self.threads) as pool:
            futures = [pool.submit(start, task) for task in tasks]
            try:
                for done, future in enumerate(as_completed(futures), start=1):
                    future.result()
                    self.tell(span[0] + (span[1] - span[0]) * done / len(tasks))
            except BaseException:  # Ctrl+C too: the other tasks must not run on
                self._abandoned = True
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]
