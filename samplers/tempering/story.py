"""A scan in words, and the ladder's states on the density."""

import numpy as np

from samplers.canvas import ACCENT, BAD, DASHED, GOOD, INK, MUTED, PATH, Canvas
from samplers.core.records import Array, Event
from samplers.core.reference import described
from samplers.formatting import chance, counted, figure, logarithm
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Story
from samplers.tempering import Climbing
from samplers.tempering.detail import LadderDetail, Scan

_NUMBERED = 16  # the most rungs whose states are all named


class TemperingStory(Story):
    pseudocode = listing(
        ("start", r"rung $i$ samples $g \exp(β_i V)$,  $V = \log(f/g)$"),
        ("refresh", r"rung 0: $θ \sim g$"),
        ("sweep", "each other rung: one slice sweep"),
        ("pairs", "for even pairs $(i, i+1)$; next scan, odd"),
        ("test", r"   $α ← \min(1, \exp(Δβ\, (V_i - V_{i+1})))$"),
        ("swap", "   if $u < α$: swap their states"),
        ("finish", "return the top rung's state"),
    )
    legend = (("○ rung", PATH), ("○ one replica", ACCENT), ("━ swap", GOOD), ("╌ refused", BAD))
    stages = (Climbing.SWEEP, Climbing.SWAP)

    @property
    def remark(self) -> str:
        return described(self.model, self.tuning.reference_sd)

    def narrate(self, frame: Frame, split: bool) -> Narration:
        scan, draw = Scan(frame), frame.recording.draw
        if frame.kind == Event.START:
            text = say(
                "The ladder has %s rungs, from $g$ at $β = 0$ up to $f$ at $β = 1$. The top one, "
                "rung %s, stands at $%s$.",
                scan.top + 1,
                scan.top,
                self.quote(scan.points[-1]),
            )
            return Narration(text, ("start",))
        if frame.kind == Climbing.REFRESH:
            text = (
                "Rung 0 draws $%s$ straight from $g$. It forgets where it was, and that is how new "
                "modes enter the ladder."
            )
            return Narration(say(text, self.quote(scan.points[0])), ("refresh",))
        if frame.kind == Climbing.SWEEP:
            text = say(
                "Each other rung takes a slice sweep on its own density, in %s. The top one moves "
                "to $%s$.",
                counted(int(draw.evaluations) - 1, "evaluation"),
                self.quote(scan.points[-1]),
            )
            return Narration(text, ("sweep",))
        if frame.kind == Climbing.SWAP:
            return self._narrate_swap(frame, scan)
        trips = int(scan.before.state.round_trips) + bool(draw.round_trip)
        text = say("The top rung's state, $%s$, is the draw.", self.quote(frame.recording.position))
        if draw.round_trip:
            text += " A replica is back on rung 0 from the top."
        if scan.before.state.iteration >= self.tuning.warmup:
            text += f" This ladder has made {counted(trips, 'round trip')} since warm-up."
        return Narration(text, ("finish",))

    def _narrate_swap(self, frame: Frame, scan: Scan) -> Narration:
        event = frame.event
        low, swaps = int(event["index"]), bool(event["outcome"])
        gap = figure(float(scan.before.betas[low + 1] - scan.before.betas[low]))
        text = say(
            "Rungs %s and %s are $Δβ = %s$ apart, and have $V = %s$ and $%s$. So the chance of a "
            r"swap is $α = \min(1, \exp(%s)) = %s$. $u = %s$ is %s.",
            low,
            low + 1,
            gap,
            *map(logarithm, (event["left_product"], event["right_product"], event["weight"])),
            *map(chance, (event["probability"], event["uniform"])),
            "below it: swap" if swaps else "not below it: stay",
        )
        return Narration(text, ("pairs", "test", "swap")[: 2 + swaps])

    def headline(self, frame: Frame) -> str:
        tests = frame.so_far(Climbing.SWAP)
        if frame.kind == Climbing.SWAP:
            low, verb = frame.event["index"], "swap" if frame.event["outcome"] else "stay"
            return f"Rungs {low} and {low + 1} {verb}"
        if frame.finished:
            return f"{tests['outcome'].sum()} of {counted(len(tests), 'pair')} swapped"
        words: dict[int, str] = {
            Climbing.REFRESH: "Rung 0 is drawn from g",
            Climbing.SWEEP: "Every rung has moved",
        }
        return words.get(frame.kind, "The bold line follows one replica")

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        scan = Scan(frame)
        points = projection.points(scan.points)
        if frame.kind in (Climbing.REFRESH, Climbing.SWEEP):
            moving = slice(frame.kind == Climbing.SWEEP, scan.moved)
            starts = projection.points(scan.before.points[moving])
            canvas.segments(starts, points[moving], MUTED.faded(0.7), 1.4)
            canvas.dots(starts, MUTED, 5)
        named = {0, scan.top} if scan.top >= _NUMBERED else set(range(scan.top + 1))
        inks = {int(scan.replicas.argmin()): ACCENT, scan.top: GOOD}
        if frame.kind == Climbing.SWAP:
            low, event = int(frame.event["index"]), frame.event
            ends, named = points[low : low + 2], named | {low, low + 1}
            canvas.line(ends, *((GOOD, 3.0) if event["outcome"] else (BAD, 2.0, DASHED)))
            words = f"α = {chance(event['probability'])}"
            canvas.text(ends.mean(axis=0), words, INK, (0.5, 1), (0, -12), bold=True, backed=True)
        canvas.dots(points, PATH, 6)
        for rung in sorted(named):
            canvas.badge(points[rung], str(rung), inks.get(rung, PATH))
        if frame.finished:
            canvas.marks(points[-1], "star", GOOD, 26)

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        return projection.points(np.vstack([recording.before.points, Scan(recording.whole).points]))

    def detail(self, frame: Frame) -> Detail:
        return LadderDetail(frame)
