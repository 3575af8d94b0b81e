"""What a few long chains can and cannot prove."""

import numpy as np
import pytest

from samplers.function.examinee import Chains
from sim.grading.invariance import LongTally
from sim.grading.standard import standard_exams


@pytest.mark.parametrize("sticks", [False, True])
def test_thin_tails_are_excused_only_if_a_chain_was_seen_to_stick(sticks):
    chains = 0.93 * np.random.default_rng(0).standard_normal((100, 250, 2))
    if sticks:
        chains[0, 100:] = chains[0, 100]
    tally = LongTally(standard_exams()[0])
    tally.add(chains[:, 0], Chains(chains, 200_000, 100_000, 200_000, True, 0.0))
    assert (tally.bias(tally.limit(1)) is None) == sticks
