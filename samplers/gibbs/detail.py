"""One coordinate's conditional density with its slice, over the intervals that searched it."""

import math

import numpy as np

from samplers.canvas import (
    ACCENT,
    BAD,
    DASHED,
    DOTTED,
    FORCE,
    GOOD,
    HEAT,
    INK,
    MUTED,
    PATH,
    Canvas,
    pairs,
    span_of,
)
from samplers.gibbs.events import TAKE, Slicing, Update, ends
from samplers.interface import Model
from samplers.recording import Frame
from samplers.story import Detail, Span

_POINTS = 241
_FEWEST_RUNGS, _NAMED_RUNGS = 5, 10
_NAME_LIFT = 12  # pixels, which take a name off its rung where the rungs leave room


class SliceDetail(Detail):
    def __init__(self, frame: Frame, model: Model) -> None:
        self.update = update = Update(frame)
        names = model.sampled_parameters
        self.x_name = names[update.axis]
        if len(names) > 1:
            self.x_name += ", with the rest held fixed"
        self.x = span_of(ends(update.events), 0.3)
        tested = update.events["probability"]
        self.places = np.unique(np.r_[np.linspace(*self.x, _POINTS), tested[np.isfinite(tested)]])
        self.logs = model.log_values(update.at(self.places))
        self.peak = max(float(self.logs.max()), update.height)

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        with canvas.row((0.0, 0.58), (-0.07, 1.3), "density") as row:
            self._conditional(row)
        # A rung for each change of the interval, from the top down.
        events = self.update.events
        changes = np.isin(events["kind"], (Slicing.PLACE, Slicing.SHRINK))
        changes |= (events["kind"] == Slicing.STEP_OUT) & events["outcome"]
        count = max(int(changes.sum()), _FEWEST_RUNGS)
        with canvas.row((0.61, 1.0), (-count - 0.6, -0.4), "interval") as row:
            self._intervals(row, changes[: len(self.update.shown)], count)

    def _conditional(self, row: Canvas) -> None:
        update, places = self.update, self.places
        heights = np.exp(self.logs - self.peak)
        here, level = (
            math.exp(update.height - self.peak),
            math.exp(min(update.level - self.peak, 0)),
        )
        row.band(places, 0, heights, HEAT.faded(0.3))
        row.line(pairs(places, heights), ACCENT)
        row.line(pairs(update.value, [0, here]), INK, 1.2, DOTTED)
        legend = [("━ conditional f", ACCENT)]
        if len(update.shown):
            row.level(level, INK, 1, DASHED)
            inside = np.diff(np.r_[0, self.logs > update.level, 0])
            starts, stops = places[inside[:-1] > 0], places[inside[1:] < 0]
            row.segments(pairs(starts, level), pairs(stops, level), PATH, 4)
            legend += [("╌ level", INK), ("━ slice", PATH)]
        row.marks((update.value, here), "square", INK, 10)
        self._tests(row, np.full(len(update.shown), level))
        row.legend(legend)

    def _intervals(self, row: Canvas, changes: np.ndarray, count: int) -> None:
        shown, rungs = self.update.shown, -np.cumsum(changes)
        row.rule(self.update.value, INK, 1.2, DOTTED)
        if not changes.any():
            return
        (left, right), y = ends(shown[changes]).T, rungs[changes]
        row.segments(pairs(left, y)[:-1], pairs(right, y)[:-1], FORCE.faded(0.45), 2)
        row.line(pairs([left[-1], right[-1]], y[-1]), FORCE, 4)
        if count <= _NAMED_RUNGS:
            names = {Slicing.PLACE: "place", Slicing.STEP_OUT: "step out", Slicing.SHRINK: "shrink"}
            lift = -_NAME_LIFT * (abs(row.unit[1]) > 2 * _NAME_LIFT)
            for kind, rung in zip(shown["kind"][changes], y, strict=True):
                row.text((self.x[0], rung), names[kind], MUTED, (0, 0.5), (4, lift), size=0.85)
        self._tests(row, rungs + changes)  # each on the interval that it tested

    def _tests(self, row: Canvas, heights: np.ndarray) -> None:
        shown = self.update.shown
        points, kinds = pairs(shown["probability"], heights), shown["kind"]
        is_end = kinds == Slicing.STEP_OUT
        row.marks(points[is_end & shown["outcome"]], "dot", FORCE, 8)
        row.marks(points[is_end & ~shown["outcome"]], "ring", FORCE, 9)
        row.marks(points[kinds == Slicing.MISS], "cross", BAD, 10)
        row.marks(points[kinds == TAKE], "star", GOOD, 18)
