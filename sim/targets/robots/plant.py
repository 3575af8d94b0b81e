"""A robot as something to draw: its links, its reference, and its rollouts step by step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from samplers.core.jit import MATRIX
from samplers.core.records import Array, Records

# One time step, before the controller acts. `reward` is that step's discounted share of R.
MOMENT = np.dtype(
    [(name, float) for name in ("x", "y", "force_x", "force_y", "reward", "elbow_x", "elbow_y")]
)
RECORD = types.void(MATRIX, from_dtype(MOMENT)[:, ::1])  # gains, moments_out


@dataclass(frozen=True, eq=False)
class Rollout:
    """Arrays over time steps, after any leading axes that the gains had."""

    gains: Array
    tool: Array  # x and y
    elbow: Array
    force: Array
    error: Array  # the distance from the reference
    reward: Array  # discounted, and summed so far

    @property
    def unstable(self) -> NDArray[np.bool_]:
        """A negative gain pushes the tool away from the reference; a huge one overflows."""
        return (self.gains < 0).any(axis=-1) | ~np.isfinite(self.reward[..., -1])


@dataclass(frozen=True, eq=False)
class Plant:
    record: Callable[[Array, Records], None]  # a `RECORD` kernel
    reference: Array  # a row of x and y a step
    link: float  # the length of each of the two links, which start at the origin
    length_unit: str
    force_unit: str

    def rollout(self, gains: Array) -> Rollout:
        """One rollout for a pair of gains, or one for each row of many."""
        gains = np.array(gains, dtype=float, order="C")
        moments = np.zeros((*gains.shape[:-1], len(self.reference)), MOMENT)
        self.record(gains.reshape(-1, 2), moments.reshape(-1, len(self.reference)))
        tool, elbow, force = (
            np.stack([moments[f"{name}x"], moments[f"{name}y"]], axis=-1)
            for name in ("", "elbow_", "force_")
        )
        with np.errstate(all="ignore"):
            error = np.hypot(*np.moveaxis(self.reference - tool, -1, 0))
            return Rollout(gains, tool, elbow, force, error, moments["reward"].cumsum(axis=-1))

    def out_of_reach(self, tool: Array) -> NDArray[np.bool_]:
        """Whether the links are too short. Only the poster's free mass can get that far."""
        return np.hypot(tool[..., 0], tool[..., 1]) > 2 * self.link * (1 + 1e-9)
