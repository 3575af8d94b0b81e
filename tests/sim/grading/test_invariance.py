"""What a few long chains can and cannot prove."""

import numpy as np
import pytest

from samplers.function.examinee import Chains
from sim.grading.invariance import LongTally
from sim.grading.standard import standard_exams


def tallied(sd, sticks=False, seed=0):
    chains = sd * np.random.default_rng(seed).standard_normal((100, 250, 2))
    if sticks:
        chains[0, 100:] = chains[0, 100]
    tally = LongTally(standard_exams()[0])
    tally.add(chains[:, 0], Chains(chains, 200_000, 100_000, 200_000, True, 0.0))
    return tally


@pytest.mark.parametrize("sticks", [False, True])
def test_a_chain_that_sticks_spares_thin_tails_a_failure_but_does_not_clear_them(sticks):
    first, longer = tallied(0.93, sticks), tallied(0.93, seed=1)
    suspect = first.suspect(first.limit(1))
    assert suspect is not None
    assert (longer.confirms(first, 1) is None) == sticks
    assert ("its chains stick" in longer.doubt(first, suspect, 1)) == sticks


@pytest.mark.parametrize(
    ("later", "is_cleared"), [(1, True), (0.97, True), (0.8, False), (1.2, False)]
)
def test_a_suspicion_is_cleared_only_if_it_fades_and_no_other_arises(later, is_cleared):
    first = tallied(0.8)
    doubt = tallied(later, seed=1).doubt(first, first.suspect(first.limit(1)), 1)
    assert (doubt == "") == is_cleared
