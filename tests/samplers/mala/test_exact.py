"""MALA is exact, ULA is biased by just what theory says, and the classic mistakes are caught."""

import numpy as np
import pytest

from samplers.errors import SamplingError
from sim.report import analyse
from tests.support.densities import (
    INVERSE_MASSES,
    NAN_PAST_ONE,
    NORMAL,
    SKEWED,
    fixed_stepper,
    stepper_on,
)
from tests.support.invariance import (
    assert_biased,
    assert_invariant,
    every_metric,
    every_target,
    invariance,
)
from tests.support.planted import measure_with_bugs
from tests.support.runs import kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from

TUNINGS = {"mala": {"sampler": "mala", "step_size": 1.0}}
MALA, ULA = TUNINGS["mala"], {"sampler": "mala", "skip_metropolis": True}


def weighing_the_proposals_by(power):
    density = "(path.log_density[1] - path.log_density[0])"
    line = "    note(batch, Langevin.REVERSE"
    wrong = f"    if BUG:\n        log_ratio = {density} + {power} * (log_ratio - {density})\n"
    return "mala/kernel.py", line, wrong + line


BUGS = {
    "forward and reverse exchanged": weighing_the_proposals_by(-1),
    "variance 2ε² in the correction": weighing_the_proposals_by(0.5),
    "no proposal ratio": weighing_the_proposals_by(0),
}


@every_target
@every_metric
def test_exact_draws_stay_exact(metric, target):
    assert_invariant(target, metric, **MALA)


def measure():
    squares = fixed_stepper(NORMAL, np.eye(2), **MALA).draw(100_000)[0] ** 2
    return {"errors": invariance("skewed", **MALA)[0], "from 4/7": errors_from(squares, 4 / 7)}


@pytest.mark.thorough
def test_the_invariance_test_catches_each_planted_bug(tmp_path):
    found = measure_with_bugs(tmp_path, BUGS, measure)
    assert found["none"]["errors"] < LIMIT < min(found[bug]["errors"] for bug in BUGS)
    assert found["no proposal ratio"]["from 4/7"] < LIMIT < found["none"]["from 4/7"]


@every_metric
def test_it_makes_the_draws_of_hmc_with_one_step(metric):
    mala = fixed_stepper(SKEWED, INVERSE_MASSES[metric], **MALA)
    hmc = fixed_stepper(SKEWED, INVERSE_MASSES[metric], sampler="hmc", step_size=1.0, steps=1)
    hmc.chain.state.jitter = False
    np.testing.assert_allclose(mala.draw(300)[0], hmc.draw(300)[0], atol=1e-9)


def test_a_unit_step_on_a_normal_has_the_known_variance_and_acceptance():
    positions, draws, _ = fixed_stepper(NORMAL, np.eye(2), **MALA).draw(100_000)
    assert errors_from(positions**2, 1.0) < LIMIT
    assert errors_from(draws["accepted"], 0.876) < LIMIT


@pytest.mark.parametrize("dim", [2, 200])
def test_warm_up_steers_the_acceptance_to_its_optimum(dim):
    run = sampled(1, target="normal", dim=dim, sampler="mala", metric="unit")
    assert run.statistic("acceptance", 0, run.warmup).mean() == pytest.approx(0.574, abs=0.01)


@pytest.mark.parametrize("step", [0.5, 1.0, 1.8])
def test_ula_inflates_the_variance_of_a_normal_as_derived(step):
    positions, draws, _ = stepper_on(NORMAL, step_size=step, **ULA).draw(200_000)
    assert draws["accepted"].all()
    assert errors_from(positions**2, 1 / (1 - step**2 / 4)) < LIMIT


def test_ula_keeps_its_step_fails_the_invariance_test_and_is_called_biased():
    assert_biased(step_size=1.0, **ULA)
    run = sampled(100, target="normal", adapt=True, **ULA)
    assert (kept_statistic(run, "step_size") == 0.5).all()
    assert run.origin.tuning.startswith("ULA (biased), ε = 0.5")
    assert any("ULA, which is biased" in flag.reason for flag in analyse(run).verdict.flags)


@pytest.mark.parametrize(("model", "step"), [(NORMAL, 2.1), (NAN_PAST_ONE, 0.5)])
def test_ula_stops_where_the_density_is_not_finite(model, step):
    with pytest.raises(SamplingError, match=r"ULA \(biased\) stopped at iteration .* not finite"):
        stepper_on(model, step_size=step, **ULA).draw(10_000)


def test_mala_turns_back_where_the_density_is_not_finite():
    positions, _, _ = stepper_on(NAN_PAST_ONE, sampler="mala").draw(41_000)
    assert errors_from(positions[1000:, 0], -0.2876) < LIMIT  # −φ(1) / Φ(1)
