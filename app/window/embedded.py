"""The window, opened from a script or a notebook. It leaves the interpreter as it found it."""

import copy
import gc
import locale
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from app.state.cursor import Cursor
from app.state.guide import ENOUGH_DRAWS
from app.state.help_texts import help_text
from app.state.workspace import Workspace
from app.window.display import start_application
from app.window.kinds import sort_files
from app.window.main import MainWindow
from app.window.saved_settings import users_settings
from samplers.errors import InputError
from sim.draws.fit import Fit
from sim.formats.load import load
from sim.models.load import describe, is_model
from sim.run import Run
from sim.spec import RunSpec
from sim.targets.registry import TARGETS

_OTHER_QTS = ("PyQt5", "PyQt6", "PySide2")
_PROBE = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"

Stage = Callable[[MainWindow], object]


def show(*things: object) -> None:
    first = things[0] if len(things) == 1 else None
    stage = _stage(list(first if isinstance(first, list | tuple) else things))
    _check_qt_can_start()
    with _interpreter_kept():
        if QApplication.instance() is None:
            start_application()
        try:
            _until_closed(stage)
        finally:
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            QCoreApplication.processEvents()  # or macOS would leave the window on screen
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # its handler held the window
            gc.collect()  # here, since a plot must not be freed by another thread


def _until_closed(stage: Stage) -> None:
    window, loop = MainWindow(Workspace(), users_settings()), QEventLoop()
    window.closing.connect(loop.quit)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, window.close_now))
    try:
        window.show()
        stage(window)
        window.begin(ENOUGH_DRAWS)
        window.raise_()
        loop.exec()
    finally:
        if window.isVisible():
            window.close_now()
        window.deleteLater()


def _stage(things: list[Any]) -> Stage:
    """What cannot be shown is refused before any window opens."""
    first = things[0] if len(things) == 1 else None
    if not things:
        return lambda window: window.workspace.play()
    if isinstance(first, Run):
        return lambda window: _adopt(window, first)
    if isinstance(first, str) and first in TARGETS and not Path(first).is_file():
        return _starting(RunSpec.of(target=first))
    if all(isinstance(thing, str | os.PathLike) for thing in things):
        paths = [Path(thing).expanduser() for thing in things]
        _, files = sort_files(paths)
        if "fit" not in files:
            return lambda window: window.opening.open(paths)
        model = files.get("model") and describe(files["model"][0], *files.get("data", []))
        things = [*files["fit"], *([model] if model else [])]
    models = [describe(thing) for thing in things if is_model(thing)]
    rest = [thing for thing in things if not is_model(thing)]
    if len(models) > 1 or any(isinstance(thing, Run) for thing in rest):
        raise InputError("show takes one run, one model, or one fit with its model")
    if not rest:
        return _starting(RunSpec.of(model=models[0]))
    fit = rest[0] if len(rest) == 1 and isinstance(rest[0], Fit) else load(*rest)
    return lambda window: window.fits.open(fit, models[0] if models else None)


def _starting(spec: RunSpec) -> Stage:
    def start(window: MainWindow) -> None:
        if spec.model:
            window.use_preset("model")
        window.workspace.play()
        window.workspace.start(spec)

    return start


def _adopt(window: MainWindow, run: Run) -> None:
    """The window replays the caller's run, and adds no draws to it."""
    twin = copy.copy(run)
    twin.limit = max(run.length, 1)
    player = window.workspace.adopt(twin)
    player.available = run.length
    player.go(Cursor(0, twin.limit - 1))
    window.use_preset("diagnose")


def _check_qt_can_start() -> None:
    """Qt ends the process if it cannot, and a notebook's kernel with it."""
    if threading.current_thread() is not threading.main_thread():
        raise InputError("show must be called from the main thread")
    if others := [name for name in _OTHER_QTS if f"{name}.QtCore" in sys.modules]:
        raise InputError(
            f"{others[0]} is loaded, and cannot share a process with Leapscope's Qt. Restart "
            "Python with QT_API=pyside6, or save the draws and open them with `leapscope FILE`"
        )
    running = QCoreApplication.instance()
    if running is not None and not isinstance(running, QApplication):
        raise InputError("this process has a Qt application that cannot show windows")
    if running is None and sys.platform not in ("win32", "darwin"):
        probe = subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, check=False)
        if probe.returncode:
            raise InputError(help_text("no_display.txt").strip())


@contextmanager
def _interpreter_kept() -> Iterator[None]:
    with ExitStack() as undo:
        undo.callback(gc.enable if gc.isenabled() else gc.disable)
        undo.callback(sys.setswitchinterval, sys.getswitchinterval() + 1e-9)  # it rounds down
        undo.callback(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        undo.callback(
            signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT) or signal.SIG_DFL
        )
        if isinstance(host := QApplication.instance(), QApplication):
            undo.callback(host.setQuitOnLastWindowClosed, host.quitOnLastWindowClosed())
            undo.callback(host.setStyleSheet, host.styleSheet())
            undo.callback(host.setPalette, host.palette())
            undo.callback(host.setFont, host.font())
            host.setQuitOnLastWindowClosed(False)
        yield
