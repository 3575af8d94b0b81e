"""The poster's four claims, each as a test that one seed passes or fails."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.studies.audit import DUEL_BUDGET, POSTER_COST_RATIO, Audit
from sim.studies.contest import Row, target_columns

STRONG_SHARE = 0.5  # of adapted NUTS's ESS, which a strong baseline reaches
_NEARLY_ALWAYS = 0.9
_GRADIENTS = {"exact": "exact gradients", "forward-difference": "forward differences"}


@dataclass(frozen=True, eq=False)
class Claim:
    number: int
    statement: str
    holds: NDArray[np.bool_]  # for each seed
    detail: str
    columns: Row = field(default_factory=dict)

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


def claims(audit: Audit) -> list[Claim]:
    return [_mixing(audit), _speed(audit), _anisotropy(audit), _baseline(audit)]


def claim_rows(audit: Audit) -> list[Row]:
    found = claims(audit)
    extra = dict.fromkeys(name for claim in found for name in claim.columns)
    return [
        {
            "claim": claim.number,
            "statement": claim.statement,
            "seeds": audit.size.seeds,
            "share_holding": claim.share,
            "verdict": claim.verdict,
            **dict(zip(("share_low", "share_high"), claim.interval, strict=True)),
            "detail": claim.detail,
            **(extra | claim.columns),
            "seed": audit.size.seed,
            **target_columns(audit.spec),
        }
        for claim in found
    ]


def _pair(values: Array) -> str:
    texts = (f"{value:,.{int(value < 100)}f}" for value in values)
    return " / ".join(texts).replace("inf", "∞").replace("nan", "–")


def _mixing(audit: Audit) -> Claim:
    mh, hmc = audit.spread["mh"].iact, audit.spread["hmc"].iact
    return Claim(
        1,
        "HMC mixes faster than MH: it has the lower IACT in both parameters.",
        np.all(hmc < mh, axis=1),
        f"The median IACT is {_pair(np.median(hmc, axis=0))} for HMC and "
        f"{_pair(np.median(mh, axis=0))} for MH. Long runs give "
        f"{_pair(audit.long_run['hmc'].iact)} and {_pair(audit.long_run['mh'].iact)}.",
    )


def _speed(audit: Audit) -> Claim:
    def holds(cost_ratio: float) -> NDArray[np.bool_]:
        """ESS/s is 1 / (IACT × seconds a draw)."""
        return np.all(audit.spread["mh"].iact < cost_ratio * audit.spread["hmc"].iact, axis=1)

    columns, parts = {"cost_ratio": POSTER_COST_RATIO}, []
    for gradient, ratio in audit.cost_ratios.items():
        share, suffix = float(holds(ratio).mean()), gradient.replace("-", "_")
        columns |= {f"cost_ratio_{suffix}": ratio, f"share_holding_{suffix}": share}
        parts.append(f"{ratio:.0f} with {_GRADIENTS[gradient]} (holds in {share:.1%})")
    with np.errstate(all="ignore"):
        lead = POSTER_COST_RATIO * audit.long_run["hmc"].iact / audit.long_run["mh"].iact
    return Claim(
        2,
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
        3,
        f"Both samplers mix more slowly in {second} than in {first}.",
        in_mh & in_hmc,
        f"Taken singly, it holds for HMC in {in_hmc.mean():.1%} of seeds and for MH in "
        f"{in_mh.mean():.1%}.",
        {"share_holding_mh": float(in_mh.mean()), "share_holding_hmc": float(in_hmc.mean())},
    )


def _baseline(audit: Audit) -> Claim:
    ratio = float(np.median(np.where(np.isnan(audit.duels), 0.0, audit.duels)))
    return Claim(
        4,
        "Well-tuned MH is a strong baseline: adapted MH reaches at least half the ESS of adapted "
        f"NUTS, on {DUEL_BUDGET:,} evaluations each.",
        audit.duels >= STRONG_SHARE,
        f"In the median seed it reaches {ratio:.2f} times NUTS's. A gradient counts as one "
        "evaluation, which favours NUTS.",
        {"ess_ratio": ratio},
    )
