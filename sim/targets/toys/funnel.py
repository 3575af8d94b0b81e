"""Neal's funnel, whose neck no one step size can enter, and a change of variable that cures it.

The last parameter, y, is the log variance of all the others.
"""

import math
from dataclasses import replace

import numpy as np

from samplers.core.jit import LOG_DENSITY, LOG_VALUE, inlined, kernel
from samplers.core.records import Array
from sim.targets.target import Target, Transform
from sim.targets.toys.plane import plane_target
from sim.targets.truth import Marginal, Truth, normal_density

SD = 3.0
_START, _VIEW = (0.5, 0.5), ((-14.0, 14.0), (-10.0, 9.0))


def centred(x: float, y: float) -> tuple[float, float, float]:
    precision = math.exp(-y)
    spread = x * x * precision / 2
    return -y * y / (2 * SD**2) - y / 2 - spread, -x * precision, -y / SD**2 - 0.5 + spread


def noncentred(z: float, y: float) -> tuple[float, float, float]:
    return -(z * z + y * y / SD**2) / 2, -z, -y / SD**2


@inlined
def _evaluate(position: Array, is_centred: bool, gradient: Array | None) -> float:
    """In any dimension."""
    last = len(position) - 1
    y = position[last]
    precision, spread = math.exp(-y) if is_centred else 1.0, 0.0
    for i in range(last):
        spread += position[i] ** 2 * precision / 2
        if gradient is not None:
            gradient[i] = -position[i] * precision
    if gradient is not None:
        gradient[last] = -y / SD**2 + (spread - last / 2 if is_centred else 0.0)
    return -y * y / (2 * SD**2) - spread - (last * y / 2 if is_centred else 0.0)


@kernel(LOG_VALUE)
def log_value(position: Array, params: Array) -> float:
    return _evaluate(position, params[0] == 1, None)


@kernel(LOG_DENSITY)
def log_density(position: Array, params: Array, gradient: Array) -> float:
    return _evaluate(position, params[0] == 1, gradient)


def _stretch(positions: Array, power: float) -> Array:
    x, y = positions[..., :-1], positions[..., -1:]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.concatenate([x * np.exp(power * y), y], axis=-1)


def _truth(target: Target) -> Truth:
    x, y = 1e-3 * np.sinh(np.linspace(-18, 18, 8001)), np.linspace(-24, 21, 181)
    density = normal_density(x[:, None], 0.0, np.exp(y / 2)) @ normal_density(y, 0.0, SD)
    marginal = Marginal.tabulated(x, density, (0.0, math.exp(SD**2 / 2)))
    return Truth((*[marginal] * (target.dim - 1), Marginal.normal(SD)), "formula")


def _above_two(dim: int, is_centred: bool) -> Target:
    return Target(
        parameters=(*(f"x[{i}]" for i in range(1, dim)), "y"),
        log_value=log_value,
        log_density=log_density,
        params=np.array([float(is_centred)]),
        start=np.repeat(_START, [dim - 1, 1]),
        view=np.repeat(_VIEW, [dim - 1, 1], axis=0),
        find_truth=_truth,
    )


def build(dim: int | None = None) -> Target:
    if dim and dim > 2:
        return _above_two(dim, is_centred=True)
    return plane_target(centred, _START, _VIEW, _truth)


def build_noncentred(dim: int | None = None) -> Target:
    if dim and dim > 2:
        target = _above_two(dim, is_centred=False)
    else:
        target = plane_target(noncentred, _START, _VIEW, _truth)
    transform = Transform(
        to_reported=lambda positions: _stretch(positions, 0.5),
        to_sampled=lambda positions: _stretch(positions, -0.5),
        reported_log_density=build(dim).log_values,
        sampled_parameters=(*(f"{x}·exp(−y/2)" for x in target.parameters[:-1]), "y"),
        sampled_view=np.repeat([[-4.0, 4.0], [-11.0, 11.0]], [target.dim - 1, 1], axis=0),
    )
    precision = np.repeat([[1.0, SD**-2]], [target.dim - 1, 1], axis=1)
    return replace(target, transform=transform, precision=precision)
