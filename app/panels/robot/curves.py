"""A rollout's tracking error or reward against time, over the middle halves of the two fans."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot, steady
from app.panels.robot.motion import COARSE
from app.theme import faded, theme
from samplers.canvas import DASHED, pairs, span_of
from samplers.core.records import Array
from sim.targets.robots.constants import DT, STEPS, TIMES


class Curve(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.margins = (0, 4, 6, 0)
        self._behind = self.add_layer(cached=True)
        self._y = (0.0, 1.0)

    def set_backdrop(
        self,
        name: str,
        values: Array,
        pinned: Sequence[Array],
        prior: Array | None,
        posterior: Array | None,
    ) -> None:
        """What stands still while the rollout plays. `values` only set the range."""
        colours, times = theme.colours, TIMES[COARSE]

        def paint(sketch: Sketch) -> None:
            if prior is not None:
                sketch.band(times, prior[0], prior[1], faded(colours.muted, 0.1))
                for edge in prior:
                    sketch.line(pairs(times, edge), faded(colours.muted, 0.6), 1.0, DASHED)
            if posterior is not None:
                sketch.band(times, posterior[0], posterior[1], faded(theme.chain(0), 0.2))
            for letter, curve in zip(ascii_uppercase, pinned, strict=False):
                sketch.line(pairs(times, curve[COARSE]), colours.muted, 1.0)
                end = (times[-1], curve[-1])
                sketch.text(end, letter, colours.muted, (1, 0.5), bold=True, backed=True)

        held = [np.zeros(1), values, *pinned, *([] if posterior is None else posterior)]
        self._y = steady(self._y, span_of(np.concatenate(held), 0.02))
        self.name_axes("time (s)", name)
        self._behind.show_with(paint)

    def show_step(
        self, values: Array, step: int, colour: str, legend: Sequence[tuple[str, str]]
    ) -> None:
        def paint(sketch: Sketch) -> None:
            past = np.append(COARSE[step > COARSE], step)
            sketch.line(pairs(TIMES[COARSE], values[COARSE]), faded(colour, 0.5), 1 / theme.scale)
            sketch.line(pairs(TIMES[past], values[past]), colour, 2.0)
            sketch.marks((TIMES[step], values[step]), "dot", colour, 9)
            sketch.legend(legend, right=bool(values[-1] < 0))

        self.show_with(paint, (0.0, STEPS * DT), self._y)
