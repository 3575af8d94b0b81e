from functools import cache

import numpy as np
import pytest

from samplers.errors import Cancelled, InputError
from sim.diagnostics.verdict import Verdict
from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies import contest
from sim.studies.compare import CONTESTANTS, conduct, ranks_of
from sim.studies.contest import Entry, Interval, confidence
from sim.studies.line_up import line_up
from sim.studies.settings import ContestSize
from sim.targets.target import Target
from tests.support.students import RIGHT, written

SMALL = ContestSize.of(seeds=3, evaluations=3000)


def run(target, *contestants, seeds=6, evaluations=20_000, **options):
    size = ContestSize.of(seeds=seeds, evaluations=evaluations)
    outcome = conduct(TargetSpec.of(target=target, **options), size, Progress(), contestants)
    return [entry for _, entry in outcome.result]


@cache
def on_robot():
    return run("robot", *CONTESTANTS, seeds=3, evaluations=60_000)


def test_a_students_file_may_be_a_contestant(tmp_path):
    mine = line_up([str(written(tmp_path, RIGHT["walk"]))])
    (entry,) = run("normal", *mine, seeds=2, evaluations=3000)
    assert (entry.spec.tuning.label, entry.is_fit) == ("mine.py", True)


def test_on_the_robot_all_seven_are_ranked_and_get_the_same_evaluations():
    entries = on_robot()
    words = ["doubtful" if entry.each("divergences").any() else "sound" for entry in entries]
    assert [entry.verdict.word for entry in entries] == words
    assert [entry.typical("evaluations") for entry in entries] == pytest.approx([60_000] * 7, 1e-3)


def test_rejections_ess_an_evaluation_is_its_acceptance_rate():
    entry = next(entry for entry in on_robot() if entry.name == "rejection")
    # The smallest of four ESS estimates, each good to about 3% on 12,700 independent draws.
    assert entry.per_evaluation.median == pytest.approx(0.21231, rel=0.09)
    assert entry.typical("mean_error") < 3 / np.sqrt(0.21231 * 60_000)


def test_an_antithetic_chain_is_not_flattered():
    """Half an orbit sends x to −x: a superb mean, and a square that never changes."""
    (entry,) = run("normal", {"sampler": "hmc", "step_size": 0.155, "steps": 20})
    assert all(
        entry.each("ess_per_evaluation") * entry.each("evaluations") < entry.each("draws") / 10
    )
    assert not entry.is_fit


@pytest.mark.parametrize(
    ("target", "tuning", "faults"),
    [
        ("robot", {"sampler": "hmc", "step_size": 50.0}, {"stuck"}),
        (
            "normal",
            {"sampler": "hmc", "step_size": 1.2, "steps": 1, "skip_metropolis": True},
            {"biased"},
        ),
        ("robot", {"sampler": "rejection", "envelope_scale": 0.3}, {"biased"}),
        ("robot", {"sampler": "rejection", "envelope_scale": 1e4}, {"hopeless"}),
        ("mixture", {"sampler": "mh"}, {"unconverged", "biased"}),
        ("funnel", {"sampler": "hmc"}, {"unconverged", "biased", "stuck", "divergent"}),
        (
            "banana",
            {"sampler": "hmc", "step_size": 0.45, "steps": 4},
            {"biased", "divergent", "stuck"},
        ),
    ],
)
def test_a_faulty_contestant_cannot_beat_an_exact_one(target, tuning, faults):
    result = run(target, tuning, {"sampler": "rejection"})
    assert ranks_of(result) == [1, None]
    assert result[0].spec.envelope_scale == 1
    assert result[1].verdict.word in faults


def test_a_contestant_that_cannot_run_loses_without_ending_the_study():
    dense = {"sampler": "nuts", "metric": "dense"}
    result = run("normal", dense, {"sampler": "nuts"}, seeds=2, evaluations=10_000, dim=101)
    assert ranks_of(result) == [1, None]
    assert str(result[1].verdict).startswith("failed: metric")


def test_all_but_the_timings_depend_on_the_seed_alone():
    def untimed(size, threads):
        rows = conduct(TargetSpec.of(), size, Progress(threads=threads)).rows
        timed = ("rank", "tied", "seconds", "ess_per_s", "seed")
        return sorted(str([v for k, v in row.items() if not k.startswith(timed)]) for row in rows)

    assert (
        untimed(SMALL, 1) == untimed(SMALL, 2) != untimed(SMALL.model_copy(update={"seed": 1}), 2)
    )


def test_contestants_take_turns_and_the_first_turn_rotates(monkeypatch):
    order, real = [], contest.spend
    monkeypatch.setattr(
        contest, "spend", lambda spec, *rest: order.append(spec.sampler) or real(spec, *rest)
    )
    conduct(TargetSpec.of(), SMALL, Progress(threads=1), [{"sampler": "mh"}, {"sampler": "hmc"}])
    assert order == ["mh", "hmc", "hmc", "mh", "mh", "hmc"]


def test_overlapping_intervals_share_a_rank():
    speeds = [(8, 10, 12), (7, 7.5, 9), (5, 6, 7.2), (1, 2, 3)]
    entries = [Entry(None, Verdict(()), [{"ess_per_s": s} for s in it]) for it in speeds]
    assert ranks_of(entries) == [1, 1, 3, 4]


def test_a_target_of_one_parameter_and_a_density_alone_is_compared(monkeypatch):
    normal = TargetSpec.of(target="normal").build_target()
    bare = Target(("x",), normal.log_value, params=normal.params)
    monkeypatch.setattr(TargetSpec, "build_target", lambda _: bare)
    mh, *others = run("normal", {"sampler": "nuts"}, CONTESTANTS[0], CONTESTANTS[4], seeds=3)
    assert str(mh.verdict) == "sound: the seeds agree; truth unknown"
    assert "needs a gradient" in others[0].verdict.reason
    assert "needs an envelope" in others[1].verdict.reason


@pytest.mark.parametrize("seeds", [3, 6, 20])
def test_the_interval_holds_the_median_as_often_as_it_says(seeds):
    samples = np.random.default_rng(0).lognormal(size=(2000, seeds))
    held = np.mean([low < 1 < high for _, low, high in map(Interval.of, samples)])
    level = confidence(seeds)
    assert held == pytest.approx(level, abs=4 * np.sqrt(level * (1 - level) / 2000))
    assert (level >= 0.95) == (seeds >= 6)


def test_cancelling_stops_the_comparison_part_way():
    heard = []

    progress = Progress(lambda share: heard.append(share) or progress.cancel())
    with pytest.raises(Cancelled):
        conduct(TargetSpec.of(), ContestSize.of(), progress)
    assert heard[-1] < 0.1


@pytest.mark.parametrize(
    "size", [{"seeds": 1}, {"seeds": 201}, {"evaluations": 0}, {"seeds": 99, "evaluations": 10**6}]
)
def test_a_size_beyond_the_limits_is_refused(size):
    with pytest.raises(InputError, match=next(iter(size))):
        ContestSize.of(**size)
