"""A sweep in words, and its staircase on the density."""

from collections.abc import Callable, Iterable

import numpy as np

from samplers.canvas import BAD, DASHED, FORCE, GOOD, INK, PATH, Canvas
from samplers.core.records import Array, Event, Record
from samplers.formatting import counted, figure
from samplers.gibbs import MOST_TRIES
from samplers.gibbs.detail import SliceDetail
from samplers.gibbs.events import TAKE, Slicing, Update
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Story

_CURVE = 17  # points on a line that a change of space may bend
_CAP = 7  # pixels to each side of an interval's end


class GibbsStory(Story):
    pseudocode = (
        ("start", "for each coordinate x, the rest fixed"),
        ("level", "   h ← log f(x) − Exponential(1)"),
        ("place", "   lay (L, R), w wide, at random over x"),
        ("step out", "   while an end is above h: move it out w"),
        ("try", "   x′ ~ Uniform(L, R)"),
        ("shrink", "   if below h: x′ is the new end; retry"),
        ("take", "   x ← x′"),
        ("finish", "return the point"),
    )
    legend = (("■ start", INK), ("━ staircase", PATH), ("━ interval", FORCE), ("× miss", BAD))
    stages, recalls = (Slicing.LEVEL,), 200

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording = frame.recording
        if frame.kind == Event.START:
            text = (
                f"The chain stands at {self.quote(recording.path.position[0])}, where log f = "
                f"{figure(recording.path.log_density[0])}. A sweep updates each coordinate in "
                "turn, and needs no gradient."
            )
            return Narration(text, ("start",))
        if frame.kind == Event.FINISH:
            text = (
                f"The sweep ends at {self.quote(recording.position)}, which is the draw. It took "
                f"{counted(int(recording.draw.evaluations), 'evaluation')} of the density."
            )
            return Narration(text, ("finish",))
        return self._narrate_update(frame.event, Update(frame))

    def _narrate_update(self, event: Record, update: Update) -> Narration:
        kind, name = event["kind"], self.model.sampled_parameters[update.axis]
        left, right = event["left_product"], event["right_product"]
        interval, level = f"({figure(left)}, {figure(right)})", figure(update.level)
        place, side = figure(event["probability"]), "left" if event["index"] < 0 else "right"
        relation = "above" if event["outcome"] else "not above"
        verdict = f"log f = {figure(event['weight'])} is {relation} h = {level}"
        if kind == Slicing.LEVEL:
            text = (
                f"Update {name}, now {place}. Drop {figure(update.height - update.level)} from "
                f"log f = {figure(update.height)} to the level h = {level}. The slice is every "
                f"value of {name} at which log f is above h."
            )
            return Narration(text, ("level",))
        if kind == Slicing.PLACE:
            text = (
                f"Lay an interval of width w = {figure(right - left)} at random over {name}: "
                f"{interval}. It may take {counted(int(event['left']), 'step')} out to the left "
                f"and {event['right']:,} to the right."
            )
            return Narration(text, ("place",))
        if kind == Slicing.STEP_OUT:
            then = f"step out to {interval}" if event["outcome"] else "that end stays"
            return Narration(f"At the {side} end, {place}, {verdict}, so {then}.", ("step out",))
        if kind == Slicing.MISS:
            return Narration(f"Try {name} = {place}: {verdict}. A miss.", ("try",))
        if kind == Slicing.SHRINK:
            text = f"The miss becomes the {side} end, so the interval shrinks to {interval}."
            return Narration(f"{text} It still holds {figure(update.value)}.", ("shrink",))
        if kind == TAKE:
            text = f"Try {name} = {place}: {verdict}. It is in the slice, so {name} moves there."
            return Narration(text, ("try", "take"))
        return Narration(f"All {MOST_TRIES} tries missed, so {name} stays at {place}.", ("shrink",))

    def headline(self, frame: Frame) -> str:
        names = self.model.sampled_parameters
        if frame.kind == Event.START:
            return f"Ready to sweep {counted(len(names), 'coordinate')}"
        if frame.kind == Event.FINISH:
            return f"Swept, in {counted(int(frame.recording.draw.evaluations), 'evaluation')}"
        axis = int(frame.event["other"])
        return f"Updating {names[axis]}: coordinate {axis + 1:,} of {len(names):,}"

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        update = Update(frame)
        taken = update.of_kind(TAKE)["probability"]
        now = update.at(taken)[0] if len(taken) else update.origin
        if len(update.shown) and not frame.finished:
            _draw_update(update, canvas, projection)
        stairs = _staircase(frame.recording.path.position[0], now, projection)
        canvas.line(stairs, PATH, 2.6)
        canvas.marks(stairs[1:], "dot", PATH, 8)
        canvas.marks(stairs[0], "square", INK, 10)
        if len(taken):
            canvas.marks(stairs[-1], "dot", GOOD, 12)

    def detail(self, frame: Frame) -> Detail:
        return SliceDetail(frame, self.model)

    def leftovers(
        self, recordings: Iterable[Recording], projection: Projection
    ) -> Callable[[Canvas], None]:
        flights = [
            _staircase(each.path.position[0], each.position, projection) for each in recordings
        ]

        def draw(canvas: Canvas) -> None:
            for stairs in flights:
                canvas.segments(stairs[:-1], stairs[1:], PATH.faded(0.45), 1.2)

        return draw


def _staircase(start: Array, end: Array, projection: Projection) -> Array:
    """The corners that can be seen: the pair's coordinates change one after the other."""
    corner = min(projection.pair) + 1
    stairs = projection.points(np.array([start, np.r_[end[:corner], start[corner:]], end]))
    return stairs[np.r_[True, (stairs[1:] != stairs[:-1]).any(axis=1)]]


def _draw_update(update: Update, canvas: Canvas, projection: Projection) -> None:
    def shown(places: Array) -> Array:
        return projection.points(update.at(places))

    if projection.shows_dynamics:
        if update.axis not in projection.pair:
            return
        limits = canvas.x if update.axis == projection.pair[0] else canvas.y
        canvas.line(shown(np.array(limits)), INK.faded(0.5), 1.0, DASHED)
    for left, right in update.intervals[-1:]:
        line = shown(np.linspace(left, right, _CURVE))
        canvas.line(line, FORCE, 3.0)
        x, y = (line[-1] - line[0]) * canvas.unit
        if length := np.hypot(x, y):
            cap = _CAP * np.array([-y, x]) / length / canvas.unit
            canvas.segments(line[[0, -1]] - cap, line[[0, -1]] + cap, FORCE, 2.4)
    if len(misses := update.of_kind(Slicing.MISS)):
        canvas.marks(shown(misses["probability"]), "cross", BAD, 10)
