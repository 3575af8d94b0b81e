"""The words and marks for a momentum and its leapfrog steps."""

from functools import partial

import numpy as np

from samplers.canvas import BAD, DASHED, FORCE, INK, MUTED, PATH, Canvas
from samplers.core.records import Array, Event
from samplers.dynamics.divergence import divergence_words
from samplers.formatting import figure
from samplers.recording import Frame, Phase
from samplers.story import Narration, Projection, Span, Story, ring

ARROW = 48  # pixels for a typical velocity
_HALOED_STATES = 40  # above this, the dots' halos would hide the path
_MARKED_STATES = 128


def arrow_time(frame: Frame, unit: Array, projection: Projection) -> float:
    typical = np.hypot(*(ring(projection, frame.recording.before.metric) * unit).T).mean()
    return ARROW / max(float(typical), 1e-300)


class HamiltonianStory(Story):
    legend, splits, previews = (("■ start", INK), ("● path", PATH)), True, True

    def arrow_time(self, frame: Frame, unit: Array, projection: Projection) -> float:
        return arrow_time(frame, unit, projection)

    def start_words(self, frame: Frame) -> str:
        path = frame.recording.path
        energy, potential = path.energy[0], -path.log_density[0]
        return (
            f"Draw a fresh momentum, p = {self.quote_vector(path.momentum[0])}. Potential "
            f"{figure(potential)} plus kinetic {figure(energy - potential)} gives "
            f"H₀ = {figure(energy)}."
        )

    def narrate_step(self, frame: Frame, split: bool, name: str, meaning: str) -> Narration:
        """`meaning` ends the sentence, unless the step diverged."""
        path, new = frame.recording.path, int(frame.event["index"])
        old = new - 1 if new > 0 else new + 1
        step = (new - old) * float(frame.recording.draw.step_size)
        way = ", backward in time" * (step < 0)
        if frame.phase is Phase.KICK:
            text = (
                f"Half kick: the gradient {self.quote_vector(path.gradient[old])} acts for ε/2 = "
                f"{figure(abs(step) / 2)}{way}, so p becomes "
                f"{self.quote_vector(path.momentum[old] + step / 2 * path.gradient[old])}."
            )
            skipped = "Euler's method takes no half kick: it drifts on the old momentum."
            return Narration(skipped if self.tuning.euler else text, ("kick",))
        if frame.phase is Phase.DRIFT:
            text = f"Drift: go straight for ε = {figure(abs(step))}{way}"
            return Narration(f"{text}, to {self.quote(path.position[new])}.", ("drift",))

        if split:
            euler = self.tuning.euler
            kick = "A whole kick, by the old gradient," if euler else "The second half kick"
            name = f"{kick} makes p = {self.quote_vector(path.momentum[new])}. {name}"
        if frame.event["outcome"]:
            meaning = f", a divergence. {divergence_words(frame.recording, self.model, new)}"
        text = f"{name}: H − H₀ = {figure(path.energy[new] - path.energy[0])}{meaning}"
        return Narration(text, (*(() if split else ("kick", "drift")), "second kick", "weigh"))


class PathDrawing:
    """A path on the density, as far as a frame shows it."""

    def __init__(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        self.frame, self.canvas, self.projection = frame, canvas, projection
        self.at, self.states = partial(projection.states, frame.recording), frame.states

    def width(self, usual: float) -> float:
        """A path of hundreds of steps crosses itself, and is then slow to draw thick."""
        return usual if len(self.states) <= _MARKED_STATES else self.canvas.hair

    def path(self, discarded: Span | None = None, weightless: Array | bool = False) -> None:
        canvas, states, lost = self.canvas, self.states, np.zeros(len(self.states), bool)
        if discarded:
            lost = (states >= discarded[0]) & (states <= discarded[1])
            joined = np.convolve(lost, [1, 1, 1])[1:-1] > 0
            canvas.line(self.at(states[joined]), MUTED, self.width(1.4), DASHED)
        kept = self.at(states[~lost])
        canvas.segments(kept[:-1], kept[1:], PATH, 2.2)  # one long line is far slower
        if len(states) <= _MARKED_STATES:
            outside = np.logical_or(lost, weightless)
            if len(states) <= _HALOED_STATES:
                canvas.marks(self.at(states[~outside]), "dot", PATH, 8)
            else:
                canvas.dots(self.at(states[~outside]), PATH, 4.5)
            canvas.marks(self.at(states[outside]), "ring", MUTED, 6)
        canvas.marks(self.at(0), "square", INK, 10)
        for step in self.frame.so_far(Event.LEAPFROG)[-1:]:
            if step["outcome"]:
                last_sound = self.at(step["index"] - np.sign(step["index"]))
                canvas.marks(last_sound, "triangle", BAD, 15)
                canvas.text(last_sound, "diverged", BAD, shift=(0, -18), backed=True)
        if self.projection.shows_dynamics and self.frame.kind == Event.START:
            self.arrow(self.at(0), self.frame.recording.path.velocity[0], "momentum")
        elif self.projection.shows_dynamics and self.frame.kind == Event.LEAPFROG:
            self._leapfrog(int(self.frame.event["index"]))

    def arrow(self, tail: Array, velocity: Array, label: str = "") -> Array:
        time = arrow_time(self.frame, self.canvas.unit, self.projection)
        tip = tail + time * self.projection.along(velocity)
        self.canvas.arrow(tail, tip, INK)
        if label:
            self.canvas.name_arrow(tail, tip, label, INK)
        return tip

    def _leapfrog(self, new: int) -> None:
        """A kick is drawn from the tip of the old momentum to the tip of the new one."""
        canvas, recording, phase = self.canvas, self.frame.recording, self.frame.phase
        if self.frame.event["outcome"]:
            return
        path, direction = recording.path, 1 if new > 0 else -1
        old, step = new - direction, direction * float(recording.draw.step_size)
        midway = (path.position[new] - path.position[old]) / step
        here = old if phase is Phase.KICK else new
        point, time = self.at(here), arrow_time(self.frame, canvas.unit, self.projection)
        if phase is Phase.DRIFT:
            canvas.line(self.at([old, new]), PATH, 2.2)
            canvas.marks(point, "dot", PATH, 10)
            self.arrow(point, midway, "momentum")
            return
        before, after = (
            (path.velocity[old], midway) if here == old else (midway, path.velocity[new])
        )
        pull = self.projection.along(recording.before.metric.velocity(path.gradient[here]))
        reach = float(np.hypot(*(pull * canvas.unit)))
        uphill = point + pull * min(time, 60 / reach if reach else 0.0)
        canvas.arrow(point, uphill, FORCE, 1.6, DASHED)
        canvas.name_arrow(point, uphill, "gradient", FORCE, side=-1)
        stale = point + time * self.projection.along(before)
        canvas.arrow(point, stale, INK.faded(0.3), 1.4)
        canvas.arrow(stale, self.arrow(point, after, "momentum"), FORCE)
