import numpy as np
import pytest

from samplers.errors import Cancelled, InputError
from sim.progress import Progress
from sim.report import analyse
from sim.run import Run
from sim.spec import TargetSpec
from sim.studies.budget import JUDGED, evaluations, judged_draws, on_target, seconds, spend
from sim.studies.compare import CONTESTANTS


@pytest.mark.parametrize("tuning", CONTESTANTS, ids=str)
@pytest.mark.parametrize("target", ["robot", "funnel"])
def test_a_run_spends_its_budget_and_at_most_a_fifth_in_warm_up(target, tuning):
    spec = on_target(TargetSpec.of(target=target), **tuning)
    run = spend(spec, 3000, Progress())
    longest_transition = spec.steps or 2 ** (spec.max_depth or 0)
    assert 3000 <= evaluations(run) < 3000 + longest_transition
    warming = analyse(run).warmup_evaluations
    assert warming <= 600
    assert (warming > 0) == (spec.sampler != "rejection")


def test_the_draws_are_an_ordinary_runs_kept_draws_in_the_reported_space():
    spec = on_target(TargetSpec.of(target="funnel-noncentred"), sampler="nuts")
    spent = spend(spec, 5000, Progress(), judged=1)
    run = Run(spent.spec)
    run.advance(10**6, evaluations=5000)
    assert np.array_equal(judged_draws(spent).T, run[run.names[0]])


def test_fitting_an_envelope_is_charged():
    spec = on_target(TargetSpec.of(target="banana"), sampler="rejection")
    assert seconds(spend(spec, 1000, Progress())) > Run(spec).target.envelope.fit_seconds > 0


def test_only_the_judged_parameters_are_kept():
    spec = on_target(TargetSpec.of(target="normal", dim=100), sampler="mh")
    assert spend(spec, 1000, Progress()).positions(0, 200, 1000).shape == (800, JUDGED)


def test_progress_keeps_the_order_and_reports_rising_progress():
    heard = []
    assert Progress(heard.append).each(abs, [-3, 2, -1, 0], (0.5, 1.0)) == [3, 2, 1, 0]
    assert heard == [0.625, 0.75, 0.875, 1.0]


def test_a_cancelled_study_starts_no_more_tasks():
    done = []

    progress = Progress(threads=1)

    def work(task):
        done.append(task)
        if task == 2:
            progress.cancel()

    with pytest.raises(Cancelled):
        progress.each(work, range(100))
    assert done == [0, 1, 2]


def test_progress_needs_a_thread():
    with pytest.raises(InputError, match="threads"):
        Progress(threads=0)
