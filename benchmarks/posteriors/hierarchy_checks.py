"""What the map promises besides speed: healthy defaults, the right answer, and a small cost."""

import tracemalloc
from collections.abc import Sequence
from functools import partial
from statistics import geometric_mean, median
from time import process_time

import numpy as np
from arviz_stats.base import array_stats

from benchmarks.measure import print_table
from benchmarks.posteriors import ours
from benchmarks.posteriors.database import Problem
from benchmarks.posteriors.hierarchies import Hierarchy, meta_analysis
from benchmarks.posteriors.peers import start_clock
from benchmarks.posteriors.score import least_ess
from samplers.core.records import Density
from samplers.dynamics.straightening.probes import Prober
from sim.straightened import fit_straightening, straightened

_TAU, _CHAINS = 3.59771, 4  # the first is its exact mean in eight schools
_LEAST_ESS, _MOST_DIVERGENCES, _REPEATS = 400, 10, 9


def defaults(problems: Sequence[Problem], seed: int) -> None:
    rows = []
    for problem in problems:
        fit = ours.leapscope(problem, seed, _CHAINS)
        ess = least_ess(fit.draws)
        if not (ess > _LEAST_ESS and fit.divergences <= _MOST_DIVERGENCES):
            rows.append([f"`{problem.model}`", f"{ess:,.0f}", str(fit.divergences)])
    passed = f"{len(problems) - len(rows)} of {len(problems)} have an ESS above {_LEAST_ESS}"
    note = f"{passed} and at most {_MOST_DIVERGENCES} divergences. Those above do not."
    print_table("Hierarchies at the default settings", ["Model", "ESS", "Divergences"], rows, note)


def eight_schools(problem: Problem) -> None:
    def row(seed: int) -> list[str]:
        run = ours.sample(*ours.load(problem, seed, _CHAINS))
        error = (run["tau"].mean() - _TAU) / array_stats.mcse(run["tau"], method="mean")
        divergences = run.statistic("divergent", run.warmup, run.length).sum()
        ess = float(array_stats.ess(run["tau"], method="bulk"))
        return [str(seed), f"{error:+.1f}", f"{ess:,.0f}", str(divergences)]

    header = ["Seed", "Error of τ's mean, in standard errors", "Its ESS", "Divergences"]
    print_table("Centred eight schools", header, map(row, range(1, 11)))


def cost_of_the_search(problems: Sequence[Problem]) -> None:
    """Where no map is taken the draws are the same, so all that differs is the search."""
    ratios = {}
    for problem in problems:
        spec, target = ours.load(problem, 0, 1)
        pairs = np.empty((_REPEATS, 2))
        for seed, is_on in np.ndindex(pairs.shape):
            began = start_clock()
            ours.sample(spec.changed(seed=seed, straighten=bool(is_on)), target)
            pairs[seed, is_on] = process_time() - began
        ratios[problem.model] = median(pairs[:, 1] / pairs[:, 0])
    rows = ([f"`{name}`", f"{ratio:.2f}"] for name, ratio in ratios.items())
    note = f"Geometric mean: {geometric_mean(ratios.values()):.3f}."
    print_table("Models that need no map", ["Model", "Time, over that with no search"], rows, note)


def _costs(groups: int) -> list[float]:
    """The time to fit the map, the memory to do so, and the time of a gradient through it."""
    _, target = ours.load(Hierarchy(partial(meta_analysis, groups=groups), True, False), 0, 1)
    points, times = np.random.default_rng(0).normal(0, 0.5, (70, target.dim)), []
    for _ in range(_REPEATS):
        began = process_time()
        made, fitted = fit_straightening(target, points), process_time()
        assert made
        wrapped = straightened(target, made)
        assert wrapped.log_density
        Prober().gradients(Density(wrapped.params, wrapped.log_density), points)
        times.append([fitted - began, process_time() - fitted])
    tracemalloc.start()
    fit_straightening(target, points)
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [*np.min(times, axis=0), memory]


def growth() -> None:
    costs = np.array([_costs(groups) for groups in (50, 500, 5000)])
    rises = zip(("50 to 500", "500 to 5,000"), costs[1:] / costs[:-1], strict=True)
    rows = ([label, *(f"{it:.1f}×" for it in row)] for label, row in rises)
    print_table("Ten times the groups", ["Groups", "The fit", "A gradient", "Memory"], rows)
