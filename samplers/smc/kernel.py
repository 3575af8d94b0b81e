"""The moves of a stage: a Metropolis random walk for each particle, on g·exp(βV)."""

from typing import Any

import numba
import numpy as np
from numba import types
from numpy.random import Generator

from samplers.core.annealing import log_reference, tempered
from samplers.core.jit import LOG_VALUE, MATRIX, VECTOR, kernel
from samplers.core.mass_matrix import copy
from samplers.core.metropolis import finite_or_zero_density, probability_of
from samplers.core.records import Array
from samplers.core.reference import Reference

_TARGET = (types.FunctionType(LOG_VALUE), VECTOR, numba.typeof(Reference.normal(*np.ones((2, 1)))))
_WALK = (types.float64, MATRIX, types.int64, MATRIX, numba.typeof(np.random.default_rng()))


@kernel(types.int64(*_TARGET, MATRIX, VECTOR, *_WALK))
def walk(
    log_value: Any,
    params: Array,
    reference: Reference,
    points: Array,
    log_f: Array,
    beta: float,
    factor: Array,
    steps: int,
    scratch: Array,
    rng: Generator,
) -> int:
    """Move `points` in place, by proposals whose covariance has that lower triangular `factor`.
    Return how many were accepted."""
    noise, proposal, accepted = scratch[0], scratch[1], 0
    for particle in range(len(points)):
        point = points[particle]
        here = tempered(log_f[particle], log_reference(reference, point), beta)
        for _ in range(steps):
            for i in range(len(point)):
                noise[i], place = rng.standard_normal(), point[i]
                for j in range(i + 1):
                    place += factor[i, j] * noise[j]
                proposal[i] = place
            proposed = finite_or_zero_density(log_value(proposal, params))
            there = tempered(proposed, log_reference(reference, proposal), beta)
            if rng.random() < probability_of(there - here):
                copy(proposal, point)
                log_f[particle], here, accepted = proposed, there, accepted + 1
    return accepted
