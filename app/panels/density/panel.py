"""The density panel: gathers what is to be drawn, and turns the mouse into intentions."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QVBoxLayout

from app.panels.base import Panel
from app.panels.density import ground
from app.panels.density.bar import DensityBar
from app.panels.density.overlay import Overlay
from app.panels.density.plot import DensityPlot
from app.panels.drawing.canvas import Sketch
from app.state.density import histogram
from app.state.density.heights import survey
from app.state.density.projection import Limits, Projection, is_drawable
from app.state.workspace import Workspace
from app.theme import theme

_MOST_PINS = 3
_SQUARE_ENOUGH = 2.5  # views no more oblong than this keep true angles, which U-turns need


class DensityPanel(Panel):
    """With `controls` off it only shows, as one lane of a race does."""

    interval = 0.0  # in step with the other views of a transition

    def __init__(self, workspace: Workspace, controls: bool = True) -> None:
        super().__init__(workspace)
        self.bar, self.plot = DensityBar(workspace), DensityPlot()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.plot, 1)
        self.bar.setParent(self)
        self.bar.hide()
        self.controls = self.bar if controls else None
        self._overlay: Overlay | None = None
        self._divergences: histogram.Divergences | None = None
        self._around_path: Limits | None = None
        self._shown: dict[str, Any] = {}
        self.plot.box.sigRangeChangedManually.connect(self._on_zoom)
        if controls:
            self.plot.clicked.connect(self._on_click)
            self.plot.hovered.connect(self._on_hover)
            self.plot.dragged.connect(self._on_drag)

    @property
    def projection(self) -> Projection:
        player = self.workspace.player
        assert player is not None
        target = player.run.target
        return Projection(
            target, self.workspace.view.pair, player.stepping and bool(target.transform)
        )

    def inputs(self) -> tuple[Any, ...]:
        workspace, projection, view = self.workspace, self.projection, self.workspace.view
        player = workspace.player
        assert player is not None
        run, shown, cursor, scope = (
            player.run,
            player.shown,
            player.cursor,
            (workspace.serial, projection),
        )
        limits, scale = self._aim(projection), run.spec.envelope_scale
        landscape = workspace.derived(
            "landscape",
            limits,
            lambda _, last: survey(projection, view.layer, limits, scale, last),
            scope=(projection, view.layer, scale),
        )
        history = workspace.derived(
            "history",
            (limits, shown),
            lambda job, last: histogram.accumulate(run, projection, limits, shown, job, last),
            scope,
        )
        divergences = proposals = None
        if any(track.divergences for track in run.tracks):
            divergences = workspace.derived(
                "divergences",
                shown,
                lambda *_: histogram.marked_divergences(run, projection, shown),
                scope,
            )
        done = min(cursor.done, player.available)
        if scale is not None:
            proposals = workspace.derived(
                "proposals",
                (cursor.chain, done),
                lambda job, _: histogram.recent_proposals(run, projection, cursor.chain, done, job),
                scope,
            )
        marks = (
            divergences,
            proposals,
            workspace.lit,
            workspace.pinned,
            player.stepping,
            player.playing,
        )
        return projection, landscape, history, workspace.truth, player.frame, done, view, *marks

    def draw(self, *inputs: Any) -> None:
        projection, landscape, history, truth, frame, _, view, *marks = inputs
        divergences, proposals, lit, pinned, stepping, playing = marks
        player, plot = self.workspace.player, self.plot
        assert player is not None
        run, colours = player.run, theme.colours
        exact = [] if projection.sampled or not (truth and truth.known) else truth.marginals
        exact = exact and [exact[index] for index in projection.pair]
        if self._is_new("bar", projection.target, view):
            self.bar.follow(projection.target.dim, projection.target.log_prior is not None)
        if self._is_new("landscape", landscape):
            plot.landscape.show_with(
                landscape and (lambda it: ground.paint_landscape(it, landscape))
            )
        if self._is_new("history", history, truth):
            plot.history.show_with(
                history and (lambda it: ground.paint_history(it, history, exact))
            )

        cursor = player.cursor if player.what_if is None else player.cursor._replace(event=0)
        trails = histogram.trails(run, projection, cursor, player.available)
        overlay = frame and Overlay(frame, projection, run.spec)
        self._overlay, self._divergences = overlay, divergences
        plot.handles = overlay.handles if overlay else lambda _: np.zeros((0, 2))
        is_markov, is_explaining = run.spec.envelope_scale is None, stepping and not playing
        legend = _legend(run.spec.sampler, bool(exact), divergences, landscape)
        pins = projection.along(np.reshape(pinned, (-1, 2))) if pinned else []

        def paint(sketch: Sketch) -> None:
            ground.paint_draws(sketch, trails, is_markov, dimmed=is_markov and is_explaining)
            ground.paint_failures(sketch, divergences, proposals)
            ground.paint_heads(sketch, trails, small=is_explaining)
            for letter, pin in zip("ABC", pins, strict=False):
                sketch.marks(pin, "diamond", colours.ink, 11)
                sketch.text(pin, letter, shift=(12, 0), bold=True, backed=True)
            if overlay:
                overlay.paint(sketch, lit)
            if self.controls:
                sketch.legend(legend)

        plot.name_axes(*projection.names)
        plot.show_with(paint)

    def _is_new(self, name: str, *state: Any) -> bool:
        old, self._shown[name] = self._shown.get(name), (theme.key, state)
        return old != self._shown[name]

    def _aim(self, projection: Projection) -> Limits:
        """Point the axes where the view asks, and return all that they then show."""
        was_sampled, self._shown["sampled"] = self._shown.get("sampled"), projection.sampled
        if was_sampled not in (None, projection.sampled):  # a zoom means nothing in the other space
            self.workspace.look(limits=None)
        wanted = self.workspace.view.limits or self._path_limits(projection) or projection.limits
        if not is_drawable(wanted):
            wanted = projection.limits
        if self._is_new("limits", wanted):
            width, height = (high - low for low, high in projection.limits)
            self.plot.box.setAspectLocked(max(width / height, height / width) < _SQUARE_ENOUGH)
            self.plot.box.setRange(xRange=wanted[0], yRange=wanted[1], padding=0)
        return self.plot.axes.x, self.plot.axes.y

    def _path_limits(self, projection: Projection) -> Limits | None:
        """A preview keeps the real transition's limits, or it would slide from under the mouse."""
        player = self.workspace.player
        if not (self.workspace.view.follow_path and player and player.transition) or player.blurred:
            return None
        if player.what_if is None and self._is_new("path", player.transition, projection):
            self._around_path = projection.around(player.transition.recording)
        return self._around_path

    def _on_zoom(self) -> None:
        limits = self.plot.axes.x, self.plot.axes.y
        if is_drawable(limits):
            self.workspace.look(limits=limits)
            self._is_new("limits", self.workspace.view.limits)
        else:  # too deep a zoom for floating point: go back to the last one
            del self._shown["limits"]

    def _on_click(self, pixel: QPointF, event: QMouseEvent) -> None:
        workspace, axes, player = self.workspace, self.plot.axes, self.workspace.player
        if player is None:
            return
        projection, point, click = self.projection, axes.data(pixel), self.bar.click.currentData()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            click = "replay"
        if event.button() == Qt.MouseButton.RightButton:
            click = "pin"
        marked = self._divergences
        hit = axes.nearest(marked.points, pixel, 10) if marked else None
        if click == "pin":
            if projection.target.plant:
                self._toggle_pin(pixel, projection)
        elif player.what_if is not None:
            self._on_drag(0, pixel)
        elif marked and hit is not None:
            player.open(*marked.places[hit])
        elif click == "replay":
            run, shown = player.run, player.shown
            workspace.jobs.submit(
                "nearest",
                lambda job: histogram.nearest_draw(run, projection, point, axes.gain, shown, job),
                lambda place: player.open(*place) if player is workspace.player else None,
            )
        elif player.run.spec.envelope_scale is not None:
            workspace.tell("Rejection sampling has no start: every draw is independent.")
        else:
            start = projection.target.reported(projection.position(point, player.run.starts[0]))
            # No more digits than a pixel can tell apart.
            digits = int(np.ceil(np.log10(np.abs(axes.gain).max())))
            workspace.change(start=tuple(round(value, digits) for value in start.tolist()))

    def _toggle_pin(self, pixel: QPointF, projection: Projection) -> None:
        pinned, axes = list(self.workspace.pinned), self.plot.axes
        hit = axes.nearest(projection.along(np.reshape(pinned, (-1, 2))), pixel, 8)
        if hit is None:
            pinned.append(tuple(projection.along(np.array(axes.data(pixel))).tolist()))
        else:
            del pinned[hit]
        self.workspace.pinned = tuple(pinned[-_MOST_PINS:])

    def _on_hover(self, pixel: QPointF | None) -> None:
        workspace, overlay, axes = self.workspace, self._overlay, self.plot.axes
        workspace.hover = workspace.lit = None
        if pixel is None or overlay is None:
            return
        if overlay.projection.target.plant:
            workspace.hover = tuple(overlay.projection.along(np.array(axes.data(pixel))).tolist())
        hit = axes.nearest(overlay.at(overlay.states), pixel, 10)
        if hit is not None:
            workspace.lit = (int(overlay.states[hit]),) * 2

    def _on_drag(self, handle: int, pixel: QPointF) -> None:
        player, overlay, axes = self.workspace.player, self._overlay, self.plot.axes
        if player is None or overlay is None or player.what_if is None:
            return
        what_if, projection, point = player.what_if, overlay.projection, axes.data(pixel)
        if handle == 0:
            position = projection.position(point, np.array(what_if.position))
            player.set_what_if(what_if._replace(position=tuple(position.tolist())))
        else:
            velocity = np.array(what_if.velocity)
            velocity[list(projection.pair)] = (point - overlay.at(0)) / overlay.arrow_time(axes)
            player.set_what_if(what_if._replace(velocity=tuple(velocity.tolist())))


def _legend(sampler: str, exact: bool, divergences: Any, landscape: Any) -> list[tuple[str, str]]:
    colours = theme.colours
    entries = {
        "rejection": [("◌ envelope g", colours.force), ("✕ rejected", colours.bad)],
        "mh": [("◌ proposal, 1 and 2 σ", colours.force)],
    }.get(sampler, [("■ start", colours.ink), ("● path", colours.path)])
    entries.append(("★ draw", colours.good))
    if divergences and divergences.places:
        entries.append(("▲ divergence", colours.bad))
    if landscape and len(landscape.violated):
        entries.append(("∷ f > M·g", colours.bad))
    return [*entries, ("╌ exact marginal", colours.ink)] if exact else entries
