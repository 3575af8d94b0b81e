import math

import numpy as np
import pytest

from sim.spec import TargetSpec
from sim.targets.robots import robot, stepwise

REFERENCE = [
    ((0, 0), -6060248.25534, -1.21204965107, (0.48883064977, 1.79072031731)),
    ((0.1, 0.1), -5069673.5083, -1.02226803499, (0.233985417486, 1.31023721036)),
    ((1, 2), -1535560.33673, -2.39044540068, (-0.773887969212, -1.59622562169)),
    ((-0.5, 0.5), -7386339.60758, -1.68560125485, (3.83290661888, 0.101525190864)),
    ((-2, -2), -847445420.559, -172.822417445, (244.76631254, 157.76174335)),
]


@pytest.fixture(scope="module")
def target():
    return TargetSpec(target="robot").build_target()


@pytest.mark.parametrize(("gains", "reward", "log_density", "slopes"), REFERENCE)
def test_reward_density_and_gradient_match_the_reference(
    target, gains, reward, log_density, slopes
):
    gains, gradient = np.array(gains, float), np.zeros(2)
    assert target.log_density(gains, target.params, gradient) == pytest.approx(log_density, 1e-10)
    assert gradient == pytest.approx(slopes, 1e-10)
    assert target.log_value(gains, target.params) == pytest.approx(log_density, 1e-10)
    assert target.plant.rollout(gains).reward[-1] == pytest.approx(reward, 1e-10)


def test_doubling_equals_the_plain_rollout(target):
    resonant = (2 * math.pi / 5) ** 2
    special = [(0.0, 0.0), (resonant, resonant), (-30.0, 1e-9), (150.0, -5.0)]
    bare, gradient = np.array([1.0, math.inf]), np.zeros(2)  # no tempering and no prior: R itself
    for gains in np.vstack([special, np.random.default_rng(1).normal(1, 3, (40, 2))]):
        plain = stepwise.reward_and_slopes(*gains)
        assert (target.log_density(gains, bare, gradient), *gradient) == pytest.approx(plain, 1e-10)
    assert robot.reward_and_slopes(*gains) == pytest.approx(plain, 1e-10)


def test_truth_matches_the_reference_quadrature(target):
    table = [
        (0.638231, 0.775483, -0.43285, 0.53180, 2.06956, 0.22473),
        (0.858482, 0.737703, -0.18724, 0.76908, 2.20831, 0.10708),
    ]
    for marginal, (mean, sd, *quantiles, negative) in zip(
        target.truth.marginals, table, strict=True
    ):
        assert (marginal.mean, marginal.sd) == pytest.approx((mean, sd), abs=1e-6)
        assert marginal.quantile([0.05, 0.5, 0.95]) == pytest.approx(quantiles, abs=5e-5)
        assert marginal.share_below(0.0) == pytest.approx(negative, abs=1e-5)


def test_the_prior_is_a_provable_envelope_that_accepts_a_fifth(target):
    envelope, draws = target.envelope, np.random.default_rng(2).normal(0, 1.2**0.5, (200_000, 2))
    chances = np.exp(target.log_values(draws) - envelope.log_height(draws))
    assert envelope.provable
    assert chances.max() <= 1
    assert chances.mean() == pytest.approx(0.21231, abs=4 * chances.std() / len(draws) ** 0.5)


def test_the_drawn_links_keep_their_length_or_stretch_toward_the_point(target):
    rollout = target.plant.rollout([[1.0, 2.0], [-1.0, -1.0]])
    beyond = target.plant.out_of_reach(rollout.tool)
    forearm = np.linalg.norm(rollout.tool - rollout.elbow, axis=-1)
    assert beyond.any(axis=1).tolist() == rollout.unstable.tolist() == [False, True]
    assert np.linalg.norm(rollout.elbow, axis=-1) == pytest.approx(180)
    assert forearm[~beyond] == pytest.approx(180)
    assert forearm[beyond] == pytest.approx(np.linalg.norm(rollout.tool[beyond], axis=-1) - 180)


def test_the_posteriors_rollouts_track_badly(target):
    rng = np.random.default_rng(3)
    proposals = rng.normal(0, 1.2**0.5, (10_000, 2))
    chances = np.exp(target.log_values(proposals) - target.log_prior(proposals))
    rollouts = target.plant.rollout(proposals[rng.random(len(chances)) < chances])
    for share, expected in (
        (rollouts.error.max(axis=1) < 78, 0.5),
        (rollouts.unstable, 0.31),
        (target.plant.out_of_reach(rollouts.tool).any(axis=1), 0.13),
    ):
        assert share.mean() == pytest.approx(expected, abs=4 * share.std() / len(share) ** 0.5)
