"""An HMC transition in words and pictures."""

from typing import Any

import numpy as np

from samplers.canvas import (
    ACCENT,
    BAD,
    BORDER,
    DASHED,
    DOTTED,
    FORCE,
    GOOD,
    INK,
    PATH,
    SOLID,
    Canvas,
    Range,
    pairs,
    span_of,
)
from samplers.core import metropolis_story as shared
from samplers.core.records import Array, Event
from samplers.dynamics.divergence import divergence_words
from samplers.dynamics.story import HamiltonianStory, PathDrawing
from samplers.formatting import figure, from_log, logarithm
from samplers.interface import Model
from samplers.markup import listing, say
from samplers.recording import Frame
from samplers.story import Detail, Narration, Projection, Span, shows_dynamics

_SHOWN_RISE = 30.0  # a divergent energy would flatten all the others
_EULER_LINES = dict(
    listing(
        ("kick", r"   $F ← ∇\log f(θ)$"),
        ("second kick", r"   $p ← p + ε\, F$"),
    )
)


class HmcStory(HamiltonianStory):
    pseudocode = listing(
        ("start", r"$p \sim \mathrm{Normal}(0, M)$;  $H_0 ← H(θ, p)$"),
        ("", "repeat $L$ times"),
        ("kick", r"   $p ← p + (ε/2)\, ∇\log f(θ)$"),
        ("drift", r"   $θ ← θ + ε\, M^{-1}p$"),
        ("second kick", r"   $p ← p + (ε/2)\, ∇\log f(θ)$"),
        ("flip", "flip: $p ← -p$"),
        ("accept", r"accept with $\min(1, \exp(H_0 - H))$"),
        ("finish", "return $θ$, or the start if rejected"),
    )

    def __init__(self, tuning: Any, model: Model) -> None:
        super().__init__(tuning, model)
        if tuning.euler:
            lines = self.pseudocode
            self.pseudocode = tuple((name, _EULER_LINES.get(name, text)) for name, text in lines)

    def narrate(self, frame: Frame, split: bool) -> Narration:
        event = frame.event
        if frame.kind == Event.START:
            return Narration(self.start_words(frame), ("start",))
        if frame.kind == Event.LEAPFROG:
            name = f"Step {event['index']} of {event['right']}"
            meaning = say(". Exact dynamics would keep $H$ constant.")
            text, lines = self.narrate_step(frame, split, name, meaning)
            return Narration(text, tuple(line for line in lines if line != "weigh"))
        if frame.kind == Event.ACCEPT:
            return self._test(frame)
        if frame.recording.draw.divergent:
            place = self.quote(frame.recording.position)
            why = divergence_words(frame.recording, self.model)
            return Narration(
                say("The path diverged. %s The chain stays at $%s$.", why, place), ("finish",)
            )
        return shared.ending(frame.recording, self.quote)

    def _test(self, frame: Frame) -> Narration:
        if frame.recording.draw.divergent:
            text = "A path that diverges is abandoned, and counts as rejected."
            return Narration(text, ("accept",))
        path, end = frame.recording.path, int(frame.event["index"])
        effect = (
            "Euler's steps would not lead" if self.tuning.euler else "the same steps would lead"
        )
        text = say(
            r"Flip $p$ to $%s$: %s back, and $H = %s$ is unchanged. Now $\exp(H_0 - H) = %s$%s",
            self.quote_vector(-path.momentum[end]),
            effect,
            logarithm(path.energy[end]),
            from_log(frame.event["weight"]),
            shared.decision_words(frame.event),
        )
        return Narration(text, ("flip", "accept"))

    def headline(self, frame: Frame) -> str:
        if frame.kind in (Event.START, Event.LEAPFROG):
            return f"Step {frame.extent[1]} of {frame.event['right']}"
        return shared.decision_headline(frame, self.tuning.skip_metropolis)

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        drawing, recording = PathDrawing(frame, canvas, projection), frame.recording
        drawing.path()
        if (
            frame.kind == Event.ACCEPT
            and shows_dynamics(recording, projection)
            and not recording.draw.divergent
        ):
            end = int(frame.event["index"])
            drawing.arrow(drawing.at(end), -recording.path.velocity[end], "velocity, flipped")
        for test in frame.so_far(Event.ACCEPT):
            shape, colour = ("ring", GOOD) if test["outcome"] else ("cross", BAD)
            canvas.marks(projection.states(frame.recording, test["index"]), shape, colour, 14)

    def detail(self, frame: Frame) -> Detail:
        return StepsDetail(frame)


class StepsDetail(Detail):
    """The chain of leapfrog steps, over the energies that they trade."""

    x_name, counts_states = "state: leapfrog steps from the start", True

    def __init__(self, frame: Frame) -> None:
        self.frame, self.steps = frame, int(frame.recording.events[0]["right"])
        self.states = np.arange(frame.extent[1] + 1)
        pad = 0.5 + 0.03 * self.steps
        self.x = (-pad, self.steps + pad)

    def span_at(self, point: Range, unit: Array) -> Span | None:
        state = round(point[0])
        return (state, state) if state in self.states else None

    def describe(self, span: Span) -> str:
        energy = self.frame.recording.path.energy
        return f"State {span[0]}: H − H₀ = {figure(energy[span[0]] - energy[0])}"

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        path, states = self.frame.recording.path, self.states
        if lit:
            canvas.box((lit[0] - 0.5, lit[1] + 0.5), canvas.y, ACCENT.faded(0.22))
        with canvas.row((0.0, 0.16), (-1, 1), "steps") as row:
            self._steps(row)

        width = 1.7 if len(states) <= 128 else 0
        total, potential = path.energy[states], -path.log_density[states]
        with np.errstate(invalid="ignore"):
            curves = np.fmin([potential, total - potential, total], abs(total[0]) + _SHOWN_RISE)
        low, high = span_of(curves)
        y = (low, high + 0.25 * (high - low))
        with canvas.row((0.17, 0.72), y, "energy", (low, y[1])) as row:
            row.off_scale(states[curves[2] == abs(total[0]) + _SHOWN_RISE])
            styles = ((ACCENT, DASHED), (FORCE, DOTTED), (PATH, SOLID))
            for curve, (colour, style) in zip(curves, styles, strict=True):
                row.line(pairs(states, curve), colour, width, style)
                row.dots((states[-1], curve[-1]), colour, 5)
            names = ("╌ potential", "┈ kinetic", "━ total H")
            row.legend([(name, colour) for name, (colour, _) in zip(names, styles, strict=True)])

        errors = np.fmin(total - total[0], _SHOWN_RISE)
        scale = (errors.min(), errors.max())
        above = states[errors == _SHOWN_RISE]
        with canvas.row((0.74, 1.0), span_of(errors, 0.15), "H − H₀", scale, len(above) > 0) as row:
            row.off_scale(above)
            row.level(0, INK, 1, DASHED)
            row.line(pairs(states, errors), PATH, width)

    def _steps(self, row: Canvas) -> None:
        frame = self.frame
        size = float(np.clip(0.7 * row.unit[0], 2, 9))
        row.dots(pairs(np.arange(self.steps + 1), 0), BORDER, min(size, 5))
        row.line(pairs([0, self.states[-1]], 0), PATH)
        row.dots(pairs(self.states, 0), PATH, size)
        row.marks((0, 0), "square", INK, 10)
        for test in frame.so_far(Event.ACCEPT):
            shape, colour = ("ring", GOOD) if test["outcome"] else ("cross", BAD)
            row.marks((test["index"], 0), shape, colour, 13)
        if frame.finished:
            row.marks((frame.recording.chosen, 0), "star", GOOD, 20)
