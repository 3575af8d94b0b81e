"""One contestant on one seed, boiled down to what its verdict needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.estimate import ranking_ess
from sim.diagnostics.quantile_check import SHARES
from sim.spec import RunSpec
from sim.studies.budget import Spent, spend
from sim.targets.truth import Truth


@dataclass(frozen=True, eq=False)
class Trial:
    spent: Spent  # its draws are thinned
    length: int  # kept draws, before thinning
    ess: float  # the smallest over each parameter and its centred square; 0 if undefined
    mean_error: float
    quantile_error: float


def run_trial(
    spec: RunSpec, budget: int, pause: Callable[[], None], judged: int, thin_to: int
) -> Trial:
    spent = spend(spec, budget, pause, judged)
    draws = spent.draws
    return Trial(
        replace(spent, draws=thinned(draws, thin_to)),
        len(draws),
        worth(draws),
        *errors(draws, spec.build_target().truth),
    )


def thinned(draws: Array, count: int) -> Array:
    """At most `count` rows, evenly spread."""
    return draws[np.linspace(0, len(draws) - 1, min(count, len(draws))).astype(int)]


def worth(draws: Array) -> float:
    """The ESS that ranks one chain. A chain too short or too still to have one is worth nothing."""
    ess = ranking_ess(draws[None])
    return 0.0 if math.isnan(ess) else ess


def errors(draws: Array, truth: Truth) -> tuple[float, float]:
    """Two root mean squares over parameters: the mean's error in true sds, and the error of the
    shares of draws below the true 5, 25, 50, 75 and 95% quantiles."""
    if not truth.known or not len(draws):
        return math.nan, math.nan
    pairs = list(zip(draws.T, truth.marginals, strict=False))
    means = [(values.mean() - true.mean) / true.sd for values, true in pairs]
    shares = [(values < true.quantile(SHARES)[:, None]).mean(1) - SHARES for values, true in pairs]
    return _root_mean_square(means), _root_mean_square(shares)


def _root_mean_square(values: object) -> float:
    return float(np.sqrt(np.mean(np.square(np.asarray(values)))))
