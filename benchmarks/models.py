"""How long a user waits for a Stan model: from its file to its table, and from an edit to draws."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import medians, print_table, timed
from sim.models.examples import examples
from sim.run import Run
from sim.spec import RunSpec

MODEL = examples()["Eight schools, non-centred"]
GOAL_SECONDS = 3.0
_FIRST_DRAWS = 100


def command(*arguments: str) -> float:
    line = [sys.executable, "-m", "app", "sample", *arguments]
    root = Path(__file__).parents[1]
    return timed(subprocess.run, line, check=True, capture_output=True, cwd=root)[1]


def edit(number: int) -> float:
    spec = RunSpec.of(model=MODEL)
    source = spec.model
    assert source
    text = source.text.replace("cauchy(0, 5)", f"cauchy(0, {6 + number})")

    def rerun() -> None:
        run = Run(spec.changed(model=source.edited(text)))
        run.advance(run.warmup + _FIRST_DRAWS)

    return timed(rerun)[1]


def main() -> None:
    trials = {
        "`sample --model`, from launch to the table": lambda _: command("--model", str(MODEL)),
        "`sample --target normal`, for comparison": lambda _: command("--target", "normal"),
        f"An edit, to {_FIRST_DRAWS} draws a chain after warm-up, not yet drawn": edit,
    }
    seconds = medians(trials)
    model, toy, _ = seconds.values()
    print_table(
        "Eight schools in Stan, with warm caches",
        ["Wait", "Seconds"],
        ([name, f"{each:.2f}"] for name, each in seconds.items()),
        f"From file to table: **{model:.2f} s** (goal {GOAL_SECONDS:g} s, "
        f"{'met' if model < GOAL_SECONDS else 'MISSED'}), {model / toy:.2f}× `normal`'s.",
    )
