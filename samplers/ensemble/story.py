"""One walker's stretch move in words and pictures."""

import math

import numpy as np

from samplers.canvas import ACCENT, BAD, DASHED, DOTTED, FORCE, GOOD, HEAT, INK, PATH, Canvas, pairs
from samplers.core import metropolis_story as shared
from samplers.core.records import Array, Event
from samplers.ensemble import Stretching
from samplers.formatting import chance, figure, from_log, logarithm
from samplers.interface import Model
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Span, Story

_POINTS = 161
_MARKED = 100  # walkers; more are drawn as plain dots


class Move:
    """What a recording holds, by the names in the pseudocode."""

    def __init__(self, recording: Recording) -> None:
        events, chain = recording.events, recording.before
        self.walker, self.partner = events["other"][:2].tolist()
        self.x, self.c = chain.points[self.walker], chain.points[self.partner]
        self.z, self.power = float(events[2]["weight"]), len(self.x) - 1

        self.turn, half = int(chain.state.turn), len(chain.order) // 2
        halves = chain.order[:half], chain.order[half:]
        self.moving, self.resting = halves[:: 1 if self.turn < half else -1]

    def at(self, stretches: Array) -> Array:
        return self.c + np.outer(stretches, self.x - self.c)


class EnsembleStory(Story):
    pseudocode = listing(
        ("split", "each sweep: split the walkers in two"),
        ("start", "for each walker $θ$, half by half"),
        ("partner", "   $c ←$ any walker of the other half"),
        ("propose", r"   $z ← (1 + (a - 1)\, u)^2 / a$"),
        ("propose", r"   $θ′ ← c + z\, (θ - c)$"),
        ("accept", "   if a new $u < z^{D-1} f(θ′) / f(θ)$:  $θ ← θ′$"),
        ("finish", "   return $θ$, moved or not"),
    )
    legend = (("● moving half", PATH), ("◆ resting half", FORCE))

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording, move, a = frame.recording, Move(frame.recording), self.tuning.stretch
        here, there = recording.path.log_density
        if frame.kind == Event.START:
            count = len(recording.before.order)
            text = "" if move.turn else f"A new sweep splits the {count:,} walkers at random. "
            text += f"Move {move.turn + 1:,} of {count:,} is that of walker {move.walker + 1}, at "
            text += say(r"$θ = %s$, where $\log f(θ) = %s$.", self.quote(move.x), logarithm(here))
            return Narration(text, ("split", "start")[bool(move.turn) :])
        if frame.kind == Stretching.PARTNER:
            text = say(
                "Pick walker %s of the resting half, at $c = %s$. The move stays on the line from "
                "$c$ through $θ$, at $1/a = %s$ to $a = %s$ times their distance.",
                move.partner + 1,
                self.quote(move.c),
                *(f"{each:.3g}" for each in (1 / a, a)),
            )
            return Narration(text, ("partner",))
        if frame.kind == Event.PROPOSE:
            text = say(
                "$u = %s$ gives $z = %s$, so %s $c = %s$, from $θ = %s$ to %s.",
                chance(frame.event["uniform"]),
                figure(move.z),
                "stretch away from" if move.z > 1 else "shrink toward",
                *map(self.quote, (move.c, move.x)),
                shared.proposal_words(frame, self.quote),
            )
            return Narration(text, ("propose",))
        if frame.kind == Event.ACCEPT:
            logs = move.power * math.log(move.z), there - here, frame.event["weight"]
            text = say("$z^{D-1} = %s$ times $f(θ′) / f(θ) = %s$ is $%s$", *map(from_log, logs))
            return Narration(text + shared.decision_words(frame.event), ("accept",))
        ending = "moves to $%s$" if recording.chosen else "stays at $%s$, which counts again"
        text = say(f"Walker %s {ending}.", move.walker + 1, self.quote(recording.position))
        return Narration(text, ("finish",))

    def givens(self, recording: Recording) -> list[str]:
        return [
            say("$a = %s$", f"{self.tuning.stretch:.3g}"),
            say("$D = %s$", len(recording.position)),
            say(r"$\log f(θ) = %s$", logarithm(recording.path.log_density[0])),
        ]

    def headline(self, frame: Frame) -> str:
        return f"Walker {Move(frame.recording).walker + 1}. {shared.decision_headline(frame)}"

    def arrow_time(self, frame: Frame, unit: Array, projection: Projection) -> float:
        return 1.0

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        move, a = Move(frame.recording), self.tuning.stretch
        points = projection.points(frame.recording.before.points)
        x, c = points[move.walker], points[move.partner]
        if frame.kind != Event.START:
            line = projection.points(move.at(np.linspace(0, a, 33)))
            canvas.line(line, INK, 1.4, DOTTED)
            canvas.line(projection.points(move.at(np.linspace(1 / a, a, 33))), PATH.faded(0.6), 6)
        for half, shape, ink in ((move.moving, "dot", PATH), (move.resting, "diamond", FORCE)):
            if len(points) <= _MARKED:
                canvas.marks(points[half], shape, ink, 9)
            else:
                canvas.dots(points[half], ink, 4)
        canvas.marks(x, "square", INK, 11)
        canvas.text(x, "θ", INK, shift=(0, -18), bold=True, backed=True)
        if frame.kind != Event.START:
            canvas.marks(c, "ring", FORCE, 19)
            canvas.text(c, "c", FORCE, shift=(0, -21), bold=True, backed=True)
        if len(frame.so_far(Event.PROPOSE)):
            y = projection.states(frame.recording, 1)
            canvas.arrow(x, y, INK)
            canvas.text(y, f"z = {move.z:.2f}", INK, shift=(0, 20), backed=True)
        shared.draw_proposals(frame, canvas, projection)

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        return projection.points(Move(recording).at(np.array([0, self.tuning.stretch])))

    def detail(self, frame: Frame) -> Detail:
        return StretchDetail(frame, self.model, self.tuning.stretch)


