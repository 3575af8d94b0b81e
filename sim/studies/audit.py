"""The poster's protocol over many seeds, and its four claims as tests that each passes or fails."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import counted, listed
from sim.diagnostics.autocorrelation import poster_iact
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec, TargetSpec
from sim.studies.budget import judged_draws, on_target, spend
from sim.studies.catalogue import Outcome, Row, target_columns, target_label
from sim.studies.poster import BURN_IN, DRAWS, PRINTED, START, scripts
from sim.studies.settings import AuditSize

POSTER_COST_RATIO = float(PRINTED["hmc"].ms_per_sample) / float(PRINTED["mh"].ms_per_sample)
DUEL_BUDGET = 8000  # what the protocol's HMC run spends: 400 iterations of 20 steps
_TIMED_SEEDS = 50  # enough to time the other kind of gradient
STRONG_SHARE = 0.5  # of adapted NUTS's ESS, which a strong baseline reaches
_NEARLY_ALWAYS = 0.9
_GRADIENTS = {"exact": "exact gradients", "forward-difference": "forward differences"}
_TOPICS = ("1 mixing", "2 speed", "3 anisotropy", "4 baseline")


class Measured(NamedTuple):
    """Of one run or, with one more axis in front, of every seed's."""

    acceptance: Array
    iact: Array  # of the first two parameters, by the poster's estimator; ∞ if it never moved
    seconds: Array  # a draw


class Audit(NamedTuple):
    on_poster_target: bool
    parameters: tuple[str, ...]
    spread: dict[str, Measured]  # for "mh" and "hmc"
    long_run: dict[str, Measured]
    cost_ratios: dict[str, float]  # an HMC draw's time over an MH draw's, by kind of gradient
    duels: Array  # each seed's ESS of adapted MH over that of adapted NUTS, on equal budgets


