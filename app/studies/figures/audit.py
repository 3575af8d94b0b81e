"""The audit: each metric's spread over seeds, HMC above the line and MH below it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from app.panels.base import plain_label
from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.studies.figures.sheet import SHRINKS, Sheet, logs, look_of, name_ticks
from app.theme import faded, theme
from samplers.canvas import DASHED, span_of
from samplers.core.records import Array
from samplers.formatting import figure
from sim.studies.audit import Audit, Measured
from sim.studies.poster import DRAWS, PRINTED, Printed

_SIDES = {"hmc": 1, "mh": -1}
_BINS = 44


class Metric(NamedTuple):
    name: str
    measure: Callable[[Measured, Printed], Array]
    quotation: Callable[[Printed], str | None]
    logarithmic: bool = True


def _metrics(parameters: tuple[str, ...]) -> list[Metric]:
    """In the grid's order. The poster's times belong to its machine, so to be comparable with
    its ESS/s, every seed is charged the poster's time per draw."""

    def of(index: int) -> list[Metric]:
        name = parameters[index]
        return [
            Metric(f"IACT, {name}", lambda m, _: m.iact[..., index], lambda p: p.iact[index]),
            Metric(f"ESS, {name}", lambda m, _: DRAWS / m.iact[..., index], lambda p: p.ess[index]),
            Metric(
                f"ESS/s, {name}",
                lambda m, p: 1000 / float(p.ms_per_sample) / m.iact[..., index],
                lambda p: p.ess_per_s[index],
            ),
        ]

    acceptance = Metric("acceptance", lambda m, _: m.acceptance, lambda p: p.acceptance, False)
    time = Metric("time per sample here (µs)", lambda m, _: 1e6 * m.seconds, lambda _: None)
    return [acceptance, *of(0), time, *of(1)]


class AuditFigure(Sheet):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._plots = [self.add_plot(*divmod(place, 4)) for place in range(8)]
        self._key = plain_label(role="muted")
        self._key.setSizePolicy(*SHRINKS)
        self.grid.addWidget(self._key, 2, 0, 1, 4)

    def draw(self) -> None:
        audit: Audit = self.result
        quoted = "★ as printed on the poster     " if audit.on_poster_target else ""
        self._key.setText(f"{quoted}┆ a long run     ESS/s is charged at the poster's times")
        for plot, metric in zip(self._plots, _metrics(audit.parameters), strict=True):
            scale = logs if metric.logarithmic else np.asarray
            shown = [
                np.ravel(scale(metric.measure(runs[sampler], PRINTED[sampler])))
                for runs in (audit.spread, audit.long_run)
                for sampler in _SIDES
            ]
            plot.name_axes(metric.name, "")
            plot.axis("bottom").logarithmic = metric.logarithmic
            plot.show_with(
                partial(self._paint, metric), span_of(np.concatenate(shown)), (-1.7, 1.7)
            )
            _tick_thirds(plot, metric)
            plot.axis("left").setTicks([[(0.5, "HMC"), (-0.5, "MH")]])

    def _paint(self, metric: Metric, sketch: Sketch) -> None:
        audit, colours = self.result, theme.colours
        scale = logs if metric.logarithmic else np.asarray
        for sampler, side in _SIDES.items():
            printed, colour = PRINTED[sampler], look_of(sampler)[0]
            values = scale(metric.measure(audit.spread[sampler], printed))
            # Acceptances are whole numbers of draws, which finer bins would comb.
            width = (sketch.x[1] - sketch.x[0]) / _BINS
            width = width if metric.logarithmic else np.ceil(width * DRAWS) / DRAWS
            edges = (np.arange(_BINS + 2) + np.floor(sketch.x[0] / width)) * width - 0.5 / DRAWS
            counts, _ = np.histogram(values[np.isfinite(values)], edges)
            heights = side * counts / max(counts.max(), 1)
            sketch.band(edges.repeat(2)[1:-1], 0, heights.repeat(2), faded(colour, 0.6))

            marks = [("┆", float(metric.measure(audit.long_run[sampler], printed)), "")]
            if audit.on_poster_target and (quoted := metric.quotation(printed)):
                marks.append(("★", float(quoted), quoted))
            marks.sort(key=lambda mark: mark[1])
            for _, value, quoted in marks:
                x, top = float(scale(value)), side * 1.12
                if quoted:
                    sketch.line([(x, 0), (x, top)], colours.path, 1.8)
                    sketch.marks([x, top], "star", colours.path, 11)
                else:
                    sketch.line([(x, 0), (x, top)], colours.ink, 1.2, DASHED)
            words = "   ".join(f"{label} {text or figure(value)}" for label, value, text in marks)
            centre = np.nanmean([*(scale(mark[1]) for mark in marks), np.mean(sketch.x)])
            sketch.text([centre, side * 1.5], words, size=0.85, backed=True)
        sketch.level(0, colours.muted)


def _tick_thirds(plot: Plot, metric: Metric) -> None:
    """Most spreads span under two decades, so 3 is marked as well as 1 and 10."""
    low, high = plot.axes.x
    if metric.logarithmic and high - low < 3:
        values = np.outer(10.0 ** np.arange(np.floor(low), high), [1, 3]).ravel()
        name_ticks(plot, "bottom", logs(values), [f"{value:g}" for value in values])
    else:
        plot.axis("bottom").setTicks(None)
