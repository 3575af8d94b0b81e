"""Which two coordinates of a run the density shows, and in which space."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from samplers.core.records import Array
from samplers.recording import Recording

if TYPE_CHECKING:
    from sim.targets.target import Target

Range = tuple[float, float]
Limits = tuple[Range, Range]

FURTHEST = 1e50  # from the origin, that the density's axes go
_FINEST = 1e-9  # the narrowest view, as a share of its distance from the origin


def is_drawable(limits: Limits) -> bool:
    """Whether floating point can tell the pixels of this view apart."""
    return all(
        max(-low, high) <= FURTHEST and high - low > _FINEST * max(abs(low), 1e-30)
        for low, high in limits
    )


@dataclass(frozen=True)
class Projection:
    target: "Target"
    pair: tuple[int, int]
    sampled: bool  # the space that the sampler moves in, rather than the reported one

    @property
    def shows_dynamics(self) -> bool:
        """Whether momenta and proposals keep their shape in this space."""
        return self.sampled or self.target.transform is None

    @property
    def names(self) -> tuple[str, str]:
        target = self.target
        names = target.parameters
        if self.sampled and target.transform:
            names = target.transform.sampled_parameters
        return with_unit(names[self.pair[0]], target), with_unit(names[self.pair[1]], target)

    @property
    def limits(self) -> Limits:
        view = self.target.sampled_view if self.sampled else self.target.view
        x, y = view[list(self.pair)].tolist()
        return (x[0], x[1]), (y[0], y[1])

    def around(self, recording: Recording) -> Limits:
        """Limits that hold a transition's states, with room for their arrows."""
        low, high = recording.extent
        points = self.points(recording.path.position[np.arange(low, high + 1)])
        if not (np.abs(points[-low]) < FURTHEST).all():
            return self.limits
        widths = np.ptp(self.limits, axis=1)
        with np.errstate(invalid="ignore"):  # a divergent state is not followed out of sight
            points = points[(np.abs(points - points[-low]) < 2 * widths).all(axis=1)]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        needed = np.maximum(0.85 * np.ptp(points, axis=0), 1000 * _FINEST * np.abs(middle))
        reach = widths * max(float((needed / widths).max()), 0.002)
        x, y = np.stack([middle - reach, middle + reach], axis=1).tolist()
        return (x[0], x[1]), (y[0], y[1])

    def points(self, positions: Array) -> Array:
        """Where positions of the sampled space appear."""
        return self.along(positions if self.sampled else self.target.reported(positions))

    def along(self, vectors: Array) -> Array:
        return vectors[..., list(self.pair)]

    def position(self, point: Range, rest: Array) -> Array:
        """The position of the sampled space at `point`, with its other coordinates from `rest`."""
        shown = np.array(rest if self.sampled else self.target.reported(rest))
        shown[list(self.pair)] = point
        return shown if self.sampled else self.target.sampled(shown)

    def log_heights(self, points: Array) -> Array:
        """The log density at points of the picture; above two dimensions, the pair's marginal."""
        target = self.target
        if target.dim > 2 and target.log_marginal:
            return target.log_marginal(points)
        if target.transform and not self.sampled:
            return target.transform.reported_log_density(self.along(points))
        return target.log_values(self.along(points))


def with_unit(name: str, target: "Target") -> str:
    return f"{name} ({target.unit})" if target.unit else name
