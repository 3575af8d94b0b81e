"""Means and mean squares against posteriordb's references, with R-hat."""

import math
from collections.abc import Sequence

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import ndtri

from benchmarks.measure import print_table
from benchmarks.posteriors import ours
from benchmarks.posteriors.database import Posterior

_FALSE_ALARMS, _RHAT = 0.002, 1.01  # the first is a model's, over all of its moments


def _row(posterior: Posterior, seed: int, draws: int) -> list[str]:
    run = ours.sample(*ours.load(posterior, seed, 4), draws)
    errors, rhats = {}, []
    for name, power, value, error in posterior.reference:
        values = run.values(run.names.index(name), run.warmup, run.length) ** power
        own = float(array_stats.mcse(values, method="mean"))
        errors[name + "²" * (power == 2)] = abs(values.mean() - value) / math.hypot(own, error)
        rhats += [float(array_stats.rhat(values))] * (power == 1)
    worst, limit = max(errors, key=errors.__getitem__), -ndtri(_FALSE_ALARMS / 2 / len(errors))
    faults = ["DISAGREES"] * (not errors[worst] < limit) + ["R-HAT"] * (not np.max(rhats) < _RHAT)
    divergences = run.statistic("divergent", run.warmup, run.length).sum()
    figures = [f"{errors[worst]:.1f}, `{worst}`", f"{limit:.1f}", f"{np.max(rhats):.3f}"]
    return [f"`{posterior.model}`", *figures, str(divergences), ", ".join(faults) or "agrees"]


def main(posteriors: Sequence[Posterior], seed: int, draws: int) -> None:
    print_table(
        "Against the references",
        ["Model", "Worst error", "Limit", "Highest R-hat", "Divergences", "Verdict"],
        (_row(posterior, seed, draws) for posterior in posteriors if posterior.reference),
        f"Four chains of {draws:,} draws. Errors are in standard errors, the reference's included.",
    )
