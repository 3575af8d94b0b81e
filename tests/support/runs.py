"""Short ways to make a run and read it."""

import re
from unicodedata import normalize

import numpy as np
import pytest

from samplers.recording import Frame
from sim.run import sample
from sim.spec import RunSpec


def sampled(draws, threads=1, **settings):
    return sample(RunSpec.of(**settings), draws, threads)


def kept(run, parameter):
    return run.values(parameter, run.warmup, run.length)


def kept_statistic(run, name):
    return run.statistic(name, run.warmup, run.length)


def all_positions(run):
    """Chain × iteration × parameter, warm-up included."""
    return np.stack([run.positions(chain, 0, run.length) for chain in range(run.chains)])


def evaluations(run):
    """Of each chain so far."""
    return [chain.stepper.evaluations for chain in run.each_chain]


def assert_identical(first, second):
    assert all_positions(first).tobytes() == all_positions(second).tobytes()
    for name in first.statistics:
        both = (run.statistic(name, 0, run.length) for run in (first, second))
        np.testing.assert_array_equal(*both)


def frames(run, *kinds):
    """Chain 0's kept transitions, at each event of those kinds or, if none is given, of any."""
    for iteration in range(run.warmup, run.length):
        recording = run.replay(0, iteration)
        for number, kind in enumerate(recording.events["kind"].tolist()):
            if kind in kinds or not kinds:
                yield Frame(recording, number)


def said(pattern, text):
    """The figures at each # of `pattern`. They have three digits, so sums are good to 2%."""
    text = re.sub("×10([⁻⁰¹²³⁴-⁹]+)", lambda power: "e" + normalize("NFKC", power[1]), text)
    found = re.search(re.escape(pattern).replace(r"\#", r"(−?[\d,.]*\d(?:e[-−+]?\d+)?)"), text)
    values = [float(each.replace("−", "-").replace(",", "")) for each in found.groups()]
    return pytest.approx(values, rel=0.02, abs=1e-3)
