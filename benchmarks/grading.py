"""How often grading accuses a right sampler, and how long a class of 100 takes."""

import csv
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.homework import write_class
from benchmarks.measure import print_table, timed
from samplers.core.records import Array
from samplers.function.examinee import Chains
from sim.grading import sitting
from sim.grading.exam import Exam
from sim.grading.grade import exams_for
from sim.grading.invariance import LongTally, Tally
from sim.progress import Progress
from sim.spec import TargetSpec

TRUTHS, LOOKS, LONG_RUNS = 5, 40, 16  # each case has so many truths, and so many tests of each
_LONG_CHAINS = 48  # what a sampler gets whose step takes 0.1 ms

# A target; then a random walk's width, or minus an independent proposal's, in the target's sds.
CASES = [
    ({"target": "normal"}, (0.02, 1.7, 15, -0.7)),
    ({"target": "funnel"}, (0.3, 2)),
    ({"target": "banana"}, (0.5, -1)),
    ({"target": "eight-schools"}, (0.2,)),
    ({"formula": "0.2*log(x) - x"}, (0.1, 2, -0.8)),
    ({"formula": "-log(1 + x^2) - y^2/2"}, (1.5,)),
]


def walked(exam: Exam, width: float, starts: Array, length: int, rng: np.random.Generator) -> Array:
    """Right Metropolis chains, all at once, as chain × step × coordinate."""
    scales, centre = abs(width) * exam.features.scales, np.median(exam.draws[::100], axis=0)

    def log_weight(x: Array) -> Array:
        return exam.log_values(x) + (width < 0) * (((x - centre) / scales) ** 2).sum(axis=1) / 2

    x, here, rows = starts, log_weight(starts), []
    for _ in range(length):
        y = (x if width > 0 else centre) + scales * rng.standard_normal(x.shape)
        is_accepted = np.log(rng.random(len(x))) < (there := log_weight(y)) - here
        x, here = np.where(is_accepted[:, None], y, x), np.where(is_accepted, there, here)
        rows.append(x)
    return np.stack(rows, axis=1)


def tallied(tally: Tally, starts: Array, chains: Array, kept: slice = slice(None)) -> Tally:
    moves, steps = int(np.diff(chains, axis=1).any(axis=2).sum()), chains[..., 0].size
    tally.add(starts, Chains(chains[:, kept], steps, moves, steps, True, 0.0))
    return tally


def short_look(exam: Exam, width: float, rng: np.random.Generator) -> tuple[float, float]:
    """The worst score and its limit, with the fewest chains in use, where skew tells most."""
    starts = rng.choice(exam.draws, sitting.FEWEST_CHAINS)
    length = int(rng.choice([2, 10, sitting.LONGEST_CHAIN]))
    tally = tallied(Tally(exam), starts, walked(exam, width, starts, length, rng))
    return float(np.abs(tally.scores()).max()), tally.limit(sitting.LOOKS)


def long_run(exam: Exam, width: float, rng: np.random.Generator) -> tuple[bool, bool, bool]:
    """Whether it is suspected; and whether longer chains then leave a doubt, or confirm it."""

    def run(count: int, length: int) -> LongTally:
        starts, tally = sitting.spread_starts(exam, count, rng), LongTally(exam)
        chains = walked(exam, width, starts, length, rng)
        tallied(tally, starts, chains, slice(length // 2, None, length // 500))
        return tally

    first = run(_LONG_CHAINS, sitting.LONG_CHAIN)
    if (suspect := first.suspect(first.limit(1))) is None:
        return False, False, False
    longer = run(sitting.FEWEST_LONG, sitting.LONGER * sitting.LONG_CHAIN)
    has_failed = bool(longer.confirms(first, 1))
    return True, not has_failed and bool(longer.doubt(first, suspect, 1)), has_failed


def false_alarms(seed: int = 1) -> None:
    rng, rows = np.random.default_rng(seed), []
    for settings, widths in CASES:
        spec = TargetSpec.of(**settings)
        exams = [exams_for(spec, Progress(), seed * TRUTHS + n)[0] for n in range(TRUTHS)]
        for width in widths:
            looks = np.array([short_look(it, width, rng) for it in exams for _ in range(LOOKS)])
            runs = np.array([long_run(it, width, rng) for it in exams for _ in range(LONG_RUNS)])
            counts = (looks[:, 0] > 4).sum(), (looks[:, 0] > looks[:, 1]).sum(), *runs.sum(axis=0)
            name = f"{spec.formula or spec.target}, {'walk' if width > 0 else 'independent'}"
            rows.append([f"{name} {abs(width):g}", f"{looks[:, 0].max():.1f}", *map(str, counts)])
    header = ["Sampler", "Most errors", "Over 4", "False alarms"]
    header += ["Long: suspected", "In doubt", "Failed"]
    title = f"Right samplers: {TRUTHS * LOOKS} short tests and {TRUTHS * LONG_RUNS} long, each"
    print_table(title, header, rows)


def a_class() -> None:
    with TemporaryDirectory() as folder:
        wanted, table = write_class(Path(folder)), Path(folder, "grades.csv")
        flags = "--target", "correlated", "--threads", "2", "--csv", table
        command = [
            sys.executable,
            "-m",
            "app",
            "grade",
            folder,
            *flags,
            "--feedback",
            f"{folder}/f",
        ]
        before = sum(os.times()[2:4])
        seconds = timed(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)[1]
        spent = sum(os.times()[2:4]) - before  # which Windows does not tell
        with table.open(encoding="utf-8-sig") as file:
            found = {row["file"]: row["verdict"] for row in csv.DictReader(file)}
    pairs = [(verdict, found[name]) for name, verdict in wanted.items()]
    rows = [[*each, str(pairs.count(each))] for each in sorted(set(pairs))]
    note = f"With feedback, on two cores: {seconds:.0f} s, and {spent:.0f} s of processor time."
    print_table(f"A class of {len(wanted)}", ["Should be", "Is", "Files"], rows, note)


def main() -> None:
    false_alarms()
    a_class()
