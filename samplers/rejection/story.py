"""Rejection sampling in words and pictures."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from samplers.canvas import ACCENT, BAD, DASHED, DOTTED, FORCE, GOOD, PATH, Canvas, pairs
from samplers.core import metropolis_story as shared
from samplers.core.envelope import Envelope
from samplers.core.records import Array, Event, Metric
from samplers.formatting import counted, from_log, logarithm
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.rejection import KEPT_PROPOSALS, ROUNDING
from samplers.story import Detail, Narration, Projection, Span, Story, ring


class RejectionStory(Story):
    pseudocode = listing(
        ("", "repeat"),
        ("propose", r"   $θ′ \sim g$"),
        ("accept", r"   $u \sim \mathrm{Uniform}(0, 1)$"),
        ("accept", "until $u < f(θ′) / (M·g(θ′))$"),
        ("finish", "return $θ′$"),
    )
    legend, recalls = (("◌ envelope g", FORCE), ("✕ rejected", BAD)), 500

    @property
    def envelope(self) -> Envelope:
        assert self.model.envelope is not None
        return self.model.envelope

    def log_ceiling(self, positions: Array) -> Array:
        return self.envelope.log_height(positions) + math.log(self.tuning.envelope_scale)

    @property
    def remark(self) -> str:
        area = from_log(self.envelope.log_bound + math.log(self.tuning.envelope_scale))
        kind = "provable" if self.envelope.provable else "numerical"
        return f"g is {self.envelope.description}, and M·g has area {area}. The bound is {kind}."

    def narrate(self, frame: Frame, split: bool) -> Narration:
        event, recording = frame.event, frame.recording
        if frame.kind == Event.PROPOSE:
            text = say(
                r"Proposal %s, from $g$: %s and $\log(M·g(θ′)) = %s$.",
                f"{event['right']:,}",
                shared.proposal_words(frame, self.quote),
                logarithm(event["weight"]),
            )
            if (hidden := event["right"] - KEPT_PROPOSALS) > 0:
                text += f" The {hidden:,} rejections before it are not shown."
            return Narration(text, ("propose",))
        if frame.kind == Event.ACCEPT:
            height = recording.path.log_density[event["index"]]
            ceiling = frame.so_far(Event.PROPOSE)["weight"][-1]
            text = "The ratio " + shared.ratio_words("f(θ′) / (M·g(θ′))", height, ceiling)
            text += shared.decision_words(event)
            if event["weight"] > ROUNDING:
                text += " The envelope is violated here, so this region gets too few draws."
            return Narration(text, ("accept",))
        place = self.quote(recording.position)
        tries = counted(recording.draw.proposals, "proposal")
        text = say("The draw is $%s$, after %s. It owes nothing to the last one.", place, tries)
        return Narration(text, ("finish",))

    def headline(self, frame: Frame) -> str:
        return shared.decision_headline(frame)

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        if projection.shows_dynamics:
            factor, centre = self.envelope.factor, projection.along(self.envelope.centre)
            shape = Metric(factor**2 if len(factor) == 1 else factor @ factor.T, factor)
            for size in (1, 2, 3):
                canvas.line(centre + size * ring(projection, shape), FORCE.faded(0.85), 1.3, DASHED)
        shared.draw_proposals(frame, canvas, projection)

    def leftovers(
        self, recordings: Iterable[Recording], projection: Projection
    ) -> Callable[[Canvas], None]:
        rejected, violating = [], []
        for recording in recordings:
            tests = recording.of_kind(Event.ACCEPT)
            points = projection.states(recording, tests["index"])
            rejected += points[~tests["outcome"]].tolist()
            violating += points[tests["weight"] > ROUNDING].tolist()

        def paint(canvas: Canvas) -> None:
            canvas.marks(rejected, "cross", BAD.faded(0.4), 4)
            canvas.marks(violating, "ring", BAD.faded(0.5), 6)

        return paint

    def violations(self, positions: Array, log_values: Array) -> np.ndarray:
        return log_values > self.log_ceiling(positions) + ROUNDING

    def detail(self, frame: Frame) -> Detail:
        return EnvelopeDetail(frame, self)


class EnvelopeDetail(shared.LineDetail):
    x_name = "distance from g's centre, toward the proposal"

    def __init__(self, frame: Frame, story: RejectionStory) -> None:
        self.frame, self.proposal, envelope = frame, frame.so_far(Event.PROPOSE)[-1], story.envelope
        through = frame.recording.path.position[self.proposal["index"]]
        super().__init__(story.model, envelope.centre, through, 3 * np.abs(envelope.factor).max())
        self.log_envelope = story.log_ceiling(self.points)

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        frame, index = self.frame, int(self.proposal["index"])
        peak = max(self.log_envelope.max(), self.log_density.max())
        density, envelope = np.exp(self.log_density - peak), np.exp(self.log_envelope - peak)
        height = math.exp(frame.recording.path.log_density[index] - peak)
        ceiling = math.exp(self.proposal["weight"] - peak)
        with canvas.row((0, 1), (0, 1.25), "density") as row:
            self.draw_density(row, density)
            row.band(self.places, envelope, np.maximum(density, envelope), BAD.faded(0.5))
            row.line(pairs(self.places, envelope), FORCE, 1.6, DASHED)
            row.line(pairs(self.distance, [height, ceiling]), BAD, 1.5, DOTTED)
            row.line(pairs(self.distance, [0, height]), GOOD, 2.5)
            row.marks((self.distance, ceiling), "diamond", PATH, 12)
            if frame.kind != Event.PROPOSE:
                self.draw_uniform(row, frame.so_far(Event.ACCEPT)[-1], ceiling)
            row.legend([("━ target f", ACCENT), ("╌ envelope M·g", FORCE)])
