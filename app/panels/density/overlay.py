"""The transition in hand, drawn on the density as far as it has been shown."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from app.model.tree import Tree
from app.panels.drawing.canvas import Axes, Sketch, pairs
from app.state.cursor import Frame, Phase
from app.state.density.projection import Projection
from app.theme import DASHED, DOTTED, faded, theme
from samplers.core.records import Array, Kind, Metric, Record, Stop
from samplers.formatting import figure

if TYPE_CHECKING:
    from sim.spec import RunSpec

_ARROW = 48  # pixels for a typical velocity
_HALOED_STATES = 40  # above this, the dots' halos would hide the path
_MARKED_STATES = 128
_CIRCLE = pairs(*(trig(np.linspace(0, 2 * math.pi, 65)) for trig in (np.cos, np.sin)))


def _ellipse(projection: Projection, factor: Array) -> Array:
    """The pair's one-sd ring for a normal with that Cholesky factor."""
    if len(factor) == 1:
        return _CIRCLE * projection.along(factor[0])
    rows = factor[list(projection.pair)]
    sizes, directions = np.linalg.eigh(rows @ rows.T)
    return _CIRCLE * np.sqrt(np.abs(sizes)) @ directions.T


def _velocity_of(metric: Metric, momentum: Array) -> Array:
    inverse_mass = metric.inverse_mass
    return inverse_mass[0] * momentum if len(inverse_mass) == 1 else inverse_mass @ momentum


