"""A direction in which the gradient is zero everywhere. It needs no draws, which are wild."""

import numpy as np

from samplers.formatting import figure, listed
from sim.findings.case import Case
from sim.findings.finding import Axis, Finding, Pair
from sim.findings.geometry import Geometry
from sim.findings.words import sentences

_MOST_FACTORED = 300  # dimensions, above which the SVD and its gradients take over a second
_SPARE, _FEWEST_SPARE = (
    20,
    5,
)  # gradients beyond the dimension, so that no direction is free by luck
_SINGULAR, _LEVEL, _ROUNDING = (
    1e-7,
    1e-5,
    1e-12,
)  # zero but for rounding: a slope, a change, a share
_REACH = 30.0  # along the direction, by which any ordinary prior would show
_SLIGHT = 1e-4  # of the largest move, below which a parameter takes no part


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not (geometry and geometry.has_gradient and case.is_ill):
        return None
    target, dim = geometry.target, geometry.target.dim
    if not 1 < dim <= _MOST_FACTORED:
        return None
    points = geometry.rng.uniform(-1.0, 1.0, (dim + _SPARE, dim))
    slopes = geometry.gradients(points)
    usable = np.isfinite(slopes).all(axis=1) & slopes.any(axis=1)
    if usable.sum() < dim + _FEWEST_SPARE:
        return None
    points, slopes = points[usable], slopes[usable]
    slopes /= np.abs(slopes).max(axis=1, keepdims=True)
    sizes = np.linalg.norm(slopes, axis=0)
    used = np.flatnonzero(sizes > 0)
    _, singular, axes = np.linalg.svd(slopes[:, used] / sizes[used], full_matrices=False)
    if singular[-1] > _SINGULAR:
        return None
    direction = np.zeros(dim)
    direction[used] = axes[-1] / sizes[used]
    direction /= direction[np.abs(direction).argmax()]
    best = points[target.log_values(points).argmax()]
    levels = target.log_values(best + np.outer([-_REACH, 0.0, _REACH], direction))
    order = np.argsort(-np.abs(direction).round(3), kind="stable")
    moved = [at for at in order if abs(direction[at]) > _SLIGHT]
    if not np.ptp(levels) < _LEVEL + _ROUNDING * abs(levels[1]) or len(moved) < 2:
        return None
    names = [geometry.owners[at] for at in moved]
    shifts = [f"{target.sampled_parameters[at]} by {figure(direction[at], 2)}" for at in moved]
    evidence = (
        f"Moving {listed(shifts)} leaves the density the same, so only their combination is known, "
        "and the posterior is improper along it."
    )
    return Finding(
        "ridge",
        "problem",
        f"A flat ridge in {listed(names)}",
        tuple(names),
        sentences(evidence, case.symptoms(names)),
        f"Give {listed(names)} proper priors, or a constraint such as summing to zero.",
        Pair(Axis(names[0]), Axis(names[1]), by_chain=True) if case.report.draws else None,
    )
