"""The density panel: gathers what is to be drawn, and turns the mouse into intentions."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from app.panels.base import Panel
from app.panels.density.bar import DensityBar
from app.panels.density.ground import paint_strips
from app.panels.density.phase import PhasePlot, has_phase
from app.panels.density.picture import DensityPicture, Layers, Sight
from app.panels.density.straight import StraightPlot
from app.panels.drawing.canvas import Axes, Sketch
from app.panels.drawing.plot import legend_widths
from app.panels.widgets import in_column, in_row
from app.state.density import histogram
from app.state.density.heights import Heights
from app.state.density.projection import Limits, Projection, is_drawable
from app.state.view import View
from app.state.workspace import Point, Workspace
from app.theme import theme
from samplers.canvas import ACCENT, BAD, GOOD, INK
from samplers.core.records import Array, Event
from samplers.recording import Frame
from samplers.story import Span, shows_dynamics

if TYPE_CHECKING:
    from sim.run import Run

_MOST_PINS = 3
_STAR = 22  # pixels


def _current_point(frame: Frame, is_paused: bool) -> bytes:
    """The newest sound state of a path or, while it plays, its start, which keeps still."""
    steps, index = frame.so_far(Event.LEAPFROG), 0
    if is_paused and len(steps):
        index = int(steps[-1]["index"])
        if steps[-1]["outcome"]:
            index -= int(np.sign(index))
        elif frame.finished:
            return frame.recording.position.tobytes()
    return bytes(frame.recording.path.position[index].tobytes())


class _Inputs(NamedTuple):
    layers: Layers
    frame: Frame | None
    view: View
    lit: Span | None
    pinned: tuple[Point, ...]
    is_explaining: bool
    curve: Heights | None  # in the sampled space, if there is a momentum to draw against it
    beside: Layers | None  # the sampled space, when both are shown


class DensityPanel(Panel[_Inputs]):
    interval = 0.0  # in step with the other views of a transition

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.controls = self.bar = DensityBar(workspace)
        self.plot = DensityPicture(workspace.jobs, "density", workspace.cache)
        self.beside = DensityPicture(workspace.jobs, "beside", workspace.cache)
        self.straight, self.phase = StraightPlot(), PhasePlot()
        pictures = in_row((self.beside, 1), (self.plot, 1), (self.straight, 1))
        in_column((pictures, 2), (self.phase, 3), on=self, spacing=0)
        for plot in (self.beside, self.straight, self.phase):
            plot.hide()
        self.bar.setParent(self)
        self.bar.hide()
        self._divergences: histogram.Divergences | None = None
        self._around_path: Limits | None = None
        self._was_sampled: bool | None = None
        self._serial = workspace.serial
        self.plot.handles = self._handles
        self.plot.box.sigRangeChangedManually.connect(self._on_zoom)
        self.plot.clicked.connect(self._on_click)
        self.plot.hovered.connect(self._on_hover)
        self.plot.dragged.connect(self._on_drag)

    @property
    def projection(self) -> Projection:
        return self.workspace.projection

    def inputs(self) -> _Inputs:
        workspace, projection, player = self.workspace, self.projection, self.workspace.player
        assert workspace.draws is not None
        is_from_scene = self._serial != workspace.serial and workspace.view.space
        self._serial = workspace.serial
        if self._was_sampled not in (None, projection.sampled) and not is_from_scene:
            workspace.look(limits=None)  # a zoom means nothing in the other space
        self._was_sampled, view, shown = projection.sampled, workspace.view, workspace.shown
        chain, done = 0, shown
        if player is not workspace.sampling:
            done = 0
        elif player:
            at, chain = player.cursor, player.cursor.chain
            done = min(at.iteration if player.what_if else at.done, player.available)
        run, frame, is_paused = workspace.run, workspace.frame, not workspace.playing
        through = _current_point(frame, is_paused) if frame and projection.is_slice else b""
        sight = Sight(projection, shown, done, chain, view.layer, is_paused, through)
        wanted = view.limits or self._path_limits(sight)
        if workspace.is_asking and self._foretells(wanted, sight):
            wanted = None
        layers = self.plot.gather(workspace.draws, run, sight, wanted, workspace.truth)
        if workspace.is_asking:  # warm-up's moves and the exact marginals could give the answer
            layers = layers._replace(exact=[None] * len(layers.exact), leftovers=None)
            frame = None if frame and frame.finished else frame
        is_explaining = player is not None and player.is_explaining
        curve = layers.heights if has_phase(run, frame) else None
        if run and curve and not projection.shows_dynamics:
            sampled = sight._replace(projection=projection.in_sampled_space)
            curve = self.plot.surveyed(
                "phase", run, sampled, self.plot.usual_limits(workspace.draws, sampled)
            )
        beside = None
        if view.space == "both" and projection.space:
            sampled = sight._replace(projection=projection.in_sampled_space)
            beside = self.beside.gather(workspace.draws, run, sampled, None)
        return _Inputs(
            layers, frame, view, workspace.lit, workspace.pinned, is_explaining, curve, beside
        )

    def draw(self, inputs: _Inputs) -> None:
        layers, frame, view, lit, pinned, is_explaining, curve, beside = inputs
        workspace, projection, run = self.workspace, layers.sight.projection, self.workspace.run
        self._divergences = layers.divergences
        assert workspace.draws is not None
        if self.plot.is_new("bar", workspace.serial, view, projection, is_explaining):
            self.bar.follow(workspace.draws.space(projection.sampled).labels, projection)
        self.phase.setVisible(has_phase(run, frame))
        if run and frame and curve and curve.curve is not None:
            self.phase.show_frame(run, frame, curve, lit)
        is_mapped = bool(is_explaining and frame and frame.recording.straight)
        self.straight.setVisible(is_mapped and not projection.is_line)
        if run and frame and not self.straight.isHidden():
            sight, pair = layers.sight, projection.in_sampled_space.pair
            self.straight.show_frame(run, frame, pair, sight.chain, sight.done)
        story = run.story if run else None
        legend = [*story.legend, ("★ draw", GOOD)] if story else []
        legend += (
            [("▲ divergence", BAD)] if layers.divergences and layers.divergences.places else []
        )
        legend += [("∷ f > M·g", BAD)] if layers.heights and len(layers.heights.violated) else []
        has_room = not (is_explaining and view.follow_path)  # for the marginals
        has_marginal = has_room and any(layers.exact) and not projection.is_line
        whole = [*legend, ("╌ exact marginal", INK)] if has_marginal else legend

        def transition(sketch: Sketch, seen: Projection) -> None:
            if story and frame:
                draw = [seen.points(frame.recording.position)] if frame.finished else []
                sketch.keep_clear(draw, _STAR)
                with sketch.labels_on_top():
                    story.draw_on_density(frame, sketch, seen)
                sketch.marks(draw, "star", GOOD, _STAR)

        def over(sketch: Sketch) -> None:
            paint_strips(sketch, view.strips, projection)
            for letter, pin in zip("ABC", map(projection.along, np.array(pinned)), strict=False):
                sketch.marks(pin, "diamond", INK, 11)
                sketch.text(pin, letter, shift=(12, 0), bold=True, backed=True)
            if story and frame and projection.shows_path:
                if lit:
                    states = frame.states[(frame.states >= lit[0]) & (frame.states <= lit[1])]
                    sketch.dots(projection.states(frame.recording, states), ACCENT.faded(0.55), 17)
                transition(sketch, projection)
                if len(handles := self._handles(sketch)):
                    sketch.arrow(handles[0], handles[-1], INK)
                    sketch.marks(handles, "ring", ACCENT, 20)
            # The marginal's entry is not worth a second line.
            sketch.legend(whole if sum(legend_widths(whole)) < self.plot.width() - 2 else legend)

        self.plot.show_layers(workspace.draws, run, layers, over, is_explaining, has_room)
        self.beside.setVisible(beside is not None)
        if beside:

            def path(sketch: Sketch) -> None:
                paint_strips(sketch, view.strips, beside.sight.projection)
                transition(sketch, beside.sight.projection)

            self.beside.show_layers(workspace.draws, run, beside, path, is_explaining, has_room)

    def _foretells(self, limits: Limits | None, sight: Sight) -> bool:
        """Whether they hold more than the density and the starts, and so show how far it goes."""
        run = self.workspace.run
        if run is None or limits is None:
            return False
        (lows, highs), wanted = (
            np.transpose(self.plot.usual_limits(run, sight)),
            np.transpose(limits),
        )
        starts = sight.projection.points(run.starts)
        is_wider = (wanted[0] < lows).all() and (highs < wanted[1]).all()
        return bool(is_wider and ((lows <= starts) & (starts <= highs)).all())

    def _arrow_time(self, axes: Axes) -> float:
        run, frame = self.workspace.run, self.workspace.frame
        assert run is not None
        assert frame is not None
        return run.story.arrow_time(frame, axes.gain / theme.scale, self.projection)

    def _handles(self, axes: Axes) -> Array:
        """A preview's start and the tip of its arrow, which can be dragged."""
        held = self.workspace.player.transition if self.workspace.player else None
        if held is None or held.what_if is None or not self.projection.shows_path:
            return np.zeros((0, 2))
        start = self.projection.states(held.recording, 0)
        if not shows_dynamics(held.recording, self.projection):  # so a velocity has no arrow
            return np.array([start])
        reach = self._arrow_time(axes) * self.projection.along(np.array(held.what_if.velocity))
        return np.array([start, start + reach])

    def _path_limits(self, sight: Sight) -> Limits | None:
        """A preview keeps the real transition's limits, or it would slide from under the mouse."""
        player = self.workspace.player
        if not (self.workspace.frames_path and player and player.transition):
            return None
        if player.what_if is None and self.plot.is_new("path", player.transition, sight.projection):
            usual = self.plot.usual_limits(self.workspace.draws or player.run, sight)
            recording = player.transition.recording
            self._around_path = sight.projection.around(recording, usual, player.run.story)
        return self._around_path

    def _on_zoom(self) -> None:
        limits = self.plot.axes.x, self.plot.axes.y
        if is_drawable(limits):
            self.workspace.look(limits=limits)
            self.plot.is_new("limits", self.workspace.view.limits)
        else:  # too deep a zoom for floating point: go back to the last one
            del self.plot.seen["limits"]

    def _on_click(self, pixel: QPointF, event: QMouseEvent) -> None:
        workspace, axes, player = self.workspace, self.plot.axes, self.workspace.player
        projection, point, click = self.projection, axes.data(pixel), self.bar.click.currentData()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            click = "replay"
        if event.button() == Qt.MouseButton.RightButton:
            click = "pin"
        marked = None if self.is_stale else self._divergences
        hit = axes.nearest(marked.points, pixel, 10) if marked else None
        if player is None or not (workspace.can_sample or player.what_if):
            if marked and hit is not None:
                workspace.open_draw(*marked.places[hit])
        elif click == "pin":
            if player.run.target.plant:
                self._toggle_pin(pixel, projection)
        elif player.what_if is not None:
            self._on_drag(0, pixel)
        elif marked and hit is not None:
            player.open(*marked.places[hit])
        elif click == "replay":
            run, shown = player.run.space(projection.sampled), player.shown
            workspace.jobs.submit(
                "nearest",
                lambda job: histogram.nearest_draw(run, projection, point, axes.gain, shown, job),
                lambda place: player.open(*place) if player is workspace.player else None,
            )
        elif not (tuning := player.run.spec.tuning).is_markov:
            workspace.tell(f"{tuning.title} has no start: no draw depends on the last.")
        else:
            self._start_at(player.run, point)

    def _start_at(self, run: "Run", point: Point) -> None:
        workspace, projection, frame = self.workspace, self.projection, self.workspace.frame
        rest = frame.recording.position if frame and projection.is_slice else run.starts[0]
        with np.errstate(all="ignore"):
            position = projection.position(point, rest)
        is_declared = projection.sampled or max(projection.pair) < run.target.declared
        if not (is_declared and np.isfinite(position).all()):
            workspace.tell("No chain can start there. In the sampled space, any point will do.")
            return
        start = run.target.reported(position)[: run.target.declared].tolist()
        if not (run.target.source or projection.is_slice):  # as far as a pixel can tell apart
            digits = int(np.ceil(np.log10(np.abs(self.plot.axes.gain).max())))
            start = [round(value, digits) for value in start]
        workspace.change(start=tuple(start))

    def _toggle_pin(self, pixel: QPointF, projection: Projection) -> None:
        pinned, axes = list(self.workspace.pinned), self.plot.axes
        hit = axes.nearest(projection.along(np.reshape(pinned, (-1, 2))), pixel, 8)
        if hit is not None:
            del pinned[hit]
        elif len(pinned) < _MOST_PINS:
            pinned.append(tuple(projection.along(np.array(axes.data(pixel))).tolist()))
        else:
            self.workspace.tell("Three pins is the most. Right-click one to take it away.")
        self.workspace.pinned = tuple(pinned)

    def _on_hover(self, pixel: QPointF | None) -> None:
        workspace, frame, axes = self.workspace, self.workspace.frame, self.plot.axes
        workspace.hover = workspace.lit = None
        if pixel is None or frame is None:
            return
        if workspace.target and workspace.target.plant:
            workspace.hover = tuple(self.projection.along(np.array(axes.data(pixel))).tolist())
        hit = axes.nearest(self.projection.states(frame.recording, frame.states), pixel, 10)
        if hit is not None:
            workspace.lit = (int(frame.states[hit]),) * 2

    def _on_drag(self, handle: int, pixel: QPointF) -> None:
        player, projection, axes = self.workspace.player, self.projection, self.plot.axes
        if player is None or player.what_if is None:
            return
        what_if, point = player.what_if, axes.data(pixel)
        if handle == 0:
            position = projection.position(point, np.array(what_if.position))
            player.set_what_if(what_if._replace(position=tuple(position.tolist())))
        else:
            reach = (point - projection.points(np.array(what_if.position))) / self._arrow_time(axes)
            velocity = projection.moved(np.array(what_if.velocity), reach)
            player.set_what_if(what_if._replace(velocity=tuple(velocity.tolist())))
