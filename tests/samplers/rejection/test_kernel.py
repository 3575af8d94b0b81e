"""Rejection sampling: its acceptance, its envelopes, and what happens when they are wrong."""

import numpy as np
import pytest
from scipy import stats

from samplers.core.envelope import Envelope
from samplers.core.records import Event
from samplers.errors import SamplingError
from samplers.rejection import KEPT_PROPOSALS
from tests.support.runs import kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from


def rejection(draws, **settings):
    return sampled(draws, sampler="rejection", chains=1, **settings)


def violations(run):
    return kept_statistic(run, "violation").sum()


@pytest.mark.parametrize(
    ("settings", "acceptance"),
    [
        ({"target": "robot"}, 0.21231),
        ({"target": "normal", "dim": 10}, 1.2**-10),
        ({"target": "normal", "envelope_scale": 3.0}, 1.2**-2 / 3),
    ],
)
def test_a_draw_takes_m_over_z_proposals(settings, acceptance):
    run = rejection(20_000, **settings)
    assert errors_from(kept_statistic(run, "evaluations"), 1 / acceptance) < LIMIT
    assert violations(run) == 0


def test_an_envelope_that_is_too_low_is_counted_and_biases_the_draws():
    run = rejection(20_000, target="normal", envelope_scale=0.3)
    assert violations(run) > 0
    assert errors_from(kept(run, 0) ** 2, 1.0) > LIMIT


def test_a_hopeless_envelope_stops_at_its_budget_and_says_why():
    with pytest.raises(SamplingError, match="1,000,000 proposals in a row"):
        rejection(1, target="normal", dim=10, envelope_sd=100)


def test_a_long_wait_is_recorded_as_its_first_proposals_and_the_accepted_one():
    run = rejection(20, target="normal", envelope_scale=1000)
    longest = int(kept_statistic(run, "evaluations").argmax())
    recording = run.replay(0, longest)
    assert recording.draw["evaluations"] > KEPT_PROPOSALS
    assert recording.of_kind(Event.ACCEPT)["outcome"].tolist() == [False] * 63 + [True]
    assert (recording.path.position[recording.chosen] == run.positions(0, 0, 20)[longest]).all()


@pytest.mark.parametrize("dof", [3.0, np.inf])
def test_an_envelope_is_m_times_a_normalised_density(dof):
    centre, factor = np.array([1.0, -2.0]), np.array([[2.0, 0.0], [0.5, 0.7]])
    envelope = Envelope(centre, factor, dof, 0.4, True, "")
    points = np.random.default_rng(0).normal(0, 3, (20, 2))
    expected = stats.multivariate_t(centre, factor @ factor.T, dof).logpdf(points)
    np.testing.assert_allclose(envelope.log_height(points) - envelope.log_bound, expected)
