from tests.support.invariance import assert_biased, assert_invariant, every_metric, every_target

TUNINGS = {"mh": {"sampler": "mh", "step_size": 1.5}}


@every_target
@every_metric
def test_exact_draws_stay_exact(metric, target):
    assert_invariant(target, metric, **TUNINGS["mh"])


def test_skipping_the_test_biases_the_draws():
    assert_biased(**TUNINGS["mh"], skip_metropolis=True)
