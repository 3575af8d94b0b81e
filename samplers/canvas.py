"""What a sampler draws on. Places are in data coordinates, and sizes in pixels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from samplers.core.records import Array

Range = tuple[float, float]


class Ink(NamedTuple):
    """A colour by its role, which `app.theme.Colours` explains."""

    role: str
    opacity: float = 1.0

    def faded(self, opacity: float) -> "Ink":
        return Ink(self.role, opacity)


INK, MUTED, BORDER, ACCENT, HEAT = map(Ink, ("ink", "muted", "border", "accent", "heat"))
PATH, GOOD, BAD, FORCE = map(Ink, ("path", "good", "bad", "force"))


class Dash(Enum):
    SOLID, DASHED, DOTTED = range(1, 4)


SOLID, DASHED, DOTTED = Dash


class Canvas(ABC):
    x: Range
    y: Range
    unit: Array  # pixels for one step along each axis; down is positive
    hair: float  # the width of the thinnest smooth line

    @abstractmethod
    def line(self, points: ArrayLike, colour: Any, width: float = 1.5, style: Dash = SOLID) -> None:
        """Give a noisy line a width of 0: a thick, smoothed one is a thousand times slower."""

    @abstractmethod
    def segments(
        self, starts: ArrayLike, ends: ArrayLike, colour: Any, width: float = 1.0
    ) -> None: ...

    @abstractmethod
    def fill(self, points: ArrayLike, colour: Any) -> None: ...

    @abstractmethod
    def dots(self, points: ArrayLike, colour: Any, size: float = 4.0) -> None:
        """Many round marks at once."""

    @abstractmethod
    def marks(self, points: ArrayLike, shape: str, colour: Any, size: float = 9.0) -> None:
        """A few marks: "dot", "ring", "cross", "star", "diamond", "square" or "triangle"."""

    @abstractmethod
    def arrow(
        self, start: ArrayLike, end: ArrayLike, colour: Any, width: float = 2, style: Dash = SOLID
    ) -> None: ...

    @abstractmethod
    def text(
        self, point: ArrayLike, text: str, colour: Any = INK, *place: Any, **look: Any
    ) -> None:
        """`anchor` is the place in the text, from its top left, that stands `shift` pixels from
        `point`. It has a `size`, may be `bold`, and if `backed` has a plate, stays in sight,
        and keeps off the backed texts before it."""

    @abstractmethod
    def badge(self, point: ArrayLike, text: str, colour: Any) -> None:
        """A short text in a ring, which stretches to hold it."""

    @abstractmethod
    def legend(self, entries: Sequence[tuple[str, Any]], right: bool = False) -> None:
        """Along the top. Each entry's text opens with its mark, as in "╌ exact"."""

    @abstractmethod
    def row(
        self, shares: Range, y: Range, name: str, scale: Range | None = None, is_cut: bool = False
    ) -> AbstractContextManager["Canvas"]:
        """A named band between two `shares` of the height, from the top, with this horizontal
        axis. The values of `scale` are marked beside it; `is_cut` says that some lie above."""

    def level(self, y: float, colour: Any, width: float = 1.0, style: Dash = SOLID) -> None:
        self.line(pairs(self.x, y), colour, width, style)

    def rule(self, x: float, colour: Any, width: float = 1.0, style: Dash = SOLID) -> None:
        self.line(pairs(x, self.y), colour, width, style)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: Any) -> None:
        self.fill(np.vstack([pairs(x, low), pairs(x, high)[::-1]]), colour)

    def histogram(
        self, edges: ArrayLike, heights: ArrayLike, colour: Any, base: float = 0.0
    ) -> None:
        self.fill(pairs(np.repeat(edges, 2), base + np.r_[0, np.repeat(heights, 2), 0]), colour)

    def box(self, x: Range, y: Range, colour: Any) -> None:
        self.band(x, y[0], y[1], colour)

    def off_scale(self, places: Array) -> None:
        for x in places[:: 1 + len(places) // 40].tolist():
            self.text((x, self.y[1]), "↑", BAD, (0.5, 0), (0, -2), bold=True)

    def name_arrow(self, tail: Array, tip: Array, text: str, colour: Any, side: int = 0) -> None:
        """Just beyond its tip, or to one `side` of it."""
        x, y = (tip - tail) * self.unit
        if length := np.hypot(x, y):
            x, y = np.array([x - side * y, y + side * x]) / (length * np.hypot(1, side))
            anchor = (0.5 - 0.6 * x, 0.5 - 0.6 * y)
            self.text(tip, text, colour, anchor, (5 * x, 5 * y), bold=True, backed=True)


def pairs(x: ArrayLike, y: ArrayLike) -> Array:
    points = np.empty((*np.broadcast(x, y).shape, 2))
    points[..., 0], points[..., 1] = x, y
    return points.reshape(-1, 2)


def span_of(values: ArrayLike, margin: float = 0.06) -> Range:
    """A range that holds the finite `values`, with room to spare."""
    values = np.asarray(values, float)
    finite = np.clip(values[np.isfinite(values)], -1e100, 1e100)
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    pad = margin * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 10 or 1.0
    return float(low - pad), float(high + pad)
