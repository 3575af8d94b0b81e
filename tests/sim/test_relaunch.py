import json

import numpy as np
import pytest

import leapscope
from sim.posterior import Mismatch, Posterior
from sim.progress import Progress
from sim.relaunch import Paths
from sim.spec import TargetSpec
from tests.support.fits import SCHOOLS, schools_run, stan_files


@pytest.mark.parametrize("metric", ["diagonal", "dense"])
def test_new_paths_start_at_the_draw_with_its_own_chains_step_and_metric(metric, tmp_path):
    run = schools_run(metric)
    fit = leapscope.load(stan_files(run, tmp_path))
    paths = Paths(Posterior(fit, run.target), 2, fit.warmup + 7, Progress())
    at = run.warmup + 7
    first, second, original = paths.replay(0, 0), paths.replay(0, 1), run.replay(2, at + 1)
    for path in (first, second):
        np.testing.assert_allclose(path.path.position[0], original.path.position[0], atol=1e-9)
        np.testing.assert_allclose(path.draw["step_size"], original.draw["step_size"])
        for ours, theirs in zip(path.before.metric, original.before.metric, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-9)
    assert not np.allclose(first.path.momentum[0], second.path.momentum[0])
    np.testing.assert_array_equal(paths.replay(0, 0).position, first.position)
    assert "fit's own metric" in paths.tuned


def test_a_fit_without_tuning_is_matched_by_name_and_says_what_was_estimated():
    run = schools_run()
    fit = leapscope.load({name: run[name] for name in reversed(run.names)})
    draws = Posterior(fit, run.target)
    np.testing.assert_allclose(
        draws.as_target().space(True).positions(1, 250, 270),
        run.positions(1, run.warmup + 250, run.warmup + 270, sampled=True),
    )
    paths = Paths(draws, 0, 5, Progress())
    assert "estimated from the draws" in paths.tuned
    assert "found here" in paths.tuned


def test_another_model_or_other_data_is_noticed(tmp_path):
    run = schools_run()
    fit = leapscope.load(stan_files(run, tmp_path))
    assert not Posterior(fit, run.target).disagrees
    data = json.loads(SCHOOLS.with_suffix(".json").read_text("utf-8"))
    other = TargetSpec.of(model=SCHOOLS, data=data | {"y": data["y"][::-1]}).build_target()
    assert Posterior(fit, other).disagrees
    with pytest.raises(Mismatch, match="has no tau"):
        Posterior(leapscope.load({n: run[n] for n in run.names if n != "tau"}), run.target)
