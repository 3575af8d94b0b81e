"""HMC's chain of leapfrog steps, over the energies that they trade."""

import numpy as np
from PySide6.QtCore import QPointF

from app.panels.drawing.canvas import Axes, Range, Sketch, pairs
from app.panels.drawing.plot import span_of
from app.panels.tree.bands import band, mark_off_scale
from app.state.cursor import Frame
from app.theme import DASHED, DOTTED, SOLID, faded, theme
from samplers.core.records import Kind
from samplers.formatting import figure

_SHOWN_RISE = 30.0  # a divergent energy would flatten all the others


class HmcPicture:
    x_name = "state: leapfrog steps from the start"

    def __init__(self, frame: Frame) -> None:
        self.frame, self.steps = frame, int(frame.recording.events[0]["right"])
        self.states = np.arange(frame.extent[1] + 1)
        pad = 0.5 + 0.03 * self.steps
        self.x: Range = (-pad, self.steps + pad)

    def span_at(self, axes: Axes, pixel: QPointF) -> tuple[int, int] | None:
        state = round(axes.data(pixel)[0])
        return (state, state) if state in self.states else None

    def describe(self, span: tuple[int, int]) -> str:
        energy = self.frame.recording.path.energy
        return f"State {span[0]}: H − H₀ = {figure(energy[span[0]] - energy[0])}"

    def paint(self, sketch: Sketch, lit: tuple[int, int] | None) -> None:
        colours, path, states = theme.colours, self.frame.recording.path, self.states
        if lit:
            sketch.box((lit[0] - 0.5, lit[1] + 0.5), sketch.y, faded(colours.accent, 0.22))
        with band(sketch, (0.0, 0.16), (-1, 1), "steps") as row:
            self._steps(row)

        width = 1.7 if len(states) <= 128 else 0
        total, potential = path.energy[states], -path.log_density[states]
        with np.errstate(invalid="ignore"):
            curves = np.fmin([potential, total - potential, total], abs(total[0]) + _SHOWN_RISE)
        low, high = span_of(curves)
        y = (low, high + 0.25 * (high - low))
        with band(sketch, (0.17, 0.72), y, "energy", (low, y[1])) as row:
            mark_off_scale(row, states[curves[2] == abs(total[0]) + _SHOWN_RISE])
            styles = ((colours.accent, DASHED), (colours.force, DOTTED), (colours.path, SOLID))
            for curve, (colour, style) in zip(curves, styles, strict=True):
                row.line(pairs(states, curve), colour, width, style)
                row.dots((states[-1], curve[-1]), colour, 5)
            names = ("╌ potential", "┈ kinetic", "━ total H")
            row.legend([(name, colour) for name, (colour, _) in zip(names, styles, strict=True)])

        errors = np.fmin(total - total[0], _SHOWN_RISE)
        scale = (errors.min(), errors.max())
        above = states[errors == _SHOWN_RISE]
        with band(sketch, (0.74, 1.0), span_of(errors, 0.15), "ΔH", scale, len(above) > 0) as row:
            mark_off_scale(row, above)
            row.level(0, colours.ink, 1, DASHED)
            row.line(pairs(states, errors), colours.path, width)

    def _steps(self, row: Sketch) -> None:
        colours, frame = theme.colours, self.frame
        size = float(np.clip(0.7 * row.gain[0] / theme.scale, 2, 9))
        row.dots(pairs(np.arange(self.steps + 1), 0), colours.border, min(size, 5))
        row.line(pairs([0, self.states[-1]], 0), colours.path)
        row.dots(pairs(self.states, 0), colours.path, size)
        row.marks((0, 0), "square", colours.ink, 10)
        for test in frame.so_far(Kind.ACCEPT):
            shape, colour = ("ring", colours.good) if test["outcome"] else ("cross", colours.bad)
            row.marks((test["index"], 0), shape, colour, 13)
        if frame.finished:
            row.marks((frame.recording.chosen, 0), "star", colours.good, 20)
