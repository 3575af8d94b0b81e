"""A Langevin transition in words, and on the density."""

import numpy as np

from samplers.canvas import DASHED, DOTTED, FORCE, INK, PATH, Canvas, Ink
from samplers.core import metropolis_story as shared
from samplers.core.records import Array, Event
from samplers.formatting import figure
from samplers.interface import Model
from samplers.mala import Mala
from samplers.mala.detail import HastingsDetail
from samplers.mala.events import Langevin
from samplers.mala.proposal import Proposal, ratio_words
from samplers.recording import Frame
from samplers.story import Detail, Narration, Projection, Story, ring

_NAMED_ARROW = 14  # pixels; a shorter arrow's name would hide it


class MalaStory(Story):
    legend, previews = (("◌ proposal, 1 and 2 sd", FORCE), ("┈ the way back", INK)), True
    stages = (Langevin.REVERSE,)

    def __init__(self, tuning: Mala, model: Model) -> None:
        super().__init__(tuning, model)
        self.is_ula = tuning.skip_metropolis
        test = "if u < f(y)/f(x) · q(x|y)/q(y|x): x ← y"
        self.pseudocode = (
            ("start", "x ← the last draw"),
            ("drift", "m(x) ← x + ε²/2 · M⁻¹∇log f(x)"),
            ("propose", "y ~ q(y|x) = Normal(m(x), ε²M⁻¹)"),
            ("reverse", "q(x|y) = Normal(m(y), ε²M⁻¹)"),
            ("accept", "x ← y, untested: ULA is biased" if self.is_ula else test),
            ("finish", "return x" if self.is_ula else "return x, moved or not"),
        )

    @property
    def remark(self) -> str:
        return "Without its test this is ULA, which is biased. Its step is fixed." * self.is_ula

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording, proposal = frame.recording, Proposal(frame.recording)
        path = recording.path
        if frame.kind == Event.START:
            text = (
                f"The chain stands at x = {self.quote(path.position[0])}, where log f = "
                f"{figure(path.log_density[0])} and the gradient is "
                f"{self.quote_vector(path.gradient[0])}."
            )
            return Narration(text, ("start",))
        if frame.kind == Langevin.DRIFT:
            text = (
                f"Drift uphill: with ε = {figure(proposal.step)}, the gradient moves the "
                f"proposal's centre from x to m(x) = {self.quote(proposal.centres[0])}."
            )
            return Narration(text, ("drift",))
        if frame.kind == Event.PROPOSE:
            text = "There the log density or its gradient is not finite."
            place = f"y = {self.quote(path.position[1])}"
            if proposal.is_possible:
                place = shared.proposal_words(frame, self.quote)
                text = f"The density ratio f(y) / f(x) = {ratio_words(proposal.log_density_ratio)}."
            return Narration(f"Add noise to m(x), and propose {place}. {text}", ("propose",))
        if frame.kind == Langevin.REVERSE:
            return Narration(_way_back(proposal, self.quote(proposal.centres[1])), ("reverse",))
        if frame.kind == Event.ACCEPT:
            return Narration(self._decision(frame, proposal), ("accept",))
        if self.is_ula:
            place = self.quote(recording.position)
            moves = f"moves to {place}" if recording.chosen else "has stopped"
            return Narration(f"ULA (biased) {moves}.", ("finish",))
        return shared.ending(recording, self.quote)

    def _decision(self, frame: Frame, proposal: Proposal) -> str:
        if not proposal.is_possible:
            stops = "ULA (biased) has no test to turn it back, so the run stops here."
            return stops if self.is_ula else "A proposal with no way back is always rejected."
        text = (
            f"Density ratio {ratio_words(proposal.log_density_ratio)} × proposal ratio "
            f"{ratio_words(proposal.log_proposal_ratio)} = {ratio_words(proposal.log_ratio)}"
        )
        untested = ". ULA ignores that and always moves, which is why it is biased."
        return text + (untested if self.is_ula else shared.decision_words(frame.event))

    def headline(self, frame: Frame) -> str:
        if not self.is_ula:
            return shared.decision_headline(frame)
        stopped = frame.extent[1] and not frame.recording.chosen
        return f"ULA (biased): {'the run stops' if stopped else 'every proposal is taken'}"

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        recording, proposal = frame.recording, Proposal(frame.recording)
        here, there = projection.states(recording, [0, 1])
        has_drifted, has_proposed = frame.kind != Event.START, frame.extent[1] > 0
        if projection.shows_dynamics:
            offsets = proposal.step * ring(projection, proposal.metric)
            forward, back = projection.points(proposal.centres)
            if proposal.is_possible and len(frame.so_far(Langevin.REVERSE)):
                for size in (1, 2):
                    canvas.line(back + size * offsets, INK.faded(0.8), 1.4, DOTTED)
                canvas.line(np.array([back, here]), INK.faded(0.6), 1.2, DOTTED)
                _drift(canvas, there, back, "m(y)", INK)
            if has_drifted:
                for size in (1, 2):
                    canvas.line(forward + size * offsets, FORCE.faded(0.85), 1.3, DASHED)
                if has_proposed:
                    canvas.arrow(forward, there, PATH)
                _drift(canvas, here, forward, "m(x)" if has_proposed else "drift", FORCE)
        elif has_proposed:
            canvas.arrow(here, there, PATH)
        canvas.marks(here, "square", INK, 10)
        shared.draw_proposals(frame, canvas, projection)

    def detail(self, frame: Frame) -> Detail:
        return HastingsDetail(frame, self.model, self.is_ula)


def _drift(canvas: Canvas, tail: Array, tip: Array, name: str, colour: Ink) -> None:
    canvas.arrow(tail, tip, colour, 2.4)
    if np.hypot(*((tip - tail) * canvas.unit)) > _NAMED_ARROW:
        canvas.name_arrow(tail, tip, name, colour)


def _way_back(proposal: Proposal, centre: str) -> str:
    if not proposal.is_possible:
        return "From y there is no drift, and so no way back to weigh."
    there, back = proposal.sds
    return (
        f"From y the drift leads to m(y) = {centre}. The way back takes noise "
        f"of {figure(back)} sds, and the way there took {figure(there)}, so the proposal "
        f"(Hastings) ratio q(x|y) / q(y|x) = {ratio_words(proposal.log_proposal_ratio)}."
    )
