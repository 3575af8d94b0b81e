"""Weighted contestants are scored by their weights."""

import pytest

from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies.budget import on_target
from sim.studies.contest import hold_contest
from sim.studies.settings import ContestSize


def test_weights_set_the_ess_and_the_error_and_a_heavy_tail_is_not_ranked():
    tunings = [("importance", 3), ("importance", 0.2), ("smc", 3)]
    normal = TargetSpec.of(target="normal")
    specs = [on_target(normal, sampler=name, reference_sd=sd) for name, sd in tunings]
    wide, narrow, smc = hold_contest(specs, ContestSize(seeds=4, evaluations=40_000), Progress())
    assert wide.per_evaluation.median == pytest.approx(17 / 81, rel=0.05)  # (2s² − 1) / s⁴
    assert max(wide.typical("quantile_error"), smc.typical("quantile_error")) < 0.03
    assert (wide.is_fit, smc.is_fit, narrow.verdict.word) == (True, True, "unreliable")
    assert smc.spec.particles == 80
