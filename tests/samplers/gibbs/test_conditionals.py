"""Where a target knows its conditionals, Gibbs draws from them, and shows their curves."""

import numpy as np
import pytest

from samplers.errors import InputError
from samplers.gibbs.events import CONDITION, TAKE
from sim.spec import RunSpec
from sim.targets.registry import TARGETS
from tests.support.marks import in_detail, on_density
from tests.support.runs import all_positions, frames, kept_statistic, said, sampled
from tests.support.statistics import LIMIT, errors_from_standard_normal

RHO = 0.95
SD = np.sqrt(1 - RHO**2)


def test_each_update_is_a_fresh_draw_from_the_exact_conditional():
    run = sampled(50_000, target="correlated", sampler="gibbs", chains=1, warmup=0, start=(9, -9))
    x, y = all_positions(run)[0].T
    noise = np.column_stack([x - RHO * np.r_[-9, y[:-1]], y - RHO * x]) / SD
    assert errors_from_standard_normal(noise) < LIMIT
    assert errors_from_standard_normal(np.column_stack([noise[1:, 0], x[:-1]])[100::50]) < LIMIT
    held = kept_statistic(run, "log_density")[0]
    np.testing.assert_allclose(held, run.target.log_values(all_positions(run)[0]))


def test_independent_coordinates_get_independent_draws_of_their_own_scale():
    run = sampled(20_000, target="funnel-noncentred", dim=3, sampler="gibbs", chains=1)
    draws = run.positions(0, 0, run.length, sampled=True) / [1, 1, 3]
    assert errors_from_standard_normal(np.column_stack([draws[1:, 2], draws[:-1, 2]])) < LIMIT
    assert errors_from_standard_normal(draws[:, 1:]) < LIMIT


@pytest.mark.parametrize("name", [name for name, it in TARGETS.items() if it.has_conditionals])
def test_a_targets_precision_is_that_of_its_density(name):
    target = RunSpec.of(target=name).build_target()
    points, rows = np.random.default_rng(0).normal(0, 3, (50, target.dim)), target.precision
    precision = np.diag(rows[0]) if len(rows) == 1 else rows
    gaps = target.log_values(points) + ((points @ precision) * points).sum(axis=1) / 2
    assert np.ptp(gaps) < 1e-9


def test_elsewhere_it_takes_slice_steps_and_says_so():
    spec = RunSpec.of(target="normal", sampler="gibbs")
    assert spec.tuning.label == "exact conditionals"
    assert spec.changed(target="banana").changed(target="correlated").exact_conditionals
    run = sampled(1, **spec.changed(target="banana").model_dump())
    assert run.spec.tuning.label.startswith("slice steps")
    assert "slice step" in run.story.narrate(next(frames(run)), False).text
    with pytest.raises(InputError, match="conditionals are not known"):
        sampled(1, target="banana", sampler="gibbs", exact_conditionals=True)


def test_the_words_and_both_curves_are_those_of_the_conditional():
    run = sampled(5, target="correlated", sampler="gibbs", chains=1)
    for frame in frames(run, CONDITION, TAKE):
        (start, end), axis = frame.recording.path.position, frame.event["other"]
        other, text = (start[1], end[0])[axis], run.story.narrate(frame, False).text
        if frame.kind == CONDITION:
            assert said("mean # and sd #", text) == [RHO * other, SD]
        else:
            assert said("× # = #", text) == [SD, end[axis]]
        drawn = on_density(run, frame).points("line", "force")[:, :: 1 - 2 * axis] - [0, other]
        for places, heights in (drawn.T, in_detail(run, frame).points("line", "force").T):
            exact = np.exp(-(((places - RHO * other) / SD) ** 2) / 2)
            np.testing.assert_allclose(heights / heights.max(), exact)
