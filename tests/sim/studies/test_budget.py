import numpy as np
import pytest

from samplers.errors import Cancelled, InputError
from sim.progress import Crew
from sim.run import Run
from sim.spec import TargetSpec
from sim.studies.budget import JUDGED, on_target, spend, warm_up
from sim.studies.compare import CONTESTANTS


def go_on():
    pass


@pytest.mark.parametrize("tuning", CONTESTANTS, ids=str)
@pytest.mark.parametrize("target", ["robot", "funnel"])
def test_a_run_spends_its_budget_and_at_most_a_fifth_in_warm_up(target, tuning):
    spec = on_target(TargetSpec.of(target=target), **tuning)
    spent = spend(spec, 3000, go_on)
    longest_transition = spec.steps or 2 ** (spec.max_depth or 0)
    assert 3000 <= spent.evaluations < 3000 + longest_transition
    assert spent.warmup_evaluations <= 600
    assert (spent.warmup_evaluations > 0) == (spec.sampler != "rejection")


def test_the_draws_are_an_ordinary_runs_kept_draws_in_the_reported_space():
    spec = on_target(TargetSpec.of(target="funnel-noncentred"), sampler="nuts")
    run = Run(warm_up(spec, 5000, go_on)[0].spec)
    run.advance(10**6, evaluations=5000)
    assert np.array_equal(spend(spec, 5000, go_on).draws, run.positions(0, run.warmup, run.length))


def test_fitting_an_envelope_is_charged():
    spec = on_target(TargetSpec.of(target="banana"), sampler="rejection")
    assert spend(spec, 1000, go_on).seconds > Run(spec).target.envelope.fit_seconds > 0


def test_only_the_judged_parameters_are_kept():
    spec = on_target(TargetSpec.of(target="normal", dim=100), sampler="mh")
    assert spend(spec, 1000, go_on).draws.shape == (800, JUDGED)


def test_a_crew_keeps_the_order_and_reports_rising_progress():
    heard = []
    assert Crew(heard.append).each(abs, [-3, 2, -1, 0], (0.5, 1.0)) == [3, 2, 1, 0]
    assert heard == [0.625, 0.75, 0.875, 1.0]


def test_a_cancelled_crew_starts_no_more_tasks():
    done = []

    def check():
        if len(done) >= 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        Crew(check=check, threads=1).each(done.append, range(100))
    assert done == [0, 1, 2]


def test_a_crew_needs_a_thread():
    with pytest.raises(InputError, match="threads"):
        Crew(threads=0)
