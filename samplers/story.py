"""How a sampler explains a transition: its pseudocode, its words and its drawing, with no Qt."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from samplers.canvas import Canvas, Ink, Range, pairs
from samplers.core.records import Array, Event, Metric
from samplers.formatting import figure, vector
from samplers.interface import Model
from samplers.markup import is_figures, plain, say
from samplers.recording import Frame, Phase, Recording

Place = tuple[int, Phase]  # an event's number in its transition, and how much of it has happened
Span = tuple[int, int]  # of states, both ends included
_CIRCLE = pairs(*(trig(np.linspace(0, 2 * np.pi, 65)) for trig in (np.cos, np.sin)))


class Size(Enum):
    """Of a step through a run."""

    EVENT = "event"
    DOUBLING = "doubling"  # a stage of a transition
    DRAW = "draw"


class Narration(NamedTuple):
    words: str  # with formulas among them, as `samplers.markup` marks them
    lines: tuple[str, ...]  # the names of the lines of pseudocode that it lights

    @property
    def text(self) -> str:
        return plain(self.words)


class Projection(Protocol):
    """Where things of the sampled space appear on the density."""

    @property
    def pair(self) -> tuple[int, int]: ...
    @property
    def shows_dynamics(self) -> bool: ...  # whether momenta and proposals keep their shape
    def quote(self, position: Array) -> str: ...
    def quote_vector(self, values: Array) -> str: ...
    def points(self, positions: Array) -> Array: ...
    def states(self, recording: Recording, indices: Any) -> Array: ...
    def along(self, vectors: Array) -> Array: ...


class Detail(ABC):
    """The inside of a transition, for the Trajectory panel. Its canvas runs from 0 up to 1."""

    x: Range
    x_name: str
    counts_states = False  # whether `x` is a whole number

    @abstractmethod
    def paint(self, canvas: Canvas, lit: Span | None) -> None: ...

    def span_at(self, point: Range, unit: Array) -> Span | None:
        """The states that the mouse is over, to be lit here and on the density."""
        return None

    def describe(self, span: Span) -> str:
        return ""


class Story(ABC):
    pseudocode: tuple[tuple[str, str], ...]  # each line's name, and its marked text
    is_source = False  # whether the pseudocode is a program's own text, to be shown as code
    legend: tuple[tuple[str, Ink], ...]
    stages: tuple[int, ...] = (Event.ACCEPT,)  # the events before which a larger step stops
    splits = False  # whether a leapfrog step can be shown as kick, drift and kick
    previews = False  # whether its stepper takes a `WhatIf`
    recalls = 0  # the evaluations' worth of past transitions that `leftovers` wants
    projection: Projection | None = None  # what the words should agree with

    def __init__(self, tuning: Any, model: Model) -> None:
        self.tuning, self.model = tuning, model

    def seen_through(self, projection: Projection) -> Self:
        story = copy.copy(self)
        story.projection = projection
        return story

    def quote(self, position: Array) -> str:
        """A position of the sampled space in words: the pair in view, in the space in view."""
        return self.projection.quote(position) if self.projection else vector(position)

    def quote_vector(self, values: Array) -> str:
        """As `quote`, for a momentum, a gradient or an offset. These stay in the sampled space."""
        return self.projection.quote_vector(values) if self.projection else vector(values)

    def quote_matrix(self, symbol: str, metric: Metric, scale: float = 1.0) -> str:
        """That `Metric`'s M⁻¹ times `scale`, in the order in which vectors are quoted."""
        variances = metric.variances * scale
        diagonal, dim = self.quote_vector(variances), len(variances)
        if dim == 1:
            return say(f"${symbol} = %s$", figure(variances[0]))
        if len(metric.factor) == 1 and not len(metric.stretches):
            if (variances == 1).all():
                return say(f"${symbol} = I$")
            return say(rf"${symbol} = \mathrm{{diag}}%s$", diagonal)
        if dim > 2:
            return say(f"${symbol}$ has the diagonal $%s$", diagonal)
        entries = [figure(each) for each in scale * metric.block([0, 1]).ravel()]
        if not is_figures(diagonal):
            return say(f"${symbol}$ has the diagonal %s and $%s$ off it", diagonal, entries[1])
        return say(rf"${symbol} = \begin{{bmatrix}} %s & %s \\ %s & %s \end{{bmatrix}}$", *entries)

    def givens(self, recording: Recording) -> list[str]:
        """What holds throughout a transition, and is needed to check the narration's numbers."""
        return []

    @abstractmethod
    def narrate(self, frame: Frame, split: bool) -> Narration:
        """The newest event in words, with its real numbers."""

    @abstractmethod
    def headline(self, frame: Frame) -> str:
        """The transition so far, in a few words."""

    @abstractmethod
    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None: ...

    @abstractmethod
    def detail(self, frame: Frame) -> Detail: ...

    @property
    def remark(self) -> str:
        """What the settings come to on this target, if that needs saying."""
        return ""

    def stops(self, recording: Recording, size: Size, split: bool) -> list[Place]:
        """In order. The first is the transition's start, and the last its end."""
        kinds, last = recording.events["kind"], len(recording.events) - 1
        if size is Size.EVENT:
            splits = ((kinds == Event.LEAPFROG) & split & self.splits).tolist()
            phases = [list(Phase) if each else [Phase.WHOLE] for each in splits]
            return [(event, phase) for event, each in enumerate(phases) for phase in each]
        before = np.flatnonzero(np.isin(kinds[1:], self.stages)).tolist()
        return [(event, Phase.WHOLE) for event in sorted({0, *before, last - 1, last})]

    def arrow_time(self, frame: Frame, unit: Array, projection: Projection) -> float:
        """An arrow on the density is a velocity times this."""
        return float(frame.recording.draw.step_size)

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        """Points of the density that a view of the transition must hold, besides its states."""
        return np.zeros((0, 2))

    def leftovers(
        self, recordings: Iterable[Recording], projection: Projection
    ) -> Callable[[Canvas], None]:
        """Draws what the latest transitions leave on the density besides their draws."""
        return lambda canvas: None

    def violations(self, positions: Array, log_values: Array) -> np.ndarray | None:
        """Which positions break an assumption of the sampler's, if it makes one."""
        return None


def shows_dynamics(recording: Recording, projection: Projection) -> bool:
    """A transition that was made in a straightened space bends in every other."""
    return projection.shows_dynamics and recording.straight is None


def ring(projection: Projection, metric: Any) -> Array:
    """Offsets that trace one sd of a normal whose covariance is that `Metric`'s M⁻¹."""
    sizes, directions = np.linalg.eigh(metric.block(list(projection.pair)))
    shown = projection.along(np.ones(max(projection.pair) + 1))
    return _CIRCLE * np.sqrt(np.abs(sizes)) @ directions.T * shown
