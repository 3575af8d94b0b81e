"""Each chain's draws in order. A click replays the transition under the mouse."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QCheckBox

from app.panels.base import Aside
from app.panels.diagnostics.base import PlotsPanel
from app.panels.drawing.canvas import Sketch
from app.state.view import View
from app.state.workspace import Workspace
from app.theme import faded, theme
from samplers.canvas import pairs, span_of
from samplers.core.records import Array
from samplers.formatting import compact, figure
from sim.diagnostics.plot_data import Trace, trace

_HINT = "Click a trace to replay that transition."
_UNWEIGHTED = "These are shown without their weights. "
_SMOOTH_POINTS = 60  # above this a trace is noise, and is drawn one pixel wide
_RUG = 12  # pixels at the foot of the plot, where divergences are marked
_Inputs = tuple[Trace | None, int | None, View, bool, tuple[str, ...]]


class TracePanel(PlotsPanel[_Inputs]):
    interval = 0.1
    stacks_below = 2.8

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.warmup = QCheckBox("Show warm-up")
        self.warmup.clicked.connect(lambda on: workspace.look(show_warmup=on))
        self.hint = Aside("muted")
        self.carry((self.hint, 1), self.warmup, margins=(8, 1, 8, 0))
        for number, plot in enumerate(self.plots):
            plot.axis("bottom").whole_numbers = True
            plot.clicked.connect(partial(self._on_click, number))

    @property
    def _start(self) -> int:
        return 0 if self.workspace.view.show_warmup or self.kept <= 0 else self.run.warmup

    def inputs(self) -> _Inputs:
        workspace, run, start = self.workspace, self.run, self._start
        pair, stop = self.pair, workspace.shown
        player = workspace.sampling
        scope = (workspace.serial, pair, start, self.is_sampled)
        found = workspace.derived("trace", stop, lambda *_: trace(run, pair, start, stop), scope)
        replayed = player.cursor.iteration if player and player.replaying else None
        healths = tuple(map(self._health, self.names))
        return found, replayed, workspace.view, self.is_stacked, healths

    def _health(self, name: str) -> str:
        if self.run.is_weighted:
            return "unweighted"
        report = None if self.is_sampled else self.workspace.report
        each = report.parameters if report else ()
        found = next((it.estimate for it in each if it.name == name), None)
        if found is None or np.isnan(found.ess):
            return ""
        ess = f"ESS {compact(found.ess)}"
        return ess if np.isnan(found.r_hat) else f"R-hat {figure(found.r_hat, 4)} · {ess}"

    def draw(self, inputs: _Inputs) -> str | None:
        found, replayed, view, _, healths = inputs
        self.warmup.setChecked(view.show_warmup)
        hint = _HINT if self.workspace.player else ""
        hint = "Click a draw for new paths." if self.workspace.can_launch else hint
        self.hint.setText(_UNWEIGHTED + hint if self.run.is_weighted else hint)
        self.plots[1].setVisible(len(self.run.names) > 1)
        self.warmup.setEnabled(self.run.warmup > 0)
        self.warmup.setVisible(self.run.warmup > 0 or self.workspace.can_sample)
        if found is None or not len(found.iterations):
            return self.advised("No draws yet.", "Play the run, or step it on.")
        first = self.run.warmup - 1  # kept draws count from 1, so warm-up ends at 0
        walkers = self.run.walkers  # an ensemble's trace is of their mean, sweep by sweep
        places, left = (found.iterations - first) / walkers, (self._start - first - 1) / walkers
        x, unit = (left, max(places[-1], left + 21)), "sweep" if walkers > 1 else "draw"
        each = zip(self.plots, found.values, self.names, healths, strict=True)
        for plot, values, name, health in each:
            is_above = self.is_stacked and plot is self.plots[0] and len(self.run.names) > 1
            plot.name_axes("" if is_above else unit, f"mean {name}" if walkers > 1 else name)
            paint = partial(_paint, found, places, values, first, walkers, replayed, health)
            plot.follow(paint, x, span_of(values, 0))
        return None

    def _on_click(self, number: int, pixel: QPointF, _event: object) -> None:
        shown, axes = self.workspace.shown, self.plots[number].axes
        if self.is_stale or shown <= self._start:
            return
        run, first = self.run, self.run.warmup - 1
        if run.walkers > 1:
            self._open_sweep(number, pixel)
            return
        at, reach = axes.data(pixel)[0] + first, max(3 / axes.gain[0], 0.5)
        start = int(np.clip(np.ceil(at - reach), self._start, shown - 1))
        stop = int(np.clip(at + reach + 1, start + 1, shown))
        iterations = np.arange(start, stop)
        diverged = np.array([np.isin(iterations, run.divergences(at)) for at in range(run.chains)])
        if pixel.y() > axes.frame.bottom() - theme.px(_RUG) and diverged.any():
            distances = np.where(diverged, np.abs(iterations - at), np.inf).ravel()
        else:
            values = self.run.values(self.pair[number], start, stop)
            offsets = axes.pixels(pairs(iterations - first, values)) - [pixel.x(), pixel.y()]
            distances = np.hypot(*offsets.T)
        chain, offset = divmod(int(distances.argmin()), len(iterations))
        self.workspace.open_draw(chain, start + offset)

    def _open_sweep(self, number: int, pixel: QPointF) -> None:
        """At its first move, in the ensemble whose mean is nearest."""
        run, (sweep, mean) = self.run, self.plots[number].axes.data(pixel)
        last = (
            self.workspace.shown - run.walkers - (self.workspace.shown - run.warmup) % run.walkers
        )
        start = max(min(run.warmup + (round(sweep) - 1) * run.walkers, last), self._start)
        means = run.values(self.pair[number], start, start + run.walkers).mean(axis=1)
        self.workspace.open_draw(int(np.abs(means - mean).argmin()), start)


def _number_ends(sketch: Sketch, x: float, ends: Array) -> None:
    """Pushed apart where they would collide, if there is room for them all."""
    pitch, (low, high) = -0.9 * theme.font(0.75).pixelSize() / sketch.gain[1], sketch.y
    has_room = (sketch.x[1] - x) * sketch.gain[0] > theme.px(12) and len(ends) * pitch < high - low
    floor = low - pitch / 2
    for above, chain in zip(range(len(ends), 0, -1), ends.argsort().tolist(), strict=True):
        floor = min(max(ends[chain], floor + pitch), high - (above - 0.5) * pitch)
        if has_room and len(ends) <= 8:
            sketch.text(
                (x, floor), str(chain + 1), theme.chain(chain), (0, 0.5), (0, 0), 0.75, True
            )


def _paint(
    found: Trace,
    x: Array,
    values: Array,
    first: int,
    walkers: int,
    replayed: int | None,
    health: str,
    sketch: Sketch,
) -> None:
    colours = theme.colours
    if x[0] <= 0:
        sketch.box((sketch.x[0], 0.5), sketch.y, faded(colours.muted, 0.15))
    for chain, row in enumerate(values):
        colour = faded(theme.chain(chain), 0.85 if found.block == 1 else 0.6)
        if found.block > 1:  # a band between the blocks' extremes, so that no chain hides another
            sketch.line(pairs(x[::2], row[::2]), colour, 0)
            sketch.line(pairs(x[::2], row[1::2]), colour, 0)
            sketch.band(x[::2], row[::2], row[1::2], faded(colour, 0.5 / len(values)))
        else:
            sketch.line(pairs(x, row), colour, 1.2 if len(x) <= _SMOOTH_POINTS else 0)
    _number_ends(sketch, x[-1], values[:, -min(found.block, 2) :].mean(axis=1))
    foot = sketch.y[0] - theme.px(_RUG / 2) / sketch.gain[1]
    sketch.marks(pairs(found.divergences - first, foot), "triangle", colours.bad, 8)
    keys = [(health, colours.ink), ("■ warm-up" if x[0] <= 0 else "", colours.muted)]
    sketch.legend([key for key in keys if key[0]])
    if replayed is not None:
        sketch.rule((replayed - first) / walkers, colours.path, 2)
