"""Moves a chain into straightened coordinates, and its recordings back out of them."""

from dataclasses import replace

import numpy as np

from samplers.core.learning import Refit
from samplers.core.records import Density
from samplers.core.warmup import AdaptiveStepper
from samplers.dynamics.auto.stages import fit_metric, own_copy, recent_rows
from samplers.dynamics.straightening.fitting import fit_map
from samplers.dynamics.straightening.map import Straightening
from samplers.dynamics.straightening.probes import Prober
from samplers.recording import Recording

_FEWEST_POINTS, _AMPLE = 8, 30  # for a search; and beyond which more would not change its outcome
# Misfits. Regressions leave 0.1 to 0.5, and a map that is exact about 0.03 for each coordinate.
_NEAR_NORMAL, _NEAR_PER_COORDINATE = 0.5, 0.05
_SLIGHT = 2.0  # a misfit that is not worth a second search
_BETTER = 0.8  # of the misfit without one, for a map to be worth its cost at every step
_AGAIN = 2.0  # the rise in the points, or in the misfit, after which a search is repeated


def is_worth_a_search(fit: Refit, dim: int, last: Refit | None) -> bool:
    """`last` is the metric that the last search left."""
    if last:
        has_more = last.points < _AMPLE and fit.points >= _AGAIN * last.points
        is_hopeful = has_more and (last.straightening or fit.misfit > _SLIGHT)
        if not (is_hopeful or fit.misfit > max(_AGAIN * last.misfit, _SLIGHT)):
            return False
    enough = _NEAR_NORMAL + (_NEAR_PER_COORDINATE * dim if fit.straightening else 0)
    return fit.points >= _FEWEST_POINTS and fit.misfit > enough


def straightened(stepper: AdaptiveStepper, fit: Refit) -> Refit:
    """Look for the coordinates in which the recent visits are nearest to normal: those in use, a
    new map's, or the model's own. Move the chain into them, and return their metric."""
    chain, model, old = stepper.chain, stepper.model, fit.straightening
    rows, prober, own = recent_rows(chain), Prober(), Density(model.params, model.log_density)
    points = np.vstack([chain.visits.position[rows], chain.position])
    points = old.to_model(points) if old else points
    rivals: list[Straightening | None] = [None] if old else []
    rivals += [new] if (new := fit_map(prober, own, model.sampled_parameters, points)) else []
    for each in rivals:
        density, seen = (each.density(own), each.to_straight(points)) if each else (own, points)
        if not np.isfinite(gradients := prober.gradients(density, seen)).all():
            continue
        rival = fit_metric(chain, seen[:-1].copy(), gradients[:-1].copy())
        if _cost(rival := rival._replace(straightening=each)) < _cost(fit):
            fit, visits = rival, own_copy(chain.visits)  # the chain's checkpoints share the old
            visits.position[rows], visits.gradient[rows] = seen[:-1], gradients[:-1]
            stepper.chain, stepper.density = chain._replace(visits=visits), density
            stepper.move_to(seen[-1])
            prober.evaluations += 1
    chain.state["spent"] += prober.evaluations
    return fit


def _cost(fit: Refit) -> float:
    return fit.misfit / _BETTER if fit.straightening else fit.misfit


def as_the_model_sees(made: Recording, straightening: Straightening) -> Recording:
    places = {"position", "trail"} & {*made.path._fields}
    path = made.path._replace(
        **{it: straightening.to_model(getattr(made.path, it)) for it in places}
    )
    position, draw = made.position.copy(), np.array([made.draw])[0]
    draw["log_density"] -= straightening.restore(position[None])[0]
    before = made.before._replace(position=straightening.to_model(made.before.position))
    own = replace(made, path=path, draw=draw, position=position, before=before)
    return replace(own, straightening=straightening, straight=made)
