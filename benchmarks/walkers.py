"""`ensemble` against emcee, and `walnuts` against walnutpie, in CPU time."""

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import emcee
import numpy as np

from benchmarks.contest import WARMUP
from benchmarks.measure import REPEATS, medians, print_table, verdict
from benchmarks.walnut_peer import named, with_walnutpie
from samplers.core.records import Array
from sim.diagnostics.estimate import ranking_ess
from sim.run import sample
from sim.spec import RunSpec

_SWEEPS, _DRAWS, _NECK = 2000, 200_000, -5.0
Contestant = Callable[[int], Array]  # from a seed to one chain's kept draws


def _ours(spec: RunSpec, draws: int, seed: int) -> Array:
    run = sample(spec.changed(seed=seed, chains=1, warmup=WARMUP), draws, threads=1)
    return run.positions(0, run.warmup, run.length)


def _emcee(spec: RunSpec, seed: int) -> Array:
    """At its fastest: the density is called once for each half, and is compiled."""
    target, rng = spec.build_target(), np.random.default_rng(seed)
    sampler = emcee.EnsembleSampler(spec.sweep, target.dim, target.log_values, vectorize=True)
    starts = target.start + 0.1 * rng.standard_normal((spec.sweep, target.dim))
    stream = np.random.RandomState(seed).get_state()
    sampler.run_mcmc(emcee.State(starts, random_state=stream), WARMUP + _SWEEPS)
    return sampler.get_chain(discard=WARMUP, flat=True)


def _timed(contestant: Contestant, seed: int) -> tuple[Array, float]:
    began = process_time()
    return contestant(seed), process_time() - began


def _score_ensemble(contestant: Contestant, walkers: int, seed: int) -> tuple[float, ...]:
    draws, seconds = _timed(contestant, seed)
    ess = ranking_ess(draws[None], walkers)
    return ess / seconds, len(draws) / ess


def _score_funnel(contestant: Contestant, seed: int) -> tuple[float, ...]:
    draws, seconds = _timed(contestant, seed)
    ess = ranking_ess(draws[None])
    return ess / seconds, ess, float((draws[:, -1] < _NECK).mean())


def ensembles() -> None:
    spec = RunSpec.of(sampler="ensemble", target="correlated")
    both: dict[str, Any] = {
        "Leapscope `ensemble`": partial(_ours, spec, _SWEEPS),
        named("emcee"): partial(_emcee, spec),
    }
    scores = medians({k: partial(_score_ensemble, v, spec.sweep) for k, v in both.items()})
    ours, theirs = (each[0] for each in scores.values())
    print_table(
        "The stretch move on the correlated normal",
        ["Sampler", "ESS/s", "IACT"],
        ([k, f"{v[0]:,.0f}", f"{v[1]:.0f}"] for k, v in scores.items()),
        f"{WARMUP:,} sweeps of warm-up and {_SWEEPS:,} kept; median of {REPEATS} seeds.",
        verdict("Lead over emcee", ours / theirs, 20),
    )


def funnel() -> None:
    spec = RunSpec.of(sampler="walnuts", target="funnel", dim=10)
    every: dict[str, Any] = {"Leapscope `walnuts`": partial(_ours, spec, _DRAWS)}
    deep = {"max_step_halvings": 10, "max_trajectory_doublings": 10}
    for label, tuning in (("", {}), (", with our limits", deep)):
        peer = with_walnutpie(spec.build_target(), _DRAWS, **tuning)
        every[named("walnutpie") + label] = lambda seed, peer=peer: peer(seed)[0]
    scores = medians({name: partial(_score_funnel, each) for name, each in every.items()})
    ours, *theirs = (each[0] for each in scores.values())
    print_table(
        "The ten-dimensional funnel",
        ["Sampler", "ESS/s", "ESS", "Share with y < −5 (truly 4.8%)"],
        ([k, f"{v[0]:,.0f}", f"{v[1]:,.0f}", f"{v[2]:.1%}"] for k, v in scores.items()),
        f"{WARMUP:,} warm-up iterations and {_DRAWS:,} draws; median of {REPEATS} seeds.",
        verdict("Lead over the better walnutpie", ours / max(theirs), 1),
    )


def main() -> None:
    ensembles()
    funnel()