class StretchDetail(Detail):
    """The density along the line, and the same times the factor that the test uses."""

    x_name = "stretch z: c is at 0, and θ at 1"

    def __init__(self, frame: Frame, model: Model, a: float) -> None:
        self.frame, self.move, self.a = frame, Move(frame.recording), a
        self.x = (-0.08 * a, 1.2 * a)
        self.places = np.unique(np.r_[np.linspace(*self.x, _POINTS), 1 / a, 1, a, self.move.z])
        self.logs = model.log_values(self.move.at(self.places))

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        frame, places, z = self.frame, self.places, self.move.z
        within = (places >= 1 / self.a) & (places <= self.a)
        tilted = self.logs[within] + self.move.power * np.log(places[within])
        peak = max(self.logs.max(), tilted.max())
        heights, tested = np.exp(self.logs - peak), np.exp(tilted - peak)
        here, there = np.interp([1, z], places[within], tested).tolist()
        with canvas.row((0, 1), (-0.08, 1.3), "density") as row:
            row.marks((1, here), "square", INK, 10)
            row.line(pairs(1, [0, here]), INK, 2)
            if frame.kind == Event.START:
                row.text((1, here), "θ has no line yet", INK, shift=(0, -18), backed=True)
                return
            row.band(places, 0, heights, HEAT.faded(0.3))
            row.line(pairs(places, heights), ACCENT)
            row.line(pairs(places[within], tested), FORCE, 1.8, DASHED)
            row.line(pairs([1 / self.a, self.a], -0.04), PATH.faded(0.6), 6)
            row.marks((0, np.interp(0, places, heights)), "diamond", FORCE, 12)
            if len(frame.so_far(Event.PROPOSE)):
                row.line(pairs([1, z], here), INK, 1, DOTTED)
                row.line(pairs(z, [0, there]), PATH, 2)
                row.marks((z, there), "diamond", PATH, 13)
            for test in frame.so_far(Event.ACCEPT):  # accepted if this lies under the dashed curve
                place, side = (z, float(test["uniform"]) * here), 1 if z > 1 else -1
                shape, ink, size = ("star", GOOD, 18) if test["outcome"] else ("cross", BAD, 10)
                row.marks(place, shape, ink, size)
                text, anchor = f"u = {test['uniform']:.2f}", (0.5 - side / 2, 0.5)
                row.text(place, text, ink, anchor, (10 * side, 0), bold=True, backed=True)
            row.legend([("━ target f", ACCENT), ("╌ zᴰ⁻¹ f, within reach", FORCE)])
