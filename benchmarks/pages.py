"""What a report adds to a diagnosis, and the size of each lesson as a page. Not for Windows, which
does not tell a child's processor time."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5netcdf
import numpy as np

from benchmarks.measure import medians, print_table

_SCHOOLS = Path(__file__).parents[1] / "resources" / "models" / "eight_schools.stan"
WIDE, ARRAYS, CHAINS, DRAWS = 10_000, 10, 4, 1000


def cost(*arguments: str | Path) -> float:
    """The processor seconds of a whole command, start-up included."""
    before = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "app", *arguments], check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - before


def write_wide(path: Path) -> None:
    """One chain of one element lies apart, so that there is a finding."""
    rng, shape = np.random.default_rng(0), (CHAINS, DRAWS, WIDE // ARRAYS)
    with h5netcdf.File(path, "w") as file:
        group = file.create_group("posterior")
        group.dimensions = dict(zip(("chain", "draw", "group"), shape, strict=True))
        for number in range(ARRAYS):
            values = rng.normal(rng.normal(size=shape[2]), size=shape).astype("f4")
            values[0, :, 0] += 8 * (number == 0)
            group.create_variable(f"v{number}", tuple(group.dimensions), data=values)


def report_row(name: str, page: Path, repeats: int, *given: str | Path) -> list[str]:
    trials = {
        "without": lambda _: cost("diagnose", *given),
        "with": lambda _: cost("diagnose", *given, "--report", page),
    }
    # With no repeats it is timed once: the first row has already compiled the kernels.
    found = medians(trials, repeats) if repeats else {key: it(0) for key, it in trials.items()}
    alone, whole = found["without"], found["with"]
    figures = f"{alone:.1f}", f"{whole:.1f}", f"{whole / alone:.2f}×"
    return [name, *figures, f"{page.stat().st_size / 1e6:.2f}"]


def reports(folder: Path) -> None:
    page = folder / "report.html"
    cost("sample", "--model", _SCHOOLS, "--metric", "stan", "--stan-csv", folder / "fit.csv")
    write_wide(folder / "wide.nc")
    rows = [
        report_row("Eight schools, a fit", page, 3, *sorted(folder.glob("fit_?.csv"))),
        report_row("Eight schools, sampled and cured", page, 0, _SCHOOLS),
        report_row(f"{WIDE:,} parameters", page, 0, folder / "wide.nc"),
    ]
    header = ["diagnose", "Alone, s", "With --report, s", "Ratio", "MB"]
    print_table(f"Reports on {CHAINS} × {DRAWS:,} draws, in processor time", header, rows)


def course(folder: Path) -> None:
    seconds = cost("render", "course", "--out", folder / "index.html")
    pages = sorted(folder.glob("[0-9]*.html"))
    rows = [[each.stem, f"{each.stat().st_size / 1e6:.1f}"] for each in pages]
    note = f"The whole course takes {seconds:.0f} s of processor time."
    print_table("Lessons as pages", ["Lesson", "MB"], rows, note)


def main() -> None:
    with TemporaryDirectory() as folder:
        reports(Path(folder))
        course(Path(folder))
