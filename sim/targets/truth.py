"""What a target's draws should look like: exact moments and marginals."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samplers.core.records import Array


@dataclass(frozen=True, eq=False)
class Marginal:
    """One parameter's distribution, tabulated so finely that interpolating it is exact enough."""

    points: Array
    density: Array
    cumulative: Array
    mean: float  # NaN where the moment does not exist, or is not known
    sd: float

    @classmethod
    def tabulated(
        cls, points: Array, density: Array, moments: tuple[float, float] | None = None
    ) -> "Marginal":
        """From an unnormalised density. `moments` are the mean and variance, if a formula gives
        them; otherwise they are integrated."""
        areas = np.diff(points) * (density[1:] + density[:-1]) / 2
        cumulative = np.concatenate([[0.0], np.cumsum(areas)])
        density = density / cumulative[-1]
        if moments is None:
            mean = float(np.trapezoid(points * density, points))
            moments = mean, float(np.trapezoid((points - mean) ** 2 * density, points))
        return cls(points, density, cumulative / cumulative[-1], moments[0], math.sqrt(moments[1]))

    @classmethod
    def normal(cls, sd: float = 1.0) -> "Marginal":
        standard = np.linspace(-8, 8, 8001)
        return cls.tabulated(sd * standard, np.exp(-(standard**2) / 2), (0.0, sd**2))

    def quantile(self, shares: Array) -> Array:
        return np.interp(shares, self.cumulative, self.points)

    def share_below(self, values: Array) -> Array:
        return np.interp(values, self.points, self.cumulative)


@dataclass(frozen=True, eq=False)
class Modes:
    weights: Array
    centres: Array
    membership: Callable[[Array], Array]  # for each draw, its probability of being from each mode


@dataclass(frozen=True, eq=False)
class Truth:
    """It may be known for some parameters, or for none. `method` then says why."""

    marginals: tuple[Marginal | None, ...]
    method: str  # "formula", or what was done numerically and what it could not give
    modes: Modes | None = None

    @property
    def known(self) -> bool:
        return any(self.marginals)

    def of(self, parameter: int) -> Marginal | None:
        return self.marginals[parameter] if parameter < len(self.marginals) else None


UNKNOWN = Truth((), "nothing gives the exact answer here")


def normal_density(values: Array, mean: Array | float, sd: Array | float) -> Array:
    return np.exp(-(((values - mean) / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))
