"""A rejection envelope M·g, where g is a normal or a Student t."""

import math
from dataclasses import dataclass

import numpy as np

from samplers.core.records import Array


@dataclass(frozen=True)
class Envelope:
    centre: Array
    factor: Array  # the Cholesky factor of g's scale matrix; one row if it is diagonal
    dof: float  # infinite for a normal
    log_peak: float  # log M·g(centre), on the scale of the unnormalised target
    provable: bool  # False if M was found numerically
    description: str
    fit_seconds: float = 0.0

    def log_height(self, points: Array) -> Array:
        """log M·g at each row of `points`."""
        offsets = points - self.centre
        if len(self.factor) == 1:
            white = offsets / self.factor[0]
        else:
            white = offsets @ np.linalg.inv(self.factor).T
        radius_squared = np.einsum("...i,...i", white, white)
        if math.isinf(self.dof):
            return self.log_peak - radius_squared / 2
        power = (self.dof + len(self.centre)) / 2
        return self.log_peak - power * np.log1p(radius_squared / self.dof)

    @property
    def log_bound(self) -> float:
        """log M, with g normalised."""
        dim = len(self.centre)
        scales = self.factor[0] if len(self.factor) == 1 else np.diag(self.factor)
        volume = float(np.log(scales).sum())
        if math.isinf(self.dof):
            return self.log_peak + volume + dim / 2 * math.log(2 * math.pi)
        gammas = math.lgamma(self.dof / 2) - math.lgamma((self.dof + dim) / 2)
        return self.log_peak + volume + dim / 2 * math.log(self.dof * math.pi) + gammas
