"""What the dynamics did: energies and depths, and what warm-up learnt."""

from functools import partial

import numpy as np

from app.panels.diagnostics.base import PlotsPanel
from app.panels.drawing.canvas import Sketch
from app.theme import faded, theme
from samplers.canvas import DASHED, SOLID, pairs, span_of
from samplers.core.records import Array
from samplers.formatting import figure
from sim.diagnostics import plot_data
from sim.diagnostics.plot_data import Curves
from sim.report import Report


class EnergyPanel(PlotsPanel[tuple[Curves | None, Report | None]]):
    space = "neither"

    def inputs(self) -> tuple[Curves | None, Report | None]:
        if "energy" not in self.run.statistics:
            return None, None
        found = self.of_kept("energies", lambda run, _, stop, __: plot_data.energies(run, stop))
        return found, self.workspace.report

    def draw(self, inputs: tuple[Curves | None, Report | None]) -> str | None:
        found, report = inputs
        if "energy" not in self.run.statistics:
            return "These draws have no energy. It comes with a momentum, as in HMC and NUTS."
        if found is None:
            return self.waiting
        (edges, levels, jumps), (bins, shares) = found.plots
        colours, is_tree = theme.colours, "tree_depth" in self.run.statistics
        legend = [("■ energy", colours.accent), ("━ its jumps", colours.path)]
        legend.append((f"E-BFMI {figure(report and report.bfmi, 2)}", colours.ink))

        def paint_energy(sketch: Sketch) -> None:
            sketch.histogram(edges, levels, faded(colours.accent, 0.45))
            sketch.line(pairs(np.repeat(edges, 2)[1:-1], np.repeat(jumps, 2)), colours.path)
            sketch.legend(legend)

        energy, depth = self.plots
        energy.name_axes("H less its mean", "density")
        energy.follow(paint_energy, (edges[0], edges[-1]), (0, 1.25 * max(*levels, *jumps, 1e-300)))
        depth.axis("bottom").whole_numbers = is_tree
        depth.name_axes("tree depth" if is_tree else "acceptance probability", "share of draws")
        paint = partial(
            Sketch.histogram, edges=bins, heights=shares, colour=faded(colours.path, 0.75)
        )
        depth.show_with(paint, (bins[0], bins[-1]), (0, 1.02))
        return None


class WarmupPanel(PlotsPanel[Curves | None]):
    space = "sampled"

    def inputs(self) -> Curves | None:
        workspace, run = self.workspace, self.run
        pair, stop = self.pair, min(workspace.shown, run.warmup + 1)
        if self._lacking or not stop:
            return None
        scope = (workspace.serial, pair)
        return workspace.derived(
            "adaptation", stop, lambda *_: plot_data.adaptation(run, pair, stop), scope
        )

    @property
    def _lacking(self) -> str:
        if self.run.origin.settings.get("adapt") is False:
            return "The tuning is fixed. Tick “Adapt in warm-up” to see it learnt."
        if not self.run.warmup:
            return "These draws have no warm-up."
        return "" if "step_size" in self.run.statistics else "This warm-up learns no step size."

    def draw(self, inputs: Curves | None) -> str | None:
        if inputs is None:
            return self._lacking or "Warm-up has not begun. Play the run."
        (iterations, steps), (edges, scales) = inputs.plots
        self.plots[1].setVisible(not self.workspace.fit)  # a file holds only the last metric
        names = self.names
        for plot, name, values, paint in (
            (self.plots[0], "step size", steps, partial(_paint_steps, iterations, steps, edges)),
            (
                self.plots[1],
                "metric √M⁻¹",
                scales,
                partial(_paint_scales, edges, scales, names),
            ),
        ):
            low, high = span_of(values)
            plot.axis("left").logarithmic = True
            plot.name_axes("warm-up iteration", name)
            plot.show_with(paint, (0, self.run.warmup + 1), (low - 0.3, high + 0.4))
        return None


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
