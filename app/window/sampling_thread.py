"""The thread that samples, in batches of a few milliseconds that release the GIL."""

import math
import threading
from concurrent.futures import Executor
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QThread, Signal

from app.state.workspace import Workspace
from samplers.errors import Cancelled, LeapscopeError
from sim.models.escape import AbandonableThreads
from sim.progress import cores

if TYPE_CHECKING:
    from sim.run import Run

_ROUND_SECONDS = 0.04  # for all the chains that share a core
_LEAST_STRIDE = 256


class SamplingThread(QThread):
    """Keeps a workspace's run as far along as its player wants."""

    sampled = Signal(int, int)  # the run's serial, and the iterations that every chain has made
    failed = Signal(int, object)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._order: tuple[int, Run, int] | None = None
        self._wake, self._answered = threading.Event(), threading.Event()
        self._answered.set()
        self.sampled.connect(self._on_sampled)
        self.failed.connect(self._on_failed)

    def follow(self) -> None:
        """Call at every frame."""
        player = self._workspace.player
        order = (self._workspace.serial, player.run, player.wanted) if player else None
        if order != self._order:
            self._order = order
            self._wake.set()

    def stop(self) -> None:
        self.requestInterruption()
        self._wake.set()
        self.wait()

    def run(self) -> None:
        """The threads of a model that does not return are left behind, for new ones."""
        while not self.isInterruptionRequested():
            with suppress(Cancelled):
                self._sample()

    def _sample(self) -> None:
        told, broken, stride, serial = (0, 0), 0, 0, 0

        def check() -> None:
            if self.isInterruptionRequested() or serial != self._workspace.serial:
                raise Cancelled

        with AbandonableThreads(cores(), "leapscope-chain", check) as pool:
            while not self.isInterruptionRequested():
                self._wake.clear()
                serial, run, until = self._order or (0, None, 0)
                busy = run is not None and run.length < until and serial != broken
                if run is not None and busy:
                    try:
                        stride = _advance(run, until, stride, pool)
                    except Cancelled:
                        raise
                    except Exception as error:  # shown to the user, on the GUI thread
                        broken = serial
                        self.failed.emit(serial, error)
                # At most one signal is unanswered, or the display would fall behind.
                if run is not None and told != (serial, run.length) and self._answered.is_set():
                    told = serial, run.length
                    self._answered.clear()
                    self.sampled.emit(*told)
                elif not busy:
                    self._wake.wait()

    def _on_sampled(self, serial: int, length: int) -> None:
        if self._workspace.player and serial == self._workspace.serial:
            self._workspace.player.available = length
        self._answered.set()
        self._wake.set()

    def _on_failed(self, serial: int, error: Exception) -> None:
        if not isinstance(error, LeapscopeError):
            raise error
        if serial == self._workspace.serial:
            self._workspace.play(False)
            self._workspace.report_error(error)


def _advance(run: "Run", until: int, stride: int, pool: Executor) -> int:
    """One round, and how far it got. A run is as long as its slowest chain, so the others go
    little further than that one did in the last round's `stride`."""
    turns, before = math.ceil(run.chains / cores()), run.length
    until = min(until, before + max(stride * 3 // 2, _LEAST_STRIDE))
    run.advance(until, max(_ROUND_SECONDS / turns, 0.001), pool=pool)
    return run.length - before
