"""Stage by stage: the weights' worth against β, the surviving ancestors, and log Ẑ."""

from functools import lru_cache
from typing import Any

import numpy as np

from samplers.canvas import ACCENT, DASHED, FORCE, GOOD, INK, MUTED, Canvas, pairs, span_of
from samplers.core.records import Array
from samplers.core.weights import kish, relative
from samplers.formatting import figure
from samplers.recording import Frame
from samplers.smc import Staging
from samplers.story import Detail, Span

_NAMED, _CURVED = 7, 40  # the most stages with labels, and with whole curves
_SHARES = np.linspace(0, 1, 13)[1:]


@lru_cache(maxsize=1)
def surviving(population: Any) -> list[int]:
    """After each stage, how many of the first particles have descendants."""
    ancestors, counts = np.arange(population.size), []
    for stage in population.stages:
        ancestors = ancestors[stage.parents]
        counts.append(len(np.unique(ancestors)))
    return counts


@lru_cache(maxsize=1)
def _curves(population: Any) -> list[Array]:
    """For each stage, the ESS as a share of the particles, as the rise in β grows to its Δ."""
    shares = _SHARES if len(population.stages) <= _CURVED else _SHARES[-1:]
    return [
        pairs(
            number + np.r_[0, shares],
            [1, *(kish(relative(at * it.step * it.potentials)) / population.size for at in shares)],
        )
        for number, it in enumerate(population.stages)
    ]


class StagesDetail(Detail):
    x_name, counts_states = "stage; within each, β rises by its Δ", True

    def __init__(self, frame: Frame) -> None:
        self.population = frame.recording.path.population
        self.weighed, self.resampled, self.moved = (len(frame.so_far(kind)) for kind in Staging)
        count = len(self.population.stages)
        self.x, self.is_named = (-0.02 * count, 1.04 * count), count <= _NAMED

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        population, stages = self.population, self.population.stages[: self.weighed]
        with canvas.row((0.0, 0.44), (0.2, 1.08), "ESS") as row:
            row.level(0.5, MUTED, 1, DASHED)
            row.text((0, 0.5), "half", MUTED, (0, 0), size=0.75)
            for number, curve in enumerate(_curves(population)[: self.weighed]):
                row.line(curve, FORCE, 2.2)
                if number < self.resampled:
                    row.arrow(curve[-1], (number + 1, 1), GOOD, 1.4)
                if self.is_named:
                    words = f"β = {figure(stages[number].beta, 2)}"
                    row.text((number + 1, 0.2), words, INK, (0.8, 1), size=0.8)
            row.marks((self.moved, 1), "dot", FORCE, 8)
        counts = np.array([population.size, *surviving(population)[: self.resampled]])
        with canvas.row((0.46, 0.7), (0, 1.15 * population.size), "ancestors") as row:
            self._series(row, counts, GOOD)
        every = [0.0, *(stage.log_evidence for stage in population.stages)]
        with canvas.row((0.72, 1.0), span_of(every, 0.3), "log Ẑ") as row:
            self._series(row, np.array(every[: self.weighed + 1]), ACCENT)

    def _series(self, row: Canvas, values: Any, ink: Any) -> None:
        points = pairs(np.arange(len(values)), values)
        row.line(points, ink, 2)
        row.dots(points, ink, 6 if len(self.population.stages) <= _CURVED else 2)
        row.text(points[-1], figure(values[-1].item()), ink, (0, 0.5), (6, 0), 0.85, backed=True)
