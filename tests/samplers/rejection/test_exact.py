from tests.support.runs import all_positions, sampled
from tests.support.statistics import LIMIT, errors_from_standard_normal

TUNINGS = {"rejection": {"sampler": "rejection"}}


def test_the_draws_are_exact():
    run = sampled(100_000, target="normal", chains=1, **TUNINGS["rejection"])
    assert errors_from_standard_normal(all_positions(run)[0]) < LIMIT
