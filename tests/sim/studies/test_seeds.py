"""Verdicts on made-up chains, whose faults are known because they are planted."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from sim.diagnostics.estimate import ranking_ess
from sim.diagnostics.policy import judge
from sim.diagnostics.symptoms import measure
from sim.draws import ArrayDraws
from sim.posterior import Posterior
from sim.spec import RunSpec
from sim.studies.seeds import Trial, judge_seeds
from sim.targets.truth import Marginal, Truth

SPEC = RunSpec.of(target="normal", sampler="mh")


def chains(seed=0, seeds=12, length=1500, rho=0.5):
    """Autoregressive chains whose stationary law is exactly the standard normal."""
    noise = np.random.default_rng(seed).standard_normal((seeds, length + 500, 2))
    return lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise, axis=1)[:, 500:]


def verdict(draws, proposals=0, target=None, divergences=(), violations=()):
    trials = []
    for number, chain in enumerate(draws):
        early = np.arange(len(chain)) < 100
        statistics = {"divergent": early & (number in divergences)}
        statistics["violation"] = early & (number in violations)
        own = judge(
            measure(Posterior(ArrayDraws({"x": chain[:, 0], "y": chain[:, 1]}, statistics)))
        )
        ess = np.nan_to_num(ranking_ess(chain[None]))
        trials.append(Trial(own, chain, len(chain), ess, proposals))
    return judge_seeds(trials, target or SPEC.build_target())


def without_truth():
    return replace(SPEC.build_target(), find_truth=lambda _: Truth((), "it was withheld"))


@pytest.mark.parametrize("seeds", [2, 3, 12])
def test_exact_chains_near_the_ess_limit_are_not_disqualified(seeds):
    """Their ESS is about 190, at which a plain R-hat limit of 1.01 often fails by chance."""
    faults = [verdict(chains(seed, seeds, 1300, 0.75)).word for seed in range(15)]
    assert faults == ["sound"] * 15


@pytest.mark.parametrize("spoil", [lambda chain: chain + 3, np.zeros_like], ids=["lost", "stuck"])
def test_one_bad_seed_does_not_disqualify(spoil):
    draws = chains()
    draws[4] = spoil(draws[4])
    assert verdict(draws).is_fit


@pytest.mark.parametrize("spoil", [lambda x: x + 0.1, lambda x: 1.1 * x], ids=["mean", "sd"])
def test_a_small_shared_bias_disqualifies(spoil):
    assert verdict(spoil(chains())).word == "biased"


def test_a_tail_that_most_seeds_miss_is_bias_even_if_a_trapped_few_make_up_its_share():
    draws = np.where(chains() < -1.6, -chains(), chains())
    draws[:2, :450] = -1.7 - np.abs(draws[:2, :450]) / 3
    assert (draws < -1.645).mean() == pytest.approx(0.05, abs=0.002)
    assert verdict(draws).word == "biased"


def test_seeds_in_different_places_are_unconverged_even_with_no_truth():
    draws = chains() + np.resize([-1.0, 1.0], 12)[:, None, None]
    assert "R-hat" in verdict(draws, target=without_truth()).reason
    assert str(verdict(chains(), target=without_truth())) == "sound: the seeds agree; truth unknown"


def test_a_truth_known_for_one_parameter_judges_that_one():
    second = replace(SPEC.build_target(), find_truth=lambda _: Truth((None, Marginal.normal()), ""))
    assert verdict(chains() + np.array([1, 0]), target=second).word == "sound"
    assert verdict(chains() + np.array([0, 1]), target=second).word == "biased"


def test_chains_that_mix_too_slowly_are_unconverged():
    assert verdict(chains(rho=0.97)).word == "unconverged"


@pytest.mark.parametrize("count", [3, 12])
def test_several_still_chains_are_stuck(count):
    draws = chains()
    draws[:count] = 0.5
    assert str(verdict(draws)).startswith(f"stuck: {count} of 12 seeds")


def test_frequent_divergences_disqualify_unless_in_one_seed():
    assert verdict(chains(), divergences=range(6)).word == "divergent"
    rare = verdict(chains(), divergences=[0])
    reason = "1 of 12 seeds went wrong; in one, 100 of 1,500 transitions diverged"
    assert (str(rare), rare.is_fit) == (f"doubtful: {reason}", True)


def test_an_envelope_disqualifies_if_often_violated_or_hopeless():
    assert "above the envelope" in verdict(chains(), 10_000, violations=range(6)).reason
    assert verdict(chains(), 10_000, violations=[0]).is_fit
    assert str(verdict(chains()[:, :0], 10_000)) == "hopeless: it accepted 0 of 120,000 proposals"
