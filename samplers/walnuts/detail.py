"""The tree with the micro steps of each leaf and, while one is refined, its attempts."""

import math

import numpy as np

from samplers.canvas import ACCENT, BAD, DASHED, FORCE, GOOD, INK, MUTED, Canvas, Ink, pairs
from samplers.core.records import Event, Records
from samplers.dynamics.tree import Growth
from samplers.dynamics.tree_detail import TreeDetail
from samplers.formatting import counted, figure
from samplers.recording import Frame
from samplers.story import Detail, Span
from samplers.walnuts import Refining

_ATTEMPTS = (Refining.GHOST, Event.LEAPFROG, Refining.REVERSE)
_LEAST, _MOST = -1.3, 2.6  # log₁₀ of |ΔH| / δ, at the ends of a bar's room
_FEWEST_ROWS = 4


def level_ink(halvings: int) -> Ink:
    """The finer the steps, the stronger the colour."""
    return FORCE.faded(min(0.45 + 0.14 * halvings, 1.0)) if halvings else MUTED.faded(0.5)


def attempts_in_hand(frame: Frame) -> Records:
    """Those so far at the step that the frame is in, if that step needs refining."""
    attempts = frame.so_far(*_ATTEMPTS)
    own = attempts[attempts["index"] == frame.event["index"]]
    is_refined = (own["kind"] == Refining.GHOST).any()
    return own if is_refined and frame.kind in (*_ATTEMPTS, Growth.HALT) else own[:0]


class LevelsDetail(TreeDetail):
    x_name = "state: macro steps from the start"
    energy_shares, chance_shares = (0.76, 0.88), (0.88, 1.0)

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        super().paint(canvas, lit)
        steps = self.frame.so_far(Event.LEAPFROG)
        top = max(int(steps["other"].max(initial=0)), 2) + 1
        with canvas.row((0.64, 0.76), (0, top + 0.2), "micro") as row:
            for halvings in np.unique(steps["other"]).tolist():
                states = np.sort(steps["index"][steps["other"] == halvings])
                edges = np.add.outer(states, [-0.38, -0.38, 0.38, 0.38])
                heights = np.tile([0, halvings + 1, halvings + 1, 0], (len(states), 1))
                row.fill(pairs(edges, heights), level_ink(halvings))
                for state in states if halvings and row.unit[0] > 22 else ():
                    row.text((state, 0), str(2**halvings), INK, (0.5, 1), size=0.75, backed=True)


class AttemptsDetail(Detail):
    """A row an attempt, from the top down, whose bar is its error in energy."""

    x, x_name = (_LEAST - 2.3, _MOST + 0.9), "log₁₀ of |ΔH| / δ"

    def __init__(self, frame: Frame, tolerance: float) -> None:
        self.shown, self.tolerance = attempts_in_hand(frame), tolerance
        self.is_halted = frame.kind == Growth.HALT
        every = frame.recording.of_kind(*_ATTEMPTS)
        self.count = max(int((every["index"] == frame.event["index"]).sum()), _FEWEST_ROWS)

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        with canvas.row((0, 1), (-self.count - 0.6, 0.5), "attempt") as row:
            row.box((_LEAST, 0), row.y, GOOD.faded(0.1))
            row.rule(0, INK, 1, DASHED)
            row.text((0, 0), f"δ = {self.tolerance:.3g}", bold=True, backed=True)
            size = 0.9 if -row.unit[1] > 16 else 0.7
            for number, each in enumerate(self.shown, start=1):
                error, is_back = abs(float(each["left_product"])), each["kind"] == Refining.REVERSE
                end = min(max(math.log10(error / self.tolerance or 1e-9), _LEAST + 0.05), _MOST)
                passes = error <= self.tolerance
                ink = (BAD if is_back else GOOD) if passes else ACCENT if is_back else MUTED
                row.box((_LEAST, end), (-number - 0.28, -number + 0.28), ink.faded(0.75))
                name = f"{'back' if is_back else 'out'}, {counted(2 ** int(each['other']), 'step')}"
                row.text((_LEAST, -number), name, INK, (1, 0.5), (-6, 0), size=size)
                word = ""
                if passes:
                    word = (" ✗ irreversible" if self.is_halted else " ✗") if is_back else " ✓ kept"
                text = figure(error, 2) + word
                row.text((end, -number), text, ink, (0, 0.5), (5, 0), size=size, backed=True)
