"""Whether a contestant's draws can be believed, judged over all its seeds together.

A fault must show in more than one seed, and be larger than chance would make it.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.diagnostics.advice import ESS_A_CHAIN, R_HAT_LIMIT
from sim.diagnostics.estimate import bulk_ess, stats
from sim.diagnostics.quantile_check import SHARES, check_quantiles
from sim.diagnostics.series import Series
from sim.spec import RunSpec
from sim.studies.trial import Trial, thinned
from sim.targets.target import Target

_STUCK_SHARE = 0.01  # a chain that moves less often than this is stuck
DIVERGENT_SHARE = 0.01
_R_HAT_CHANCE, _MEDIAN_CHANCE = 1e-4, 2e-3  # of a false alarm
_SKEW = 0.15  # in sds: how far an exact sampler's median share of a tail may lie from the mean


class Verdict(NamedTuple):
    fault: str  # one word, or nothing for a contestant that may win
    reason: str

    def __str__(self) -> str:
        return f"{self.fault or 'sound'}: {self.reason}"


def judge(spec: RunSpec, target: Target, trials: Sequence[Trial]) -> Verdict:
    moving = [trial for trial in trials if trial.ess and _moves(trial)]
    fault = next(_plain_faults(spec, trials, len(trials) - len(moving)), None)
    fault = fault or _shared_fault(target, moving) or _divergence(target, trials)
    ess = float(np.median([trial.ess for trial in trials]))
    if not fault and ess < ESS_A_CHAIN:
        fault = Verdict("unconverged", f"an ESS of {ess:.0f} a seed is too small to trust")
    if fault:
        return fault
    notes = ["agrees with the truth" if target.truth.known else "the seeds agree; truth unknown"]
    counts = {
        "divergence": sum(trial.spent.divergences for trial in trials),
        "envelope violation": sum(trial.spent.violations for trial in trials),
        "stuck seed": len(trials) - len(moving),
    }
    notes += [f"{count:,} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]
    return Verdict("", "; ".join(notes))


def widespread(count: int, seeds: int) -> bool:
    """In a quarter of the seeds, and never in one alone."""
    return count >= max(2, seeds / 4)


def _moves(trial: Trial) -> bool:
    return trial.spent.moves >= _STUCK_SHARE * trial.length


def _plain_faults(spec: RunSpec, trials: Sequence[Trial], stuck: int) -> Iterator[Verdict]:
    seeds, spent = len(trials), [trial.spent for trial in trials]
    if spec.envelope_scale is not None:
        if widespread(sum(each.violations > 0 for each in spent), seeds):
            count = sum(each.violations for each in spent)
            yield Verdict("biased", f"the density rose above the envelope at {count:,} proposals")
        if np.median([trial.length for trial in trials]) < ESS_A_CHAIN:
            draws, tried = sum(t.length for t in trials), sum(each.evaluations for each in spent)
            yield Verdict("hopeless", f"it accepted {draws:,} of {tried:,} proposals")
    if widespread(stuck, seeds):
        yield Verdict("stuck", f"the chain hardly moved in {stuck} of {seeds} seeds")


def _divergence(target: Target, trials: Sequence[Trial]) -> Verdict | None:
    """Frequent divergences mark a region that the paths cannot enter, whether or not the quantiles
    show it yet. But those at the edge of the support are harmless, and the truth can clear them."""
    count = sum(trial.spent.divergences > DIVERGENT_SHARE * trial.length for trial in trials)
    if not widespread(count, len(trials)) or edge_explains_divergences(target):
        return None
    reason = f"over {DIVERGENT_SHARE:.0%} of transitions diverged in {count} of {len(trials)} seeds"
    return Verdict("divergent", reason)


def edge_explains_divergences(target: Target) -> bool:
    low, high = target.sampled_view.T
    shares = np.random.default_rng(0).uniform(-0.1, 1.1, (500, target.dim))
    has_edge = np.isinf(target.log_values(low + (high - low) * shares)).any()
    return bool(has_edge and target.truth.known)


def _shared_fault(target: Target, trials: Sequence[Trial]) -> Verdict | None:
    """Take the seeds as the chains of one run. A fault stands only if it is still there without
    the seed that strayed furthest."""
    length = min(len(trial.spent.draws) for trial in trials)
    chains = np.stack([thinned(trial.spent.draws, length) for trial in trials])
    ess = min(float(np.median([trial.ess for trial in trials])), length)
    for test in (_pooled_bias, _typical_bias, _disagreement):
        for index, values in enumerate(np.moveaxis(chains, -1, 0)):
            fault = test(target, index, values, ess)
            if fault and (len(values) < 3 or test(target, index, _without_stray(values), ess)):
                return fault
    return None


def _without_stray(values: Array) -> Array:
    shares = (values[..., None] < np.quantile(values, SHARES)).mean(axis=1)
    distances = np.abs(shares - np.median(shares, axis=0)) / np.sqrt(SHARES * (1 - SHARES))
    return np.delete(values, distances.max(axis=1).argmax(), axis=0)


def _pooled_bias(target: Target, index: int, values: Array, ess: float) -> Verdict | None:
    if not target.truth.known:
        return None
    quantiles = target.truth.marginals[index].quantile(SHARES)
    check = check_quantiles(Series.of(values), quantiles, bulk_ess(values), target.dim)
    if not check or not check.biased:
        return None
    return _biased(check.shares, check.worst, target.parameters[index])


def _typical_bias(target: Target, index: int, values: Array, ess: float) -> Verdict | None:
    """Most seeds may miss a tail in which a few get trapped. Pooled, that only looks noisy, but
    the median seed is wrong."""
    from scipy.special import ndtri

    if not target.truth.known or ess < ESS_A_CHAIN:
        return None
    shares = (values[..., None] < target.truth.marginals[index].quantile(SHARES)).mean(axis=1)
    typical = np.median(shares, axis=0)
    claimed = np.sqrt(SHARES * (1 - SHARES) * (1 / ess + 1 / values.shape[1]))
    seen = np.median(np.abs(shares - typical), axis=0) / ndtri(0.75)
    scores = np.abs(typical - SHARES) / np.maximum(claimed, seen)
    by_chance = -ndtri(_MEDIAN_CHANCE / (2 * len(SHARES) * target.dim))
    if scores.max() < _SKEW + by_chance * math.sqrt(math.pi / 2 / len(values)):
        return None
    return _biased(typical, int(scores.argmax()), target.parameters[index])


def _biased(shares: Array, worst: int, name: str) -> Verdict:
    reason = f"{shares[worst]:.1%} of {name} lies below its true {SHARES[worst]:.0%} quantile"
    return Verdict("biased", reason)


def _disagreement(target: Target, index: int, values: Array, ess: float) -> Verdict | None:
    """For m half-chains that agree, R̂² − 1 is about (2 / ESS) · χ²(m − 1) / (m − 1)."""
    from scipy.special import chdtri

    if len(values) < 2:
        return None
    freedom = 2 * len(values) - 1
    by_chance = math.sqrt(1 + 2 / ess * chdtri(freedom, _R_HAT_CHANCE) / freedom)
    with np.errstate(all="ignore"):
        r_hat = float(stats().rhat(values / values.std()))
    if not r_hat > max(R_HAT_LIMIT, by_chance):
        return None
    name = target.parameters[index]
    return Verdict("unconverged", f"the seeds disagree: R-hat is {r_hat:.2f} for {name}")
