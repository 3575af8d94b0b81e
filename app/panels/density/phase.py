"""One parameter's position against its momentum, where a path follows a contour of the energy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from app.panels.density import ground
from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.state.density.heights import Heights, contours, energy_heights
from app.state.density.projection import Indices, Projection
from samplers.canvas import ACCENT, DASHED, GOOD, HEAT, INK, pairs
from samplers.core.records import Array
from samplers.recording import Frame, Recording
from samplers.story import Span

if TYPE_CHECKING:
    from sim.run import Run

_REACH = 3.6  # standard deviations of the momentum that are in view


@dataclass(frozen=True)
class PhaseProjection(Projection):
    """Through this, any story's own drawing of a path lands in phase space."""

    @property
    def shows_dynamics(self) -> bool:
        return False

    def states(self, recording: Recording, indices: int | Indices) -> Array:
        path = recording.path
        return np.stack([path.position[indices, 0], path.momentum[indices, 0]], axis=-1)


def has_phase(run: "Run | None", frame: Frame | None) -> bool:
    return bool(run and frame and run.target.dim == 1 and hasattr(frame.recording.path, "momentum"))


class PhasePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self._ground = self.add_layer(cached=True)
        self._surveyed: object = None
        self._energy = np.zeros((3, 2, 2))

    def show_frame(self, run: "Run", frame: Frame, curve: Heights, lit: Span | None) -> None:
        """`curve` is in the sampled space."""
        recording, projection = frame.recording, PhaseProjection(run.target, (0, 0), True)
        inverse_mass = float(recording.before.metric.block([0])[0, 0])
        momenta = (-_REACH / inverse_mass**0.5, _REACH / inverse_mass**0.5)
        if self._surveyed != (curve, inverse_mass, self._styled):
            self._surveyed = curve, inverse_mass, self._styled
            heights, self._energy = energy_heights(curve, momenta, inverse_mass)
            self._ground.show_with(lambda sketch: ground.paint_heights(heights, sketch))
        *places, energies = self._energy
        level, story = contours(places, energies, recording.path.energy[:1]), run.story

        def paint(sketch: Sketch) -> None:
            for line in level:
                sketch.line(line, INK.faded(0.7), 1.2, DASHED)
            if lit:
                states = frame.states[(frame.states >= lit[0]) & (frame.states <= lit[1])]
                sketch.dots(projection.states(recording, states), ACCENT.faded(0.55), 17)
            sketch.line(pairs(recording.path.position[0, 0], momenta), INK.faded(0.2), 1)
            story.draw_on_density(frame, sketch, projection)
            if frame.finished:
                sketch.marks(projection.states(recording, recording.chosen), "star", GOOD, 22)
            sketch.legend([("○ equal energy H", HEAT), ("╌ H₀, the exact path", INK)])
            ground.paint_caption(sketch, projection.space)

        self.name_axes(run.target.sampled_parameters[0], "momentum")
        self.show_with(paint, curve.limits[0], momenta)
