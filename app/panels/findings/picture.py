"""A finding's evidence under its title, as the window shows it and as `--figure` saves it."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from app.panels.base import on_paper, plain_label
from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.panels.widgets import GAP, in_column, in_row
from app.state.evidence import Evidence, scaled
from app.theme import Colour, faded, theme
from samplers.canvas import BAD, DASHED, INK, MUTED, Range, pairs
from sim.findings.finding import Axis, Finding

_SCALES = {"linear": "", "log": " (log scale)", "symlog": " (log scale, either side of 0)"}
_MOST_NUMBERED = 8  # chains


class EvidencePicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        on_paper(self)
        self.title, self.words = plain_label(wrap=True), plain_label(wrap=True)
        self.plot, self.top = Plot(), in_row((self.title, 1))
        self._layer = self.plot.add_layer(cached=True)
        parts = self.top, self.words, (self.plot, 1), GAP
        in_column(*parts, on=self, margins=(10, 6, 4, 2), spacing=3)

    def show_evidence(self, title: str, colour: str, words: str, found: Evidence | None) -> None:
        self.title.setText(title)
        self.title.setStyleSheet(f"color: {colour}; font: bold {theme.px(14)}px")
        self.words.setText(words)
        self.words.setVisible(bool(words))
        self.plot.setVisible(found is not None)
        if found is None:
            return
        axes = found.x, found.y
        for side, axis, span in zip(("bottom", "left"), axes, found.spans, strict=True):
            ruler = self.plot.axis(side)
            ruler.logarithmic = axis.scale == "log"
            ruler.whole_numbers = side == "bottom" and found.kind in ("trace", "path")
            ruler.setTicks([_either_side(axis, span)] if axis.scale == "symlog" else None)
        self.plot.name_axes(*(axis.parameter + _SCALES[axis.scale] for axis in axes))
        self.plot.show_with(None, *found.spans)
        if found.y.scale == "symlog":  # the axis does not measure ticks that it is given
            self.plot.axis("left").setWidth(theme.px(68))
        self._layer.show_with(partial(_paint, found))


def heading(finding: Finding) -> tuple[str, str]:
    """Its title behind a mark of its severity, and the colour of both."""
    if finding.severity == "problem":
        return f"⚠ {finding.title}", theme.colours.bad
    return f"Note: {finding.title}", theme.colours.accent


def _either_side(axis: Axis, span: Range) -> list[tuple[float, str]]:
    most = min(int(max(map(abs, span))) + 1, 300)
    stride = 1 + int(span[1] - span[0]) // 8
    ticks = [(0.0, "0")]
    for power in range(stride * (stride > 1), most + 1, stride):
        at, text = float(scaled(10.0**power, axis)), f"1e{power}" if power > 3 else f"{10**power}"
        ticks += [(at, text), (-at, f"−{text}")]
    return ticks


def _paint(found: Evidence, sketch: Sketch) -> None:
    legend: list[tuple[str, Colour]] = []
    if found.band:
        low, high = np.clip(found.band, *sketch.x).tolist()
        colour = MUTED if found.kind == "trace" else BAD
        sketch.box((low, high), sketch.y, colour.faded(0.11))
        legend += [(f"■ {found.band_label}", colour)] if found.band_label else []
    if found.kind == "slopes":
        sketch.line(pairs(sketch.x, sketch.x), INK, 1.2, DASHED)
        sketch.marks(found.chains[0], "dot", BAD, 8)
        sketch.legend([("╌ where a correct gradient lies", INK), ("● a point tried", BAD)])
        return
    _paint_chains(found, sketch)
    sketch.marks(found.divergent, "triangle", BAD.faded(0.5 if found.path is not None else 1), 9)
    if found.by_chain and 1 < len(found.chains) <= _MOST_NUMBERED:
        _number_chains(found, sketch)
        legend += [(f"● chain {at + 1}", theme.chain(at)) for at in range(len(found.chains))]
    legend += [("▲ divergence", BAD)] if found.places else []
    if found.path is not None:
        _paint_path(found.path[~np.isnan(found.path).any(axis=1)], sketch)
        legend.append((f"━ {found.path_label}", theme.colours.path))
    sketch.legend(legend)


def _paint_chains(found: Evidence, sketch: Sketch) -> None:
    count = sum(map(len, found.chains))
    for chain, points in sorted(enumerate(found.chains), key=lambda it: it[0] == found.picked):
        colour = theme.chain(chain * found.by_chain)
        if found.kind == "pair":
            sketch.dots(points, faded(colour, 0.3 if count > 1000 else 0.6), 3.4)
        else:
            opacity = 0.75 if found.picked is None else 1.0 if chain == found.picked else 0.25
            sketch.line(points, faded(colour, opacity), 1.6 if len(points) < 120 else 0)


def _number_chains(found: Evidence, sketch: Sketch) -> None:
    """So that colour alone need not tell them apart."""
    for chain, points in enumerate(found.chains):
        if len(points) and found.picked in (None, chain):
            along = int(len(points) * (0.96 - 0.05 * chain))
            place = np.median(points, axis=0) if found.kind == "pair" else points[along]
            sketch.badge(place, str(chain + 1), theme.chain(chain))


def _paint_path(path: np.ndarray, sketch: Sketch) -> None:
    if not len(path):
        return
    path, colour = np.clip(path, -1e100, 1e100), theme.colours.path
    sketch.line(path, theme.colours.paper, 4.5 * (len(path) < 120))
    sketch.line(path, colour, 2.2 * (len(path) < 120))
    sketch.dots(path, colour, 6)
    sketch.marks(path[0], "ring", INK, 13)
    sketch.text(path[0], "start", INK, (0, 1), (7, -5), backed=True)
    sketch.marks(path[-1], "cross", BAD, 13)
    sketch.text(path[-1], "fails", BAD, (0, 0), (7, 5), bold=True, backed=True)
