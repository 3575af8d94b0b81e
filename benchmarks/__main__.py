"""Runs the chosen sections, or all of them, and prints their tables as Markdown.

`normal`, `robot` and `walkers` need the peers: pip install -e ".[bench]".
CmdStan joins if CMDSTAN is set.
"""

import argparse
import platform
import warnings
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from sim.progress import cores

# Each is a module here with a `main()`.
SECTIONS = (
    "normal",
    "robot",
    "walkers",
    "threads",
    "poster",
    "models",
    "fits",
    "grading",
    "pages",
    "window",
)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text("utf-8").splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}")
    sections = parser.parse_args().sections or SECTIONS
    if unknown := [name for name in sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")

    warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")  # nutpie imports it
    print(
        f"{processor()}, {cores()} cores, {platform.system()}, "
        f"Python {platform.python_version()}, Numba {version('numba')}.\n"
    )
    for name in sections:
        import_module(f"benchmarks.{name}").main()


if __name__ == "__main__":
    main()
