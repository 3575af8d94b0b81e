"""A sweep of exact draws in words, and each conditional's curve."""

import numpy as np

from samplers.canvas import ACCENT, DASHED, DOTTED, FORCE, GOOD, HEAT, INK, PATH, Canvas, pairs
from samplers.core.records import Array, Record
from samplers.formatting import counted, figure
from samplers.gibbs import Gibbs
from samplers.gibbs.events import CONDITION, TAKE, Update
from samplers.gibbs.story import SliceStory, SweepStory
from samplers.interface import Model
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Span

_SDS = np.linspace(-3.5, 3.5, 71)  # from the mean, at which the curve is drawn
_BELL = np.exp(-(_SDS**2) / 2)
_PEAK = 56  # pixels, of the curve on the density


def gibbs_story(tuning: Gibbs, model: Model) -> SweepStory:
    return (ConditionalStory if tuning.exact_conditionals else SliceStory)(tuning, model)


def _normal(update: Update) -> tuple[float, float]:
    """The conditional's mean and sd."""
    return float(update.events[0]["left_product"]), float(update.events[0]["right_product"])


class ConditionalStory(SweepStory):
    pseudocode = listing(
        ("start", "for each coordinate $θ_i$"),
        ("condition", r"   find $f(θ_i \mid \text{the rest})$"),
        ("take", r"   $θ_i \sim f(θ_i \mid \text{the rest})$"),
        ("finish", "return $θ$"),
    )
    legend = (("■ start", INK), ("━ staircase", PATH), ("━ conditional", FORCE))
    stages, recalls = (CONDITION,), 40
    method = "draws each coordinate in turn from its conditional, given the rest"

    def cost(self, recording: Recording) -> str:
        return counted(len(recording.position), "exact draw")

    def narrate_update(self, event: Record, update: Update) -> Narration:
        name, (mean, sd) = self.model.sampled_parameters[update.axis], _normal(update)
        if event["kind"] == CONDITION:
            text = "With the rest held still, %s is normal, with mean $%s$ and sd $%s$."
            return Narration(say(text, name, figure(mean), figure(sd)), ("condition",))
        text = say(
            "Draw from it: %s moves to $%s %s × %s = %s$, wherever it was. Nothing is rejected.",
            name,
            f"{figure(mean)} {'−' if event['uniform'] < 0 else '+'}",
            *map(figure, (abs(event["uniform"]), sd, event["probability"])),
        )
        return Narration(text, ("take",))

    def draw_update(self, update: Update, canvas: Canvas, projection: Projection) -> None:
        """The curve stands on the line along which the coordinate moves."""
        line = projection.points(update.at(_places(update)))
        if projection.shows_dynamics:
            is_across = update.axis == projection.pair[0]
            rise = np.array([0, -_PEAK] if is_across else [_PEAK, 0]) / canvas.unit
            line = line + np.outer(_BELL, rise)
            canvas.fill(line, FORCE.faded(0.25))
        canvas.line(line, FORCE, 2.4)

    def reach(self, update: Update) -> Array:
        return _places(update)[[0, -1]]

    def detail(self, frame: Frame) -> Detail:
        return ConditionalDetail(Update(frame), self.model)


def _places(update: Update) -> Array:
    mean, sd = _normal(update)
    return mean + sd * _SDS


class ConditionalDetail(Detail):
    def __init__(self, update: Update, model: Model) -> None:
        self.update, self.places = update, _places(update)
        self.x_name = f"{model.sampled_parameters[update.axis]}, with the rest held fixed"
        view = model.sampled_view  # so that the curve is seen to move and to narrow
        held = [*self.places, update.value, *(() if view is None else view[update.axis])]
        self.x = min(held), max(held)

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        update, (mean, sd) = self.update, _normal(self.update)
        with canvas.row((0, 1), (-0.07, 1.3), "density") as row:
            if len(update.shown):
                row.band(self.places, 0, _BELL, HEAT.faded(0.3))
                row.line(pairs(self.places, _BELL), FORCE, 2.4)
                row.line(pairs(mean, [0, 1]), ACCENT, 1.2, DASHED)
                row.legend([(f"╌ mean {figure(mean)}", ACCENT), (f"━ sd {figure(sd)}", FORCE)])
            row.marks((update.value, 0), "square", INK, 10)
            for place in update.of_kind(TAKE)["probability"]:
                height = np.interp(place, self.places, _BELL)
                row.line(pairs(place, [0, height]), GOOD, 1.6, DOTTED)
                row.marks((place, 0), "star", GOOD, 20)
