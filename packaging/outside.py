"""An installed Leapscope, as a new user has it: on Linux, or on Windows under wine."""

import csv
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

Row = dict[str, str]

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 600  # seconds; a cold cache has kernels to compile
_BEGAN = time.monotonic()
_ON_WINDOWS = ROOT / "packaging" / "on-windows"


def expect(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok at {time.monotonic() - _BEGAN:3.0f} s: {claim}", flush=True)


def read_rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


class Account:
    """It has no settings, no compiled kernels, and nothing of the checkout on any path."""

    def __init__(self, home: Path, program: Path) -> None:
        home.mkdir()
        self.home, self.program = home, program
        screen = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY")}
        self.environment = screen | {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def typed(self, path: Path) -> str:
        """A file's name, as the user would type it."""
        return str(path)

    def in_a_terminal(self) -> list[str | Path]:
        return [self.program]

    def by_double_click(self) -> list[str | Path]:
        return [self.program]

    def run(self, *arguments: str) -> str:
        """What a command prints, which must succeed."""
        done = subprocess.run(
            [*self.in_a_terminal(), *arguments],
            cwd=self.home,
            env=self.environment,
            capture_output=True,
            timeout=PATIENCE,
        )
        said = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode or "Traceback" in said:
            sys.exit(f"{said}\nFAILED: {' '.join(arguments)} ended with {done.returncode}")
        return said

    def logged(self) -> str:
        """The window's unexpected errors. A window must have been open."""
        (log,) = self.home.rglob("leapscope.log")
        return log.read_text("utf-8")

    def kernels(self) -> dict[Path, int]:
        """The compiled kernels, and when each was written."""
        return {path: path.stat().st_mtime_ns for path in self.home.rglob("*.nbc")}


class WindowsAccount(Account):
    def __init__(self, home: Path, program: Path) -> None:
        super().__init__(home, program)
        self.environment["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = self.typed(home / "Local")
        for settings in ROOT.glob(".venv-windows/wine/drive_c/users/*/AppData/Roaming/leapscope"):
            shutil.rmtree(settings)

    def typed(self, path: Path) -> str:
        return f"Z:{path}".replace("/", "\\")

    def in_a_terminal(self) -> list[str | Path]:
        return [_ON_WINDOWS, self.program.with_stem("leapscope-cli")]

    def by_double_click(self) -> list[str | Path]:
        """`start` hands down no console and no streams, as Explorer does not."""
        return [_ON_WINDOWS, "start.exe", "/wait", self.typed(self.program)]
