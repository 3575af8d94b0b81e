"""Ways out of a model that never returns. Compiled code cannot be interrupted, only left behind."""

import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

GRACE_SECONDS = 2.0
_GLANCE_SECONDS = 0.1  # on Windows, Ctrl+C does not end a wait

Result = TypeVar("Result")


class _Awaited(Future[Result]):
    def __init__(self, check: Callable[[], None]) -> None:
        super().__init__()
        self._check = check

    def result(self, timeout: float | None = None) -> Result:
        while timeout is None and not self.done() and not wait([self], _GLANCE_SECONDS).done:
            self._check()
        return super().result(timeout)


class AbandonableThreads(Executor):
    """Threads that hold up neither an exception in the one that waits, nor the program's end.
    Whoever waits for a result calls `check` now and then, which may raise to give up on it."""

    def __init__(self, threads: int, name: str, check: Callable[[], None] = lambda: None) -> None:
        self._most, self._name, self._check = threads, name, check
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], object]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._idle = threading.Semaphore(0)

    def submit(
        self, work: Callable[..., Result], /, *arguments: Any, **options: Any
    ) -> Future[Result]:
        future = _Awaited[Result](self._check)
        self._tasks.put((future, lambda: work(*arguments, **options)))
        if not self._idle.acquire(blocking=False) and len(self._threads) < self._most:
            self._threads.append(threading.Thread(target=self._work, name=self._name, daemon=True))
            self._threads[-1].start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.leave(GRACE_SECONDS / 4 if wait else 0)

    def leave(self, seconds: float) -> None:
        """End the threads, and wait that long at most for those that are at work."""
        for _ in self._threads:
            self._tasks.put(None)
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _work(self) -> None:
        for future, work in iter(self._tasks.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)
            del future, work  # which may hold a whole run
            self._idle.release()


def abandonably(work: Callable[[], Result]) -> Result:
    """Do `work` where Ctrl+C need not wait for it."""
    with AbandonableThreads(1, "leapscope-model") as aside:
        return aside.submit(work).result()


def exit_soon(code: int = 0, tidy: Callable[[], None] = lambda: None) -> threading.Timer:
    """End the program after `GRACE_SECONDS`, whatever its threads are doing, unless it has ended
    by then or the timer is cancelled. Nothing is flushed or saved but by `tidy`."""

    def end() -> None:
        try:
            tidy()
        finally:
            os._exit(code)

    timer = threading.Timer(GRACE_SECONDS, end)
    timer.daemon = True
    timer.start()
    return timer


@contextmanager
def signals_always_end(tidy: Callable[[], None]) -> Iterator[None]:
    """Inside, Ctrl+C and its like end the program even if Python never gets to handle them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    endings, timers = {getattr(signal, name, None) for name in names}, []
    reader, writer = socket.socketpair()

    def watch() -> None:
        with reader:
            while number := reader.recv(1):
                if number[0] in endings:
                    timers.append(exit_soon(128 + number[0], tidy))

    writer.setblocking(False)
    watcher = threading.Thread(target=watch, name="leapscope-signals", daemon=True)
    watcher.start()
    before = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        writer.close()
        watcher.join()
        for timer in timers:
            timer.cancel()
