from functools import cache

import numpy as np
import pytest

from samplers.errors import InputError
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies import dimension, tuning
from sim.studies.dimension import gradients_pay_from
from sim.studies.settings import DimensionSize, TuningSize
from sim.studies.tuning import at_poster_tuning, most_efficient


@cache
def by_dimension():
    size = DimensionSize.of(seeds=2, evaluations=20_000)
    return dimension.conduct(TargetSpec.of(target="normal"), size, Progress())


def test_the_tuning_sweep_finds_what_theory_predicts_on_a_normal(monkeypatch):
    monkeypatch.setattr(tuning, "STEPS", (2, 20))
    size = TuningSize.of(seeds=2, evaluations=10_000)
    result = tuning.conduct(TargetSpec.of(target="normal"), size, Progress()).result
    # The best σ is 2.38 / √2, on a curve so flat at the top that either neighbour may win.
    assert most_efficient(result.mh).spec.step_size in (1.2, 1.7, 2.4)
    best, poster = most_efficient(result.cells), at_poster_tuning(result.cells)
    assert 1 < best.spec.step_size * best.spec.steps < 2.3  # about a quarter of an orbit
    assert (poster.spec.step_size, poster.spec.steps) == (0.2, 20)
    assert at_poster_tuning(result.mh).spec.step_size == 0.15
    assert [{entry.spec.steps for entry in row} for row in result.hmc] == [{2}, {20}]


def test_the_step_sizes_follow_a_narrow_target(monkeypatch):
    monkeypatch.setattr(tuning, "STEPS", (2,))
    target, size = TargetSpec.of(prior_variance=0.001), TuningSize.of(seeds=2, evaluations=4000)
    sigmas = [entry.spec.step_size for entry in tuning.conduct(target, size, Progress()).result.mh]
    assert sigmas[2] < 1.7 * np.sqrt(0.001) < sigmas[-3]


def test_rejection_accepts_one_proposal_in_m_and_then_collapses():
    curve = by_dimension().result["rejection"]
    for entry in curve:
        expected = 40_000 / 1.2**entry.spec.dim
        accepted = entry.each("draws").sum()
        assert abs(accepted - expected) < 4 * np.sqrt(expected) + 1
    assert [entry.verdict.word for entry in curve] == ["sound"] * 4 + ["hopeless"] * 4


def test_gradients_pay_only_once_there_are_enough_dimensions():
    curves = by_dimension().result
    assert gradients_pay_from(curves, "per_evaluation") in (16, 32)  # 1.2⁻¹⁶ is 0.054
    assert gradients_pay_from(curves, "per_evaluation", over=["mh"]) <= 8
    assert [row["dim"] for row in by_dimension().rows] == [2, 4, 8, 16, 32, 64, 128, 256] * 4


def test_only_the_normal_can_be_swept_over_dimensions():
    with pytest.raises(InputError, match="only normal"):
        dimension.conduct(TargetSpec.of(), DimensionSize.of(), Progress())
