"""The tuning sweep: MH's curve and HMC's heat map. A click or Enter chooses a tuning."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent

from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.studies.figures.sheet import Sheet, logs, look_of, name_ticks
from app.theme import faded, theme
from samplers.canvas import DASHED, pairs, span_of
from samplers.formatting import figure
from sim.studies.contest import Entry
from sim.studies.tuning import TuningSweep, at_poster_tuning, most_efficient

_MOVES = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (1, 0),
    Qt.Key.Key_Down: (-1, 0),
}
_EFFICIENCY = "ESS per 1,000 evaluations"


class TuningFigure(Sheet):
    """Places are (row, column), with MH's tunings as the columns left of the heat map's."""

    hint = "Click a point or a cell, or use the arrow keys and Enter, to run that tuning."

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.curve = self.add_plot(0, 0, "MH: proposal σ", _EFFICIENCY, "xy")
        self.heat = self.add_plot(0, 1, "HMC: step size ε", "leapfrog steps L")
        self.grid.setColumnStretch(0, 4)
        self.grid.setColumnStretch(1, 6)
        self._place = (0, 0)
        self._pointed = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Tunings")
        self.setAccessibleDescription(self.hint)
        for plot in (self.curve, self.heat):
            plot.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            plot.hovered.connect(partial(self._point, plot))
            plot.clicked.connect(partial(self._click, plot))

    @property
    def entry(self) -> Entry:
        """The one under the mouse or the keyboard's cursor."""
        row, column = self._place
        return self.result.mh[column] if column < 0 else self.result.hmc[row][column]

    def draw(self) -> None:
        sweep: TuningSweep = self.result
        bounds = [1000 * end for each in (*sweep.mh, sweep.nuts) for end in each.per_evaluation]
        low, high = span_of(logs(bounds))
        self.curve.show_with(
            self._paint_curve, span_of(self._sigmas), (low, high + 0.15 * (high - low))
        )
        rows, columns = len(sweep.hmc), len(sweep.hmc[0])
        self.heat.show_with(self._paint_heat, (-0.5, columns - 0.5), (-0.5, rows + 0.3))
        epsilons = [f"{entry.spec.step_size:g}" for entry in sweep.hmc[0]]
        name_ticks(self.heat, "bottom", range(columns), epsilons)
        name_ticks(self.heat, "left", range(rows), [str(row[0].spec.steps) for row in sweep.hmc])

    @property
    def _sigmas(self) -> np.ndarray:
        return logs([entry.spec.step_size for entry in self.result.mh])

    def _paint_curve(self, sketch: Sketch) -> None:
        sweep, colours, x = self.result, theme.colours, self._sigmas
        colour, nuts_colour = look_of("mh")[0], look_of("nuts")[0]
        middle, low, high = logs([1000 * np.array(each.per_evaluation) for each in sweep.mh]).T
        points, sound = pairs(x, middle), np.array([entry.is_fit for entry in sweep.mh])
        whole = np.isfinite(low)
        sketch.band(x[whole], low[whole], high[whole], faded(colour, 0.18))
        if sweep.nuts.ess_per_evaluation > 0:
            level = float(logs(sweep.nuts.ess_per_evaluation))
            sketch.level(level, nuts_colour, 1.5, DASHED)
            sketch.text([sketch.x[0], level], _nuts_label(sweep.nuts), nuts_colour, (0, 1))
        sketch.line(points, colour, 2)
        sketch.marks(points[sound], "dot", colour, 8)
        sketch.marks(points[~sound], "cross", colours.muted, 6)
        if best := most_efficient(sweep.mh):
            point = points[sweep.mh.index(best)]
            sketch.marks(point, "ring", colours.good, 15)
            words = f"best: {figure(best.ess_per_evaluation)}"
            sketch.text(point, words, colours.good, shift=(0, -17), bold=True, backed=True)
        if poster := at_poster_tuning(sweep.mh):
            point = points[sweep.mh.index(poster)]
            sketch.marks(point, "star", colours.path, 17)
            sketch.text(
                point, f"poster: {figure(poster.ess_per_evaluation)}", colours.ink, (0, 0), (7, 2)
            )
        if self._pointed and self._place[1] < 0:
            sketch.rule(x[self._place[1]], colours.accent, 1.5)
            sketch.legend([(_describe(self.entry), colours.accent)])

    def _paint_heat(self, sketch: Sketch) -> None:
        sweep, colours = self.result, theme.colours
        best, poster = most_efficient(sweep.cells), at_poster_tuning(sweep.cells)
        top = max([entry.ess_per_evaluation for entry in sweep.cells if entry.seeds] + [1e-9])
        pointed = self._pointed and self._place[1] >= 0
        for row, entries in enumerate(sweep.hmc):
            for column, entry in enumerate(entries):
                value = np.nan_to_num(entry.ess_per_evaluation)
                depth = 0.04 + 0.96 * (value / top) ** 0.7
                x, y = (column - 0.48, column + 0.48), (row - 0.46, row + 0.46)
                sketch.box(x, y, faded(look_of("hmc")[0], depth))
                ink = colours.paper if depth > 0.7 else colours.ink
                words = f"{value:.0f}" if value >= 10 else f"{value:.1f}"
                if not entry.is_fit:
                    ink, words = ink if depth > 0.4 else colours.muted, f"({words})"
                sketch.text([column, row], words, ink, size=0.85, bold=entry is best)
                outlines = {
                    colours.good: entry is best,
                    colours.path: entry is poster,
                    colours.accent: pointed and entry is self.entry,
                }
                for colour in filter(outlines.get, outlines):
                    _outline(sketch, x, y, colour)
                if entry is poster:
                    sketch.marks([x[0] + 0.06, y[1] - 0.1], "star", colours.path, 15)
        if place := _nuts_place(sweep):
            sketch.marks(place, "triangle", look_of("nuts")[0], 13)
        keys: list[tuple[str, str | QColor]] = [
            (f"{_EFFICIENCY}; unsound in brackets", colours.muted),
            ("▢ best", colours.good),
            ("★ poster", colours.path),
            (f"▲ {_nuts_label(sweep.nuts)}", look_of("nuts")[0]),
        ]
        sketch.legend([(_describe(self.entry), colours.accent)] if pointed else keys)

    def _point(self, plot: Plot, pixel: QPointF | None) -> None:
        self._pointed = False
        if pixel is not None:
            x, y = plot.axes.data(pixel)
            rows, columns = len(self.result.hmc), len(self.result.hmc[0])
            if plot is self.curve:
                column = int(np.abs(self._sigmas - x).argmin()) - len(self.result.mh)
                self._place, self._pointed = (self._place[0], column), True
            elif round(y) < rows:
                self._place = max(round(y), 0), int(np.clip(round(x), 0, columns - 1))
                self._pointed = True
        self.draw()

    def _click(self, plot: Plot, pixel: QPointF, _event: object) -> None:
        self._point(plot, pixel)
        if self._pointed:
            self.chosen.emit(self.entry.spec)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, sweep = Qt.Key(event.key()), self.result
        if key in _MOVES:
            lowest, highest = (0, -len(sweep.mh)), (len(sweep.hmc) - 1, len(sweep.hmc[0]) - 1)
            row, column = np.clip(np.add(self._place, _MOVES[key]), lowest, highest).tolist()
            self._place, self._pointed = (row, column), True
            self.draw()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.entry.spec)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._pointed = True
            self.draw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._pointed = False
        self.draw()


