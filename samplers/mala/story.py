"""A Langevin transition in words, and on the density."""

import numpy as np

from samplers.canvas import DASHED, DOTTED, FORCE, INK, PATH, Canvas, Ink
from samplers.core import metropolis_story as shared
from samplers.core.records import Array, Event
from samplers.formatting import figure, logarithm
from samplers.interface import Model
from samplers.mala import Mala
from samplers.mala.detail import HastingsDetail
from samplers.mala.events import Langevin
from samplers.mala.proposal import Proposal, ratio_words
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.story import Detail, Narration, Projection, Story, ring, shows_dynamics

_NAMED_ARROW = 14  # pixels; a shorter arrow's name would hide it


class MalaStory(Story):
    legend, previews = (("◌ proposal, 1 and 2 sd", FORCE), ("┈ the way back", INK)), True
    stages = (Langevin.REVERSE,)

    def __init__(self, tuning: Mala, model: Model) -> None:
        super().__init__(tuning, model)
        self.is_ula = tuning.skip_metropolis
        test = "if $u < r$:  $θ ← θ′$"
        self.pseudocode = listing(
            ("start", "$θ ←$ the last draw"),
            ("drift", r"$m(θ) ← θ + (ε^2/2)\, M^{-1} ∇\log f(θ)$"),
            ("propose", r"$θ′ \sim q(θ′|θ) = \mathrm{Normal}(m(θ), ε^2 M^{-1})$"),
            ("reverse", r"$q(θ|θ′) = \mathrm{Normal}(m(θ′), ε^2 M^{-1})$"),
            ("accept", r"$r ← f(θ′)\, q(θ|θ′) / (f(θ)\, q(θ′|θ))$"),
            ("accept", "$θ ← θ′$, untested: ULA is biased" if self.is_ula else test),
            ("finish", "return $θ$" if self.is_ula else "return $θ$, moved or not"),
        )

    @property
    def remark(self) -> str:
        if self.is_ula:
            return "Without its test this is ULA, which is biased. Its step is fixed."
        return ""

    def givens(self, recording: Recording) -> list[str]:
        step = say("$ε = %s$", figure(recording.draw.step_size))
        return [step, self.quote_matrix("M^{-1}", recording.before.metric)]

    def narrate(self, frame: Frame, split: bool) -> Narration:
        recording, proposal = frame.recording, Proposal(frame.recording)
        path = recording.path
        here, gradient = self.quote(path.position[0]), self.quote_vector(path.gradient[0])
        if frame.kind == Event.START:
            text = r"The chain stands at $θ = %s$, where $\log f(θ) = %s$ and $∇\log f(θ) = %s$."
            return Narration(say(text, here, logarithm(path.log_density[0]), gradient), ("start",))
        if frame.kind == Langevin.DRIFT:
            text = (
                r"Drift uphill: the gradient $∇\log f(θ) = %s$ moves the proposal's centre from "
                "$θ = %s$ to $m(θ) = %s$."
            )
            return Narration(
                say(text, gradient, here, self.quote(proposal.own_centres[0])), ("drift",)
            )
        if frame.kind == Event.PROPOSE:
            text = "There the log density or its gradient is not finite"
            place = say("$θ′ = %s$", self.quote(path.position[1]))
            if proposal.is_possible:
                place = shared.proposal_words(frame, self.quote)
                ratio = shared.ratio_words("f(θ′) / f(θ)", *path.log_density[1::-1])
                text = f"The density ratio {ratio}"
            text = say("Add noise to $m(θ)$, and propose %s. %s.", place, text)
            return Narration(text, ("propose",))
        if frame.kind == Langevin.REVERSE:
            return Narration(_way_back(proposal, self.quote(proposal.own_centres[1])), ("reverse",))
        if frame.kind == Event.ACCEPT:
            return Narration(self._decision(frame, proposal), ("accept",))
        if self.is_ula:
            place = self.quote(recording.position)
            moves = say("moves to $%s$", place) if recording.chosen else "has stopped"
            return Narration(f"ULA (biased) {moves}.", ("finish",))
        return shared.ending(recording, self.quote)

    def _decision(self, frame: Frame, proposal: Proposal) -> str:
        if not proposal.is_possible:
            stops = "ULA (biased) has no test to turn it back, so the run stops here."
            return stops if self.is_ula else "A proposal with no way back is always rejected."
        logs = proposal.log_density_ratio, proposal.log_proposal_ratio, proposal.log_ratio
        text = say(
            "The density ratio times the proposal ratio is $%s × %s = %s$", *map(ratio_words, logs)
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
        if shows_dynamics(recording, projection):
            offsets = proposal.step * ring(projection, proposal.metric)
            forward, back = projection.points(proposal.centres)
            if proposal.is_possible and len(frame.so_far(Langevin.REVERSE)):
                for size in (1, 2):
                    canvas.line(back + size * offsets, INK.faded(0.8), 1.4, DOTTED)
                canvas.line(np.array([back, here]), INK.faded(0.6), 1.2, DOTTED)
                _drift(canvas, there, back, "m(θ′)", INK)
            if has_drifted:
                for size in (1, 2):
                    canvas.line(forward + size * offsets, FORCE.faded(0.85), 1.3, DASHED)
                if has_proposed:
                    canvas.arrow(forward, there, PATH)
                _drift(canvas, here, forward, "m(θ)" if has_proposed else "drift", FORCE)
        elif has_proposed:
            canvas.arrow(here, there, PATH)
        canvas.marks(here, "square", INK, 10)
        shared.draw_proposals(frame, canvas, projection)

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        if not shows_dynamics(recording, projection):
            return super().landmarks(recording, projection)
        proposal = Proposal(recording)
        centres = projection.points(proposal.centres[: 1 + proposal.is_possible])
        offsets = 2 * proposal.step * ring(projection, proposal.metric)
        return (centres[:, None] + offsets).reshape(-1, 2)

    def detail(self, frame: Frame) -> Detail:
        return HastingsDetail(frame, self.model, self.is_ula)


def _drift(canvas: Canvas, tail: Array, tip: Array, name: str, colour: Ink) -> None:
    canvas.arrow(tail, tip, colour, 2.4)
    if np.hypot(*((tip - tail) * canvas.unit)) > _NAMED_ARROW:
        canvas.name_arrow(tail, tip, name, colour)


def _way_back(proposal: Proposal, centre: str) -> str:
    if not proposal.is_possible:
        return say("From $θ′$ there is no drift, and so no way back to weigh.")
    there, back = map(logarithm, proposal.sds)
    return say(
        "From $θ′$ the drift leads to $m(θ′) = %s$. The way there took noise of $a = %s$ sds, and "
        "the way back takes $b = %s$, so the proposal (Hastings) ratio is "
        r"$q(θ|θ′) / q(θ′|θ) = \exp((a^2 - b^2) / 2) = %s$.",
        centre,
        there,
        back,
        ratio_words(proposal.log_proposal_ratio),
    )
