"""Opening a student's sampler in the window, rerunning it when it is saved, and a starter file."""

import re
from pathlib import Path

from PySide6.QtCore import QTimer

from app.panels.dialogs import ask_to_save
from app.state.editor import file_stamp
from app.window.docked import DockedWindow
from app.window.kinds import Files
from samplers.function.code import Code
from sim.formats.atomic import write_file
from sim.formats.outputs import Kind

_GLANCE_MS = 150


class _Watch(QTimer):
    """It goes on after a fault, so that saving the cure reruns it, until another sampler runs."""

    def __init__(self, window: DockedWindow, path: Path) -> None:
        super().__init__(window, interval=_GLANCE_MS)
        self._workspace, self._path = window.workspace, path.absolute()
        self._serial, self._seen = window.workspace.serial, file_stamp(self._path)
        self._ran, self._is_rerun = self._seen, False
        self.timeout.connect(self._glance)
        self.start()

    def _glance(self) -> None:
        """A change counts once it has stood still."""
        workspace, last, self._seen = self._workspace, self._seen, file_stamp(self._path)
        is_ours = getattr(workspace.spec.code, "file", "") == str(self._path)
        if is_ours or workspace.serial == self._serial:
            if self._is_rerun and self._serial != workspace.serial:
                self._is_rerun = False
                workspace.play()  # a fault had paused the run before
            self._serial = workspace.serial
            if self._seen and self._seen == last != self._ran:
                self._ran, self._is_rerun = self._seen, True
                self._rerun(is_ours)

    def _rerun(self, is_ours: bool) -> None:
        """A slider that was moved stays, unless its default was edited."""
        workspace, spec = self._workspace, self._workspace.spec
        with workspace.reporting_errors():
            code, old = Code.read(self._path), spec.code
            moved = old.values if is_ours else ()
            kept = {name: it for name, it in moved if code.defaults.get(name) == old.defaults[name]}
            warmup = spec.warmup if is_ours else None
            workspace.change(sampler="function", code=code.tuned(**kept), warmup=warmup)


def open_sampler(window: DockedWindow, files: Files) -> None:
    (path,) = files["sampler"]
    for old in window.findChildren(_Watch):
        old.stop()
        old.deleteLater()
    _Watch(window, path)
    window.tutor.close()
    window.workspace.change(sampler=path)
    window.workspace.play()


def write_starter(window: DockedWindow) -> None:
    starter = Code.example("starter").text
    unedited = Kind("an unedited starter", re.escape(starter.encode()) + rb"\Z")
    with window.workspace.reporting_errors():
        if path := ask_to_save(window, "Write a sampler to edit", "my_sampler.py", unedited):
            write_file(path, starter.encode())
            open_sampler(window, {"sampler": [path]})
