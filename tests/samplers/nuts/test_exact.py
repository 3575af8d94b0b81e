"""Both kinds of NUTS leave their target exact, and the test that shows it can fail."""

import pytest

from tests.support.densities import NORMAL, stepper_on
from tests.support.invariance import (
    assert_biased,
    assert_invariant,
    every_metric,
    every_target,
    invariance,
)
from tests.support.planted import measure_with_bugs
from tests.support.statistics import LIMIT

# Long steps make large energy errors, so that the weights have work to do.
TUNINGS = {name: {"sampler": name, "step_size": 0.5} for name in ("nuts", "nuts-slice")}
SPANS = "dynamics/spans.py"
BUGS = {
    # Both ends of a subtree then show the momentum of its outer end.
    "shared momentum": (
        SPANS,
        "    note(batch, Growth.U_TURN,",
        "    if BUG and left * right > 0:\n"
        "        turned = (products[1] if left > 0 else products[0]) < 0.0\n"
        "    note(batch, Growth.U_TURN,",
    ),
    # The top's rule, min(1, W₂ / W₁), is used inside subtrees too.
    "wrong selection": (SPANS, "new, at_top, rng.random()", "new, at_top or BUG, rng.random()"),
    "no subtree check": (
        "nuts/kernel.py",
        "if turned:\n                return span, StopReason.SUBTREE",
        "if turned and not BUG:\n                return span, StopReason.SUBTREE",
    ),
    # The start's side wins whatever it weighs.
    "always the start's side": (SPANS, "if own >= start_share", "if BUG or own >= start_share"),
    "one span": (SPANS, "or first.left == first.right", "or first.left == first.right or BUG"),
}
both = pytest.mark.parametrize("sampler", TUNINGS)


@every_target
@every_metric
@both
def test_exact_draws_stay_exact(sampler, metric, target):
    assert_invariant(target, metric, **TUNINGS[sampler])


@both
@pytest.mark.parametrize("tuning", [{"step_size": 1.1}, {"step_size": 0.3, "max_depth": 2}])
def test_exact_draws_stay_exact_with_divergences_or_the_depth_limit(sampler, tuning):
    assert_invariant("skewed", sampler=sampler, **tuning)


@every_target
@pytest.mark.parametrize(
    "tuning", [{"step_size": 0.4, "enough_depth": 4}, {"step_size": 0.8, "enough_depth": 2}]
)
def test_exact_draws_stay_exact_when_candidates_keep_to_the_starts_side(target, tuning):
    assert_invariant(target, **tuning)


@both
def test_eulers_method_biases_the_draws(sampler):
    assert_biased(**TUNINGS[sampler], euler=True)


def measure():
    found = {sampler: invariance("skewed", **tuning)[0] for sampler, tuning in TUNINGS.items()}
    found["sided"] = invariance("skewed", enough_depth=4, **TUNINGS["nuts"])[0]
    found["variance"] = stepper_on(NORMAL, **TUNINGS["nuts-slice"]).draw(40_000)[0].var()
    _, draws, _ = stepper_on(NORMAL, step_size=0.42, adapt=False).draw(2000)
    return found | {"depth": int(draws["tree_depth"].max())}


@pytest.fixture(scope="module")
def with_bug(tmp_path_factory):
    return measure_with_bugs(tmp_path_factory.mktemp("planted"), BUGS, measure)


@both
@pytest.mark.parametrize("bug", ["shared momentum", "wrong selection", "no subtree check"])
@pytest.mark.thorough
def test_the_invariance_test_catches_a_planted_bug(with_bug, bug, sampler):
    assert with_bug["none"][sampler] < LIMIT < with_bug[bug][sampler]


def test_it_catches_a_side_that_is_favoured_too_much(with_bug):
    assert with_bug["none"]["sided"] < LIMIT < with_bug["always the start's side"]["sided"]


def test_a_shared_momentum_array_inflates_the_variance_of_a_normal(with_bug):
    assert with_bug["shared momentum"]["variance"] > 1.1


def test_without_the_two_extra_spans_a_tree_misses_whole_orbits(with_bug):
    assert with_bug["none"]["depth"] <= 4
    assert with_bug["one span"]["depth"] >= 7
