"""The two ratios of a Langevin proposal, over the heights that they compare."""

import math

import numpy as np

from samplers.canvas import (
    ACCENT,
    BAD,
    BORDER,
    DASHED,
    DOTTED,
    FORCE,
    GOOD,
    HEAT,
    INK,
    PATH,
    Canvas,
    pairs,
    span_of,
)
from samplers.core.records import Event
from samplers.interface import Model
from samplers.mala.events import Langevin
from samplers.mala.proposal import Proposal, ratio_words
from samplers.recording import Frame
from samplers.story import Detail, Span

_POINTS = 121
_LONGEST_BAR = 8.0  # as a log ratio
_NAMES = 170  # pixels, for the bars' names and values
_FURTHEST = 1e100


class HastingsDetail(Detail):
    x_name = "distance from θ, along the line to the proposal θ′"

    def __init__(self, frame: Frame, model: Model, is_ula: bool) -> None:
        self.frame, self.proposal, self.is_ula = frame, Proposal(frame.recording), is_ula
        proposal = self.proposal
        self.has_proposed = frame.extent[1] > 0
        self.has_reversed = proposal.is_possible and len(frame.so_far(Langevin.REVERSE)) > 0
        here, there = proposal.ends
        with np.errstate(all="ignore"):
            distance = float(np.linalg.norm(there - here))
            is_usable = 0 < distance < _FURTHEST
            self.distance = distance if is_usable else 0.0
            direction = (there - here) / distance if is_usable else np.eye(1, len(here))[0]
            sd = proposal.step / float(np.linalg.norm(proposal.metric.whiten(direction)))
            self.x = span_of([-2.5 * sd, self.distance + 2.5 * sd])
            self.places = np.sort(np.r_[np.linspace(*self.x, _POINTS), 0, self.distance])
            self.density = _heights(model.log_values(here + np.outer(self.places, direction)))
            sources = range(1 + proposal.is_possible)
            logs = [proposal.log_heights(source, direction, self.places) for source in sources]
            self.bells = _heights(np.array(logs))

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        with canvas.row((0.0, 0.27), (-0.5, 3.5), "ratios") as row:
            self._ratios(row)
        with canvas.row((0.29, 0.63), (0, 1.4), "density") as row:
            row.band(self.places, 0, self.density, HEAT.faded(0.3))
            row.line(pairs(self.places, self.density), ACCENT)
            self._height(row, 0.0, self.density, "f(θ)", "square", INK)
            if self.has_proposed:
                self._height(row, self.distance, self.density, "f(θ′)", "diamond", PATH)
        with canvas.row((0.65, 1.0), (0, 1.4), "proposal") as row:
            if self.frame.kind != Event.START:
                row.band(self.places, 0, self.bells[0], FORCE.faded(0.15))
                row.line(pairs(self.places, self.bells[0]), FORCE, 1.5, DASHED)
            if self.has_reversed:
                row.line(pairs(self.places, self.bells[1]), INK, 1.5, DOTTED)
                self._height(row, 0.0, self.bells[1], "q(θ|θ′): back", "square", INK)
            if self.has_proposed:
                self._height(row, self.distance, self.bells[0], "q(θ′|θ): there", "diamond", FORCE)

    def _height(
        self, row: Canvas, place: float, curve: np.ndarray, name: str, shape: str, colour: object
    ) -> None:
        top, side = (place, float(np.interp(place, self.places, curve))), 1 if place else -1
        row.line(pairs(place, [0, top[1]]), colour, 2)
        row.marks(top, shape, colour, 12 if place else 9)
        row.text(top, name, colour, (0.5 - side / 2, 1), (7 * side, -2), bold=True, backed=True)

    def _ratios(self, row: Canvas) -> None:
        """Bars on a log scale, so that the first two add up to the third."""
        proposal, tests = self.proposal, self.frame.so_far(Event.ACCEPT)
        logs = (proposal.log_density_ratio, proposal.log_proposal_ratio, proposal.log_ratio)
        reach = min(max(1.5, *map(abs, logs)), _LONGEST_BAR) if proposal.is_possible else 1.5
        log_uniform = math.log(max(self.frame.recording.uniform, 1e-300))
        reach = max(reach, min(-log_uniform, _LONGEST_BAR))
        left, width = self.x[0], self.x[1] - self.x[0]
        half = float(np.clip((0.98 - _NAMES / (width * row.unit[0])) / 2, 0.08, 0.22))

        def at(log: float) -> float:
            return left + width * (0.98 - half + half * float(np.clip(log / reach, -1, 1)))

        row.line(pairs(at(0), [-0.5, 2.6]), BORDER, 1.5)
        row.text((at(0), 3), "1", INK.faded(0.7), (0.5, 0.5), size=0.8)
        bars = (
            ("f(θ′) / f(θ)", ACCENT, self.has_proposed and proposal.is_possible),
            ("q(θ|θ′) / q(θ′|θ)", FORCE, self.has_reversed),
            ("their product", PATH, len(tests) > 0),
        )
        for y, log, (name, colour, is_known) in zip((2.3, 1.2, 0.1), logs, bars, strict=True):
            value = "0" if log == -math.inf else ratio_words(log)
            text = f"{name} = {value}" if is_known else name
            row.text((left, y), text, colour if is_known else INK.faded(0.4), (0, 0.5), (4, 0))
            if is_known:
                row.box((at(0), at(log)), (y - 0.35, y + 0.35), colour.faded(0.75))
        for test in () if self.is_ula else tests:
            shape, colour, size = ("star", GOOD, 16) if test["outcome"] else ("cross", BAD, 10)
            row.marks((at(log_uniform), 0.1), shape, colour, size)
            row.text((at(log_uniform), 0.1), "u", colour, (1, 0.5), (-9, 0), bold=True, backed=True)


def _heights(logs: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.exp(logs - logs.max()))
