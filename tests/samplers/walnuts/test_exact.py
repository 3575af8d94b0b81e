"""WALNUTS is exact, every step that it keeps can be undone, and it enters the funnel's neck."""

import numpy as np
import pytest

from samplers.core.records import Event
from samplers.dynamics.tree import Growth, StopReason
from sim.report import analyse
from tests.support.densities import NAN_PAST_ONE, NORMAL, stepper_on
from tests.support.invariance import STARTS, assert_invariant, every_metric, every_target, moved_on
from tests.support.runs import kept, kept_statistic, sampled
from tests.support.statistics import LIMIT, errors_from

TUNINGS = {"walnuts": {"sampler": "walnuts", "step_size": 1.8}}
COARSE = TUNINGS["walnuts"]
FIXED = {"sampler": "walnuts", "target": "funnel", "adapt": False, "warmup": 200}


@every_target
@every_metric
def test_exact_draws_stay_exact(target, metric):
    assert_invariant(target, metric, **COARSE)


@pytest.mark.parametrize(("skips", "variance"), [(False, 1.0), (True, 1.23)])
def test_without_the_reverse_check_the_variance_is_too_large(skips, variance):
    stepper = stepper_on(NORMAL, adapt=False, skip_reverse_check=skips, **COARSE)
    points = moved_on(stepper, np.random.default_rng(0).standard_normal((STARTS, 2)))
    assert errors_from(points.ravel() ** 2, variance) < LIMIT


def macro_step(target, position, momentum, step):
    """Written from the definition: the halvings, the end, and each attempt's change in energy."""

    def at(q):
        gradient = np.empty(len(q))
        return target.log_density(q, target.params, gradient), gradient

    errors = []
    for halvings in range(11):
        q, p, micro = position.copy(), momentum.copy(), step / 2**halvings
        with np.errstate(all="ignore"):
            for _ in range(2**halvings):
                p = p + micro / 2 * at(q)[1]
                q = q + micro * p
                p = p + micro / 2 * at(q)[1]
            errors.append(p @ p / 2 - at(q)[0] - momentum @ momentum / 2 + at(position)[0])
        if abs(errors[-1]) <= 0.5:
            return halvings, q, errors
    raise AssertionError("it diverged")


def test_a_step_is_kept_just_when_the_way_back_halves_as_often():
    run = sampled(1, step_size=1.5, chains=1, **FIXED)
    stepper, gaps = run.each_chain[0].stepper, set()
    for _ in range(600):
        recording = stepper.record()
        path, halted, firsts = recording.path, recording.of_kind(Growth.HALT)["index"], []
        for event in recording.of_kind(Event.LEAPFROG):
            new = int(event["index"])
            old, step = new - np.sign(new), 1.5 * np.sign(new)
            out, end, errors = macro_step(run.target, path.position[old], path.momentum[old], step)
            back, *_ = macro_step(run.target, path.position[new], -path.momentum[new], step)
            assert out == event["other"]
            np.testing.assert_allclose(path.position[new], end, rtol=1e-6, atol=1e-9)
            assert (back != out) == (new in halted)
            gaps.add(out - back)
            firsts.append(np.nan_to_num(np.exp(-abs(errors[0]))))
        assert recording.draw.acceptance == pytest.approx(np.mean(firsts))  # of the whole steps
    assert gaps >= {0, 1, 2}  # a check of only the next coarser level would miss the last


def test_it_fills_the_funnels_neck_and_never_warns_of_irreversible_stops():
    run = sampled(10_000, dim=11, step_size=0.5, chains=16, start=[0.5] * 11, **FIXED)
    y = kept(run, 10)
    assert errors_from(y < -5, 0.0478) < LIMIT
    assert y.min() < -10
    assert 0.2 < (kept_statistic(run, "stop") == StopReason.IRREVERSIBLE).mean() < 0.5
    assert kept_statistic(run, "evaluations").mean() == pytest.approx(30, abs=5)
    report = analyse(run, run.warmup + 500)
    assert report.divergences == 0
    assert "divergences" not in report.verdict.topics


def test_a_step_out_of_the_support_is_a_divergence_and_the_draws_stay_exact():
    positions, draws, _ = stepper_on(NAN_PAST_ONE, sampler="walnuts", adapt=False).draw(10_000)
    assert draws["divergent"].any()
    assert errors_from(positions[:, 0], -0.2876) < LIMIT  # −φ(1) / Φ(1)


def test_the_auto_metric_warms_it_up():
    run = sampled(4000, sampler="walnuts", target="correlated", metric="auto")
    assert errors_from(kept(run, 0) ** 2, 1.0) < LIMIT
    assert kept_statistic(run, "evaluations").mean() < 12
