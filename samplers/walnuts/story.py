"""What WALNUTS adds to NUTS's story: the attempts at each step, and the check of the way back."""

import math

import numpy as np

from samplers.canvas import ACCENT, BAD, DASHED, DOTTED, FORCE, GOOD, MUTED, Canvas
from samplers.core.records import Array, Event, Record
from samplers.dynamics.divergence import divergence_words
from samplers.dynamics.tree import Growth
from samplers.formatting import counted, figure, logarithm
from samplers.markup import listing, say
from samplers.nuts.story import NutsStory
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection
from samplers.walnuts import Refining
from samplers.walnuts.detail import AttemptsDetail, LevelsDetail, attempts_in_hand, level_ink

_MOST_REFINED = 64  # steps whose micro steps are drawn; the newest come first
_FAR = 1e4  # pixels, beyond which a ghost is cut short
_STEP_LINES = listing(
    ("attempt", "      for $k = 0, 1, …$: $2^k$ steps of $ε/2^k$"),
    ("keep", "         until $|ΔH| ≤ δ$"),
    ("reverse", "      go back with each $j < k$"),
    ("halt", "         if $|ΔH| ≤ δ$: discard, stop"),
)


class WalnutsStory(NutsStory):
    pseudocode = (*NutsStory.pseudocode[:3], *_STEP_LINES, *NutsStory.pseudocode[6:])
    legend, splits = (*NutsStory.legend, ("• micro steps", FORCE)), False

    def narrate(self, frame: Frame, split: bool) -> Narration:
        event = frame.event
        if frame.kind == Refining.GHOST:
            text = f"{self._attempt(frame)} Start again, with steps half as long."
            return Narration(text, ("attempt",))
        if frame.kind == Event.LEAPFROG:
            rise, weight = logarithm(-event["weight"]), figure(float(np.exp(event["weight"])))
            meaning = say("It has $H - H_0 = %s$, so it weighs $W = %s$.", rise, weight)
            if event["outcome"]:
                meaning = f"That is a divergence. {self.why_diverged(frame.recording)}"
            return Narration(f"{self._attempt(frame)} {meaning}", ("attempt", "keep", "weigh"))
        if frame.kind == Refining.REVERSE:
            text = (
                f"Reverse check: going back from state {figure(int(event['index']))} in "
                f"{self._tried(frame)}. "
            )
            if event["outcome"]:
                return Narration(text + "The way back would settle for this.", ("reverse", "halt"))
            return Narration(text + "Good: the way back would halve this too.", ("reverse",))
        if frame.kind == Growth.HALT:
            back = 2 ** int(frame.so_far(Refining.REVERSE)[-1]["other"])
            text = (
                f"The way out took {2 ** int(event['other'])} micro steps, but the way back would "
                f"take {back} and end elsewhere. So discard this doubling, and stop. This is "
                "normal, and no divergence: it keeps the draws exact."
            )
            return Narration(text, ("halt",))
        return super().narrate(frame, False)

    def _attempt(self, frame: Frame) -> str:
        return f"To state {figure(int(frame.event['index']))} in {self._tried(frame)}."

    def _tried(self, frame: Frame) -> str:
        count, error = 2 ** int(frame.event["other"]), abs(float(frame.event["left_product"]))
        steps = counted(count, "micro step" if count > 1 else "step")
        side = "within" if error <= self.tuning.max_error else "over"
        size, most = figure(frame.recording.draw.step_size / count), f"{self.tuning.max_error:.3g}"
        return say("%s of $%s$: $|ΔH| = %s$, %s $δ = %s$", steps, size, figure(error), side, most)

    def why_diverged(self, recording: Recording) -> str:
        last = recording.of_kind(Event.LEAPFROG)[-1]
        if not last["outcome"]:
            return ""
        if math.isinf(last["left_product"]):
            return divergence_words(recording, self.model)
        return say("No more than $K = %s$ halvings are allowed.", self.tuning.max_halvings)

    def headline(self, frame: Frame) -> str:
        if not len(attempts := attempts_in_hand(frame)):
            return super().headline(frame)
        state = figure(int(frame.event["index"]))
        if frame.kind == Growth.HALT:
            return f"The step to state {state} is irreversible"
        doing = "Checking the way back from" if frame.kind == Refining.REVERSE else "Refining"
        return f"{doing} state {state}: {counted(2 ** int(attempts[-1]['other']), 'step')}"

    def detail(self, frame: Frame) -> Detail:
        if len(attempts_in_hand(frame)):
            return AttemptsDetail(frame, self.tuning.max_error)
        return LevelsDetail(frame, "H₀")

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        steps = frame.so_far(Event.LEAPFROG)
        for step in steps[(steps["other"] > 0) & ~steps["outcome"]][-_MOST_REFINED:]:
            points, ink = _trail(frame, step, canvas, projection), level_ink(step["other"])
            canvas.segments(points[:-1], points[1:], ink, 1.6)
            canvas.dots(points[1:-1], ink, 5 if len(points) < 20 else 3)
        for number, each in enumerate(attempts := attempts_in_hand(frame), start=1):
            if each["kind"] != Event.LEAPFROG:
                self._ghost(frame, each, number == len(attempts), canvas, projection)
        super().draw_on_density(frame, canvas, projection)
        for halt in frame.so_far(Growth.HALT):
            place = projection.states(frame.recording, int(halt["index"]))
            canvas.marks(place, "diamond", ACCENT, 12)
            canvas.text(place, "irreversible", ACCENT, shift=(0, 20), backed=True)

    def _ghost(
        self, frame: Frame, event: Record, is_newest: bool, canvas: Canvas, projection: Projection
    ) -> None:
        points, is_back = (
            _trail(frame, event, canvas, projection),
            event["kind"] == Refining.REVERSE,
        )
        ink = (ACCENT if is_back else MUTED).faded(1.0 if is_newest else 0.45)
        canvas.line(points, ink, 1.8 if is_newest else 1.2, DOTTED if is_back else DASHED)
        canvas.dots(points[1:-1], ink, 4)
        canvas.marks(points[-1], "ring", ink, 9)
        if is_newest and frame.kind != Growth.HALT:
            is_wanted = is_back and not event["outcome"]
            error = figure(abs(float(event["left_product"])), 2)
            text = f"{'back: ' if is_back else ''}|ΔH| = {error}"
            canvas.text(points[-1], text, GOOD if is_wanted else BAD, shift=(0, -18), backed=True)


def _trail(frame: Frame, event: Record, canvas: Canvas, projection: Projection) -> Array:
    """An attempt's start and micro states, as far as they can be drawn."""
    path, index = frame.recording.path, int(event["index"])
    start = index if event["kind"] == Refining.REVERSE else index - np.sign(index)
    positions = np.vstack([path.position[start], path.trail[event["left"] : event["right"]]])
    with np.errstate(all="ignore"):
        points = projection.points(positions[np.isfinite(positions).all(axis=1)])
        reach = np.hypot(*((points - points[0]) * canvas.unit).T)
        near = int(np.logical_and.accumulate(reach < _FAR).sum())
        if near == len(points) or not np.isfinite(reach[near]):
            return points[: max(near, 1)]
        return np.vstack(
            [points[:near], points[0] + (points[near] - points[0]) * _FAR / reach[near]]
        )
