"""Populations are exact, meet their reference figures, and the classic mistakes are caught."""

import math

import numpy as np
import pytest

from samplers.core.weights import kish, log_mean, relative, systematic
from samplers.errors import InputError, SamplingError
from samplers.smc import population
from samplers.smc.population import next_step
from sim.report import analyse
from tests.support.densities import EXACT, NAN_PAST_ONE, SPIKED, stepper_on
from tests.support.runs import all_positions, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from

TUNINGS = {"smc": {"sampler": "smc", "particles": 500}}
LOG_AREA = math.log(math.gamma(1.5) * 0.7 * math.sqrt(2 * math.pi))  # of the skewed density


def errors(model=EXACT["skewed"].model, features=None, log_area=LOG_AREA):
    """Over 100 independent populations: of the moments, and of Ẑ / Z."""
    positions, draws, _ = stepper_on(model, **TUNINGS["smc"]).draw(50_000)
    white = np.clip(EXACT["skewed"].whiten(positions), -10, 10).T
    found = features(positions) if features else [*white, *(white**2 - 1)]
    return max(
        errors_from(each, 0) for each in [*found, np.exp(draws["log_weight"] - log_area) - 1]
    )


def test_the_moments_and_the_evidence_are_exact():
    assert errors() < LIMIT


def test_a_density_that_is_zero_in_places_is_exact_too():
    area = math.log(2 * math.pi * 0.84134)
    assert errors(NAN_PAST_ONE, lambda points: [points[:, 0] + 0.2876], area) < LIMIT


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("systematic", lambda weights, *rest: systematic(weights**0, *rest)),  # unweighted
        ("log_mean", lambda logs: log_mean(logs - np.logaddexp.reduce(logs))),  # normalised first
        ("Reference.normal", lambda centre, sds: population.Reference(centre, sds, 0.0)),
    ],
)
@pytest.mark.thorough
def test_each_planted_bug_is_caught(monkeypatch, name, wrong):
    monkeypatch.setattr(f"samplers.smc.population.{name}", wrong)
    assert errors() > LIMIT


@pytest.mark.parametrize(
    ("target", "log_area", "spread"),
    [("normal", math.log(2 * math.pi), 0.045), ("mixture-far", 0, 0.057)],
)
def test_log_z_has_the_reference_spread(target, log_area, spread):
    run = sampled(80_000, sampler="smc", target=target, chains=1)
    each, report = kept_statistic(run, "log_weight")[0, ::2000], analyse(run)
    assert each.std(ddof=1) == pytest.approx(spread, rel=LIMIT / math.sqrt(2 * 39))
    assert report.log_evidence_error == pytest.approx(each.std(ddof=1) / math.sqrt(40), rel=0.05)
    assert abs(report.log_evidence - log_area) < LIMIT * report.log_evidence_error
    if modes := run.truth.modes:
        shares = modes.membership(all_positions(run)[0]).reshape(40, 2000, 3).mean(axis=1)
        assert (abs(shares.mean(0) - modes.weights) < LIMIT * shares.std(0) / math.sqrt(39)).all()
    else:
        assert len(run.replay(0, 0).path.population.stages) == 4


def test_a_step_leaves_half_of_the_particles_that_have_a_density():
    rng = np.random.default_rng(0)
    for scale in (10, 1e6, 1e200):
        potentials = np.r_[-scale * rng.exponential(size=600), [-np.inf] * 400]
        assert kish(relative(next_step(potentials, 1) * potentials)) == pytest.approx(300, rel=1e-4)
    assert next_step(rng.normal(size=100), 0.01) == 0.01


def test_systematic_resampling_gives_each_its_share_to_within_one():
    rng = np.random.default_rng(0)
    for uniform in (0.0, 0.3, 1 - 1e-16):
        weights = rng.random(50) * (rng.random(50) < 0.6)
        copies = np.bincount(systematic(weights, uniform, 200), minlength=50)
        assert (abs(copies - 200 * weights / weights.sum()) < 1 + 1e-9).all()
        assert not copies[weights == 0].any()


def test_what_it_cannot_do_is_refused_with_the_reason():
    with pytest.raises(SamplingError, match="only 0 of 2,000 draws from the reference"):
        stepper_on(SPIKED, sampler="smc").draw(1)
    with pytest.raises(InputError, match="51 dimensions"):
        sampled(1, sampler="smc", target="normal", dim=51)
