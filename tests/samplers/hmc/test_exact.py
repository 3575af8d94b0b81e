import pytest

from tests.support.invariance import assert_biased, assert_invariant, every_metric, every_target

# Long steps make large energy errors, so that the test has work to do.
TUNINGS = {"hmc": {"sampler": "hmc", "step_size": 0.7, "steps": 5}}


@every_target
@every_metric
def test_exact_draws_stay_exact(metric, target):
    assert_invariant(target, metric, **TUNINGS["hmc"])


@pytest.mark.parametrize("switch", ["skip_metropolis", "euler"])
def test_each_break_it_switch_biases_the_draws(switch):
    assert_biased(**TUNINGS["hmc"], **{switch: True})
