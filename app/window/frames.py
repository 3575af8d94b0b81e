"""The window's own timer: it moves the workspace on, and redraws panels within a budget."""

import ctypes
import gc
import sys
from collections.abc import Callable, Iterable
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from app.state.workspace import Workspace
from app.window.docks import Dock
from app.window.sampling_thread import SamplingThread

_FRAME_MS = 16
_PANELS_A_FRAME = 3
_BLUR_INTERVAL = 0.15  # while draws fly by, the processor is better spent on them
_BLUR_SLOWDOWN = 4
_SWEEP_SECONDS = 60


def gil_slice(platform: str) -> float:
    """Seconds that the window may wait for a busy job, each time it needs Python. Windows waits in
    whole milliseconds, rounded down, and a wait of none makes threads spin."""
    return 0.001 if platform == "win32" else 0.0005


def _give_memory_back() -> None:
    """glibc would keep the room of the largest run so far, long after that run has gone."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))


class FrameClock(QObject):
    def __init__(
        self,
        workspace: Workspace,
        docks: Iterable[Dock],
        each_frame: Callable[[], None],
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._window, self._has_shown = window, False
        self._workspace, self._each_frame = workspace, each_frame
        self._redrawn = dict.fromkeys(docks, 0.0)
        self._sampler = SamplingThread(workspace, self)
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._last = self._swept = perf_counter()

    @property
    def is_running(self) -> bool:
        return self._timer.isActive() or self._sampler.isRunning()

    def start(self) -> None:
        # A collection that began on a worker thread could free a plot there, which crashes Qt.
        gc.disable()
        sys.setswitchinterval(gil_slice(sys.platform))
        self._sampler.start()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._sampler.stop()

    def refresh_all(self) -> bool:
        """Redraw every panel in sight now, and say if any changed."""
        self._each_frame()
        changed = [dock.panel.refresh() for dock in self._redrawn if dock.is_seen]
        return any(changed)

    def _tick(self) -> None:
        now, workspace = perf_counter(), self._workspace
        seconds, self._last = now - self._last, now
        workspace.tick(seconds)
        self._sampler.follow()
        self._each_frame()
        if self._has_shown:  # the panels take a moment to load, so the bare window goes up first
            self._redraw(now)
        else:
            self._has_shown = self._window.windowHandle().isExposed()
        self._collect(now)

    def _redraw(self, now: float) -> None:
        """The panel that has waited longest goes first, so a slow frame starves none."""
        player = self._workspace.player
        is_blurred = player is not None and player.blurred
        budget = 1 if is_blurred else _PANELS_A_FRAME
        for dock in sorted(self._redrawn, key=self._redrawn.__getitem__):
            if not dock.is_seen:
                continue
            interval = dock.panel.interval if self._workspace.playing else 0.0
            if is_blurred:
                interval = max(_BLUR_SLOWDOWN * interval, _BLUR_INTERVAL)
            if dock.panel.empty_message:  # which may no longer be true
                interval = min(interval, _BLUR_INTERVAL)
            if now - self._redrawn[dock] >= interval and dock.panel.refresh():
                self._redrawn[dock] = now
                budget -= 1
            if not budget or perf_counter() - now > _FRAME_MS / 1000:
                return

    def _collect(self, now: float) -> None:
        """A full collection takes several frames, so it waits for a pause."""
        young, middle, old = gc.get_count()
        if not self._workspace.playing and now - self._swept > _SWEEP_SECONDS:
            self._swept = now
            if old > 10:
                gc.collect()
            _give_memory_back()
        elif young > 2000:
            gc.collect(1 if middle > 10 else 0)
