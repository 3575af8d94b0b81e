"""The truth of a two-dimensional target, by summing its density on a grid."""

import numpy as np

from samplers.records import Array
from sim.target import Target
from sim.truth import Marginal, Truth


def integrate(target: Target) -> Truth:
    low, high = target.view.T
    axes: Array = np.linspace(low - (high - low) / 2, high + (high - low) / 2, 601).T
    values = target.log_values(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1))
    density = np.exp(values - values.max())
    sums = (density.sum(axis=1), density.sum(axis=0))
    return Truth(tuple(map(Marginal.tabulated, axes, sums)), "quadrature")
