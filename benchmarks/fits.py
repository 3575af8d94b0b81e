"""Diagnosing a wide fit, against arviz-stats, and opening a large one. Memory needs Linux."""

import json
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import suppress
from pathlib import Path
from time import process_time

import h5netcdf
import numpy as np
from arviz_stats.base import array_stats

from benchmarks.measure import print_table, verdict
from samplers.errors import Cancelled
from sim.progress import Progress
from sim.report import analyse
from sim.run import Run, sample
from sim.spec import RunSpec
from sim.targets.truth import UNKNOWN

PARAMETERS, DRAWS, CHAINS = 1000, 3650, 4
_COMPARED = 40  # parameters given to arviz-stats, whose time is then scaled up
_GIGABYTE = 10**9


def peak_memory(run: Run) -> int:
    """Tracing is slow, and every parameter costs the same, so it stops after a fifth of them."""
    progress: Progress = Progress(lambda share: progress.cancel() if share > 0.2 else None)
    tracemalloc.start()
    with suppress(Cancelled):
        analyse(run, progress=progress)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def diagnosing() -> None:
    rows, seconds = [], []
    for draws in (DRAWS, 10 * DRAWS):
        run = sample(RunSpec.of(target="normal", dim=PARAMETERS, chains=CHAINS), draws)
        analyse(run, run.warmup + 50)  # the first call imports SciPy
        began = process_time()
        report = analyse(run)
        seconds.append(process_time() - began)
        analyse(run, truth=UNKNOWN)
        alone = process_time() - began - seconds[-1]
        peak = peak_memory(run)
        began, worst = process_time(), 0.0
        for parameter in report.parameters[:_COMPARED]:
            values, ours = run[parameter.name], parameter.estimate
            theirs = [
                array_stats.ess(values, method="bulk"),
                array_stats.ess(values, method="tail", prob=(0.05, 0.95)),
                array_stats.rhat(values),
                array_stats.mcse(values),
            ]
            ratios = np.divide([ours.ess, ours.ess_tail, ours.r_hat, ours.mcse], theirs)
            worst = max(worst, np.abs(ratios - 1).max())
        peer = (process_time() - began) * PARAMETERS / _COMPARED
        cells = (
            f"{seconds[-1]:.1f}",
            f"{alone:.1f}",
            f"{peer:.0f}",
            f"{worst:.0e}",
            f"{peak / 1e6:.0f}",
        )
        rows.append([f"{CHAINS} × {draws:,}", *cells])
    print_table(
        f"Diagnosing {PARAMETERS:,} parameters",
        [
            "Draws",
            "Seconds",
            "With no truth",
            "arviz-stats",
            "Largest relative difference",
            "Extra MB",
        ],
        rows,
        "Seconds are processor time. arviz-stats makes no check against the truth.",
        f"Ten times the draws take {seconds[1] / seconds[0]:.1f} times as long.",
    )


def write_text(path: Path, head: str, block: np.ndarray, size: int) -> list[Path]:
    lines = "".join(",".join(f"{value:.6g}" for value in row) + "\n" for row in block)
    with path.open("w", encoding="utf-8") as file:
        file.write(head + ",".join(f"x.{index + 1}" for index in range(PARAMETERS)) + "\n")
        file.writelines(lines for _ in range(size // len(lines) + 1))
    return [path]


def write_stan(folder: Path) -> list[Path]:
    blocks = np.random.default_rng(0).normal(size=(CHAINS, 100, PARAMETERS + 1))
    head, size = "# stan_version_major = 2\nlp__,", _GIGABYTE // CHAINS
    return [write_text(folder / f"{n}.csv", head, each, size)[0] for n, each in enumerate(blocks)]


def write_table(folder: Path) -> list[Path]:
    """Its chains take turns, so that the rows must be sorted."""
    block = np.random.default_rng(0).normal(size=(100, PARAMETERS + 1))
    block[:, 0] = np.arange(100) % CHAINS
    return write_text(folder / "table.csv", "chain,", block, _GIGABYTE)


def write_netcdf(folder: Path) -> list[Path]:
    sizes = {"chain": CHAINS, "draw": _GIGABYTE // (8 * CHAINS * PARAMETERS), "part": PARAMETERS}
    with h5netcdf.File(folder / "fit.nc", "w") as file:
        posterior = file.create_group("posterior")
        posterior.dimensions = sizes
        variable = posterior.create_variable("x", tuple(sizes), float, chunks=(1, 500, 250))
        for chain in range(CHAINS):
            variable[chain] = np.random.default_rng(chain).random(variable.shape[1:])
    return [folder / "fit.nc"]


def opening() -> None:
    found = {}
    for name, write in {
        "Stan CSV": write_stan,
        "Table": write_table,
        "NetCDF": write_netcdf,
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "benchmarks.probes.open_fit", *write(Path(folder))]
            found[name] = json.loads(subprocess.check_output(command))
    print_table(
        "Opening 1 GB of files",
        ["Format", "Numbers, MB", "Peak memory over that", "Processor seconds"],
        (
            [name, f"{numbers / 1e6:,.0f}", f"{peak / numbers:.2f}×", f"{seconds:.1f}"]
            for name, (numbers, peak, seconds) in found.items()
        ),
        verdict(
            "Twice the numbers over the highest peak",
            min(2 * numbers / peak for numbers, peak, _ in found.values()),
            1,
        ),
    )


def main() -> None:
    diagnosing()
    opening()
