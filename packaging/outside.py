"""Works an installed Leapscope from outside, by its commands and by real key presses on X."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

Found = TypeVar("Found")
Row = dict[str, str]

ROOT = Path(__file__).resolve().parent.parent
_PATIENCE = 600  # seconds; a cold cache has kernels to compile, and the course takes minutes
_DRAWS = 2000
_GAMMA = "2*log(x) - x - y^2/2"
_COIN = """data { int heads; }
parameters { real<lower=0, upper=1> p; }
model { heads ~ binomial(8, p); }"""
_COIN_MEAN = 0.7  # of a beta(7, 3)
_RESTLESS = "import numpy\ndef step(x, target, rng):\n    return x + rng.normal(size=2)\n"
# As printed on the poster, for k_px and k_py: acceptance, IACT and ESS.
_POSTER = {
    "hmc": [(0.973, 4.9, 61.9), (0.973, 8.2, 36.6)],
    "mh": [(0.907, 39.1, 7.7), (0.907, 75.5, 4.0)],
}


def expect(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def read_rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def _xdotool(*arguments: str) -> str:
    done = subprocess.run(["xdotool", *arguments], capture_output=True, timeout=60)
    return done.stdout.decode().strip()


class Account:
    """A new user's: no settings, no compiled kernels, and nothing of the checkout on any path."""

    def __init__(self, home: Path) -> None:
        home.mkdir()
        self.home = home
        screen = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY")}
        self.environment = screen | {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def run(self, *command: str | Path) -> None:
        subprocess.run(
            command,
            cwd=self.home,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            timeout=_PATIENCE,
            check=True,
        )

    def check_poster(self, program: Path) -> None:
        self.run(program, "poster", "--csv", "poster.csv")
        rows = read_rows(self.home / "poster.csv")
        digits = {"acceptance": 3, "iact": 1, "ess": 1}
        for sampler, printed in _POSTER.items():
            own = (row for row in rows if row["sampler"] == sampler)
            found = [tuple(round(float(row[key]), digits[key]) for key in digits) for row in own]
            expect(found == printed, f"poster gives the printed figures for {sampler}: {found}")

    def check_model_and_fit(self, program: Path) -> None:
        """The window opens a Stan model, and then the fit that the command made of it."""
        (self.home / "coin.stan").write_text(_COIN, "utf-8")
        (self.home / "coin.json").write_text('{"heads": 6}', "utf-8")
        self.run(program, "sample", "--model", "coin.stan", "--stan-csv", "fit.csv")
        fit = sorted(map(str, self.home.glob("fit_?.csv")))
        for name, files in (("model", [str(self.home / "coin.stan")]), ("fit", fit)):
            with self.launch(program, self.home / name, *files) as window:
                row = window.exported("p")
            error = (float(row["mean"]) - _COIN_MEAN) / float(row["mcse"])
            expect(abs(error) < 5, f"the window opens a Stan {name}, whose mean is right")

    def check_pages(self, program: Path) -> None:
        """They need templates, a font, and Pillow's WebP."""
        self.run(program, "diagnose", "--target", "banana", "--report", "report.html")
        expect(b"data:image/png" in (self.home / "report.html").read_bytes(), "it writes a report")
        self.run(program, "render", ROOT / "resources/lessons/05-repeats.toml", "--out", "5.html")
        page = (self.home / "5.html").read_bytes()
        parts = (b"data:image/webp", b"data:font/woff", b"<math")
        expect(all(part in page for part in parts), "it writes a lesson as a page")

    def check_netcdf_and_grading(self, program: Path) -> None:
        """These need libraries, and a child process, that nothing else does."""
        import h5netcdf
        import numpy as np

        with h5netcdf.File(self.home / "fit.nc", "w") as file:
            group = file.create_group("posterior")
            group.dimensions = {"chain": 2, "draw": 500}
            group.create_variable("a", ("chain", "draw"), data=np.arange(1000.0).reshape(2, 500))
        self.run(program, "diagnose", "fit.nc", "--csv", "nc.csv", "--figure", "nc.png")
        expect(float(read_rows(self.home / "nc.csv")[0]["mean"]) == 499.5, "it reads NetCDF")
        (self.home / "mine.py").write_text(_RESTLESS, "utf-8")
        self.run(program, "grade", "mine.py", "--csv", "grades.csv")
        (row,) = read_rows(self.home / "grades.csv")
        expect(row["verdict"] == "biased", f"it grades a sampler in a child: {row['evidence']}")

    @contextmanager
    def launch(self, program: Path, folder: Path, *arguments: str) -> Iterator["Window"]:
        """Open the window from a new folder, and afterwards quit as a user does."""
        folder.mkdir()
        environment = self.environment | {"NUMBA_DEBUG_CACHE": "1"}
        with (folder / "log.txt").open("wb") as log:
            process = subprocess.Popen(
                [program, *arguments], cwd=folder, env=environment, stdout=log, stderr=log
            )
        window = Window(process, folder)
        try:
            yield window
            window.press("ctrl+q")
            expect(process.wait(_PATIENCE) == 0, "the window quits cleanly")
            expect(not any("Traceback" in line for line in window.log()), "it reports no error")
        finally:
            process.kill()
            for line in window.log():
                if not line.startswith("[cache]"):
                    print(line, file=sys.stderr)


class Window:
    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self._process, self._folder = process, folder

    def log(self) -> list[str]:
        return (self._folder / "log.txt").read_text("utf-8").splitlines()

    def kernels(self, verb: str) -> set[str]:
        """The files that Numba says it has "saved" after compiling, or has "loaded"."""
        lines = (line for line in self.log() if line.startswith(f"[cache] data {verb}"))
        return {line.partition("/kernels/")[2] for line in lines}

    def _until(self, find: Callable[[], Found | None], what: str) -> Found:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline and self._process.poll() is None:
            if found := find():
                return found
            time.sleep(0.25)
        sys.exit(f"FAILED: waited in vain for {what}; exit status {self._process.poll()}")

    def _await_focus(self, title: str) -> None:
        self._until(lambda: title in _xdotool("getwindowfocus", "getwindowname"), repr(title))

    def press(self, *keys: str) -> None:
        self._await_focus("Leapscope")
        _xdotool("key", *keys)

    def _give_file(self, key: str, dialog: str, path: Path) -> None:
        self.press(key)
        self._await_focus(dialog)
        _xdotool("key", "ctrl+a")
        _xdotool("type", str(path))
        _xdotool("key", "Return")

    def export(self) -> list[Row]:
        """The rows of the newest table. None is written until the run has draws."""
        path = self._folder / f"metrics-{time.monotonic_ns():020}.csv"
        self._give_file("ctrl+e", "Export", path)
        time.sleep(1)
        newest = max(self._folder.glob("metrics-*.csv"), default=None)
        return read_rows(newest) if newest else []

    def exported(self, parameter: str) -> Row:
        """That parameter's row, once there are enough draws of it."""

        def enough() -> list[Row]:
            rows = (row for row in self.export() if row["parameter"] == parameter)
            return [row for row in rows if int(row["draws"]) >= 500]

        return self._until(enough, f"draws of {parameter}")[0]

    def check_sampling(self, target: str) -> list[Row]:
        """Speed the playing run up, and export until the table shows enough of it."""

        def enough() -> list[Row]:
            self.press(*["equal"] * 20)
            rows = [row for row in self.export() if row["target"] == target and row["true_mean"]]
            return [row for row in rows if int(row["draws"]) >= _DRAWS]

        rows = self._until(enough, f"{_DRAWS} draws from {target}")
        errors = [(float(r["mean"]) - float(r["true_mean"])) / float(r["mcse"]) for r in rows]
        is_right = len(rows) == 2 and max(map(abs, errors)) < 5
        expect(is_right, f"the window samples {target}, and exports means within 5 MCSE of truth")
        return rows

    def check_formula(self) -> None:
        """Open a scene whose target is a gamma of shape 3, which has mean 3."""
        scene, run = self._folder / "gamma.leapscope", {"target": "formula", "formula": _GAMMA}
        scene.write_text(json.dumps({"run": run, "position": {"reached": 1000 + _DRAWS}}), "utf-8")
        self._give_file("ctrl+o", "Open", scene)
        x, _ = self.check_sampling("formula")
        expect(abs(float(x["true_mean"]) - 3) < 1e-3, "it compiles and integrates the formula")
