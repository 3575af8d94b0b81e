"""A random-walk transition in words and pictures."""

import numpy as np

from samplers.canvas import ACCENT, DASHED, DOTTED, FORCE, INK, PATH, Canvas, pairs
from samplers.core import metropolis_story as shared
from samplers.core.records import Array, Event
from samplers.formatting import figure, from_log, logarithm
from samplers.interface import Model
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Span, Story, ring


class MhStory(Story):
    pseudocode = listing(
        ("start", "$θ ←$ the last draw"),
        ("propose", r"$θ′ \sim \mathrm{Normal}(θ, σ^2)$"),
        ("accept", r"$u \sim \mathrm{Uniform}(0, 1)$"),
        ("accept", "if $u < f(θ′) / f(θ)$:  $θ ← θ′$"),
        ("finish", "return $θ$, moved or not"),
    )
    legend, previews = (("■ start", INK), ("◌ proposal, 1 and 2 σ", FORCE)), True

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording, here = frame.recording, logarithm(frame.recording.path.log_density[0])
        if frame.kind == Event.START:
            sds = recording.draw.step_size * np.sqrt(recording.before.metric.variances)
            adapted = say("adapted sds $%s$", self.quote_vector(sds))
            text = say(
                r"The chain stands at $θ = %s$, where $\log f(θ) = %s$. It will propose from a "
                "normal centred here, with %s.",
                self.quote(recording.path.position[0]),
                here,
                adapted if np.ptp(sds) else say("$σ = %s$", figure(sds[0])),
            )
            return Narration(text, ("start",))
        if frame.kind == Event.PROPOSE:
            proposal = shared.proposal_words(frame, self.quote)
            text = say(r"Propose %s, against $\log f(θ) = %s$.", proposal, here)
            return Narration(text, ("propose",))
        if frame.kind == Event.ACCEPT:
            ratio = shared.ratio_words("f(θ′) / f(θ)", *recording.path.log_density[1::-1])
            return Narration("The ratio " + ratio + shared.decision_words(frame.event), ("accept",))
        return shared.ending(recording, self.quote)

    def headline(self, frame: Frame) -> str:
        return shared.decision_headline(frame, self.tuning.skip_metropolis)

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        recording = frame.recording
        here, proposal = projection.states(recording, [0, 1])
        if projection.shows_dynamics:
            offsets = recording.draw.step_size * ring(projection, recording.before.metric)
            for size in (1, 2):
                canvas.line(here + size * offsets, FORCE.faded(0.85), 1.3, DASHED)
        if frame.kind != Event.START:
            canvas.arrow(here, proposal, PATH)
        canvas.marks(here, "square", INK, 10)
        shared.draw_proposals(frame, canvas, projection)

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        if not projection.shows_dynamics:
            return super().landmarks(recording, projection)
        offsets = 2 * recording.draw.step_size * ring(projection, recording.before.metric)
        return projection.states(recording, 0) + offsets

    def detail(self, frame: Frame) -> Detail:
        return WalkDetail(frame, self.model)


class WalkDetail(shared.LineDetail):
    x_name = "distance from the current point, toward the proposal"

    def __init__(self, frame: Frame, model: Model) -> None:
        self.frame, recording, view = frame, frame.recording, model.sampled_view
        here, proposal = recording.path.position
        length = np.linalg.norm(recording.noise)
        stride = np.linalg.norm(proposal - here) / length if length else 0.0
        self.spread = float(stride or recording.draw.step_size)
        width = 0.0 if view is None else float(np.ptp(view, axis=1).min())
        super().__init__(model, here, proposal, max(3 * self.spread, width / 6))

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        frame = self.frame
        ends = frame.recording.path.log_density[:2]
        peak = max(self.log_density.max(), ends.max())
        here, there = np.exp(ends - peak).tolist()
        with canvas.row((0, 1), (0, 1.3), "density") as row:
            self.draw_density(row, np.exp(self.log_density - peak))
            places = self.spread * np.linspace(-4, 4, 41)
            bell = 0.45 * np.exp(-((places / self.spread) ** 2) / 2)
            row.line(pairs(places, bell), FORCE, 1.4, DASHED)
            row.line(pairs(0, [0, here]), INK, 2)
            row.marks((0, here), "square", INK, 10)
            legend = [("━ target f", ACCENT), ("╌ proposal density", FORCE)]
            if len(frame.so_far(Event.PROPOSE)):
                row.line(pairs([0, self.distance], here), INK, 1, DOTTED)
                row.line(pairs(self.distance, [0, there]), PATH, 2)
                row.marks((self.distance, there), "diamond", PATH, 13)
                legend.append((f"◆ f(θ′) / f(θ) = {from_log(ends[1] - ends[0])}", INK))
            for test in frame.so_far(Event.ACCEPT):
                self.draw_uniform(row, test, here)
            row.legend(legend)