def _outline(sketch: Sketch, x: tuple[float, float], y: tuple[float, float], colour: str) -> None:
    sketch.line(pairs(np.take(x, [0, 1, 1, 0, 0]), np.take(y, [0, 0, 1, 1, 0])), colour, 2.2)


def _describe(entry: Entry) -> str:
    return f"{entry.spec.tuning.label}: {figure(entry.ess_per_evaluation)}, {entry.verdict.word}"


def _nuts_label(nuts: Entry) -> str:
    words = f"NUTS: {figure(nuts.ess_per_evaluation)}"
    return words if nuts.is_fit else f"{words}, {nuts.verdict.word}"


def _nuts_place(sweep: TuningSweep) -> tuple[float, float] | None:
    """Its adapted ε and its mean steps per draw. The ε is in its own metric, so only a guide."""
    nuts = sweep.nuts
    if not nuts.seeds:
        return None
    steps = (nuts.each("evaluations") - nuts.each("warmup_evaluations")) / nuts.each("draws")
    epsilons = logs([entry.spec.step_size for entry in sweep.hmc[0]])
    lengths = logs([row[0].spec.steps for row in sweep.hmc])
    return (
        float(np.interp(logs(nuts.typical("step_size")), epsilons, range(len(epsilons)))),
        float(np.interp(logs(np.median(steps)), lengths, range(len(lengths)))),
    )
