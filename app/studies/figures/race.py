"""The race as it stands: each lane's density, the standings, and the error so far."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from app.model.studies.race import HEADER, cells, lane_name
from app.panels.drawing.canvas import Sketch, pairs
from app.panels.drawing.plot import span_of
from app.studies.figures.sheet import GLYPHS, SHAPES, Sheet, logs
from app.studies.lanes import LaneView
from app.studies.table import Table
from app.theme import DASHED, theme
from samplers.core.records import Array
from sim.studies.settings import MOST_LANES

if TYPE_CHECKING:
    from sim.studies.race import Lap, Race

_LANE_COLOURS = (0, 2, 1, 3, 4)  # so that the opening line-up looks as it does in other figures


def _colour(lane: int) -> str:
    return theme.chain(_LANE_COLOURS[lane])


class RaceFigure(Sheet):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.lanes, self.table = [LaneView() for _ in range(MOST_LANES)], Table()
        self._laps: list[Lap] = []
        self._target = ""
        row = QHBoxLayout()
        for number, lane in enumerate(self.lanes):
            row.addWidget(lane, 1)
            lane.setVisible(number == 0)
        self.grid.addLayout(row, 0, 0, 1, 2)
        self.grid.addWidget(self.table, 1, 0, Qt.AlignmentFlag.AlignVCenter)
        self.plot = self.add_plot(1, 1, "evaluations", log="xy")
        self.grid.setSpacing(theme.px(8))
        for place, (height, width) in enumerate(((3, 6), (2, 5))):
            self.grid.setRowStretch(place, height)
            self.grid.setColumnStretch(place, width)

    def enter(self, race: "Race", target: str) -> None:
        self.result, self._target, self._laps = race, target, []
        for number, lane in enumerate(self.lanes):
            lane.setVisible(number < len(race.runs))
            if number < len(race.runs):
                lane.enter(race.runs[number])
            else:
                lane.workspace.player = None
        self.draw()

    def show_laps(self, laps: "list[Lap]") -> None:
        self._laps = laps
        for lane, standing in zip(self.lanes, laps[-1], strict=False):
            lane.reach(standing.length)
        self.draw()

    def refresh(self, running: bool) -> None:
        for lane in self.lanes:
            if lane.isVisible():
                lane.refresh(running)

    def draw(self) -> None:
        race, laps = self.result, self._laps
        if race is None:
            return
        spent = race.budgets[len(laps) - 1] if laps else 0
        self.caption.setText(
            f"{spent:,} of {race.size.evaluations:,} evaluations each on {self._target}, "
            f"warm-up included; seed {race.size.seed}"
        )
        glyphs = [GLYPHS[shape] for shape in SHAPES]
        for number, (lane, run) in enumerate(zip(self.lanes, race.runs, strict=False)):
            lane.title.setText(f"{glyphs[number]} {lane_name(run.spec)}")
            style = f"color: {_colour(number)}"
            if lane.title.styleSheet() != style:
                lane.title.setStyleSheet(style)
        lines = list(map(cells, glyphs, laps[-1] if laps else ()))
        self.table.fill(HEADER, lines, 2)
        for number in range(len(lines)):
            self.table.tint(number, _colour(number), [0])
            self.table.tint(number, theme.colours.bad, [1])

        measure = "quantile_error" if race.truth.known else "ess"
        curves = logs([[getattr(each, measure) for each in lap] for lap in laps]).T
        x = logs(race.budgets)
        y = (-3.1, -0.4) if race.truth.known else (0.0, x[-1])
        low, high = span_of(np.append(curves, y), 0.0)
        self.plot.name_axes("evaluations", "quantile error" if race.truth.known else "ESS")
        self.plot.show_with(partial(self._paint, x, curves), (x[0], x[-1] + 0.08), (low, high))

    def _paint(self, x: Array, curves: Array, sketch: Sketch) -> None:
        colours = theme.colours
        if self.result.truth.known:
            from sim.diagnostics.quantile_check import SHARES

            ideal = (logs(np.mean(SHARES * (1 - SHARES))) - x) / 2
            sketch.line(pairs(x, ideal), colours.muted, 1, DASHED)
            words, corner = "╌ if every evaluation gave an exact draw", (sketch.x[0], sketch.y[0])
            sketch.text(corner, words, colours.muted, (0, 1), size=0.85)
        else:
            sketch.legend([("The truth is unknown, so this is the ESS.", colours.muted)])
        for lane, curve in enumerate(curves):
            points = pairs(x[: len(curve)], curve)
            sketch.line(points, _colour(lane), 1.6)
            sketch.marks(points[-1], SHAPES[lane], _colour(lane), 11)