@dataclass(frozen=True)
class Overlay:
    frame: Frame
    projection: Projection
    spec: "RunSpec"

    def at(self, states: int | np.ndarray) -> Array:
        return self.projection.points(self.frame.recording.path.position[states])

    @property
    def states(self) -> np.ndarray:
        low, high = self.frame.extent
        return np.arange(low, high + 1)

    def arrow_time(self, axes: Axes) -> float:
        """An arrow is a velocity times this."""
        if self.spec.sampler == "mh":
            return float(self.frame.recording.draw.step_size)
        ring = _ellipse(self.projection, self.frame.recording.metric.factor) * axes.gain
        return theme.px(_ARROW) / max(float(np.hypot(*ring.T).mean()), 1e-300)

    def handles(self, axes: Axes) -> Array:
        """The start and the tip of its arrow, which can be dragged in a preview."""
        what_if = self.frame.transition.what_if
        if what_if is None:
            return np.zeros((0, 2))
        reach = self.arrow_time(axes) * self.projection.along(np.array(what_if.velocity))
        return np.array([self.at(0), self.at(0) + reach])

    def paint(self, sketch: Sketch, lit: tuple[int, int] | None) -> None:
        colours, frame = theme.colours, self.frame
        with np.errstate(all="ignore"):
            if lit:
                states = self.states[(self.states >= lit[0]) & (self.states <= lit[1])]
                sketch.dots(self.at(states), faded(colours.accent, 0.55), 17)
            if self.spec.sampler in ("mh", "rejection"):
                self._proposals(sketch)
            else:
                self._path(sketch)
                if self.projection.shows_dynamics:
                    self._event(sketch)
            if frame.finished:
                sketch.marks(self.at(frame.recording.chosen), "star", colours.good, 22)
            if len(handles := self.handles(sketch)):
                sketch.arrow(handles[0], handles[1], colours.ink)
                sketch.marks(handles, "ring", colours.accent, 20)

    def _proposals(self, sketch: Sketch) -> None:
        colours, frame, projection = theme.colours, self.frame, self.projection
        recording, is_walk = frame.recording, self.spec.sampler == "mh"
        if projection.shows_dynamics:
            centre = self.at(0) if is_walk else projection.along(projection.target.envelope.centre)
            ring = _ellipse(projection, recording.metric.factor)
            for size in recording.draw.step_size * np.array([1, 2]) if is_walk else (1, 2, 3):
                sketch.line(centre + size * ring, faded(colours.force, 0.85), 1.3, DASHED)
        tests = frame.so_far(Kind.ACCEPT)
        proposed = frame.so_far(Kind.PROPOSE)["index"]
        if is_walk and len(proposed):
            sketch.arrow(self.at(0), self.at(1), colours.path)
        sketch.marks(self.at(proposed[len(tests) :]), "diamond", colours.path, 14)
        sketch.marks(self.at(tests["index"][~tests["outcome"]]), "cross", colours.bad, 10)
        sketch.marks(self.at(tests["index"][tests["outcome"]]), "dot", colours.good, 12)

    def _path(self, sketch: Sketch) -> None:
        colours, frame, states = theme.colours, self.frame, self.states
        tree = Tree.of(frame)
        lost = np.zeros(len(states), bool)
        if tree.discarded:
            lost = (states >= tree.discarded[0]) & (states <= tree.discarded[1])
            joined = np.convolve(lost, [1, 1, 1])[1:-1] > 0
            sketch.line(self.at(states[joined]), colours.muted, self._width(1.4), DASHED)
        kept = self.at(states[~lost])
        sketch.segments(kept[:-1], kept[1:], colours.path, 2.2)  # one long line is far slower
        if len(states) <= _MARKED_STATES:
            outside = lost | (tree.log_weights == -np.inf)
            if len(states) <= _HALOED_STATES:
                sketch.marks(self.at(states[~outside]), "dot", colours.path, 8)
            else:
                sketch.dots(self.at(states[~outside]), colours.path, 4.5)
            sketch.marks(self.at(states[outside]), "ring", colours.muted, 6)
        sketch.marks(self.at(0), "square", colours.ink, 10)
        if self.spec.max_depth and not frame.finished:
            sketch.marks(self.at(tree.candidate), "ring", colours.good, 17)
        for step in frame.so_far(Kind.LEAPFROG)[-1:]:
            if step["outcome"]:
                index = int(step["index"])
                last_sound = self.at(index - (1 if index > 0 else -1))
                sketch.marks(last_sound, "triangle", colours.bad, 15)
                sketch.text(last_sound, "diverged", colours.bad, shift=(0, -18), backed=True)
        for test in frame.so_far(Kind.ACCEPT):
            shape, colour = ("ring", colours.good) if test["outcome"] else ("cross", colours.bad)
            sketch.marks(self.at(int(test["index"])), shape, colour, 14)

    def _width(self, usual: float) -> float:
        """A path of hundreds of steps crosses itself, and is then slow to draw thick."""
        return usual if len(self.states) <= _MARKED_STATES else 1 / theme.scale

    def _event(self, sketch: Sketch) -> None:
        colours, frame, event = theme.colours, self.frame, self.frame.event
        velocities, index = frame.recording.path.velocity, int(event["index"])
        if frame.kind is Kind.START:
            self._arrow(sketch, self.at(0), velocities[0], "momentum")
        elif frame.kind is Kind.DOUBLING:
            end = int(event["left"] - 1 if index > 0 else event["right"] + 1)
            label = "forward" if index > 0 else "backward"
            self._arrow(sketch, self.at(end), index * velocities[end], label)
        elif frame.kind is Kind.LEAPFROG and not event["outcome"]:
            self._leapfrog(sketch, index)
        elif frame.kind in (Kind.SELECT, Kind.EXTEND):
            for state, word, colour in (
                (event["other"], "loses", colours.muted),
                (index, "wins", colours.good),
            ):
                sketch.marks(self.at(state), "ring", colour, 17)
                shift = (0, -20 if word == "wins" else 20)
                sketch.text(self.at(state), word, colour, shift=shift, backed=True)
        elif frame.kind is Kind.U_TURN:
            self._u_turn(sketch, event)
        elif frame.finished and frame.recording.draw.stop in (Stop.U_TURN, Stop.SUBTREE_U_TURN):
            test = frame.so_far(Kind.U_TURN)[-1]
            ends = self.at(np.array([test["left"], test["right"]]))
            sketch.line(ends, faded(colours.bad, 0.7), 1.3, DOTTED)

    def _arrow(self, sketch: Sketch, tail: Array, velocity: Array, label: str = "") -> Array:
        tip = tail + self.arrow_time(sketch) * self.projection.along(velocity)
        sketch.arrow(tail, tip, theme.colours.ink)
        if label:
            _label(sketch, tail, tip, label, theme.colours.ink)
        return tip

    def _leapfrog(self, sketch: Sketch, new: int) -> None:
        """A kick is drawn from the tip of the old momentum to the tip of the new one."""
        colours, recording, phase = theme.colours, self.frame.recording, self.frame.phase
        path, direction = recording.path, 1 if new > 0 else -1
        old, step = new - direction, direction * float(recording.draw.step_size)
        midway = (path.position[new] - path.position[old]) / step
        here = old if phase is Phase.KICK else new
        point, time = self.at(here), self.arrow_time(sketch)
        if phase is Phase.DRIFT:
            sketch.line(self.at(np.array([old, new])), colours.path, 2.2)
            sketch.marks(point, "dot", colours.path, 10)
            self._arrow(sketch, point, midway, "momentum")
            return
        before, after = (
            (path.velocity[old], midway) if here == old else (midway, path.velocity[new])
        )
        pull = self.projection.along(_velocity_of(recording.metric, path.gradient[here]))
        reach = float(np.hypot(*(pull * sketch.gain)))
        uphill = point + pull * min(time, theme.px(60) / reach if reach else 0.0)
        sketch.arrow(point, uphill, colours.force, 1.6, DASHED)
        _label(sketch, point, uphill, "gradient", colours.force, side=-1)
        stale = point + time * self.projection.along(before)
        sketch.arrow(point, stale, faded(colours.ink, 0.3), 1.4)
        sketch.arrow(stale, self._arrow(sketch, point, after, "momentum"), colours.force)

    def _u_turn(self, sketch: Sketch, test: Record) -> None:
        """Each end's velocity beside the vector it is multiplied with."""
        colours, path = theme.colours, self.frame.recording.path
        left, right = int(test["left"]), int(test["right"])
        span = np.arange(left, right + 1)
        sketch.line(self.at(span), faded(colours.accent, 0.5), self._width(7))
        if self.spec.sampler == "nuts-slice":
            name, along = "q⁺ − q⁻", self.at(right) - self.at(left)
            sketch.line(self.at(np.array([left, right])), colours.accent, 1.2, DOTTED)
        else:
            name, along = "ρ", self.projection.along(path.momentum[span].sum(axis=0))
        along = along * theme.px(_ARROW) / np.hypot(*(along * sketch.gain))
        for state, product in ((left, test["left_product"]), (right, test["right_product"])):
            point, is_ahead = self.at(state), product > 0
            sketch.arrow(point, point + along, colours.accent, 1.8, DASHED)
            if state == right:
                _label(sketch, point, point + along, name, colours.accent, side=-1)
            tip = self._arrow(sketch, point, path.velocity[state])
            text = f"+{figure(product, 2)} ✓" if is_ahead else f"{figure(product, 2)} ✗"
            _label(sketch, point, tip, text, colours.good if is_ahead else colours.bad, side=1)


def _label(sketch: Sketch, tail: Array, tip: Array, text: str, colour: str, side: int = 0) -> None:
    """Just beyond an arrow's tip, or to one `side` of it."""
    x, y = (tip - tail) * sketch.gain
    if length := math.hypot(x, y):
        x, y = np.array([x - side * y, y + side * x]) / (length * math.hypot(1, side))
        anchor = (0.5 - 0.6 * x, 0.5 - 0.6 * y)
        sketch.text(tip, text, colour, anchor, (5 * x, 5 * y), bold=True, backed=True)
