"""How long a user waits for a Stan model: from its file to its table, and from an edit to draws."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import medians, print_table, timed
from sim.models.examples import examples
from sim.models.stan.syntax import parse
from sim.run import Run
from sim.spec import RunSpec

MODEL = examples()["Eight schools, non-centred"]
GOAL_SECONDS = 3.0
PARSE_GOAL_SECONDS = 0.3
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


def parse_lines(number: int) -> float:
    line = "y[{}] ~ normal(alpha[group[n]] + beta * x[n], sigma);\n"
    return timed(parse, f"model {{\n{''.join(map(line.format, range(number, number + 998)))}}}")[1]


# The first parse of a process, with the tables that an earlier one kept and with new ones.
_FIRST_PARSE = """import time
from sim.models.stan import syntax
if {rebuilds}: syntax.folder = lambda: None
began = time.perf_counter(); syntax.parse(""); print(time.perf_counter() - began)"""


def first_parse(rebuilds: bool) -> float:
    line = [sys.executable, "-c", _FIRST_PARSE.format(rebuilds=rebuilds)]
    return float(subprocess.check_output(line, cwd=Path(__file__).parents[1]))


def main() -> None:
    trials = {
        "`sample --model`, from launch to the table": lambda _: command("--model", str(MODEL)),
        "`sample --target normal`, for comparison": lambda _: command("--target", "normal"),
        f"An edit, to {_FIRST_DRAWS} draws a chain after warm-up, not yet drawn": edit,
        "Parsing a program of 1,000 lines": parse_lines,
        "Loading the parser": lambda _: first_parse(False),
        "Building the parser, which is done once": lambda _: first_parse(True),
    }
    seconds = medians(trials)
    model, toy, _, parsing, loading, building = seconds.values()
    print_table(
        "Eight schools in Stan, with warm caches",
        ["Wait", "Seconds"],
        ([name, f"{each:.2f}"] for name, each in seconds.items()),
        f"From file to table: **{model:.2f} s** (goal {GOAL_SECONDS:g} s, "
        f"{'met' if model < GOAL_SECONDS else 'MISSED'}), {model / toy:.2f}× `normal`'s.",
        f"Parsing: **{parsing:.2f} s** (goal {PARSE_GOAL_SECONDS:g} s, "
        f"{'met' if parsing < PARSE_GOAL_SECONDS else 'MISSED'}). Loading the parser takes "
        f"{loading / building:.2f}× as long as building it.",
    )
