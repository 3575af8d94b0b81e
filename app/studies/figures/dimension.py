"""The dimension sweep: each sampler's efficiency from 2 to 256 dimensions, on log axes."""

from functools import partial

import numpy as np

from app.panels.drawing.canvas import Sketch
from app.studies.figures.sheet import GLYPHS, Sheet, logs, look_of, name_ticks
from app.theme import faded, theme
from samplers.canvas import DOTTED, pairs, span_of
from samplers.formatting import capitalised
from sim.studies.dimension import DIMENSIONS, gradients_pay_from

_RATES = {"per_evaluation": "ESS per evaluation", "per_second": "ESS per second"}
_X = logs(DIMENSIONS)


class DimensionFigure(Sheet):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._plots = {
            rate: self.add_plot(0, column, "dimensions", title, "xy")
            for column, (rate, title) in enumerate(_RATES.items())
        }

    def draw(self) -> None:
        entries = [entry for curve in self.result.values() for entry in curve]
        for rate, plot in self._plots.items():
            low, high = span_of(logs([getattr(entry, rate).median for entry in entries]), 0.1)
            plot.show_with(partial(self._paint, rate), span_of(_X), (low, high + 0.2))
            name_ticks(plot, "bottom", _X, map(str, DIMENSIONS))

    def _paint(self, rate: str, sketch: Sketch) -> None:
        colours, keys = theme.colours, []
        if dim := gradients_pay_from(self.result, rate):
            edge = float(logs(dim))
            sketch.box((edge, sketch.x[1]), sketch.y, faded(colours.good, 0.07))
            words = f"gradients lead from D = {dim}"
            sketch.text([sketch.x[1], sketch.y[1]], words, colours.good, (1, 0), (-4, 18))
        for sampler, curve in self.result.items():
            colour, shape = look_of(sampler)
            middle, low, high = logs([getattr(entry, rate) for entry in curve]).T
            points, sound = pairs(_X, middle), np.array([entry.is_fit for entry in curve])
            whole, seen = np.isfinite(low), np.flatnonzero(np.isfinite(middle))
            sketch.band(_X[whole], low[whole], high[whole], faded(colour, 0.18))
            sketch.line(points, colour, 2)
            if len(seen) and seen[-1] + 1 < len(curve):  # it gave out before the next dimension
                end = (_X[seen[-1] + 1], sketch.y[0])
                sketch.line([points[seen[-1]], end], colour, 1.5, DOTTED)
                sketch.text(end, "no ESS", colour, (0, 1), (2, -2))
            sketch.marks(points[sound], shape, colour, 10)
            sketch.marks(points[~sound], "cross", colour, 7)
            keys.append((f"{GLYPHS[shape]} {capitalised(curve[0].name)}", colour))
        sketch.legend([*keys, ("✕ unsound", colours.muted)])
