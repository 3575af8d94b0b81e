"""Keeps on disk what has been typed and not saved, and offers what an earlier window left there."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from app.panels.dialogs import ask_to_restore
from app.state.editor import Editor, Edits
from app.state.workspace import Workspace
from samplers.errors import InputError
from sim.formats.atomic import write_file


@dataclass(frozen=True)
class Typed:
    edits: Edits | None = None
    formula: str = ""


class Unsaved:
    """A window locks its file for as long as it lives, so that no other takes it for abandoned."""

    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        self._workspace, self._editor, self._kept = workspace, editor, Typed()
        self._path = editor.drafts / f"window-{secrets.token_hex(6)}.json"
        self._lock = _lock(self._path)

    def tick(self) -> None:
        typed = Typed(self._editor.edits, self._workspace.typed_formula)
        if typed != self._kept:
            self._kept = typed
            self._workspace.jobs.submit("export unsaved", lambda _: self._write(typed))

    def close(self) -> None:
        self.tick()
        self._workspace.jobs.finish()
        with suppress(InputError):  # there is nobody left to tell
            self._write(self._kept)
        self._lock.unlock()

    def offer(self, parent: QWidget, restore: Callable[[Typed], None]) -> None:
        """Each abandoned file in turn, until one is restored or put off."""
        for path in sorted(set(self._editor.drafts.glob("window-*.json")) - {self._path}):
            with suppress(OSError, ValueError):  # what cannot be read is left where it is
                if (lock := _lock(path)).tryLock(0):
                    typed = TypeAdapter(Typed).validate_json(path.read_bytes())
                    break
        else:
            return

        def answered(is_wanted: bool | None) -> None:
            with self._workspace.reporting_errors():
                if is_wanted:
                    restore(typed)
                    self._write(typed)
                    self._kept = typed
                if is_wanted is not None:
                    path.unlink(missing_ok=True)
            lock.unlock()
            if is_wanted is False:
                self.offer(parent, restore)

        things = [f"your edits to {typed.edits.file}"] if typed.edits else []
        things += [f"your formula, {typed.formula:.200}"] if typed.formula else []
        ask_to_restore(parent, things, answered)

    def _write(self, typed: Typed) -> None:
        if typed == Typed():
            with suppress(OSError):
                self._path.unlink()
            return
        with suppress(OSError):  # writing then says what is wrong
            self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        write_file(self._path, TypeAdapter(Typed).dump_json(typed))


def _lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only when its process has gone
    return lock
