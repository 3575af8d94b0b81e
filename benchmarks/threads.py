"""Four chains on two threads against the same four on one."""

from benchmarks.measure import medians, print_table, timed, verdict
from sim.run import sample
from sim.spec import RunSpec

# Each run takes about half a second on one thread.
CASES = {
    "`robot`": (RunSpec.of(target="robot"), 50_000),
    "2-D `normal`": (RunSpec.of(target="normal"), 250_000),
    "100-D `normal`": (RunSpec.of(target="normal", dim=100), 25_000),
}


def seconds_by_threads(spec: RunSpec, draws: int) -> tuple[float, float]:
    one, two = medians(
        {
            "one": lambda _: timed(sample, spec, draws, threads=1)[1],
            "two": lambda _: timed(sample, spec, draws, threads=2)[1],
        },
        repeats=7,
    ).values()
    return float(one), float(two)


def main() -> None:
    times = {name: seconds_by_threads(*case) for name, case in CASES.items()}
    print_table(
        "Four `nuts` chains on two threads",
        ["Target", "Draws a chain", "One thread, s", "Two threads, s", "Gain"],
        (
            [name, f"{CASES[name][1]:,}", f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}×"]
            for name, (one, two) in times.items()
        ),
        verdict("The smallest gain", min(one / two for one, two in times.values()), 1.7),
    )
