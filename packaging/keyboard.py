"""Works Leapscope's window by real key presses on X, and reads what it saves."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TypeVar

from outside import PATIENCE, Account, Row, expect, read_rows

Found = TypeVar("Found")

_GLANCE_SECONDS = 0.1
_WRITING_SECONDS = 3  # a file that is not there by then was refused: there are no draws yet


def xdotool(*arguments: str) -> str:
    done = subprocess.run(["xdotool", *arguments], capture_output=True, timeout=60)
    return done.stdout.decode().strip()


@contextmanager
def opened(account: Account, *files: Path) -> Iterator["Window"]:
    """Open the window from an empty folder, and afterwards quit as a user does."""
    folder = account.home / "desk"  # always the same, since file dialogs remember it
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    command = [*account.by_double_click(), *map(account.typed, files)]
    with (folder / "said.txt").open("wb") as said:
        process = subprocess.Popen(
            command, cwd=folder, env=account.environment, stdout=said, stderr=said
        )
    window = Window(process, account, folder)
    try:
        yield window
        window.press("ctrl+q")
        expect(process.wait(PATIENCE) == 0, "the window quits cleanly")
    finally:
        process.kill()
        print(words := (folder / "said.txt").read_text("utf-8"), end="", file=sys.stderr)
    logged = account.logged()
    expect(not logged and "Traceback" not in words, f"it reports no error{logged}")


class Window:
    def __init__(self, process: subprocess.Popen[bytes], account: Account, folder: Path) -> None:
        self._process, self._account, self.folder = process, account, folder
        self._numbers = count()

    def until(self, find: Callable[[], Found | None], what: str) -> Found:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self._process.poll() is None:
            began = time.monotonic()
            if found := find():
                return found
            time.sleep(_GLANCE_SECONDS + time.monotonic() - began)  # asking slows the window
        sys.exit(f"FAILED: waited in vain for {what}; exit status {self._process.poll()}")

    def press(self, *keys: str) -> None:
        self._await_focus("Leapscope")
        xdotool("key", *keys)

    def open(self, path: Path) -> None:
        self._give_file(["ctrl+o"], "Open", path)

    def saved(self, keys: list[str], dialog: str, suffix: str) -> Path:
        """The file that those keys offer to write, which the window may be slow to do."""
        path = self._new(suffix)
        self._give_file(keys, dialog, path)
        self.until(path.exists, path.name)
        return path

    def metrics(self) -> list[Row]:
        """The rows of the newest table. None is written until the run has draws."""
        path, deadline = self._new(".csv"), time.monotonic() + _WRITING_SECONDS
        self._give_file(["ctrl+e"], "Export", path)
        self.until(lambda: path.exists() or time.monotonic() > deadline, path.name)
        newest = max(self.folder.glob("*.csv"), default=None)
        return read_rows(newest) if newest else []

    def _new(self, suffix: str) -> Path:
        return self.folder / f"{next(self._numbers):04}{suffix}"

    def _await_focus(self, title: str) -> None:
        def has_focus() -> bool:
            focused = xdotool("getwindowfocus", "getwindowname")
            if focused == "Openbox":  # under wine, a dialog that closes leaves it with nobody
                xdotool("search", "--onlyvisible", "--name", title, "windowactivate")
            return title in focused

        self.until(has_focus, repr(title))

    def _give_file(self, keys: list[str], dialog: str, path: Path) -> None:
        """The dialog is in the folder that the window was opened from."""
        self.press(*keys)
        self._await_focus(dialog)
        xdotool("key", "Home", "shift+End")
        xdotool("type", path.name)
        xdotool("key", "Return")
