"""Every Markov sampler leaves its target exact, and the test that shows it can fail."""

import pytest

from samplers.registry import SAMPLERS
from tests.support.densities import EXACT, INVERSE_MASSES
from tests.support.invariance import invariance, prepared_runner
from tests.support.planted import VARIANTS, measure_with_bugs
from tests.support.statistics import LIMIT


@pytest.mark.parametrize("target", EXACT)
@pytest.mark.parametrize("metric", INVERSE_MASSES)
@pytest.mark.parametrize("sampler", [name for name in SAMPLERS if name != "rejection"])
def test_exact_draws_stay_exact(sampler, metric, target):
    errors, moved = invariance(prepared_runner(sampler, metric, target), target)
    assert errors < LIMIT
    assert moved > 0.5  # a sampler that stood still would pass too


@pytest.mark.parametrize("sampler", VARIANTS)
@pytest.mark.parametrize("tuning", [{"step_size": 1.1}, {"step_size": 0.3, "max_depth": 2}])
def test_exact_draws_stay_exact_with_divergences_or_the_depth_limit(sampler, tuning):
    errors, moved = invariance(prepared_runner(sampler, "unit", "skewed", **tuning), "skewed")
    assert errors < LIMIT
    assert moved > 0.5


@pytest.mark.parametrize(
    ("sampler", "switch"),
    [
        (name, switch)
        for name, sampler in SAMPLERS.items()
        for switch in ("skip_metropolis", "euler")
        if switch in sampler.defaults
    ],
)
def test_each_break_it_switch_biases_the_draws(sampler, switch):
    errors, _ = invariance(prepared_runner(sampler, "unit", "normal", **{switch: True}), "normal")
    assert errors > 2 * LIMIT


@pytest.fixture(scope="module")
def with_bug(tmp_path_factory):
    return measure_with_bugs(tmp_path_factory.mktemp("planted"))


@pytest.mark.parametrize("sampler", VARIANTS)
@pytest.mark.parametrize("bug", ["shared momentum", "wrong selection", "no subtree check"])
def test_the_invariance_test_catches_a_planted_bug(with_bug, bug, sampler):
    assert with_bug["none"][sampler] < LIMIT < with_bug[bug][sampler]


def test_a_shared_momentum_array_inflates_the_variance_of_a_normal(with_bug):
    assert with_bug["shared momentum"]["variance"] > 1.1


def test_without_the_two_extra_spans_a_tree_misses_whole_orbits(with_bug):
    assert with_bug["none"]["depth"] <= 4
    assert with_bug["one span"]["depth"] >= 7
