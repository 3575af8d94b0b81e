from functools import cache

import numpy as np
import pytest

from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies.audit import Claim, audit, claims
from sim.studies.settings import AuditSize

SEEDS = 100


@cache
def on_robot():
    return audit(TargetSpec.of(), AuditSize.of(seeds=SEEDS, evaluations=400_000), Progress())


def small(threads=None, **target):
    size = AuditSize.of(seeds=3, evaluations=2000)
    return audit(TargetSpec.of(**target), size, Progress(threads=threads))


def test_the_first_seed_is_the_posters_own():
    spread = on_robot().spread
    assert spread["hmc"].iact[0] == pytest.approx([4.8501, 8.1880], abs=1e-4)
    assert spread["mh"].iact[0] == pytest.approx([39.1451, 75.5150], abs=1e-4)
    assert spread["mh"].acceptance[0] == 272 / 300


@pytest.mark.parametrize(
    ("claim", "column", "share"),
    [
        (1, "share_holding", 0.97),
        (2, "share_holding", 0.97),
        (3, "share_holding", 0.35),
        (3, "share_holding_mh", 0.47),
        (3, "share_holding_hmc", 0.74),
    ],
)
def test_the_shares_match_an_independent_audit_of_a_thousand_seeds(claim, column, share):
    error = np.sqrt(share * (1 - share) * (1 / SEEDS + 1 / 1000))
    found = claims(on_robot())[claim - 1]
    assert ({"share_holding": found.share} | found.columns)[column] == pytest.approx(
        share, abs=3.5 * error
    )


def test_the_long_run_shows_that_300_draws_understate_the_iact_of_mh():
    result = on_robot()
    # An IACT τ from N draws, summed over about 5τ lags, has a relative error of √(20τ / N).
    assert result.long_run["mh"].iact == pytest.approx([139, 125], rel=3 * np.sqrt(20 * 139 / 4e5))
    assert (2 * np.median(result.spread["mh"].iact, axis=0) < result.long_run["mh"].iact).all()


def test_claim_two_is_judged_at_the_posters_cost_ratio_and_at_each_measured_one():
    cheap_hmc = on_robot()._replace(cost_ratios={"exact": 0.01, "forward-difference": 1e4})
    row = claims(cheap_hmc)[1].columns
    assert row["cost_ratio"] == pytest.approx(20.5, abs=0.05)
    assert claims(cheap_hmc)[1].share == claims(on_robot())[1].share
    assert (row["share_holding_exact"], row["share_holding_forward_difference"]) == (0, 1)
    assert list(on_robot().cost_ratios) == ["exact", "forward-difference"]


def test_mh_is_a_strong_baseline_in_two_dimensions_and_not_in_sixty():
    assert claims(on_robot())[3].verdict == "holds"
    assert claims(small(target="normal", dim=60))[3].share == 0


@pytest.mark.parametrize(
    ("holding", "seeds", "verdict"),
    [
        (97, 100, "holds"),
        (74, 100, "holds in most seeds"),
        (47, 100, "undecided"),
        (2, 2, "undecided"),
        (35, 100, "holds in a minority of seeds"),
        (0, 100, "does not hold"),
    ],
)
def test_a_verdict_allows_for_the_number_of_seeds(holding, seeds, verdict):
    assert Claim("", np.arange(seeds) < holding, "", {}).verdict == verdict


def test_the_thread_count_changes_no_draw():
    one, two = small(1), small(2)
    assert np.array_equal(one.duels, two.duels)
    assert np.array_equal(one.spread["hmc"].iact, two.spread["hmc"].iact)


def test_only_the_posters_posterior_counts_as_the_posters():
    assert small(gradient="forward-difference").on_poster_target
    assert not small(temperature=1e6).on_poster_target
    assert not small(target="funnel").on_poster_target
