"""Effective draws per second of several samplers on one target, all scored by the same code."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from benchmarks.measure import REPEATS, medians, print_table, timed
from samplers.core.records import Array
from sim.diagnostics.estimate import ranking_ess
from sim.run import sample
from sim.spec import RunSpec
from sim.targets.target import Target

# From a seed to one chain's kept draws, and the seconds that warm-up and those draws took.
Contestant = Callable[[int], tuple[Array, float]]

WARMUP = 1000
OURS = "Leapscope `nuts`"
_STRAY = 6.0  # standard errors of a mean, beyond which a contestant is sampling something else


def leapscope(spec: RunSpec, draws: int) -> Contestant:
    """Timed from outside, as the peers are: set-up, storage and checkpoints count."""

    def contestant(seed: int) -> tuple[Array, float]:
        seeded = spec.changed(seed=seed, chains=1, warmup=WARMUP)
        run, seconds = timed(sample, seeded, draws, threads=1)
        return run.positions(0, WARMUP, run.length), seconds

    return contestant


def _score(name: str, contestant: Contestant, target: Target, seed: int) -> tuple[float, ...]:
    positions, seconds = contestant(seed)
    ess = ranking_ess(positions[None])
    means, sds = np.array([(exact.mean, exact.sd) for exact in target.truth.marginals]).T
    if (np.abs(positions.mean(axis=0) - means) > _STRAY * sds / np.sqrt(ess)).any():
        raise RuntimeError(f"{name} missed the target's means, so its speed means nothing")
    return ess / seconds, ess / len(positions), 1e6 * seconds / (WARMUP + len(positions))


def hold(contestants: Mapping[str, Contestant], target: Target) -> dict[str, Array]:
    """For each contestant: ESS per second, ESS per draw, and microseconds an iteration."""
    return medians({name: partial(_score, name, one, target) for name, one in contestants.items()})


def print_scores(title: str, scores: Mapping[str, Array], draws: int, *notes: str) -> None:
    ours = scores[OURS][0]
    print_table(
        title,
        ["Sampler", "ESS/s", "ESS per draw", "µs per iteration", "Leapscope's lead"],
        (
            [name, f"{rate:,.0f}", f"{share:.2f}", f"{cost:.2f}", f"{ours / rate:.1f}×"]
            for name, (rate, share, cost) in sorted(scores.items(), key=lambda row: -row[1][0])
        ),
        f"One chain, {WARMUP:,} warm-up iterations and {draws:,} draws; median of {REPEATS} seeds.",
        *notes,
    )
