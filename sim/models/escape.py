"""Ways out of a model that never returns. Compiled code cannot be interrupted, only left behind."""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

GRACE_SECONDS = 2.0
_GLANCE_SECONDS = 0.1  # on Windows, Ctrl+C does not end a wait


class _Awaited(Future[Any]):
    def result(self, timeout: float | None = None) -> Any:
        while timeout is None and not self.done():
            try:
                self.exception(_GLANCE_SECONDS)
            except TimeoutError:
                continue
        return super().result(timeout)


class AbandonableThreads(Executor):
    """Threads that hold up neither an exception in the one that waits, nor the program's end."""

    def __init__(self, threads: int, name: str) -> None:
        self._tasks: SimpleQueue[tuple[_Awaited, Callable[[], Any]] | None] = SimpleQueue()
        self._threads = [
            threading.Thread(target=self._work, name=name, daemon=True) for _ in range(threads)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        self._tasks.put((future := _Awaited(), lambda: work(*arguments, **options)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join(GRACE_SECONDS / 4 / len(self._threads))

    def _work(self) -> None:
        for future, work in iter(self._tasks.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)


def abandonably(work: Callable[[], Any]) -> Any:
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
