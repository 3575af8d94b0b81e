import numpy as np
import pytest

from samplers.errors import InputError
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies import race as racing
from sim.studies.race import Race
from sim.studies.settings import RaceSize

SIZE = RaceSize.of(evaluations=10_000)


@pytest.fixture(autouse=True)
def few_laps(monkeypatch):
    monkeypatch.setattr(racing, "LAPS", 15)


def finished(*tunings, **target):
    race = Race(TargetSpec.of(**target), tunings, SIZE, Progress())
    race.finish(Progress())
    return race


def test_lanes_stay_within_one_transition_of_the_same_budget():
    race = finished({"sampler": "mh"}, {"sampler": "hmc"}, {"sampler": "rejection"})
    spent = np.array([[lane.evaluations for lane in lap] for lap in race.laps])
    assert race.budgets[-1] == 10_000
    assert np.array_equal(spent[:, [0, 2]].T, [race.budgets] * 2)
    assert np.array_equal(spent[:, 1], 20 * np.ceil(race.budgets / 20))
    assert race.laps[0][1].remark == "warming up"


def test_an_exact_lane_closes_on_the_truth_and_broken_ones_are_called_out():
    exact, unadjusted, tight, stuck = finished(
        {"sampler": "rejection"},
        {"sampler": "hmc", "step_size": 1.4, "steps": 1, "skip_metropolis": True},
        {"sampler": "rejection", "envelope_scale": 0.3},
        {"sampler": "hmc", "step_size": 50.0},
        target="normal",
    ).laps[-1]
    assert exact.quantile_error < 3 * 0.5 / np.sqrt(exact.draws) < unadjusted.quantile_error
    assert exact.acceptance == pytest.approx(1 / 1.44, abs=4 * 0.5 / np.sqrt(10_000))
    lanes = exact, unadjusted, tight, stuck
    assert [lane.remark for lane in lanes] == ["", "biased", "envelope violated", "stuck"]
    assert [lane.is_fit for lane in lanes] == [True, False, False, False]


def test_a_divergent_or_broken_lane_cannot_lead():
    lanes = ({"sampler": "hmc", "step_size": 1.5, "steps": 2}, {"sampler": "rejection"})
    assert [lane.is_fit for lane in finished(*lanes, target="banana").laps[-1]] == [False, True]
    broken = {"sampler": "hmc", "steps": 8, "skip_metropolis": True}
    assert not finished(broken, lanes[1], target="normal").laps[-1][0].is_fit


@pytest.mark.parametrize("lanes", [1, 6])
def test_a_race_has_two_to_five_lanes(lanes):
    with pytest.raises(InputError, match="2 to 5"):
        finished(*[{"sampler": "mh"}] * lanes)


def test_a_race_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="allows 20,000"):
        Race(TargetSpec.of(target="normal", dim=1000), [{}, {}], RaceSize.of(), Progress())
