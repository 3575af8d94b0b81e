"""The standard normal, in any dimension."""

import math

import numpy as np

from samplers.core.envelope import Envelope
from samplers.core.jit import LOG_DENSITY, LOG_VALUE, kernel
from samplers.core.mass_matrix import dot
from samplers.core.records import Array
from sim.targets.target import Target
from sim.targets.truth import Marginal, Truth


@kernel(LOG_VALUE)
def log_value(position: Array, params: Array) -> float:
    return -0.5 * dot(position, position)


@kernel(LOG_DENSITY)
def log_density(position: Array, params: Array, gradient: Array) -> float:
    for i in range(len(position)):
        gradient[i] = -position[i]
    return -0.5 * dot(position, position)


def build(dim: int, envelope_sd: float) -> Target:
    # The two curves touch at the origin, so M = sdᴰ. A narrower g has no finite bound at all.
    envelope = Envelope(
        centre=np.zeros(dim),
        factor=np.full((1, dim), envelope_sd),
        dof=math.inf,
        log_peak=0.0,
        provable=envelope_sd >= 1,
        description=f"a normal with sd {envelope_sd:g}",
    )
    return Target(
        parameters=("x", "y") if dim == 2 else tuple(f"x{i + 1}" for i in range(dim)),
        log_density=log_density,
        log_value=log_value,
        start=np.resize([1.0, -0.5], dim),
        view=np.tile([-4.0, 4.0], (dim, 1)),
        find_truth=lambda _: Truth((Marginal.normal(),) * dim, "formula"),
        find_envelope=lambda _: envelope,
        precision=np.ones((1, dim)),
        log_marginal=lambda pairs: -0.5 * (pairs**2).sum(axis=-1),
    )
