"""Points where a model's posterior lies, even if the run on trial never got there."""

from collections.abc import Iterator

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from sim.findings.attempt import attempt
from sim.findings.case import variable
from sim.findings.cures.survey import Survey
from sim.findings.cures.trial import Trial
from sim.posterior import Posterior
from sim.progress import Progress
from sim.spec import RunSpec
from sim.targets.target import Target

_POINTS = 400
_GUIDE_DRAWS, _GUIDE_EVALUATIONS = 200, 60_000  # a chain
_LOST = 0.05  # the share of saturated trees, above which a run may not have arrived
_APART = 1.3  # and likewise its R-hat
_ADRIFT = 1e6  # beyond which rounding spoils differences of a gradient
_STARTS = 20_000


def survey_of(trial: Trial, seed: int, progress: Progress) -> Survey | None:
    """None if the model has no point with any density, as far as can be found."""
    posterior, report, target = trial.posterior, trial.report, trial.posterior.target
    assert target
    chains = _chains(posterior, is_kept=True)
    chains = np.delete(chains, trial.stranded, axis=0)
    found = [chains]
    is_lost = report.saturated_share > _LOST or not report.worst_r_hat < _APART
    if not chains.size or (is_lost and not trial.stranded):
        found += [*_guided(target, seed, progress), _chains(posterior, is_kept=False)]
    usable = [it for each in found if len(it := _usable(target, each))]
    if not usable:
        return None
    heights = [np.quantile(target.log_values(each), [0.25, 0.75]) for each in usable]
    best = max(low for low, _ in heights)
    high = [each for each, (_, top) in zip(usable, heights, strict=True) if top >= best]
    near = (each for each in high if np.median(np.abs(each), axis=0).max() < _ADRIFT)
    return Survey(target, chains, next(near, high[0]))


def _chains(posterior: Posterior, is_kept: bool) -> Array:
    """Its kept draws, thinned; or else the later half of its warm-up."""
    draws, target = posterior.draws, posterior.target
    assert target
    end = min(draws.warmup, draws.length)
    start, stop = (draws.warmup, draws.length) if is_kept else (end // 2, end)
    if stop <= start:
        return np.zeros((0, 0, target.dim))
    iterations = np.unique(np.linspace(start, stop - 1, _POINTS // draws.chains + 1).astype(int))
    places = [(chain, int(at)) for chain in range(draws.chains) for at in iterations]
    return posterior.points(places).reshape(draws.chains, len(iterations), target.dim)


def _usable(target: Target, chains: Array) -> Array:
    points = chains.reshape(-1, target.dim)
    points = points[np.isfinite(points).all(axis=1)]
    return points[np.isfinite(target.log_values(points))] if len(points) else points


def _guided(target: Target, seed: int, progress: Progress) -> Iterator[Array]:
    """Our own warm-up copes with much that Stan's does not."""
    spec = RunSpec.of(model=target.source, chains=2, seed=seed, straighten=False)
    try:
        draws = attempt(spec, _GUIDE_DRAWS, progress, target, _GUIDE_EVALUATIONS)
    except InputError:  # it could not start
        if (start := _any_start(target, np.random.default_rng(seed))) is None:
            return
        spec = spec.changed(start=target.reported(start)[: target.declared].tolist())
        draws = attempt(spec, _GUIDE_DRAWS, progress, target, _GUIDE_EVALUATIONS)
    yield from (_chains(Posterior(draws), is_kept) for is_kept in (True, False))


def _any_start(target: Target, rng: np.random.Generator) -> Array | None:
    """Each variable takes its own size and sign, and is in rising order."""
    variables = np.array([variable(name.split()[-1]) for name in target.sampled_parameters])
    points = np.empty((min(_STARTS, 10**7 // target.dim), target.dim))
    for name in dict.fromkeys(variables):
        shape, each = (len(points), int((variables == name).sum())), (len(points), 1)
        sizes = np.where(rng.random(each) < 0.5, 1.0, 10 ** rng.uniform(-3, 5, each))
        values = rng.uniform(0.05, 1, shape) * sizes * rng.choice([1, 1, 1, -1], each)
        points[:, variables == name] = np.sort(values)
    heights = target.log_values(points)
    best = points[np.argmax(heights)]
    return None if np.isinf(heights.max()) or target.find_fault(best, False) else best
