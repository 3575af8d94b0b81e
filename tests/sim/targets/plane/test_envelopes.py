import numpy as np
import pytest

from sim.spec import TargetSpec
from sim.targets.plane.peaks import covering

FITTED = ["correlated", "mixture", "banana", "donut", "funnel", "funnel-noncentred", "arm"]


@pytest.mark.parametrize("name", [*FITTED, "formula"])
def test_a_fitted_envelope_lies_above_its_target_and_is_of_use(name):
    target, rng = TargetSpec(target=name).build_target(), np.random.default_rng(1)
    envelope, count = target.envelope, 100_000
    stretch = np.sqrt(envelope.dof / rng.chisquare(envelope.dof, (count, 1)))
    proposals = envelope.centre + stretch * rng.standard_normal((count, 2)) @ envelope.factor.T
    points = np.vstack([proposals, covering(target.sampled_view, 201).reshape(-1, 2)])
    chances = np.exp(target.log_values(points) - envelope.log_height(points))
    assert not envelope.provable
    assert 0.5 < chances.max() <= 1
    assert chances[:count].mean() > 0.002
