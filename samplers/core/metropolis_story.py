"""The words and marks for a proposal and its test, which several samplers' stories share."""

from collections.abc import Callable

import numpy as np

from samplers.canvas import ACCENT, BAD, GOOD, HEAT, PATH, Canvas, pairs
from samplers.core.records import Array, Event, Record
from samplers.formatting import chance, from_log, logarithm, vector
from samplers.interface import Model
from samplers.markup import say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection

_POINTS = 101
Quote = Callable[[Array], str]  # a story's `quote`


def proposal_words(frame: Frame, quote: Quote = vector) -> str:
    path, index = frame.recording.path, frame.event["index"]
    place, value = quote(path.position[index]), logarithm(path.log_density[index])
    return say(r"$θ′ = %s$, where $\log f(θ′) = %s$", place, value)


def ratio_words(symbols: str, above: float, below: float) -> str:
    """A ratio, worked out from the logs of its two parts."""
    sign = "+" if below < 0 else "-"
    both = logarithm(above), logarithm(abs(below))
    return say(rf"${symbols}$ is $\exp(%s {sign} %s) = %s$", *both, from_log(above - below))


def decision_words(test: Record) -> str:
    """The rest of a sentence that begins with the ratio."""
    text = say(
        ", so accept with probability $%s$; $u = %s$: %s.",
        chance(test["probability"]),
        chance(test["uniform"]),
        "accepted" if test["outcome"] else "rejected",
    )
    if test["outcome"] and test["uniform"] >= test["probability"]:
        text += " A correct sampler would have rejected it, but the test is switched off."
    return text


def decision_headline(frame: Frame, skips: bool = False) -> str:
    if frame.kind not in (Event.ACCEPT, Event.FINISH):
        return "A proposal, not yet tested" if frame.extent[1] else "Ready to propose"
    test = frame.so_far(Event.ACCEPT)[-1]
    if skips and test["outcome"]:
        return "Accepted: the test is switched off"
    verdict = "Accepted" if test["outcome"] else "Rejected"
    return f"{verdict}: the chance of accepting was {chance(test['probability'])}"


def ending(recording: Recording, quote: Quote = vector) -> Narration:
    text = "The proposal was rejected, so the chain stays at $%s$, which counts again."
    if recording.chosen:
        text = "The proposal was accepted, so the chain moves to $%s$."
    return Narration(say(text, quote(recording.position)), ("finish",))


def draw_proposals(frame: Frame, canvas: Canvas, projection: Projection) -> None:
    tests, proposed = frame.so_far(Event.ACCEPT), frame.so_far(Event.PROPOSE)["index"]
    for states, shape, colour, size in (
        (proposed[len(tests) :], "diamond", PATH, 14),
        (tests["index"][~tests["outcome"]], "cross", BAD, 10),
        (tests["index"][tests["outcome"]], "dot", GOOD, 12),
    ):
        canvas.marks(projection.states(frame.recording, states), shape, colour, size)


class LineDetail(Detail):
    """The density along a line from `origin` through a proposal: two heights, and a uniform."""

    def __init__(self, model: Model, origin: Array, through: Array, reach: float) -> None:
        self.distance = float(np.linalg.norm(through - origin))
        direction = (through - origin) / self.distance if self.distance else np.eye(1, len(origin))
        reach = max(reach, 1.25 * self.distance)
        self.x = (-reach, reach)
        self.places = np.linspace(*self.x, _POINTS)
        self.points = origin + np.outer(self.places, direction)
        self.log_density = model.log_values(self.points)

    def draw_density(self, row: Canvas, heights: Array) -> None:
        row.band(self.places, 0, heights, HEAT.faded(0.3))
        row.line(pairs(self.places, heights), ACCENT)

    def draw_uniform(self, row: Canvas, test: Record, ceiling: float) -> None:
        """u picks a height under `ceiling`. The proposal is accepted if that is under f."""
        place = (self.distance, float(test["uniform"]) * ceiling)
        shape, colour, size = ("star", GOOD, 18) if test["outcome"] else ("cross", BAD, 10)
        row.marks(place, shape, colour, size)
        text = f"u = {test['uniform']:.2f}"
        row.text(place, text, colour, (0, 0.5), (10, 0), bold=True, backed=True)
