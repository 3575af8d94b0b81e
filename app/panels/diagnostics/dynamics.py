"""What the dynamics did: energies and depths."""

from functools import partial

import numpy as np

from app.panels.diagnostics.base import PlotsPanel
from app.panels.drawing.canvas import Sketch
from app.theme import faded, theme
from samplers.canvas import pairs
from samplers.formatting import figure
from sim.diagnostics import plot_data
from sim.diagnostics.plot_data import Curves
from sim.report import Report


class EnergyPanel(PlotsPanel[tuple[Curves | None, Report | None]]):
    space = "neither"
    has_plot_each = False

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
        legend.append((f"E-BFMI {figure(report.bfmi if report else None, 2)}", colours.ink))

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
