"""MH and rejection sampling seen along a line through the proposal: two heights, and a uniform."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF

from app.panels.drawing.canvas import Axes, Range, Sketch, pairs
from app.panels.tree.bands import band
from app.state.cursor import Frame
from app.theme import DASHED, DOTTED, faded, theme
from samplers.core.records import Array, Kind, Record
from samplers.formatting import from_log

if TYPE_CHECKING:
    from sim.targets.target import Target

_POINTS = 101


class _Slice:
    """The line runs from `origin` through `through`, and `x` is the distance along it."""

    def __init__(self, target: "Target", origin: Array, through: Array, reach: float) -> None:
        self.distance = float(np.linalg.norm(through - origin))
        direction = (through - origin) / self.distance if self.distance else np.eye(target.dim)[0]
        reach = max(reach, 1.25 * self.distance)
        self.x: Range = (-reach, reach)
        self.places = np.linspace(*self.x, _POINTS)
        self.points = origin + np.outer(self.places, direction)
        self.log_density = target.log_values(self.points)

    def span_at(self, axes: Axes, pixel: QPointF) -> None:
        return None

    def describe(self, span: tuple[int, int]) -> str:
        return ""

    def _density(self, row: Sketch, heights: Array) -> None:
        row.band(self.places, 0, heights, faded(theme.colours.heat, 0.3))
        row.line(pairs(self.places, heights), theme.colours.accent)

    def _uniform(self, row: Sketch, test: Record, ceiling: float) -> None:
        """u picks a height under `ceiling`. The proposal is accepted if that is under f."""
        colours, place = theme.colours, (self.distance, float(test["uniform"]) * ceiling)
        shape, colour = ("star", colours.good) if test["outcome"] else ("cross", colours.bad)
        row.marks(place, shape, colour, 18 if test["outcome"] else 10)
        text = f"u = {test['uniform']:.2f}"
        row.text(place, text, colour, (0, 0.5), (10, 0), bold=True, backed=True)


class WalkPicture(_Slice):
    x_name = "distance from the current point, toward the proposal"

    def __init__(self, frame: Frame, target: "Target") -> None:
        self.frame, recording = frame, frame.recording
        here, proposal = recording.path.position[:2]
        factor, offset = recording.metric.factor, proposal - here
        noise = offset / factor[0] if len(factor) == 1 else np.linalg.solve(factor, offset)
        stretch = np.linalg.norm(offset) / np.linalg.norm(noise) if noise.any() else 1.0
        self.spread = float(recording.draw.step_size * stretch)
        view = float(np.ptp(target.sampled_view, axis=1).min())
        super().__init__(target, here, proposal, max(3 * self.spread, view / 6))

    def paint(self, sketch: Sketch, lit: tuple[int, int] | None) -> None:
        colours, frame = theme.colours, self.frame
        ends = frame.recording.path.log_density[:2]
        peak = max(self.log_density.max(), ends.max())
        here, there = np.exp(ends - peak).tolist()
        with band(sketch, (0, 1), (0, 1.3), "density") as row:
            self._density(row, np.exp(self.log_density - peak))
            places = self.spread * np.linspace(-4, 4, 41)
            bell = 0.45 * np.exp(-((places / self.spread) ** 2) / 2)
            row.line(pairs(places, bell), colours.force, 1.4, DASHED)
            row.line(pairs(0, [0, here]), colours.ink, 2)
            row.marks((0, here), "square", colours.ink, 10)
            legend = [("━ target f", colours.accent), ("╌ proposal density", colours.force)]
            if len(frame.so_far(Kind.PROPOSE)):
                row.line(pairs([0, self.distance], here), colours.ink, 1, DOTTED)
                row.line(pairs(self.distance, [0, there]), colours.path, 2)
                row.marks((self.distance, there), "diamond", colours.path, 13)
                legend.append((f"◆ f(y) / f(x) = {from_log(ends[1] - ends[0])}", colours.ink))
            for test in frame.so_far(Kind.ACCEPT):
                self._uniform(row, test, here)
            row.legend(legend)


class EnvelopePicture(_Slice):
    x_name = "distance from the envelope's centre, toward the proposal"

    def __init__(self, frame: Frame, target: "Target", envelope_scale: float) -> None:
        self.frame, self.proposal = frame, frame.so_far(Kind.PROPOSE)[-1]
        envelope, index = target.envelope, int(self.proposal["index"])
        reach = 3 * float(np.abs(envelope.factor).max())
        super().__init__(target, envelope.centre, frame.recording.path.position[index], reach)
        self.log_envelope = envelope.log_height(self.points) + math.log(envelope_scale)

    def paint(self, sketch: Sketch, lit: tuple[int, int] | None) -> None:
        colours, frame, index = theme.colours, self.frame, int(self.proposal["index"])
        peak = max(self.log_envelope.max(), self.log_density.max())
        density, envelope = np.exp(self.log_density - peak), np.exp(self.log_envelope - peak)
        height = math.exp(frame.recording.path.log_density[index] - peak)
        ceiling = math.exp(self.proposal["weight"] - peak)
        with band(sketch, (0, 1), (0, 1.25), "density") as row:
            self._density(row, density)
            row.band(self.places, envelope, np.maximum(density, envelope), faded(colours.bad, 0.5))
            row.line(pairs(self.places, envelope), colours.force, 1.6, DASHED)
            row.line(pairs(self.distance, [height, ceiling]), colours.bad, 1.5, DOTTED)
            row.line(pairs(self.distance, [0, height]), colours.good, 2.5)
            row.marks((self.distance, ceiling), "diamond", colours.path, 12)
            if frame.kind is not Kind.PROPOSE:
                self._uniform(row, frame.so_far(Kind.ACCEPT)[-1], ceiling)
            row.legend([("━ target f", colours.accent), ("╌ envelope M·g", colours.force)])
