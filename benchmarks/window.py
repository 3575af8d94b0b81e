"""The window with every panel open: smoothness, frame cost, sampling rate, memory and start-up.

Each measurement is a fresh process, from `benchmarks.probes`. It needs a display, such as
xvfb-run -s "-screen 0 1920x1080x24".
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial

from benchmarks.measure import medians, print_table

_FRAME_MS = 1000 / 60


def probe(name: str, *arguments: object) -> list[float]:
    with tempfile.TemporaryDirectory() as home:  # no remembered layout, and none left behind
        command = [sys.executable, "-m", f"benchmarks.probes.{name}", *map(str, arguments)]
        environment = os.environ | {"XDG_CONFIG_HOME": home, "BEGAN": repr(time.time())}
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def _row(measure: str, figures: str, value: float, goal: float, most: bool = True) -> list[str]:
    is_met = value <= goal if most else value >= goal
    wanted = f"{'≤' if most else '≥'} {goal:g}"
    return [measure, figures, f"**{value:.3g}**", f"{wanted}, {'met' if is_met else 'MISSED'}"]


def main() -> None:
    def runs(name: str, repeats: int, *cases: object) -> list[list[float]]:
        trials = {str(case): partial(lambda case, _: probe(name, case), case) for case in cases}
        return [found.tolist() for found in medians(trials, repeats).values()]

    for package in ("app", "sim", "samplers"):  # as an install does, and as pyqtgraph has been
        compileall.compile_dir(package, quiet=1)
    rows = []
    for chains, (gap, longest, rate, headless) in zip(
        (1, 4), runs("flat_out", 3, 1, 4), strict=True
    ):
        label = f"{chains} chain{'s' * (chains > 1)}"
        rows += [
            _row(
                f"99th-percentile gap in frames, {label}",
                f"{gap:.0f} ms; longest {longest:.0f} ms",
                gap / _FRAME_MS,
                2,
            ),
            _row(
                f"Sampling rate over headless, {label}",
                f"{rate:,.0f} and {headless:,.0f} draws/s",
                rate / headless,
                0.5,
                most=False,
            ),
        ]
    small, large, replay = probe("frame_cost")
    figures = f"{large:.0f} and {small:.0f} ms for all panels"
    rows.append(_row("Frame at 1,000,000 draws over 10,000", figures, large / small, 1.5))
    for draws in (1_000_000, 10_000_000):
        (growth,) = probe("memory", draws)
        figures = f"peak grew {growth / 1e6:.0f} MB"
        rows.append(_row(f"Bytes per draw at {draws:,}", figures, growth / draws, 150))
    (bare, _), (shown, drawn) = runs("start_up", 5, "bare", "leapscope")
    rows += [
        _row(
            "Window shows, over bare pyqtgraph", f"{shown:.2f} and {bare:.2f} s", shown / bare, 1.5
        ),
        _row("Draws appear, over the same", f"{drawn:.2f} s", drawn / bare, 4),
    ]
    note = f"Replaying a random transition of the million takes {replay:.1f} ms (median)."
    print_table("The window", ["Measure", "Figures", "Result", "Goal"], rows, note)
