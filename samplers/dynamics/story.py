"""The words and marks for a momentum and its leapfrog steps."""

from functools import partial

import numpy as np

from samplers.canvas import BAD, DASHED, FORCE, INK, MUTED, PATH, Canvas, Ink
from samplers.core.records import Array, Event
from samplers.dynamics.divergence import divergence_words
from samplers.formatting import figure, logarithm
from samplers.markup import say
from samplers.recording import Frame, Phase, Recording
from samplers.story import Narration, Projection, Span, Story, ring, shows_dynamics

ARROW = 48  # pixels for a typical velocity
_HALOED_STATES = 40  # above this, the dots' halos would hide the path
_FURTHEST_PIXELS = 1e4
_MARKED_STATES = 128


def arrow_time(frame: Frame, unit: Array, projection: Projection) -> float:
    typical = np.hypot(*(ring(projection, frame.recording.before.metric) * unit).T).mean()
    return ARROW / max(float(typical), 1e-300)


class HamiltonianStory(Story):
    legend: tuple[tuple[str, Ink], ...] = (("■ start", INK), ("● path", PATH))
    splits = previews = True

    def arrow_time(self, frame: Frame, unit: Array, projection: Projection) -> float:
        return arrow_time(frame, unit, projection)

    def givens(self, recording: Recording) -> list[str]:
        return [
            say("$ε = %s$", figure(recording.draw.step_size)),
            self.quote_matrix("M^{-1}", recording.before.metric),
            say("$H_0 = %s$", logarithm(recording.path.energy[0])),
        ]

    def start_words(self, frame: Frame) -> str:
        path, dim = frame.recording.path, len(frame.recording.position)
        place, momentum = self.quote(path.position[0]), self.quote_vector(path.momentum[0])
        text = "At $θ = %s$, draw a momentum $p = %s$, whose velocity is $M^{-1}p = %s$. "
        text, over = say(text, place, momentum, self.quote_vector(path.velocity[0])), ""
        if dim > 2:  # only two coordinates are quoted, so they cannot be added up by eye
            text = say("Draw a momentum $p = %s$. ", momentum)
            over = f", over all {dim:,} coordinates,"
        return text + say(
            r"Potential $-\log f(θ) = %s$ plus kinetic $p^\top M^{-1}p / 2 = %s$%s gives "
            "$H_0 = %s$.",
            *_energies(frame.recording, 0),
            over,
            logarithm(path.energy[0]),
        )

    def narrate_step(self, frame: Frame, split: bool, name: str, meaning: str) -> Narration:
        """`meaning` ends the sentence, unless the step diverged."""
        path, new = frame.recording.path, int(frame.event["index"])
        old = new - 1 if new > 0 else new + 1
        step, euler = (new - old) * float(frame.recording.draw.step_size), self.tuning.euler
        way = ", backward in time" if step < 0 else ""
        midway = path.momentum[old] + step / 2 * path.gradient[old] * (not euler)
        if frame.phase is Phase.KICK:
            text = say(
                r"Half kick: the gradient $∇\log f(θ) = %s$ acts for $ε/2 = %s$%s, and takes $p$ "
                "from $%s$ to $%s$.",
                self.quote_vector(path.gradient[old]),
                figure(abs(step) / 2),
                way,
                *map(self.quote_vector, (path.momentum[old], midway)),
            )
            skipped = "Euler's method takes no half kick: it drifts on the old momentum."
            return Narration(skipped if euler else text, ("kick",))
        if frame.phase is Phase.DRIFT:
            text = say(
                "Drift: the velocity $M^{-1}p = %s$ acts for $ε = %s$%s, and takes $θ$ from $%s$ "
                "to $%s$.",
                self.quote_vector(frame.recording.before.metric.velocity(midway)),
                figure(abs(step)),
                way,
                *map(self.quote, (path.position[old], path.position[new])),
            )
            return Narration(text, ("drift",))

        lines = (*(() if split else ("kick", "drift")), "second kick", "weigh")
        rise = say("$H - H_0 = %s$", figure(path.energy[new] - path.energy[0]))
        if frame.event["outcome"]:
            why = divergence_words(frame.recording, self.model, new)
            return Narration(f"{name}: {rise}, a divergence. {why}", lines)
        momentum = self.quote_vector(path.momentum[new])
        text = say("%s: $θ = %s$ and $p = %s$. ", name, self.quote(path.position[new]), momentum)
        if len(path.position[new]) > 2:
            text = f"{name}. "
        if split:
            kick = "A whole kick, by the old" if euler else "The second half kick, by the"
            gradient = self.quote_vector(path.gradient[old if euler else new])
            text = say("%s gradient $%s$, makes $p = %s$. ", kick, gradient, momentum)
        text += say("Potential $%s$ plus kinetic $%s$ gives ", *_energies(frame.recording, new))
        return Narration(text + rise + meaning, lines)


def _energies(recording: Recording, state: int) -> tuple[str, str]:
    """Potential and kinetic."""
    potential = -recording.path.log_density[state]
    return logarithm(potential), logarithm(recording.path.energy[state] - potential)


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
        is_dynamic = shows_dynamics(self.frame.recording, self.projection)
        if is_dynamic and self.frame.kind == Event.START:
            self.arrow(self.at(0), self.frame.recording.path.velocity[0], "velocity")
        elif is_dynamic and self.frame.kind == Event.LEAPFROG:
            self._leapfrog(int(self.frame.event["index"]))

    def arrow(self, tail: Array, velocity: Array, label: str = "") -> Array:
        time = arrow_time(self.frame, self.canvas.unit, self.projection)
        tip = tail + time * self.projection.along(velocity)
        self.canvas.arrow(tail, tip, INK)
        if label:
            self.canvas.name_arrow(tail, tip, label, INK)
        return tip

    def _leapfrog(self, new: int) -> None:
        """A kick is drawn from the tip of the old velocity to the tip of the new one."""
        canvas, recording, phase = self.canvas, self.frame.recording, self.frame.phase
        if self.frame.event["outcome"]:  # a divergent step is followed as far as it can be drawn
            pixels = np.abs((self.at(new) - self.at(0)) * canvas.unit)
            if phase is Phase.WHOLE or not (pixels < _FURTHEST_PIXELS).all():
                return
        path, direction = recording.path, 1 if new > 0 else -1
        old, step = new - direction, direction * float(recording.draw.step_size)
        midway = (path.position[new] - path.position[old]) / step
        here = old if phase is Phase.KICK else new
        point, time = self.at(here), arrow_time(self.frame, canvas.unit, self.projection)
        if phase is Phase.DRIFT:
            canvas.line(self.at([old, new]), PATH, 2.2)
            canvas.marks(point, "dot", PATH, 10)
            self.arrow(point, midway, "velocity")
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
        canvas.arrow(stale, self.arrow(point, after, "velocity"), FORCE)
