"""A target needs only its parameters and a density."""

import numpy as np
import pytest

from samplers.errors import InputError
from samplers.registry import SAMPLERS
from sim.report import analyse
from sim.run import Run
from sim.spec import RunSpec
from sim.targets.target import Target, Transform
from sim.targets.toys import normal
from tests.support.marks import in_detail, on_density
from tests.support.runs import frames, kept
from tests.support.statistics import LIMIT, errors_from, errors_from_moments


def bare(dim, **extras):
    return Target(tuple(f"b{index}" for index in range(dim)), normal.log_value, **extras)


def run_on(target, draws, **settings):
    run = Run(RunSpec.of(**settings), target)
    run.advance(run.warmup + draws)
    return run


@pytest.mark.parametrize("dim", [1, 12])
@pytest.mark.parametrize("sampler", ["mh", "gibbs", "mala", "nuts"])
def test_a_bare_target_is_sampled_reported_and_drawn(sampler, dim):
    target = bare(dim, log_density=normal.log_density if SAMPLERS[sampler].needs else None)
    run = run_on(target, 10_000, sampler=sampler, adapt=True)
    assert (np.abs(run.starts) < 2).all()
    assert errors_from_moments(kept(run, dim - 1), 0.0, 1.0) < LIMIT
    report = analyse(run, run.warmup + 100)
    assert (len(report.parameters), report.truth.known) == (dim, False)
    frame = run.replay(0, run.warmup).whole
    assert on_density(run, frame, (0, dim - 1)).made
    assert in_detail(run, frame).made


@pytest.mark.parametrize("sampler", ["mh", "gibbs", "mala"])
def test_thousands_of_dimensions_are_sampled_and_stepped_through(sampler):
    run = run_on(bare(3000, log_density=normal.log_density), 1, sampler=sampler, warmup=0, chains=1)
    every = list(frames(run))
    assert every[-1].recording.path.position.shape == (2, 3000)
    for frame in every[:: 1 + len(every) // 6]:
        assert len(run.story.narrate(frame, False).text) < 300
        assert on_density(run, frame, (2999, 4)).made
        assert in_detail(run, frame).made


@pytest.mark.parametrize("sampler", [name for name, each in SAMPLERS.items() if each.needs])
def test_a_sampler_that_needs_more_is_refused_by_name(sampler):
    needs = "|".join(need.value[1] for need in SAMPLERS[sampler].needs)
    with pytest.raises(InputError, match=f"sampler: {sampler} needs ({needs})"):
        Run(RunSpec.of(sampler=sampler), bare(2))


def test_the_sampled_and_reported_spaces_may_differ_in_length():
    def with_square(points):
        return np.concatenate([points, (points**2).sum(axis=-1, keepdims=True)], axis=-1)

    transform = Transform(with_square, lambda points: points[..., :2], ("u", "v"))
    run = run_on(bare(3, transform=transform), 5000, sampler="gibbs", start=(1, 2, 5))
    assert (run.names, run.space(True).names) == (("b0", "b1", "b2"), ("u", "v"))
    assert run.starts.tolist() == [[1, 2]] * 4
    inner = run.positions(1, 0, run.length, sampled=True)
    np.testing.assert_array_equal(run.positions(1, 0, run.length), with_square(inner))
    np.testing.assert_array_equal(run.replay(1, 1234).position, inner[1234])
    assert errors_from(run["b2"], 2.0) < LIMIT
    assert len(analyse(run).parameters) == 3
