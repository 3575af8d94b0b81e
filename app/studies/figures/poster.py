"""The traces behind the poster's table, over the posterior's true spread."""

from functools import partial

import numpy as np

from app.panels.drawing.canvas import Sketch
from app.studies.figures.sheet import Sheet, look_of
from app.theme import faded, theme
from samplers.canvas import DASHED, pairs, span_of
from sim.studies.poster import DRAWS

_SAMPLERS, _PARAMETERS = 4, ("k_px", "k_py")


class PosterFigure(Sheet):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._plots = {
            (row, column): self.add_plot(
                row, column, "draw" if row else "", "" if column else parameter
            )
            for row, parameter in enumerate(_PARAMETERS)
            for column in range(_SAMPLERS)
        }

    def draw(self) -> None:
        traces = [run.positions(0, run.warmup, run.length) for run, _ in self.result]
        low, high = span_of(np.concatenate(traces))
        for place, plot in self._plots.items():
            ranges = (0, DRAWS), (low, high + 0.12 * (high - low))
            plot.show_with(partial(self._paint, *place), *ranges)

    def _paint(self, row: int, column: int, sketch: Sketch) -> None:
        (run, report), colours = self.result[column], theme.colours
        parameter, colour = report.parameters[row], look_of(run.spec.sampler)[0]
        low, high = parameter.truth.quantile(np.array([0.05, 0.95]))
        sketch.box(sketch.x, (low, high), faded(colours.muted, 0.12))
        sketch.level(parameter.truth.mean, colours.ink, 1, DASHED)
        sketch.line(pairs(np.arange(DRAWS), run[parameter.name][0]), colour, 1)
        sketch.legend([(f"{run.spec.tuning.title}: ESS {parameter.estimate.ess:.1f}", colour)])
        if (row, column) == (0, 1):
            sketch.text([0, low], "true mean, and 5% to 95%", colours.muted, (0, 0), size=0.85)
