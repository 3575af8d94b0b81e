"""One weighted draw in words and pictures."""

import math

import numpy as np

from samplers.canvas import (
    ACCENT,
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
from samplers.core.records import Event
from samplers.core.reference import Reference, described, ring
from samplers.core.weights import relative
from samplers.formatting import counted, figure, from_log
from samplers.importance import RECALLED, Weighing
from samplers.interface import Model
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Span, Story

_POINTS = 401


class ImportanceStory(Story):
    pseudocode = listing(
        ("start", "for each draw, independently"),
        ("draw", r"   $θ \sim g$"),
        ("weigh", "   $w ← f(θ) / g(θ)$"),
        ("keep", "   keep $θ$, with its weight $w$"),
        ("finish", r"estimate means by $\sum w\, h(θ) / \sum w$"),
    )
    legend = (("╌ g at 1 and 2 sd", FORCE), ("● area shows weight", ACCENT))
    stages = (Weighing.WEIGH,)

    @property
    def remark(self) -> str:
        return described(self.model, self.tuning.reference_sd)

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording = frame.recording
        log_f, log_w = recording.draw.log_density, recording.draw.log_weight
        log_g = recording.of_kind(Event.PROPOSE)["weight"][0]
        if frame.kind == Event.START:
            return Narration(f"{self.remark} A draw owes nothing to the last.", ("start",))
        if frame.kind == Event.PROPOSE:
            place = self.quote(recording.position)
            text = say("Draw $θ = %s$ from $g$. There $g(θ) = %s$.", place, _size(log_g))
            return Narration(text, ("draw",))
        if frame.kind == Weighing.WEIGH:
            sizes = map(_size, (log_f, log_f, log_g, log_w))
            text = say("There $f(θ) = %s$, so the weight is $w = %s ÷ %s = %s$.", *sizes)
            return Narration(text, ("weigh",))
        count, log_sum, worth = _totals(recording)
        text = say("No draw of this chain has any weight yet: $f$ was 0 at each.")
        if worth:
            text = say(
                "Nothing is rejected. This draw holds %s of the weight of this chain's %s, which "
                r"together are worth $(\sum w)^2 / \sum w^2 = %s$. The mean weight is $%s$.",
                f"{math.exp(log_w - log_sum):.1%}",
                counted(count, "draw"),
                figure(worth),
                _size(log_sum - math.log(count)),
            )
        return Narration(text, ("keep", "finish"))

    def headline(self, frame: Frame) -> str:
        if frame.kind in (Event.START, Event.PROPOSE):
            return "Ready to draw from g" if frame.kind == Event.START else "Drawn from g"
        if frame.kind == Weighing.WEIGH:
            return f"Weight f / g = {_size(frame.recording.draw.log_weight)}"
        count, _, worth = _totals(frame.recording)
        return f"{counted(count, 'draw')}, worth {figure(worth)}"

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        recording = frame.recording
        if projection.shows_dynamics:
            for radius in (1, 2):
                outline = ring(recording.before.reference, projection, radius)
                canvas.line(outline, FORCE.faded(1 / radius), 1.6, DASHED)
        if frame.kind == Event.START:
            return
        point = projection.points(recording.position)
        canvas.marks(point, "ring", PATH if frame.kind == Event.PROPOSE else GOOD, 22)
        if frame.finished:
            canvas.marks(point, "star", GOOD, 16)
        if frame.kind != Event.PROPOSE:
            words = f"w = {_size(recording.draw.log_weight)}"
            canvas.text(point, words, GOOD, (0, 0.5), (15, 0), bold=True, backed=True)

    def detail(self, frame: Frame) -> Detail:
        return WeightDetail(frame, self.model)


class WeightDetail(Detail):
    """The latest weights, over f and g along the first coordinate through the draw."""

    def __init__(self, frame: Frame, model: Model) -> None:
        self.frame, names = frame, model.sampled_parameters
        reference: Reference = frame.recording.before.reference
        through = reference.centre if frame.kind == Event.START else frame.recording.position
        self.x_name = f"{names[0]}, with the rest held fixed" if len(names) > 1 else names[0]
        self.x, self.place = (
            span_of(reference.centre[0] + 3.5 * reference.sds[0] * _ENDS),
            through[0],
        )
        if model.sampled_view is not None:
            self.x = span_of([*self.x, *model.sampled_view[0]], 0)
        self.x = span_of([*self.x, self.place], 0.01)
        self.places = np.unique(np.r_[np.linspace(*self.x, _POINTS), self.place])
        points = np.tile(through, (len(self.places), 1))
        points[:, 0] = self.places
        self.f, self.g = model.log_values(points), reference.log_heights(points)

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        with canvas.row((0.0, 0.36), (-0.08, 1.45), "weights") as row:
            self._weights(row)
        top = max(self.f.max(), self.g.max())
        at = int(self.places.searchsorted(self.place))
        ends = np.array([self.f[at], self.g[at]])
        low = min(float(np.maximum(ends, top - 60).min()) - 2, top - 8)
        with canvas.row((0.39, 1.0), (low, top + 0.25 * (top - low)), "log", (low, top)) as row:
            f, g, ends = (np.maximum(each, low - 1) for each in (self.f, self.g, ends))
            row.band(self.places, low - 1, f, HEAT.faded(0.3))
            row.line(pairs(self.places, f), ACCENT)
            row.line(pairs(self.places, g), FORCE, 1.6, DASHED)
            if self.frame.kind not in (Event.START, Event.PROPOSE):
                row.line(pairs(self.place, ends), GOOD, 3)
                row.marks((self.place, ends[0]), "dot", ACCENT, 9)
            if self.frame.kind != Event.START:
                row.marks((self.place, ends[1]), "dot", FORCE, 9)
            row.legend([("━ log f", ACCENT), ("╌ log g", FORCE), ("┃ log w, the gap", GOOD)])

    def _weights(self, row: Canvas) -> None:
        recording = self.frame.recording
        count = int(recording.before.state.iteration)
        past = recording.before.recent[np.arange(max(count - RECALLED, 0), count) % RECALLED]
        is_weighed = self.frame.kind not in (Event.START, Event.PROPOSE)
        heights = relative(np.r_[past, recording.draw.log_weight if is_weighed else -np.inf])
        places = np.linspace(*self.x, RECALLED + 3)[1:-1][-len(heights) :]
        row.segments(pairs(places, 0)[:-1], pairs(places, heights)[:-1], MUTED, 3)
        row.dots(pairs(places, heights)[:-1], MUTED, 4)
        if len(past):
            row.level(heights[: len(past) + is_weighed].mean(), INK, 1, DOTTED)
        if is_weighed:
            row.line(pairs(places[-1], [0, heights[-1]]), GOOD, 4)
            row.marks((places[-1], heights[-1]), "dot", GOOD, 9)
        row.legend([("┃ the latest, in order", MUTED), ("┈ their mean", INK)])


_ENDS = np.array([-1.0, 1.0])


def _size(log: float) -> str:
    return f"exp({figure(float(log))})" if 600 < abs(log) < math.inf else from_log(log)


def _totals(recording: Recording) -> tuple[int, float, float]:
    """With this draw: the chain's count, log Σw, and Kish's ESS."""
    state, log_weight = recording.before.state, recording.draw.log_weight
    log_sum = float(np.logaddexp(state.log_sum, log_weight))
    squares = float(np.logaddexp(state.log_sum_of_squares, 2 * log_weight))
    worth = math.exp(2 * log_sum - squares) if log_sum > -math.inf else 0.0
    return int(state.iteration) + 1, log_sum, worth
