"""The race as it stands: each lane's density, the standings, and the error so far."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from app.panels.base import plain_label
from app.panels.density.picture import DensityPicture
from app.panels.drawing.canvas import Sketch
from app.state.jobs import Jobs
from app.studies.figures.sheet import GLYPHS, SHAPES, SHRINKS, Sheet, logs
from app.studies.table import Table
from app.theme import theme
from samplers.canvas import DASHED, pairs, span_of
from samplers.core.records import Array
from sim.studies.settings import MOST_LANES

if TYPE_CHECKING:
    from sim.studies.race import Lap, Race

_LANE_COLOURS = (0, 2, 1, 3, 4)  # so that the opening line-up looks as it does in other figures


def _colour(lane: int) -> str:
    return theme.chain(_LANE_COLOURS[lane])


class RaceFigure(Sheet):
    def __init__(self, name: str, jobs: Jobs, job_name: str) -> None:
        super().__init__(name)
        self.titles = [plain_label(role="heading") for _ in range(MOST_LANES)]
        self.pictures = [DensityPicture(jobs, f"{job_name} lane {n}") for n in range(MOST_LANES)]
        self.excuses = [plain_label(role="empty", wrap=True) for _ in range(MOST_LANES)]
        self.laps: list[Lap] = []
        self.table, self._target, self._lanes = Table(), "", QGridLayout()
        self._lanes.setVerticalSpacing(0)
        for lane, (title, picture) in enumerate(zip(self.titles, self.pictures, strict=True)):
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
            title.setSizePolicy(*SHRINKS)
            picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._lanes.addWidget(title, 0, lane)
            self._lanes.addWidget(picture, 1, lane)
            self.excuses[lane].setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.excuses[lane].setSizePolicy(picture.sizePolicy())
            self._lanes.addWidget(self.excuses[lane], 1, lane)
        self._show_lanes(0)
        self.table.hide()
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.grid.addLayout(self._lanes, 0, 0, 1, 2)
        self.grid.addWidget(self.table, 1, 0, Qt.AlignmentFlag.AlignVCenter)
        self.plot = self.add_plot(1, 1, "evaluations", log="xy")
        self.plot.hide()
        self.grid.setSpacing(theme.px(8))
        for place, (height, width) in enumerate(((3, 6), (2, 5))):
            self.grid.setRowStretch(place, height)
            self.grid.setColumnStretch(place, width)

    def enter(self, race: "Race", target: str) -> None:
        self.result, self._target, self.laps = race, target, []
        self._show_lanes(len(race.runs))
        self.table.show()
        self.plot.show()
        self.draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.draw()

    def refresh(self, running: bool) -> None:
        for lane, run in enumerate(self.result.runs if self.result else ()):
            shown = self.laps[-1][lane].length if self.laps else 0
            if run:
                self.pictures[lane].show_run(run, shown, running)

    def _show_lanes(self, count: int) -> None:
        for lane in range(MOST_LANES):
            self.titles[lane].setVisible(lane < count)
            is_absent = lane < count and self.result is not None and not self.result.runs[lane]
            self.pictures[lane].setVisible(lane < count and not is_absent)
            self.excuses[lane].setVisible(is_absent)
            self.excuses[lane].setText(self.result.excuse(lane) if is_absent else "")
            self._lanes.setColumnStretch(lane, lane < count)

    def draw(self) -> None:
        race, laps = self.result, self.laps
        if race is None:
            return
        spent = race.budgets[len(laps) - 1] if laps else 0
        self.caption.setText(
            f"{spent:,} of {race.size.evaluations:,} evaluations each on {self._target}, "
            f"warm-up included; seed {race.size.seed}"
        )
        glyphs = list(GLYPHS.values())
        for lane, (title, name) in enumerate(zip(self.titles, race.names, strict=False)):
            words, room = f"{glyphs[lane]} {name}", self.width() / len(race.names) - theme.px(12)
            is_long = title.fontMetrics().horizontalAdvance(words) > room
            title.setText(words.replace(", ", "\n", is_long))
            if title.styleSheet() != (style := f"color: {_colour(lane)}"):
                title.setStyleSheet(style)
        lines = list(map(race.cells, range(MOST_LANES), glyphs, laps[-1] if laps else ()))
        self.table.fill(race.header, lines, 2)
        self.table.setMinimumSize(sum(self.table.needs), self.table.sizeHint().height())
        for number in range(len(lines)):
            self.table.tint(number, _colour(number), [0])
            self.table.tint(number, theme.colours.bad, [1])

        measure = "quantile_error" if race.has_truth else "ess"
        curves = logs([[getattr(each, measure) for each in lap] for lap in laps]).T
        x = logs(race.budgets)
        y = (-3.1, -0.4) if race.has_truth else (0.0, x[-1])
        low, high = span_of(np.append(curves, y), 0.0)
        self.plot.name_axes("evaluations", "quantile error" if race.has_truth else "ESS")
        self.plot.show_with(partial(self._paint, x, curves), (x[0], x[-1] + 0.08), (low, high))

    def _paint(self, x: Array, curves: Array, sketch: Sketch) -> None:
        colours = theme.colours
        if self.result.has_truth:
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
