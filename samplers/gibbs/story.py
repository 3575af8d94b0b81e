"""A sweep in words, and its staircase on the density."""

from collections.abc import Callable, Iterable

import numpy as np

from samplers.canvas import BAD, DASHED, FORCE, GOOD, INK, PATH, Canvas
from samplers.core.records import Array, Event, Record
from samplers.formatting import counted, figure, logarithm
from samplers.gibbs import MOST_TRIES
from samplers.gibbs.detail import SliceDetail
from samplers.gibbs.events import TAKE, Slicing, Update
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Story

_CURVE = 17  # points on a line that a change of space may bend
_CAP = 7  # pixels to each side of an interval's end


class GibbsStory(Story):
    pseudocode = listing(
        ("start", "for each coordinate $x_i$, the rest fixed"),
        ("level", r"   $h ← \log f(x) - \mathrm{Exponential}(1)$"),
        ("place", "   lay $(L, R)$, $w$ wide, at random over $x_i$"),
        ("step out", "   while an end is above $h$: move it out $w$"),
        ("try", r"   $y \sim \mathrm{Uniform}(L, R)$"),
        ("shrink", "   if below $h$: $y$ is the new end; retry"),
        ("take", "   $x_i ← y$"),
        ("finish", "return $x$"),
    )
    legend = (("■ start", INK), ("━ staircase", PATH), ("━ interval", FORCE), ("× miss", BAD))
    stages, recalls = (Slicing.LEVEL,), 200

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording = frame.recording
        if frame.kind == Event.START:
            text = say(
                r"The chain stands at $x = %s$, where $\log f(x) = %s$. A sweep updates each "
                "coordinate in turn, and needs no gradient.",
                self.quote(recording.path.position[0]),
                logarithm(recording.path.log_density[0]),
            )
            return Narration(text, ("start",))
        if frame.kind == Event.FINISH:
            text = say(
                "The sweep ends at $%s$, which is the draw. It took %s of the density.",
                self.quote(recording.position),
                counted(int(recording.draw.evaluations), "evaluation"),
            )
            return Narration(text, ("finish",))
        return self._narrate_update(frame.event, Update(frame))

    def _narrate_update(self, event: Record, update: Update) -> Narration:
        kind, name = event["kind"], self.model.sampled_parameters[update.axis]
        left, right = event["left_product"], event["right_product"]
        interval = say("$(%s, %s)$", figure(left), figure(right))
        place = say("$%s$", figure(event["probability"]))
        side, level = "left" if event["index"] < 0 else "right", logarithm(update.level)
        relation = "above" if event["outcome"] else "not above"
        verdict = say(r"$\log f = %s$ is %s $h = %s$", logarithm(event["weight"]), relation, level)
        if kind == Slicing.LEVEL:
            text = f"Update {name}, now {place}. " + say(
                r"Drop $%s$ from $\log f = %s$ to the level $h = %s$. The slice is every value of "
                r"%s at which $\log f > h$.",
                *map(logarithm, (update.height - update.level, update.height, update.level)),
                name,
            )
            return Narration(text, ("level",))
        if kind == Slicing.PLACE:
            text = (
                say("Lay an interval of width $w = %s$ at random over ", figure(right - left))
                + f"{name}: {interval}. It may take {counted(int(event['left']), 'step')} out to "
                f"the left and {event['right']:,} to the right."
            )
            return Narration(text, ("place",))
        if kind == Slicing.STEP_OUT:
            then = f"step out to {interval}" if event["outcome"] else "that end stays"
            return Narration(f"At the {side} end, {place}, {verdict}, so {then}.", ("step out",))
        if kind == Slicing.MISS:
            return Narration(f"Try {name} at {place}: {verdict}. A miss.", ("try",))
        if kind == Slicing.SHRINK:
            text = f"The miss becomes the {side} end, so the interval shrinks to {interval}."
            return Narration(text + say(" It still holds $%s$.", figure(update.value)), ("shrink",))
        if kind == TAKE:
            text = f"Try {name} at {place}: {verdict}. It is in the slice, so {name} moves there."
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

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        """The ends of each interval that is drawn, at its widest."""
        events, ends = recording.events, [recording.position[None]]
        laid = np.isin(events["kind"], (Slicing.PLACE, Slicing.STEP_OUT))
        last = {int(events["other"][number]): number for number in np.flatnonzero(laid).tolist()}
        for axis in last.keys() & set(projection.pair):
            update = Update(Frame(recording, last[axis]))
            ends.append(update.at(np.ravel(update.intervals)))
        return projection.points(np.concatenate(ends))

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
