"""A sweep in words, and its staircase on the density."""

from abc import abstractmethod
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


class SweepStory(Story):
    """What does not depend on how a coordinate is updated."""

    method: str  # what a sweep does, as it reads in a sentence
    doing = "Updating"

    @abstractmethod
    def narrate_update(self, event: Record, update: Update) -> Narration: ...

    @abstractmethod
    def draw_update(self, update: Update, canvas: Canvas, projection: Projection) -> None: ...

    @abstractmethod
    def reach(self, update: Update) -> Array:
        """The places on its axis that a view of the update must hold."""

    def cost(self, recording: Recording) -> str:
        return counted(int(recording.draw.evaluations), "evaluation")

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording = frame.recording
        if frame.kind == Event.START:
            text = say(
                r"The chain stands at $θ = %s$, where $\log f(θ) = %s$. A sweep %s.",
                self.quote(recording.path.position[0]),
                logarithm(recording.path.log_density[0]),
                self.method,
            )
            return Narration(text, ("start",))
        if frame.kind == Event.FINISH:
            text = "The sweep ends at $%s$, which is the draw. It took %s."
            return Narration(
                say(text, self.quote(recording.position), self.cost(recording)), ("finish",)
            )
        return self.narrate_update(frame.event, Update(frame))

    def headline(self, frame: Frame) -> str:
        names = self.model.sampled_parameters
        if frame.kind == Event.START:
            return f"Ready to sweep {counted(len(names), 'coordinate')}"
        if frame.kind == Event.FINISH:
            return f"Swept, in {self.cost(frame.recording)}"
        axis = int(frame.event["other"])
        return f"{self.doing} {names[axis]}: coordinate {axis + 1:,} of {len(names):,}"

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        update = Update(frame)
        taken = update.of_kind(TAKE)["probability"]
        now = update.at(taken)[0] if len(taken) else update.origin
        is_in_view = update.axis in projection.pair or not projection.shows_dynamics
        if len(update.shown) and not frame.finished and is_in_view:
            if projection.shows_dynamics:
                limits = canvas.x if update.axis == projection.pair[0] else canvas.y
                canvas.line(
                    projection.points(update.at(np.array(limits))), INK.faded(0.5), 1.0, DASHED
                )
            self.draw_update(update, canvas, projection)
        stairs = _staircase(frame.recording.path.position[0], now, projection)
        canvas.line(stairs, PATH, 2.6)
        canvas.marks(stairs[1:], "dot", PATH, 8)
        canvas.marks(stairs[0], "square", INK, 10)
        if len(taken):
            canvas.marks(stairs[-1], "dot", GOOD, 12)

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        axes, ends = recording.events["other"][:-1], [recording.position[None]]
        for axis in set(axes.tolist()) & set(projection.pair):
            update = Update(Frame(recording, int(np.flatnonzero(axes == axis)[-1])))
            ends.append(update.at(self.reach(update)))
        return projection.points(np.concatenate(ends))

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


class SliceStory(SweepStory):
    pseudocode = listing(
        ("start", "for each coordinate $θ_i$: a slice step"),
        ("level", r"   $h ← \log f(θ) - \mathrm{Exponential}(1)$"),
        ("place", "   lay $(L, R)$, $w$ wide, over $θ_i$"),
        ("step out", "   while an end is above $h$: step out $w$"),
        ("try", r"   $θ′_i \sim \mathrm{Uniform}(L, R)$"),
        ("shrink", "   if below $h$: it is the new end; retry"),
        ("take", "   $θ_i ← θ′_i$"),
        ("finish", "return $θ$"),
    )
    legend = (("■ start", INK), ("━ staircase", PATH), ("━ interval", FORCE), ("× miss", BAD))
    stages, recalls, doing = (Slicing.LEVEL,), 200, "Slice step for"
    method = "gives each coordinate in turn a slice step, in place of a draw from its conditional"

    @property
    def remark(self) -> str:
        return f"A sweep {self.method}."

    def narrate_update(self, event: Record, update: Update) -> Narration:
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

    def draw_update(self, update: Update, canvas: Canvas, projection: Projection) -> None:
        for left, right in update.intervals[-1:]:
            line = projection.points(update.at(np.linspace(left, right, _CURVE)))
            canvas.line(line, FORCE, 3.0)
            x, y = (line[-1] - line[0]) * canvas.unit
            if length := np.hypot(x, y):
                cap = _CAP * np.array([-y, x]) / length / canvas.unit
                canvas.segments(line[[0, -1]] - cap, line[[0, -1]] + cap, FORCE, 2.4)
        if len(misses := update.of_kind(Slicing.MISS)):
            canvas.marks(projection.points(update.at(misses["probability"])), "cross", BAD, 10)

    def reach(self, update: Update) -> Array:
        return np.ravel(update.intervals)

    def detail(self, frame: Frame) -> Detail:
        return SliceDetail(frame, self.model)


def _staircase(start: Array, end: Array, projection: Projection) -> Array:
    """The corners that can be seen: the pair's coordinates change one after the other."""
    corner = min(projection.pair) + 1
    stairs = projection.points(np.array([start, np.r_[end[:corner], start[corner:]], end]))
    return stairs[np.r_[True, (stairs[1:] != stairs[:-1]).any(axis=1)]]
