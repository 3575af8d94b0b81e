"""Which two coordinates of a run the density shows, and in which space."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from app.state.density.spaces import sampled_pair
from samplers.canvas import Range, span_of
from samplers.core.records import Array
from samplers.core.weights import by_weight
from samplers.formatting import figure, point
from samplers.recording import Recording
from samplers.story import Story
from sim.coordinates import Naming
from sim.draws import Draws

if TYPE_CHECKING:
    from sim.targets.target import Target, Transform

Limits = tuple[Range, Range]
Indices = NDArray[np.int64] | list[int]

FURTHEST = 1e50  # from the origin, that the density's axes go
CURVE_SPAN = (-0.1, 1.22)  # up the picture of one parameter, whose density peaks at 1
_FITTED_DRAWS = 5000
# A short path is shown with this share of the usual view on each side, which holds a contour or
# two, but in no more than so many times the room that it needs.
_SURROUNDINGS, _MOST_SURROUNDINGS = 0.1, 2.0
_FINEST = 1e-9  # the narrowest view, as a share of its distance from the origin
_STATES: WeakKeyDictionary[Recording, dict[object, Array]] = WeakKeyDictionary()


def is_drawable(limits: Limits) -> bool:
    """Whether floating point can tell the pixels of this view apart."""
    return all(
        max(-low, high) <= FURTHEST and high - low > _FINEST * max(abs(low), 1e-30)
        for low, high in limits
    )


@dataclass(frozen=True)
class Projection:
    target: "Target | None"
    pair: tuple[int, int]  # one parameter twice is drawn along the horizontal axis
    sampled: bool  # the space that the sampler moves in, rather than the reported one

    @classmethod
    def of(cls, target: "Target | None", pair: tuple[int, int], sampled: bool) -> "Projection":
        """Of two reported parameters or, if `sampled`, of the coordinates that stand for them."""
        pair = (0, 0) if target and target.dim == 1 else pair
        if target is None or target.transform is None or not sampled:
            return cls(target, pair, False)
        return cls(target, sampled_pair(target, pair), True)

    @property
    def space(self) -> str:
        """Its name, if the target has two."""
        if self.target is None or self.target.sampled_parameters == self.target.parameters:
            return ""
        return "sampled space" if self.sampled else "reported space"

    @property
    def is_line(self) -> bool:
        return self.pair[0] == self.pair[1]

    @property
    def in_sampled_space(self) -> "Projection":
        return self if self.sampled else Projection.of(self.target, self.pair, True)

    def axis_of(self, parameter: int) -> int | None:
        """The axis that shows a reported parameter as it is, with no transform."""
        shown: list[int | None] = [*self.pair]
        if self.sampled and self.target:
            reported, sampled = self.target.parameters, self.target.sampled_parameters
            names = [sampled[index] for index in self.pair]
            shown = [reported.index(name) if name in reported else None for name in names]
        return shown.index(parameter) if parameter in shown else None

    def quote(self, position: Array) -> str:
        shown = self if self.shows_path else self.in_sampled_space
        return shown._words(shown.points(position))

    def quote_vector(self, values: Array) -> str:
        sampled = self.in_sampled_space
        return sampled._words(sampled.along(values))

    def _words(self, shown: Array) -> str:
        """Names are given wherever the numbers alone could be taken for others."""
        target, count = self.target, 2 - self.is_line
        if target is None or (target.dim <= 2 and target.transform is None):
            return figure(float(shown[0])) if self.is_line else point(shown[np.argsort(self.pair)])
        names = target.sampled_parameters if self.sampled else target.parameters
        labels = Naming([names[index] for index in self.pair[:count]], target.axes).labels
        parts = [f"{name}: {figure(it)}" for name, it in zip(labels, shown.tolist(), strict=False)]
        return f"({', '.join(parts)}, …)" if len(names) > count else f"({', '.join(parts)})"

    @property
    def _transform(self) -> "Transform | None":
        """From the sampled space to the one shown, if they differ."""
        return self.target.transform if self.target and not self.sampled else None

    @property
    def shows_dynamics(self) -> bool:
        return self._transform is None

    @property
    def shows_path(self) -> bool:
        """A generated quantity is random, and exists only at the draws."""
        target = self.target
        return (
            not target or self.sampled or max(self.pair) < len(target.parameters) - target.generated
        )

    @property
    def has_formula(self) -> bool:
        """Whether `log_heights` gives the pair's own density, and quickly."""
        target, transform = self.target, self._transform
        if target is None or target.source or (transform and not transform.reported_log_density):
            return False
        return target.dim <= 2 or (target.log_marginal is not None and not target.transform)

    @property
    def is_slice(self) -> bool:
        return self.target is not None and self.target.dim > 2 and not self.has_formula

    def names(self, draws: Draws) -> tuple[str, str]:
        unit = f" ({self.target.unit})" if self.target and self.target.unit else ""
        x, y = (draws.space(self.sampled).labels[index] + unit for index in self.pair)
        return x, "density" if self.is_line else y

    @property
    def limits(self) -> Limits | None:
        """The target's own view, if it has one."""
        target = self.target
        view = (target.sampled_view if self.sampled else target.view) if target else None
        return None if view is None else self._limits(view[list(self.pair)])

    def fitted(self, draws: Draws, stop: int) -> Limits:
        """Limits that hold nearly all of the latest draws."""
        start = max(stop - _FITTED_DRAWS, draws.warmup if stop > draws.warmup + 10 else 0)
        both = (draws.space(self.sampled).values(index, start, stop) for index in self.pair)
        if draws.is_weighted:
            picks = by_weight(draws.statistic("log_weight", start, stop))
            both = (values.ravel()[picks] for values in both)
        finite = (values[np.isfinite(values)] for values in both)
        ends = (np.quantile(each, [0.002, 0.998]) if each.size else [-2, 2] for each in finite)
        return self._limits(np.array([span_of(each, 0.15) for each in ends]))

    def _limits(self, rows: Array) -> Limits:
        x, y = rows.tolist()
        return (x[0], x[1]), (y[0], y[1]) if not self.is_line else CURVE_SPAN

    def around(self, recording: Recording, usual: Limits, story: Story) -> Limits:
        """Limits that hold a transition's states and landmarks, with room for their arrows."""
        low = recording.whole.extent[0]
        points = self.states(recording, recording.whole.states)
        if not story.tuning.is_markov:  # its draw owes nothing to state 0, and may fall anywhere
            held = np.vstack([np.transpose(usual), points[1:], story.landmarks(recording, self)])
            return self._limits(np.array([span_of(each, 0.05) for each in held.T]))
        if not (np.abs(points[-low]) < FURTHEST).all():
            return usual
        widths = np.ptp(usual, axis=1)
        with np.errstate(all="ignore"):  # a divergent state is not followed out of sight
            points, marks = (
                each[(np.abs(each - points[-low]) < 2 * widths).all(axis=1)]
                for each in (points, story.landmarks(recording, self))
            )
        room = 0.35 * np.ptp(points, axis=0)
        held = np.vstack([points.min(axis=0) - room, points.max(axis=0) + room, marks])
        middle = (held.min(axis=0) + held.max(axis=0)) / 2
        needed = (0.55 if len(marks) else 0.5) * np.ptp(held, axis=0)
        needed = np.maximum(needed, 1000 * _FINEST * np.abs(middle))
        shares = needed / widths
        least = np.clip(_SURROUNDINGS, 0.7 * shares.max(), _MOST_SURROUNDINGS * shares.max())
        reach = widths * np.maximum(shares, max(least, 0.002))
        return self._limits(np.stack([middle - reach, middle + reach], axis=1))

    def points(self, positions: Array) -> Array:
        """Where positions of the sampled space appear."""
        return self.along(self._transform.to_reported(positions) if self._transform else positions)

    def states(self, recording: Recording, indices: int | Indices) -> Array:
        """Each is worked out once, since a model may have thousands of quantities to report."""
        positions, target = recording.path.position, self.target
        if target is None or target.source is None:
            return self.points(positions[indices])
        key, blank = (self.pair, self.sampled), np.full((len(positions), 2), np.inf)
        shown = _STATES.setdefault(recording, {}).setdefault(key, blank)
        wanted = np.atleast_1d(np.arange(len(positions))[indices])
        if len(new := wanted[np.isinf(shown[wanted, 0])]):
            shown[new] = self.points(positions[new])
        return shown[indices].copy()

    def along(self, vectors: Array) -> Array:
        shown = vectors[..., list(self.pair)]
        return shown if self.pair[0] != self.pair[1] else shown * [1, 0]

    def moved(self, rest: Array, point: Range | Array) -> Array:
        """A vector of the space shown, with the pair's coordinates changed to `point`."""
        changed = np.array(rest)
        changed[list(self.pair[::-1])] = point[::-1]
        return changed

    def position(self, point: Range, rest: Array) -> Array:
        """The position of the sampled space at `point`, with its other coordinates from `rest`."""
        if transform := self._transform:
            return transform.to_sampled(self.moved(transform.to_reported(rest), point))
        return self.moved(rest, point)

    def positions(self, points: Array) -> Array:
        """Points of the picture in the order of the parameters, in one dimension or two."""
        return points[..., :1] if self.pair[0] == self.pair[1] else self.along(points)

    def log_heights(self, points: Array) -> Array:
        """The log density at points of the picture; above two dimensions, the pair's marginal."""
        target, transform = self.target, self._transform
        assert target is not None
        if target.dim > 2 and target.log_marginal:
            return target.log_marginal(points)
        return ((transform and transform.reported_log_density) or target.log_values)(
            self.positions(points)
        )
