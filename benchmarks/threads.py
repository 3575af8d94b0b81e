"""Four chains on two threads against the same four on one."""

from functools import partial
from time import process_time

from benchmarks.measure import medians, print_table, timed, verdict
from sim.run import sample
from sim.spec import RunSpec

CASES = {
    "`robot`": (RunSpec.of(target="robot"), 100_000),
    "2-D `normal`": (RunSpec.of(target="normal"), 1_000_000),
    "100-D `normal`": (RunSpec.of(target="normal", dim=100), 100_000),
}


def trial(spec: RunSpec, draws: int, _seed: int) -> tuple[float, float, float]:
    """The gain, and its two causes: idle cores, and cores that slow each other down."""
    began = process_time()
    one = timed(sample, spec, draws, threads=1)[1]
    between = process_time()
    two = timed(sample, spec, draws, threads=2)[1]
    work = process_time() - between
    return one / two, work / two, work / (between - began)


def main() -> None:
    found = medians({name: partial(trial, *case) for name, case in CASES.items()}, repeats=15)
    print_table(
        "Four `nuts` chains on two threads",
        ["Target", "Draws a chain", "Gain", "Cores busy", "Processor time over one thread's"],
        (
            [name, f"{CASES[name][1]:,}", f"{gain:.2f}×", f"{busy:.2f}", f"{work:.2f}×"]
            for name, (gain, busy, work) in found.items()
        ),
        verdict("The smallest gain", min(gain for gain, _, _ in found.values()), 1.7),
    )
