"""A transition where it was made: in the space that warm-up straightened."""

from typing import TYPE_CHECKING

import numpy as np

from app.panels.density import ground
from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.state.density.projection import Projection
from app.theme import faded, theme
from samplers.canvas import GOOD, span_of
from samplers.recording import Frame

if TYPE_CHECKING:
    from sim.run import Run

_MOST_DRAWS, _MOST_NUMBERS = 1000, 200_000  # that are straightened again, to be drawn
_REACH = 3.0  # standard deviations of the metric, either side of the draws' mean, that are in view


class StraightPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self._shown: object = None
        self._draws = np.zeros((0, 2))

    def show_frame(
        self, run: "Run", frame: Frame, pair: tuple[int, int], chain: int, stop: int
    ) -> None:
        """`pair` is of sampled coordinates. Behind the path lie the chain's draws before `stop`."""
        from sim.straightened import straightened_names  # which loads kernels

        made, straightening = frame.recording.straight, frame.recording.straightening
        assert made
        assert straightening
        projection, story = Projection(None, pair, False), run.story
        if self._shown != (shown := (straightening, pair, stop)):
            start = max(stop - min(_MOST_DRAWS, _MOST_NUMBERS // run.target.dim + 1), 0)
            start = max(start, run.warmup if stop > run.warmup else stop // 2)
            rows = run.positions(chain, start, stop, sampled=True)
            self._shown, self._draws = shown, projection.along(straightening.to_straight(rows))
        draws = self._draws

        def paint(sketch: Sketch) -> None:
            sketch.dots(draws, faded(theme.chain(chain), 0.4))
            with sketch.labels_on_top():
                story.draw_on_density(frame._replace(recording=made), sketch, projection)
            if frame.finished:
                sketch.marks(projection.along(made.position), "star", GOOD, 22)
            ground.paint_caption(sketch, "straightened space")

        held = np.vstack([draws, projection.along(made.before.position)])
        reach = _REACH * np.sqrt(made.before.metric.block([*pair]).diagonal())
        held = np.vstack([held, held.mean(axis=0) - reach, held.mean(axis=0) + reach])
        names = straightened_names(run.target, straightening)
        self.name_axes(*(run.naming.labelled(names[at]) for at in pair))
        self.show_with(paint, *(span_of(each, 0.1) for each in held.T))
