"""Fits a Student t over a target that has no provable bound, and finds M numerically."""

import math
from dataclasses import replace
from time import thread_time

import numpy as np

from samplers.core.envelope import Envelope
from samplers.core.records import Array
from sim.targets.plane.peaks import climb_from, covering
from sim.targets.target import Target

_MARGIN = math.log(1.05)  # for a peak of f / g that the search passed by
_GRID, _ROUNDS = 48, 3
_FARTHEST = 1e4  # in eighths of the view; some tails outlast every t, and M must stay finite


def fit_envelope(target: Target) -> Envelope:
    """Alternate between the g with the least M over a cloud of points, and a search for points
    where that g is too low. Only a g that is heavy-tailed enough survives the second step."""
    from scipy.optimize import minimize  # slow to import, and only rejection sampling needs it

    began, rng, dim = thread_time(), np.random.default_rng(0), target.dim
    assert target.sampled_view is not None
    assert target.start is not None
    low, high = target.sampled_view.T
    middle, width = (low + high) / 2, (high - low) / 8
    grid = covering(target.sampled_view, _GRID ** (2 // dim)).reshape(-1, dim)
    far = middle + width * rng.standard_cauchy((_GRID**2 // 2, dim))
    cloud = np.vstack([grid, far, target.sampled(target.start)])
    values = target.log_values(cloud)

    def shaped(guess: Array) -> Envelope:
        shift, log_scales, (shear, log_dof) = guess.reshape(3, 2)
        scales = np.exp(np.clip(log_scales, -30, 30))
        factor = width[:, None] * np.array([[scales[0], 0.0], [shear, scales[1]]])[:dim, :dim]
        dof = math.exp(np.clip(log_dof, 0.0, math.log(8)))
        description = f"a fitted Student t with {dof:.2g} degrees of freedom"
        return Envelope(middle + width * shift[:dim], factor, dof, 0.0, False, description)

    def log_bound(guess: Array, points: Array, heights: Array) -> float:
        envelope = shaped(guess)
        return envelope.log_bound + float((heights - envelope.log_height(points)).max())

    def peaks_over(envelope: Envelope) -> Array:
        def excess(offsets: Array) -> Array:
            points = middle + width * offsets
            ratios = target.log_values(points) - envelope.log_height(points)
            return np.where(np.abs(offsets).max(axis=-1) < _FARTHEST, ratios, -np.inf)

        return middle + width * climb_from(excess, (cloud - middle) / width)

    guess = np.array([0.0, 0.0, 0.0, 0.0, 0.0, 1.0])
    for _ in range(_ROUNDS):
        matters = values > values.max() - 60
        options = {"maxfev": 500, "initial_simplex": guess + 0.4 * np.eye(7, 6, -1)}
        points = (cloud[matters], values[matters])
        guess = minimize(log_bound, guess, points, "Nelder-Mead", options=options).x
        envelope = shaped(guess)
        peaks = peaks_over(envelope)
        cloud, values = np.vstack([cloud, peaks]), np.append(values, target.log_values(peaks))
    log_peak = float((values - envelope.log_height(cloud)).max()) + _MARGIN
    return replace(envelope, log_peak=log_peak, fit_seconds=thread_time() - began)
