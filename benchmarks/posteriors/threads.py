"""Two chains on two threads against the same two on one. It needs two idle cores."""

from collections.abc import Sequence
from functools import partial
from statistics import geometric_mean

from benchmarks.measure import medians, print_table, timed, verdict
from benchmarks.posteriors import ours
from benchmarks.posteriors.database import Posterior
from sim.spec import RunSpec
from sim.targets.target import Target


def _trial(spec: RunSpec, target: Target, seed: int) -> tuple[float, float]:
    one, two = (timed(ours.sample, spec.changed(seed=seed), target, threads=n)[1] for n in (1, 2))
    return one, one / two


def main(posteriors: Sequence[Posterior], repeats: int) -> None:
    trials = {it.model: partial(_trial, *ours.load(it, 1, 2)) for it in posteriors}
    found = medians(trials, repeats)
    print_table(
        "Two chains on two threads",
        ["Model", "Seconds on one thread", "Gain"],
        ([f"`{name}`", f"{one:.3f}", f"{gain:.2f}×"] for name, (one, gain) in found.items()),
        verdict("Geometric mean", geometric_mean(gain for _, gain in found.values()), 1.7),
    )
