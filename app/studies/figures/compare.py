"""The comparison: a row for each contestant, with its seeds, median and interval."""

from functools import partial

import numpy as np
from PySide6.QtGui import QFontMetrics

from app.panels.drawing.canvas import Sketch
from app.studies.figures.sheet import Sheet, logs, look_of, name_ticks
from app.theme import faded, theme
from samplers.canvas import pairs, span_of
from samplers.core.records import Array
from samplers.formatting import capitalised, compact, figure
from sim.studies.catalogue import Outcome
from sim.studies.contest import Entry, Interval
from sim.studies.line_up import POSTERS

_LABELLED_ROW = 26  # pixels; a lower row has no room for its figure
_MEASURES = {
    "ESS per second": "ess_per_s",
    "ESS per evaluation": "ess_per_evaluation",
    "error of the mean (true sds)": "mean_error",
}


class CompareFigure(Sheet):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._plots = [
            self.add_plot(0, column, title, log="x") for column, title in enumerate(_MEASURES)
        ]
        for column, stretch in enumerate((9, 4, 4)):
            self.grid.setColumnStretch(column, stretch)

    @property
    def least_height(self) -> int:
        return theme.px(110 + _LABELLED_ROW * len(self.result or ()))

    def present(self, outcome: Outcome) -> None:
        """A legend above one plot would push its rows out of line with the others'."""
        super().present(outcome)
        self.caption.setText(f"{outcome.caption}    ━ median and its interval    · a seed")

    def draw(self) -> None:
        ranks, entries = zip(*self.result, strict=True)
        for plot, measure in zip(self._plots, _MEASURES.values(), strict=True):
            values, leading = [entry.each(measure) for entry in entries], plot is self._plots[0]
            x, y = span_of(logs(np.concatenate(values)), 0.12), (0.5 - len(entries), 0.9)
            plot.show_with(partial(self._paint, values, leading), x, y)
            names = list(map(_name, ranks, entries)) if leading else [""] * len(values)
            name_ticks(plot, "left", -np.arange(len(entries)), names)
            axis = plot.axis("left")
            widest = max(map(QFontMetrics(theme.font()).horizontalAdvance, names))
            axis.setWidth(widest + theme.px(16))
            axis.setStyle(tickFont=theme.font(), tickLength=0)
            axis.setTextPen(theme.colours.ink)

    def _paint(self, values: list[Array], leading: bool, sketch: Sketch) -> None:
        colours = theme.colours
        for place, ((rank, entry), seeds) in enumerate(zip(self.result, values, strict=True)):
            y, (colour, shape) = -place, look_of(entry.spec.sampler)
            if rank in ("1", "1="):
                sketch.box(sketch.x, (y - 0.48, y + 0.48), faded(colours.good, 0.12))
            sketch.level(y, faded(colours.border, 0.7))
            if not entry.is_fit:
                colour, shape = colours.muted, "cross"
            interval = Interval.of(seeds)
            middle, low, high = logs(interval)
            low = sketch.x[0] if interval.low == 0 else low
            scatter = 0.07 * np.sin(np.arange(len(seeds)) * 2.4)
            sketch.dots(pairs(logs(seeds), y - 0.22 + scatter), faded(colour, 0.5), 3)
            sketch.line(pairs([low, high], y), colour, 3)
            sketch.marks([middle, y], shape, colour, 11 if entry.is_fit else 8)
            if -sketch.gain[1] > theme.px(_LABELLED_ROW):
                words = compact(interval.median) if leading else figure(interval.median, 2)
                sketch.text([middle, y], words, shift=(0, -13), size=0.85)
            if leading and not entry.is_fit:
                right = not high > sketch.x[0] + 0.75 * (sketch.x[1] - sketch.x[0])
                end, fault = [sketch.x[right], y], f"✕ {entry.verdict.word}"
                sketch.text(end, fault, colours.bad, (right, 0.5), bold=True, backed=True)
        if not leading and np.isnan(np.concatenate(values)).all():
            sketch.text((sum(sketch.x) / 2, 0.65), "no truth to compare with", colours.muted)


def _name(rank: str, entry: Entry) -> str:
    is_posters = entry.spec.adapt is False and entry.spec.sampler in POSTERS
    name = capitalised(entry.name)
    return f"{name}, poster   {rank}" if is_posters else f"{name}   {rank}"
