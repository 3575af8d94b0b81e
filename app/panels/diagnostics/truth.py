"""Running estimates against the exact answer, and the verdict in words."""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QComboBox

from app.panels.base import plain_label
from app.panels.diagnostics.base import Pair, PlotsPanel
from app.panels.drawing.canvas import Sketch
from app.panels.widgets import GAP
from app.state.workspace import Workspace
from app.theme import faded, theme
from samplers.canvas import DASHED, pairs, span_of
from samplers.core.records import Array
from samplers.formatting import to_error
from sim.diagnostics import plot_data
from sim.draws import Draws
from sim.findings.truth import against_truth, has_stalled
from sim.report import Report
from sim.targets.truth import Truth


class _Found(NamedTuple):
    moments: dict[str, dict[str, plot_data.Running]]  # for each parameter in view that has them
    modes: plot_data.Curves | None


def _measure(truth: Truth, run: Draws, pair: Pair, stop: int, _: object) -> _Found:
    moments = {
        run.labels[index]: plot_data.running_moments(run, index, stop, marginal)
        for index in pair
        if (marginal := truth.of(index)) and np.isfinite(marginal.sd)
    }
    return _Found(moments, plot_data.mode_shares(run, stop, truth.modes) if truth.modes else None)


def _distance(running: plot_data.Running) -> float:
    return abs(running.estimates[-1] - running.truth)


class TruthPanel(PlotsPanel[tuple[_Found | None, Report | None, str]]):
    space = "reported"
    has_plot_each = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, count=3)
        self.verdict, self.moment = plain_label(wrap=True), QComboBox()
        self.moment.addItems(["mean", "sd"])
        self.moment.setToolTip(
            "The estimate to follow. A broken sampler often errs only in its sd."
        )
        self.verdict.setContentsMargins(8, 2, 8, 0)
        self.column.insertWidget(0, self.verdict)
        self.carry(self.moment, GAP)
        self.plots[2].axis("bottom").whole_numbers = True
        self._was_biased = False

    def inputs(self) -> tuple[_Found | None, Report | None, str]:
        truth = self.workspace.truth
        found = self.of_kept("running", partial(_measure, truth)) if truth and truth.known else None
        return found, self.workspace.report, self.moment.currentText()

    def draw(self, inputs: tuple[_Found | None, Report | None, str]) -> str | None:
        found, report, _ = inputs
        if report and not report.truth.known:
            return against_truth(report)
        if found is None or report is None:
            return self.waiting
        (moments, modes), is_biased = found, bool(report.biased or has_stalled(report))
        words, verdict = against_truth(report), report.verdict
        self.verdict.setText(f"⚠ {words}" if verdict.level == "problem" else words)
        self.moment.setVisible(bool(moments))
        if is_biased and moments and not self._was_biased:  # turn to the estimate that shows it
            miss = attrgetter("surprise") if report.biased else _distance
            misses = [(miss(it), name) for each in moments.values() for name, it in each.items()]
            self.moment.setCurrentText(max(misses)[1])
        self._was_biased, moment = is_biased, self.moment.currentText()

        for number, plot in enumerate(self.plots[:2]):
            plot.setVisible(number < len(moments))
        for plot, (name, each) in zip(self.plots, moments.items(), strict=False):
            running = each[moment]
            late = running.estimates[len(running.draws) // 8 :]
            reach = 6 * np.nan_to_num(running.errors[-1])
            y = span_of([*late, running.truth - reach, running.truth + reach])
            plot.name_axes("kept draws, all chains", f"{moment} of {name}")
            plot.follow(partial(_paint_running, running), (0, running.draws[-1]), y)
        self.plots[2].setVisible(modes is not None)
        if modes:
            shares, weights = modes.plots[0]
            self.plots[2].name_axes("mode", "weight")
            paint = partial(_paint_modes, shares, weights)
            self.plots[2].show_with(paint, (0.4, len(shares) + 0.6), (0, 1.05))
        return None


def _paint_running(running: plot_data.Running, sketch: Sketch) -> None:
    colours, truth, reach = theme.colours, running.truth, 2 * running.errors
    sketch.band(running.draws, truth - reach, truth + reach, faded(colours.muted, 0.2))
    sketch.level(truth, colours.ink, 1.2, DASHED)
    stride = len(running.draws) // 100 or 1
    sketch.line(pairs(running.draws, running.estimates)[::-stride], colours.accent, 1.6)
    exact = to_error(truth, running.errors[-1])
    entries = [(f"╌ true {exact}", colours.ink), ("■ ±2 MCSE", colours.muted)]
    sketch.legend(entries, right=True)


def _paint_modes(shares: Array, weights: Array, sketch: Sketch) -> None:
    colours = theme.colours
    for mode, (share, weight) in enumerate(zip(shares, weights, strict=True), start=1):
        sketch.box((mode - 0.3, mode + 0.3), (0, share), faded(colours.accent, 0.6))
        sketch.line(pairs([mode - 0.45, mode + 0.45], weight), colours.ink, 1.4, DASHED)
        sketch.text((mode, min(max(share, weight), 0.8)), f"{share:.0%}", anchor=(0.5, 1), size=0.8)
    sketch.legend([("╌ true", colours.ink)], right=True)