class Claim(NamedTuple):
    statement: str
    holds: NDArray[np.bool_]  # for each seed
    detail: str
    columns: Row

    @property
    def share(self) -> float:
        return float(self.holds.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        from scipy.stats import binomtest

        test = binomtest(int(self.holds.sum()), len(self.holds))
        low, high = test.proportion_ci(method="wilson")
        return float(low), float(high)

    @property
    def verdict(self) -> str:
        low, high = self.interval
        if low > 0.5:
            return "holds" if self.share >= _NEARLY_ALWAYS else "holds in most seeds"
        if high < 0.5:
            return "holds in a minority of seeds" if self.share else "does not hold"
        return "undecided"


def conduct(target: TargetSpec, size: AuditSize, progress: Progress) -> Outcome:
    result = audit(target, size, progress)
    found, seeds = claims(result), counted(size.seeds, "seed")
    extra = dict.fromkeys(name for claim in found for name in claim.columns)
    elsewhere = " The poster makes its claims for its own posterior only, not for this target."
    return Outcome(
        result,
        caption=f"The poster's protocol over {seeds} on {target_label(target)}",
        header=("Claim", "Test", "Verdict", "Seeds"),
        lines=[
            (topic, f"{claim.statement} {claim.detail}", claim.verdict, f"{claim.share:.1%}")
            for topic, claim in zip(_TOPICS, found, strict=True)
        ],
        labels=3,
        summary=" ".join(_sentences(found)) + ("" if result.on_poster_target else elsewhere),
        rows=[
            {"claim": number, "statement": claim.statement, "seeds": size.seeds}
            | {"share_holding": claim.share, "verdict": claim.verdict}
            | dict(zip(("share_low", "share_high"), claim.interval, strict=True))
            | {"detail": claim.detail, **extra, **claim.columns, "seed": size.seed}
            | target_columns(target)
            for number, claim in enumerate(found, start=1)
        ],
    )


def audit(target: TargetSpec, size: AuditSize, progress: Progress) -> Audit:
    """The seeds count up from `size.seed`, so by default the first is the poster's own."""
    spec, parameters = on_target(target), target.build_target().parameters[:2]
    if len(parameters) < 2:
        raise InputError("target: the poster's claims are about two parameters, and this has one")
    seeds = [(size.seed + offset) % 2**32 for offset in range(size.seeds)]

    def long_run(sampler: str) -> Measured:
        fixed = on_target(spec, sampler=sampler, seed=size.seed)
        return _measure(spend(fixed, size.evaluations, progress, 2))

    spread = _spread(spec, seeds, progress, (0.0, 0.42))
    ratios: dict[str, float] = {spec.gradient or "exact": _cost_ratio(spread)}
    if spec.gradient:
        other = "forward-difference" if spec.gradient == "exact" else "exact"
        timed = _spread(spec.changed(gradient=other), seeds[:_TIMED_SEEDS], progress, (0.42, 0.45))
        ratios[other] = _cost_ratio(timed)
    duels = progress.each(lambda seed: _duel(spec, seed, progress), seeds, (0.45, 0.92))
    long_runs = dict(zip(spread, progress.each(long_run, list(spread), (0.92, 1.0)), strict=True))
    return Audit(_is_posters(spec), parameters, spread, long_runs, ratios, np.array(duels))


def _is_posters(spec: TargetSpec) -> bool:
    return spec.target == "robot" and on_target(spec, gradient="exact") == on_target(TargetSpec())


def _spread(
    spec: RunSpec, seeds: list[int], progress: Progress, span: tuple[float, float]
) -> dict[str, Measured]:
    start = START if _is_posters(spec) else None
    specs = {name: on_target(spec, sampler=name, warmup=BURN_IN, start=start) for name in PRINTED}

    def protocol(seed: int) -> dict[str, Measured]:
        found = {}
        for sampler, script in scripts(seed, spec.build_target().dim).items():
            run = Run(specs[sampler], script=script, kept=[0, 1])
            run.complete(BURN_IN + DRAWS, Progress(within=progress))
            found[sampler] = _measure(run)
        return found

    runs = progress.each(protocol, seeds, span)
    return {
        sampler: Measured(*map(np.array, zip(*(run[sampler] for run in runs), strict=True)))
        for sampler in specs
    }


def _measure(run: Run) -> Measured:
    draws, moved = judged_draws(run), run.statistic("moved", run.warmup, run.length)
    seconds = run.seconds(0, run.length)[0] / len(draws)
    return Measured(moved.mean(), _iact(draws.T), np.array(seconds))


def _iact(rows: Array) -> Array:
    return np.nan_to_num(poster_iact(rows), nan=math.inf)


def _cost_ratio(spread: dict[str, Measured]) -> float:
    """Interruptions only add time, and more often to the longer run, so the quick runs are used."""
    return float(np.quantile(spread["hmc"].seconds, 0.1) / np.quantile(spread["mh"].seconds, 0.1))


def _duel(spec: RunSpec, seed: int, progress: Progress) -> float:
    """Each side's ESS is its smallest over the parameters and their centred squares."""
    sizes = []
    for sampler in ("mh", "nuts"):
        tuned = on_target(spec, sampler=sampler, adapt=True, seed=seed)
        values = judged_draws(spend(tuned, DUEL_BUDGET, progress, 2)).T
        squares = (values - values.mean(axis=1, keepdims=True)) ** 2
        sizes.append(values.shape[1] / _iact(np.vstack([values, squares])).max())
    with np.errstate(all="ignore"):
        return float(sizes[0] / sizes[1])


def claims(audit: Audit) -> list[Claim]:
    return [_mixing(audit), _speed(audit), _anisotropy(audit), _baseline(audit)]


def _pair(values: Array) -> str:
    texts = (f"{value:,.{int(value < 100)}f}" for value in values)
    return " / ".join(texts).replace("inf", "∞").replace("nan", "–")


def _mixing(audit: Audit) -> Claim:
    mh, hmc = audit.spread["mh"].iact, audit.spread["hmc"].iact
    return Claim(
        "HMC mixes faster than MH: it has the lower IACT in both parameters.",
        np.all(hmc < mh, axis=1),
        f"The median IACT is {_pair(np.median(hmc, axis=0))} for HMC and "
        f"{_pair(np.median(mh, axis=0))} for MH. Long runs give "
        f"{_pair(audit.long_run['hmc'].iact)} and {_pair(audit.long_run['mh'].iact)}.",
        {},
    )


def _speed(audit: Audit) -> Claim:
    def holds(cost_ratio: float) -> NDArray[np.bool_]:
        """ESS/s is 1 / (IACT × seconds a draw)."""
        return np.all(audit.spread["mh"].iact < cost_ratio * audit.spread["hmc"].iact, axis=1)

    columns, parts = {"cost_ratio": POSTER_COST_RATIO}, []
    for gradient, ratio in sorted(audit.cost_ratios.items()):
        share, suffix = float(holds(ratio).mean()), gradient.replace("-", "_")
        columns |= {f"cost_ratio_{suffix}": ratio, f"share_holding_{suffix}": share}
        parts.append(f"{ratio:.0f} with {_GRADIENTS[gradient]} (holds in {share:.1%})")
    with np.errstate(all="ignore"):
        lead = POSTER_COST_RATIO * audit.long_run["hmc"].iact / audit.long_run["mh"].iact
    return Claim(
        "MH has the higher ESS/s in both parameters, when an HMC draw costs "
        f"{POSTER_COST_RATIO:.1f} MH draws, as on the poster.",
        holds(POSTER_COST_RATIO),
        f"In the long runs it has {_pair(lead)} times HMC's. "
        f"The cost ratio measured here is {' and '.join(parts)}.",
        columns,
    )


def _anisotropy(audit: Audit) -> Claim:
    mh, hmc = (audit.spread[name].iact for name in ("mh", "hmc"))
    in_mh, in_hmc = mh[:, 1] > mh[:, 0], hmc[:, 1] > hmc[:, 0]
    first, second = audit.parameters
    return Claim(
        f"Both samplers mix more slowly in {second} than in {first}.",
        in_mh & in_hmc,
        f"Taken singly, it holds for HMC in {in_hmc.mean():.1%} of seeds and for MH in "
        f"{in_mh.mean():.1%}.",
        {"share_holding_mh": float(in_mh.mean()), "share_holding_hmc": float(in_hmc.mean())},
    )


def _baseline(audit: Audit) -> Claim:
    ratio = float(np.median(np.where(np.isnan(audit.duels), 0.0, audit.duels)))
    return Claim(
        "Well-tuned MH is a strong baseline: adapted MH reaches at least half the ESS of adapted "
        f"NUTS, on {DUEL_BUDGET:,} evaluations each.",
        audit.duels >= STRONG_SHARE,
        f"In the median seed it reaches {ratio:.2f} times NUTS's. A gradient counts as one "
        "evaluation, which favours NUTS.",
        {"ess_ratio": ratio},
    )


def _sentences(found: list[Claim]) -> Iterator[str]:
    numbered = {str(number): claim for number, claim in enumerate(found, start=1)}
    holding = {key: f"{it.share:.1%}" for key, it in numbered.items() if it.verdict == "holds"}
    if numbers := listed([*holding]):
        subject = "Claims {} replicate" if len(holding) > 1 else "Claim {} replicates"
        yield f"{subject.format(numbers)}, in {listed([*holding.values()])} of seeds."
    for number, claim in numbered.items():
        if number not in holding:
            interval = "95% interval {:.0%} to {:.0%}".format(*claim.interval)
            yield f"Claim {number} holds in {claim.share:.1%} of seeds ({interval})."
