"""One chain on a budget of evaluations, and what it made of them."""

import math
from collections import Counter

import numpy as np

from samplers.core.records import NO_LIMIT, Array
from samplers.errors import SamplingError
from samplers.interface import Need
from sim.diagnostics.estimate import ranking_ess
from sim.diagnostics.policy import judge
from sim.diagnostics.quantile_check import SHARES
from sim.diagnostics.symptoms import measure
from sim.diagnostics.weighted import Weights
from sim.posterior import Posterior
from sim.progress import Progress
from sim.run import Run
from sim.spec import RunSpec, TargetSpec
from sim.studies.seeds import Trial
from sim.targets.target import Target
from sim.targets.truth import UNKNOWN, Truth

WARMUP_SHARE = 0.2
JUDGED = 8  # the most parameters measured
_A_PARTICLE, _FEWEST_PARTICLES = 250, 50  # the first is evaluations a dimension
_USUAL_PATH = 10  # evaluations a draw, for a gradient sampler whose settings do not say


def on_target(target: TargetSpec, **tuning: object) -> RunSpec:
    """One chain on `target`, which may be a whole run's spec: its sampler is left behind."""
    return RunSpec.of(**{"target": target.target, "chains": 1} | target.target_options | tuning)


def judged_parameters(target: Target, count: int = JUDGED) -> list[int]:
    """Each variable's first element, then each one's second, and so on, so that a long array
    cannot hide a scale declared after it. Constants are passed over, such as a correlation's 1."""
    places = list(range(target.declared))
    if target.coordinates:
        one, another = target.reported(np.random.default_rng(0).uniform(-1, 1, (2, target.dim)))
        places = [at for at in places if not math.isclose(one[at], another[at], rel_tol=1e-13)]
    seen: Counter[str] = Counter()

    def turn(place: int) -> int:
        seen[variable := target.parameters[place].partition("[")[0]] += 1
        return seen[variable]

    return sorted(sorted(places, key=turn)[:count])


def cut_to_fit(spec: RunSpec, budget: int) -> RunSpec:
    """A population's error shows only beside others, so it must be small enough for several."""
    if not spec.particles:
        return spec
    fitting = max(budget // (_A_PARTICLE * spec.build_target().dim), _FEWEST_PARTICLES)
    return spec.changed(particles=min(spec.particles, fitting))


def warm_up(spec: RunSpec, budget: int, progress: Progress, judged: int = JUDGED) -> Run:
    """A run that has just ended a warm-up, which is cut to fit its share of `budget`."""
    allowance, target, tuning = int(WARMUP_SHARE * budget), spec.build_target(), spec.tuning
    # A random walk needs longer in more dimensions.
    warmup = min(tuning.warmup_draws * target.dim, allowance // tuning.walkers_in(target.dim))
    if Need.GRADIENT in tuning.needs:
        warmup = min(tuning.warmup_draws, allowance // tuning.in_use.get("steps", _USUAL_PATH))
    spec, kept = cut_to_fit(spec, budget), judged_parameters(target, judged)
    while True:
        run = Run(spec.changed(warmup=warmup) if tuning.warmup_draws else spec, kept=kept)
        run.complete(run.warmup, Progress(within=progress), allowance)
        if run.length == run.warmup and evaluations(run) <= allowance:
            return run
        warmup = run.length // run.walkers * 2 // 3  # what a draw costs may be known only by trying


def spend(spec: RunSpec, budget: int, progress: Progress, judged: int = JUDGED) -> Run:
    """Sample until `budget` evaluations are made; only the last transition may overshoot."""
    run = warm_up(spec, budget, progress, judged)
    try:
        run.complete(NO_LIMIT, Progress(within=progress), budget)
    except SamplingError:
        if spec.tuning.is_markov:  # otherwise it is a result: few draws or none
            raise
    return run


def evaluations(run: Run) -> int:
    return run.each_chain[0].stepper.evaluations


def seconds(run: Run) -> float:
    """Warm-up and the fitting of an envelope are charged."""
    envelope = run.target.envelope if Need.ENVELOPE in run.spec.tuning.needs else None
    return sum(run.seconds(0, run.length)) + (envelope.fit_seconds if envelope else 0.0)


def judged_draws(run: Run) -> Array:
    """Weighted draws are resampled, so that every contestant's are judged alike. Walkers' are
    put one path after another, so that neighbours are as alike as in any other chain."""
    draws = _kept(run)
    if run.walkers > 1:
        walkers = run.statistic("walker", run.warmup, run.warmup + len(draws))[0]
        return draws[walkers.argsort(kind="stable")]
    return draws[Weights.of(run, run.length).resampled(len(draws))] if run.is_weighted else draws


def _kept(run: Run) -> Array:
    return run.read(0, *run.whole_sweeps(run.warmup, run.length), slice(JUDGED))


def trial_of(run: Run, truth: Truth = UNKNOWN) -> Trial:
    """A chain too short or too still to have an ESS is worth nothing."""
    draws, weights = judged_draws(run), Weights.of(run, run.length) if run.is_weighted else None
    kept = _kept(run) if weights or run.walkers > 1 else draws
    found = weights.ranking_ess(kept.T) if weights else ranking_ess(kept[None], run.walkers)
    proposals = evaluations(run) if "proposals" in run.statistics else 0
    places = tuple(map(run.target.parameters.index, run.names[:JUDGED]))
    verdict = judge(measure(Posterior(run), truth=truth))
    return Trial(verdict, draws, len(draws), float(np.nan_to_num(found)), proposals, places)


def errors(draws: Array, truth: Truth) -> dict[str, float]:
    """Two root mean squares over the parameters whose truth is known: the mean's error in true sds,
    and the error of the shares of draws below the true 5, 25, 50, 75 and 95% quantiles."""
    pairs = zip(draws.T, truth.marginals, strict=False)
    known = [(x, true) for x, true in pairs if true and len(x)]
    means = [(x.mean() - true.mean) / true.sd for x, true in known if true.sd > 0]
    shares = [(x < true.quantile(SHARES)[:, None]).mean(axis=1) - SHARES for x, true in known]
    found = {"mean_error": means, "quantile_error": shares}
    return {name: math.sqrt(np.square(each or math.nan).mean()) for name, each in found.items()}
