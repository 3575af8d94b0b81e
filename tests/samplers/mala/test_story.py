"""The figures and marks are worked out again here from SciPy's normal densities."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from samplers.core.records import Event
from samplers.errors import SamplingError
from samplers.mala.events import Langevin
from samplers.recording import WhatIf
from sim.run import Run
from sim.spec import RunSpec
from tests.support.marks import in_detail, on_density
from tests.support.runs import frames, said, sampled

PRECISION = np.linalg.inv([[1, 0.95], [0.95, 1]])


@pytest.fixture(scope="module", params=["diagonal", "dense"])
def run(request):
    return sampled(15, target="correlated", sampler="mala", metric=request.param, chains=1)


def proposal_from(point, recording):
    covariance = recording.draw.step_size**2 * recording.before.metric.block([0, 1])
    return multivariate_normal(point - covariance @ PRECISION @ point / 2, covariance)


def test_the_two_ratios_are_told_and_drawn_apart(run):
    for frame in frames(run, Event.ACCEPT):
        x, y = frame.recording.path.position
        density = np.exp((x @ PRECISION @ x - y @ PRECISION @ y) / 2)
        ratio = proposal_from(y, frame.recording).pdf(x) / proposal_from(x, frame.recording).pdf(y)
        text = run.story.narrate(frame, False).text
        assert said("is # × # = #,", text) == [density, ratio, density * ratio]
        assert frame.event["probability"] == pytest.approx(min(1, density * ratio))
        marks = in_detail(run, frame)
        (fx, back), (fy, there) = (marks.points(shape)[:, 1] for shape in ("square", "diamond"))
        assert (fy / fx, back / there) == pytest.approx((density, ratio))


def test_each_drift_arrow_ends_at_the_centre_of_its_ellipses(run):
    for frame in frames(run, Langevin.REVERSE):
        marks = on_density(run, frame)
        for end, role in zip(frame.recording.path.position, ("force", "ink"), strict=True):
            normal = proposal_from(end, frame.recording)
            np.testing.assert_allclose(marks.points("arrow", role), [end, normal.mean])
            for sds, ellipse in zip((1, 2), marks.of("line", role)[:2], strict=True):
                falls = normal.logpdf(normal.mean) - normal.logpdf(ellipse.points)
                np.testing.assert_allclose(falls, sds**2 / 2)


def test_a_what_if_moves_the_proposal_as_asked(run):
    real = run.replay(0, run.warmup)
    same = run.replay(0, run.warmup, WhatIf.like(real))
    np.testing.assert_allclose(same.path.position, real.path.position)
    other = run.replay(0, run.warmup, WhatIf((1.0, 0.0), (0.0, 2.0), 0.1, 0.5))
    centre = proposal_from(np.array([1.0, 0.0]), other).mean
    np.testing.assert_allclose(other.path.position[1], centre + np.array([0, 0.2]))


def test_ula_is_called_biased_at_every_event_up_to_the_one_that_stops_it():
    settings = {"sampler": "mala", "skip_metropolis": True, "step_size": 1e4, "warmup": 0}
    run = Run(RunSpec.of(target="normal", chains=1, **settings))
    with pytest.raises(SamplingError):
        run.advance(1000)
    told = []
    for frame in frames(run):
        assert "biased" in run.story.headline(frame)
        assert on_density(run, frame).made
        assert in_detail(run, frame).made
        told.append(run.story.narrate(frame, False).text)
    assert "always moves" in told[4]
    assert "the run stops here" in told[-2]
