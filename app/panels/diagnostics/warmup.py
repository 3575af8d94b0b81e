"""What warm-up learnt: the step size and the metric, and with `auto` its start and its reasons."""

from functools import partial

import numpy as np

from app.panels.base import plain_label
from app.panels.diagnostics.base import PlotsPanel
from app.panels.drawing.canvas import Sketch
from app.state.workspace import Workspace
from app.theme import faded, theme
from samplers.canvas import DASHED, SOLID, pairs, span_of
from samplers.core.records import Array
from sim.diagnostics import plot_data
from sim.diagnostics.plot_data import Curves
from sim.diagnostics.warmup import SDS, WarmupStory, warmup_story

Learnt = tuple[Curves, WarmupStory | None]
_FRAMED = 3  # the newest ellipses, which the axes must hold


class WarmupPanel(PlotsPanel[Learnt | None]):
    space = "sampled"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, 4)
        self.search, self.ellipses, self.steps, self.scales = self.plots
        self.words = plain_label(wrap=True)
        self.words.setContentsMargins(8, 4, 8, 2)
        self.column.insertWidget(0, self.words)

    def inputs(self) -> Learnt | None:
        workspace, draws, run = self.workspace, self.run, self.workspace.run
        pair, stop = self.pair, min(workspace.shown, draws.warmup + 1)
        if self._lacking or not stop:
            return None
        chain = workspace.player.cursor.chain if workspace.player else 0

        def learnt(*_: object) -> Learnt:
            told = warmup_story(run, chain, pair, stop) if run else None
            return plot_data.adaptation(draws, pair, stop), told

        return workspace.derived("adaptation", (stop, chain), learnt, (workspace.serial, pair))

    @property
    def _lacking(self) -> str:
        if self.run.origin.settings.get("adapt") is False:
            return "The tuning is fixed. Tick “Adapt in warm-up” to see it learnt."
        if not self.run.warmup:
            return "These draws have no warm-up."
        return "" if "step_size" in self.run.statistics else "This warm-up learns no step size."

    def draw(self, inputs: Learnt | None) -> str | None:
        told = inputs[1] if inputs else None
        space = self.workspace.space_name(True)
        words = told.words if told else ""
        self.words.setText(f"{words} Plots: {space}." if words and space else words)
        self.words.setVisible(told is not None)
        self.caption.setVisible(told is None)  # three plots leave it no room
        if inputs is None:
            return self._lacking or "Warm-up has not begun. Play the run."
        (iterations, steps), (edges, scales) = inputs[0].plots
        has_plane = told is not None and len({*self.pair}) > 1 and len(self.run.names) > 1
        self.search.setVisible(bool(has_plane and told and told.trails))
        self.ellipses.setVisible(has_plane)
        # A file has one metric, as has a warm-up that learns none.
        is_learnt = self.workspace.can_sample and self.run.origin.settings.get("metric") != "unit"
        self.scales.setVisible(is_learnt and not has_plane)
        if told and has_plane:
            self._draw_planes(told)
        for plot, name, values, paint in (
            (self.steps, "step size", steps, partial(_paint_steps, iterations, steps, edges)),
            (self.scales, "metric √M⁻¹", scales, partial(_paint_scales, edges, scales, self.names)),
        ):
            low, high = span_of(values)
            plot.axis("left").logarithmic = True
            plot.name_axes("iteration" if has_plane else "warm-up iteration", name)
            plot.show_with(paint, (0, self.run.warmup + 1), (low - 0.3, high + 0.4))
        return None

    def _draw_planes(self, told: WarmupStory) -> None:
        for plot, paint, shown in (
            (self.search, _paint_search, told.trails),
            (self.ellipses, _paint_ellipses, [told.draws, *told.ellipses[-_FRAMED:]]),
        ):
            if shown:
                x, y = (span_of(values, 0.1) for values in np.vstack(shown).T)
                plot.name_axes(*(plot is self.ellipses and told.straightened) or self.names)
                plot.show_with(partial(paint, told), x, (y[0], y[1] + 0.15 * (y[1] - y[0])))


def _paint_search(told: WarmupStory, sketch: Sketch) -> None:
    for chain, trail in enumerate(told.trails):
        colour = theme.chain(chain)
        sketch.line(trail, colour, 2.0 if chain == told.chain else 1.0)
        sketch.dots(trail[1:-1], colour)
        sketch.marks(trail[:1], "ring", colour)
        sketch.marks(trail[-1:], "diamond", colour)
    sketch.legend([("○ search", theme.colours.ink), ("◆ start", theme.colours.ink)])


def _paint_ellipses(told: WarmupStory, sketch: Sketch) -> None:
    colours = theme.colours
    sketch.dots(told.draws, faded(theme.chain(told.chain), 0.55))
    for number, ellipse in enumerate(told.ellipses[:-1], 1):
        opacity = 0.25 + 0.6 * number / len(told.ellipses)
        sketch.line(ellipse, faded(colours.muted, opacity), 1.0, DASHED)
    sketch.line(told.ellipses[-1], colours.ink, 2.0)
    sketch.legend([(f"━ {SDS:g} sd of M⁻¹", colours.ink), ("╌ old", colours.muted)])


def _paint_steps(iterations: Array, steps: Array, edges: Array, sketch: Sketch) -> None:
    for chain, row in enumerate(steps):
        sketch.line(pairs(iterations, row), faded(theme.chain(chain), 0.7), 0)
    for edge in edges[1:-1]:
        sketch.rule(edge, theme.colours.muted, 1, DASHED)
    if len(edges) > 2:
        sketch.legend([("┆ new metric", theme.colours.muted)], right=True)


def _paint_scales(edges: Array, scales: Array, names: list[str], sketch: Sketch) -> None:
    for chain, rows in enumerate(scales):
        for row, style in zip(rows.T, (SOLID, DASHED), strict=True):
            stairs = pairs(np.repeat(edges, 2)[1:-1], np.repeat(row, 2))
            sketch.line(stairs, theme.chain(chain), 1.3, style)
    sketch.legend(
        [(f"{mark} {name}", theme.colours.ink) for mark, name in zip("━╌", names, strict=True)],
        right=True,
    )
