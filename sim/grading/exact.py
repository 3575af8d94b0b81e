"""Independent draws of the built-in targets that allow them, in the space that is sampled."""

from collections.abc import Callable

import numpy as np

from samplers.core.records import Array
from sim.targets.target import Target
from sim.targets.toys import banana, correlated, donut, funnel, mixture, schools
from sim.targets.truth import Marginal, normal_density

# Each is given a row of standard normals for each draw, which it may change.
_Draw = Callable[[Target, Array, np.random.Generator], Array]


def _correlated(_: Target, normals: Array, __: np.random.Generator) -> Array:
    rho = correlated.CORRELATION
    return normals @ np.array([[1, rho], [0, np.sqrt(1 - rho**2)]])


def _banana(_: Target, normals: Array, __: np.random.Generator) -> Array:
    x, offset = normals.T
    return np.c_[x, x * x - 1 + banana.WIDTH * offset]


def _donut(_: Target, normals: Array, rng: np.random.Generator) -> Array:
    radii = np.linspace(0, 2 * donut.RADIUS, 20_001)
    law = Marginal.tabulated(radii, radii * normal_density(radii, donut.RADIUS, donut.WIDTH))
    return normals * (law.quantile(rng.random(len(normals))) / np.hypot(*normals.T))[:, None]


def _mixture(target: Target, normals: Array, rng: np.random.Generator) -> Array:
    modes = target.truth.modes
    assert modes is not None
    chosen = rng.choice(len(modes.weights), len(normals), p=modes.weights)
    return modes.centres[chosen] + mixture.SDS[chosen, None] * normals


def _funnel(target: Target, normals: Array, _: np.random.Generator) -> Array:
    y = funnel.SD * normals[:, -1:]
    return target.sampled(np.c_[normals[:, :-1] * np.exp(y / 2), y])


def _schools(target: Target, normals: Array, rng: np.random.Generator) -> Array:
    law = target.truth.of(1)
    assert law is not None
    tau = law.quantile(rng.random(len(normals)))[:, None]
    _, means, variances = schools.given_tau(tau[:, 0])
    mu = means[:, :1] + np.sqrt(variances[:, :1]) * normals[:, :1]
    variance = 1 / (tau**-2 + schools.ERRORS**-2)
    mean = variance * (mu / tau**2 + schools.EFFECTS / schools.ERRORS**2)
    return target.sampled(np.c_[mu, tau, mean + np.sqrt(variance) * normals[:, 2:]])


EXACT: dict[str, _Draw] = {
    "normal": lambda _, normals, __: normals,
    "correlated": _correlated,
    "banana": _banana,
    "donut": _donut,
    "mixture": _mixture,
    "mixture-far": _mixture,
    "funnel": _funnel,
    "funnel-noncentred": _funnel,
    "eight-schools": _schools,
    "eight-schools-noncentred": _schools,
}
