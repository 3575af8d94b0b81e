"""How well the chains mix: autocorrelation, ESS against draws, and ranks."""

from functools import partial

import numpy as np

from app.panels.density.ground import tinted
from app.panels.diagnostics.base import PlotsPanel
from app.panels.drawing.canvas import Sketch
from app.theme import faded, theme
from samplers.canvas import DASHED, DOTTED, pairs
from samplers.core.records import Array
from sim.diagnostics import plot_data
from sim.diagnostics.plot_data import Curves

_NO_CHAIN = (
    "These draws are weighted, and are no chain, so this does not apply. The metrics give what "
    "they are worth."
)
_MOST_HISTOGRAMS = 8


class ChainPanel(PlotsPanel[Curves | None]):
    """A plot that means something only of unweighted draws in order."""

    @property
    def kept(self) -> int:
        return 0 if self.run.is_weighted else super().kept

    @property
    def waiting(self) -> str:
        return _NO_CHAIN if self.run.is_weighted else super().waiting


class AutocorrelationPanel(ChainPanel):
    def inputs(self) -> Curves | None:
        return self.of_kept("correlations", lambda *given: plot_data.correlations(*given[:3]))

    def draw(self, inputs: Curves | None) -> str | None:
        if inputs is None:
            return self.waiting
        if not all(len(rows) for (rows,) in inputs.plots):
            return self.advised("Undefined: the chain never moved.", "Lower the step size.")
        for plot, (rows,), name in zip(self.plots, inputs.plots, self.names, strict=True):
            plot.axis("bottom").whole_numbers = True
            unit, name = ("sweeps", f"mean {name}") if self.run.walkers > 1 else ("draws", name)
            plot.name_axes(f"lag ({unit})", f"ρ of {name}")
            x, y = (-0.5, max(rows.shape[1], 21)), (-1.05 if rows.min() < -0.45 else -0.5, 1.05)
            plot.show_with(partial(self._paint, rows), x, y)
        return None

    @staticmethod
    def _paint(rows: Array, sketch: Sketch) -> None:
        colours, lags, mean = theme.colours, np.arange(rows.shape[1]), rows.mean(axis=0)
        sketch.level(0, colours.muted)
        for chain, row in enumerate(rows[:8] if len(rows) > 1 else []):
            sketch.line(pairs(lags, row), faded(theme.chain(chain), 0.45), 0)
        if len(lags) <= 41:
            sketch.segments(pairs(lags, 0), pairs(lags, mean), colours.ink, 1.2)
            sketch.dots(pairs(lags, mean), colours.ink, 4)
        else:
            sketch.line(pairs(lags, mean)[:: len(lags) // 80 or 1], colours.ink, 1.6)
        if len(rows) > 1:
            sketch.legend([("● mean of chains", colours.ink)], right=True)


class EssPanel(ChainPanel):
    def inputs(self) -> Curves | None:
        return self.of_kept("ess", plot_data.ess_growth)

    def draw(self, inputs: Curves | None) -> str | None:
        if inputs is None:
            return self.waiting
        for plot, (rows,), name in zip(self.plots, inputs.plots, self.names, strict=True):
            if np.isnan(rows[:, 1]).all():
                return self.advised("Undefined: the chain never moved.", "Lower the step size.")
            draws = rows[:, 0] * self.run.chains
            plot.name_axes("kept draws, all chains", f"ESS of {name}")
            paint = partial(self._paint, draws, rows)
            plot.follow(paint, (0, draws[-1]), (0, 1.2 * np.nanmax(rows[:, 1:])))
        return None

    @staticmethod
    def _paint(draws: Array, rows: Array, sketch: Sketch) -> None:
        colours = theme.colours
        sketch.line(pairs(*[[0, min(sketch.x[1], sketch.y[1])]] * 2), colours.muted, 1, DOTTED)
        sketch.line(pairs(draws, rows[:, 2]), colours.force, 1.6, DASHED)
        sketch.line(pairs(draws, rows[:, 1]), colours.accent, 2)
        sketch.dots(pairs(draws, rows[:, 1]), colours.accent, 5)
        keys = [("━ bulk", colours.accent), ("╌ tail", colours.force)]
        sketch.legend([*keys, ("┈ independent", colours.muted)])


class RankPanel(ChainPanel):
    def inputs(self) -> Curves | None:
        return self.of_kept("ranks", lambda *given: plot_data.rank_shares(*given[:3]))

    def draw(self, inputs: Curves | None) -> str | None:
        if self.run.chains < 2 and not self.run.is_weighted:
            return "A rank plot needs two chains. Raise Chains in the settings."
        if inputs is None:
            return self.waiting
        for plot, (rows,), name in zip(self.plots, inputs.plots, self.names, strict=True):
            plot.axis("left").whole_numbers = True
            plot.name_axes(f"rank of {name} (%); flat if mixed", "chain")
            plot.show_with(partial(self._paint, rows), (0, 100), (0.5, len(rows) + 0.5))
        return None

    @staticmethod
    def _paint(rows: Array, sketch: Sketch) -> None:
        if len(rows) > _MOST_HISTOGRAMS:
            _paint_rank_map(rows, sketch)
            return
        edges, unit = np.linspace(0, 100, plot_data.RANK_BINS + 1), 0.9 / max(rows.max(), 1.6)
        for chain, row in enumerate(rows):
            sketch.histogram(edges, unit * row, faded(theme.chain(chain), 0.7), chain + 0.55)
            sketch.level(chain + 0.55 + unit, theme.colours.ink, 1 / theme.scale, DASHED)


def _paint_rank_map(rows: Array, sketch: Sketch) -> None:
    """A row of cells for each chain, shaded by how far each is from an even share."""
    colours = theme.colours
    for sign, colour in ((1, colours.bad), (-1, colours.accent)):
        shades = (255 * np.clip(sign * (rows[::-1] - 1), 0, 1)).astype(np.uint8)
        cells = np.ascontiguousarray(shades.repeat(8, axis=0).repeat(16, axis=1))
        sketch.image(tinted(cells, colour, 0.9), (0, 100), (0.5, len(rows) + 0.5))
    sketch.legend([("■ too many", colours.bad), ("■ too few", colours.accent)])
