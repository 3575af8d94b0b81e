"""The `stan` metric, beside Stan's own sampler."""

import json
from pathlib import Path

import numpy as np
import pytest
import stanli
from scipy.stats import mannwhitneyu

from samplers.core.mass_adaptation import window_edges
from samplers.errors import InputError, SamplingError
from sim.run import Run, sample
from sim.spec import RunSpec
from sim.starts import StanCannotStart

SCHOOLS = Path(__file__).parents[2] / "resources" / "models" / "eight_schools.stan"
TINY = "parameters { vector[2] x; } model { x[1] ~ normal(0, 1e-3); x[2] ~ normal(0, 1); }"
CHAINS, WARMUP, DRAWS = 32, 1000, 200
STEP, GRADIENTS, DIVERGENT = 2, 4, 5  # Stan's columns


def written(folder, program):
    (path := folder / "model.stan").write_text(program, "utf-8")
    return path


@pytest.mark.parametrize("name", ["funnel", "tiny"])
def test_chains_cannot_be_told_from_stans(name, tmp_path):
    """The tiny scale is one that Stan's regulariser spoils, and the `diagonal` metric does not."""
    path = SCHOOLS if name == "funnel" else written(tmp_path, TINY)
    data = json.loads(SCHOOLS.with_suffix(".json").read_text("utf-8")) if name == "funnel" else None
    run = sample(RunSpec.of(model=path, data=data, metric="stan", chains=CHAINS), DRAWS, 1)
    theirs = stanli.Model(stan_file=path, data=data).sample(
        chains=CHAINS, samples=DRAWS, save_warmup=True, parallel_chains=1, refresh=0
    )
    for statistic, column, first, stop in [
        ("step_size", STEP, 1, 2),
        ("step_size", STEP, WARMUP, WARMUP + 1),
        ("evaluations", GRADIENTS, 1, 100),
        ("evaluations", GRADIENTS, WARMUP + 1, WARMUP + DRAWS),
        ("divergent", DIVERGENT, WARMUP, WARMUP + DRAWS),
    ]:
        ours = run.statistic(statistic, first, stop).mean(axis=1).round(6)
        stans = theirs.sampler_stats[:, first:stop, column].mean(axis=1).round(6)
        assert not mannwhitneyu(ours, stans).pvalue < 1e-4, statistic


@pytest.mark.parametrize(
    ("warmup", "edges"),
    [(1000, [75, 100, 150, 250, 450, 950]), (170, [75, 100, 120]), (50, [7, 45]), (19, [])],
)
def test_the_windows_are_stans(warmup, edges):
    assert window_edges(warmup, as_stan=True) == edges


def test_every_chain_starts_in_stans_box_with_a_step_of_one():
    run = Run(RunSpec.of(target="banana", metric="stan", chains=64))
    assert (run.spec.step_size, run.warmup) == (1.0, 1000)
    assert 1.8 < np.abs(run.starts).max() < 2.0
    assert run.spec.changed(metric="diagonal").step_size == 0.3


def test_it_fails_where_stan_does(tmp_path):
    far = written(tmp_path, "parameters { real x; } model { x ~ uniform(2, 3); }")
    with pytest.raises(StanCannotStart, match=r"chain 1 cannot start .* 100 points"):
        sample(RunSpec.of(model=far, metric="stan"), 10)
    flat = written(tmp_path, "parameters { real x; } model { }")
    with pytest.raises(SamplingError, match="improper"):
        sample(RunSpec.of(model=flat, metric="stan"), 10)
    with pytest.raises(InputError, match="stan needs gradients"):
        RunSpec.of(sampler="mh", metric="stan")
