"""The `robot` gradient against a plain rollout, and `nuts` against the peers on that target."""

from dataclasses import replace
from typing import Any

import numpy as np
from numba import types

from benchmarks import peers, rollout
from benchmarks.contest import OURS, hold, leapscope, print_scores
from benchmarks.measure import medians, print_table, timed, verdict
from benchmarks.walnut_peer import named, with_walnutpie
from samplers.core.jit import LOG_DENSITY, MATRIX, VECTOR, kernel
from samplers.core.records import Array
from sim.spec import RunSpec
from sim.targets.target import Target

DRAWS, POINTS = 20_000, 20_000
PLAIN, DOUBLING = "plain rollout", "horizon doubling"


@kernel(types.void(types.FunctionType(LOG_DENSITY), VECTOR, MATRIX, MATRIX), cached=False)
def _gradients(log_density: Any, params: Array, points: Array, out: Array) -> None:
    for row in range(len(points)):
        log_density(points[row], params, out[row])


def time_gradients(targets: dict[str, Target]) -> None:
    points = np.random.default_rng(0).normal(0.7, 0.75, (POINTS, 2))
    found = {name: np.empty_like(points) for name in targets}

    def trial(name: str) -> Any:
        arguments = targets[name].log_density, targets[name].params, points, found[name]
        return lambda _: timed(_gradients, *arguments)[1]

    seconds = medians({name: trial(name) for name in targets}, repeats=15)
    np.testing.assert_allclose(found[DOUBLING], found[PLAIN], rtol=1e-9, atol=1e-9)
    print_table(
        "`robot`: one log density and gradient",
        ["Method", "µs"],
        ([name.capitalize(), f"{1e6 * took / POINTS:.3f}"] for name, took in seconds.items()),
        verdict("Over the plain rollout", float(seconds[PLAIN] / seconds[DOUBLING]), 3),
    )


def main() -> None:
    spec = RunSpec.of(target="robot")
    target = spec.build_target()
    targets = {DOUBLING: target, PLAIN: replace(target, log_density=rollout.log_density)}
    time_gradients(targets)

    contestants = {OURS: leapscope(spec, DRAWS)}
    for package, enter in (("nutpie", peers.with_nutpie), ("walnutpie", with_walnutpie)):
        for method, variant in targets.items():
            contestants[f"{named(package)}, {method}"] = enter(variant, DRAWS)
    scores = hold(contestants, target)
    lead = scores[OURS][0] / scores[f"{named('nutpie')}, {PLAIN}"][0]
    print_scores("`robot`", scores, DRAWS, verdict("Over nutpie with the plain rollout", lead, 3))
