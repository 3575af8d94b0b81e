"""What grading catches, how long it takes, and how often it accuses a right sampler."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import print_table, timed
from samplers.function.exams import EXAMS
from sim.grading.grade import FEWEST_CHAINS, grade
from sim.grading.invariance import LIMIT, Tally
from tests.support.students import RETRYING_ONCE, RIGHT, WRONG, written

LOOKS = 1500


def worst_errors(scale: float, length: int, rng: np.random.Generator) -> float:
    """One look at a right random walk on the normal, with the fewest chains that are ever used."""
    x = starts = rng.standard_normal((FEWEST_CHAINS, 2))
    rows, tally = [], Tally(next(iter(EXAMS)))
    for _ in range(length):
        y = x + scale * rng.standard_normal(x.shape)
        accepted = np.log(rng.random(len(x))) < ((x * x).sum(axis=1) - (y * y).sum(axis=1)) / 2
        rows.append(x := np.where(accepted[:, None], y, x))
    tally.add(starts, np.stack(rows, axis=1))
    return tally.bias.errors


def main() -> None:
    rng, rows = np.random.default_rng(0), []
    for scale, length in ((0.01, 40), (0.15, 40), (1.7, 40), (1.7, 2), (30, 40), (100, 5)):
        errors = np.array([worst_errors(scale, length, rng) for _ in range(LOOKS)])
        cells = (f"{(errors > 4).sum()}", f"{(errors > LIMIT).sum()}", f"{errors.max():.1f}")
        rows.append([f"σ = {scale:g}, {length} steps a chain", *cells])
    header = ["Random walk", "Over 4 errors", "False alarms", "Most errors"]
    print_table(f"False alarms in {LOOKS:,} looks", header, rows)

    rows = []
    with TemporaryDirectory() as folder:
        for name, body in (RIGHT | WRONG | {"retrying once": RETRYING_ONCE}).items():
            found, seconds = timed(grade, written(Path(folder), body))
            rows.append([name, found.verdict, found.evidence, f"{seconds:.0f}"])
    print_table("Grades", ["Sampler", "Verdict", "Evidence", "Seconds"], rows)
