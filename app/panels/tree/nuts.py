"""The NUTS tree over its leaves, with their energies and their chances on the same axis."""

import numpy as np
from PySide6.QtCore import QPointF

from app.model.tree import Tree
from app.panels.drawing.canvas import Axes, Range, Sketch, pairs
from app.panels.drawing.plot import span_of
from app.panels.tree.bands import band, band_frame, mark_off_scale
from app.state.cursor import Frame
from app.theme import DASHED, faded, theme
from samplers.core.records import Kind
from samplers.formatting import figure

Span = tuple[int, int]
_TREE, _DOUBLINGS, _ENERGY, _CHANCE = (0.0, 0.55), (0.55, 0.63), (0.64, 0.82), (0.82, 1.0)
_SHOWN_RISE = 20.0  # a divergent energy would flatten all the others


class NutsPicture:
    x_name = "state: leapfrog steps from the start"

    def __init__(self, frame: Frame, is_slice: bool) -> None:
        self.frame, self.tree, self.is_slice = frame, Tree.of(frame), is_slice
        chances = frame.recording.selection_probabilities(frame.number + 1)
        self.chances = np.array([chances.get(state, 0.0) for state in self.tree.states.tolist()])
        low, high = self.tree.planned
        pad = 0.6 + max(0.0, (4 - (high - low + 1)) / 2) + 0.01 * (high - low)
        self.x: Range = (low - pad, high + pad)

    def tree_axes(self, axes: Axes) -> Axes:
        frame, depth = band_frame(axes, *_TREE), max(len(self.tree.doublings), 2)
        margin = theme.px(11) * depth / max(frame.height() - theme.px(22), 1)
        return Axes(frame, axes.x, (-margin, depth + margin))

    def span_at(self, axes: Axes, pixel: QPointF) -> Span | None:
        """The node under the mouse, or else the leaf of its column."""
        tree, above = self.tree, self.tree_axes(axes)
        x, height = above.data(pixel)
        if height < 0.5:
            return (round(x),) * 2 if round(x) in tree.states else None
        node = above.nearest(tree.nodes, pixel, 12)
        return (
            None
            if node is None
            else (int(tree.merges[node]["left"]), int(tree.merges[node]["right"]))
        )

    def describe(self, span: Span) -> str:
        chosen = (self.tree.states >= span[0]) & (self.tree.states <= span[1])
        weight = figure(float(np.exp(self.tree.log_weights[chosen]).sum()))
        name = f"State {figure(span[0])}"
        if span[0] != span[1]:
            name = f"States {figure(span[0])} to {figure(span[1])}"
        return f"{name}: weight {weight}, chance {self.chances[chosen].sum():.1%}"

    def paint(self, sketch: Sketch, lit: Span | None) -> None:
        colours, tree, event = theme.colours, self.tree, self.frame.event
        spans = [(tree.discarded, faded(colours.muted, 0.16)), (lit, faded(colours.accent, 0.22))]
        if self.frame.kind in (Kind.U_TURN, Kind.SELECT, Kind.EXTEND):
            spans.append(((event["left"], event["right"]), faded(colours.accent, 0.1)))
        for span, colour in spans:
            if span:
                slack = max(0.5, 1.5 / sketch.gain[0])
                sketch.box((span[0] - slack, span[1] + slack), sketch.y, colour)
        with band(sketch, _TREE, self.tree_axes(sketch).y, "tree") as row:
            self._branches(row, lit)
            self._leaves(row)
        with band(sketch, _DOUBLINGS, (-1, 1), "doubling") as row:
            self._doublings(row)
        self._energy(sketch)
        top = float(self.chances.max())
        with band(sketch, _CHANCE, (0, 1.08 * top), "chance", (0, top)) as row:
            self._chances(row)

    def _branches(self, row: Sketch, lit: Span | None) -> None:
        """A thick branch carries a candidate up from the half that won."""
        colours, tree, frame = theme.colours, self.tree, self.frame
        nodes, merges, unit = tree.nodes, tree.merges, row.gain[0] / theme.scale
        room = unit * 2 ** nodes[:, 1]  # pixels that each node's span covers
        lost = np.zeros(len(nodes), bool)
        if tree.discarded:
            lost = (merges["left"] >= tree.discarded[0]) & (merges["right"] <= tree.discarded[1])
            middle = (sum(tree.discarded) / 2, row.y[1])
            row.text(middle, "discarded", colours.muted, (0.5, 0), backed=True)
        leads = merges["index"] == tree.candidate
        seen, winners, losers = room > 3, tree.children(True), tree.children(False)
        row.segments(nodes[seen], losers[seen], faded(colours.muted, 0.55), 1 / theme.scale)
        for chosen, colour, width in (
            (seen & lost, colours.muted, 1.4),
            (seen & ~lost & ~leads, colours.path, 1.8),
            (leads, colours.good, 2.8),
        ):
            for wide, thickness in ((room > 14, width), (room <= 14, 1 / theme.scale)):
                row.segments(nodes[chosen & wide], winners[chosen & wide], colour, thickness)

        labelled = (room > 34 + 8 * (len(tree.states) > 128)) & (
            -row.gain[1] > theme.px(13) or room > 100
        )
        for node, candidate, is_lost, is_leading in zip(
            nodes[labelled], merges["index"][labelled], lost[labelled], leads[labelled], strict=True
        ):
            colour = colours.muted if is_lost else colours.good if is_leading else colours.path
            text = figure(int(candidate))
            row.badge(node, text, colour)
        if lit:
            above = (merges["left"] <= lit[0]) & (merges["right"] >= lit[1])
            row.marks(nodes[above], "ring", colours.accent, 21)
        if len(tree.turned):
            row.badge(nodes[-1], figure(int(merges[-1]["index"])), colours.bad)
            side = 1 if nodes[-1, 0] <= sum(row.x) / 2 else -1
            anchor, shift = (0.5 - side / 2, 0.5), ((13 + 6 * (len(tree.states) > 64)) * side, 0)
            row.text(nodes[-1], "✗ U-turn", colours.bad, anchor, shift, bold=True, backed=True)
        elif frame.kind is Kind.U_TURN:
            row.text(nodes[-1], "✓", colours.good, shift=(17, 0), bold=True, backed=True)

    def _leaves(self, row: Sketch) -> None:
        """A leaf's area is its weight. One that weighs nothing is hollow."""
        colours, tree, frame = theme.colours, self.tree, self.frame
        size = float(np.clip(0.8 * row.gain[0] / theme.scale, 2, 13))
        low, high = tree.planned
        unbuilt = np.setdiff1d(np.arange(low, high + 1), tree.states)
        row.dots(pairs(unbuilt, 0), colours.border, min(size, 5))
        shares = np.exp(tree.log_weights - tree.log_weights.max())
        lost = np.zeros(len(shares), bool)
        if tree.discarded:
            lost = (tree.states >= tree.discarded[0]) & (tree.states <= tree.discarded[1])
        sizes = np.maximum(np.round(size * np.sqrt(shares)), 2) * (shares > 0)
        for each in np.unique(sizes[sizes > 0]):
            for chosen, colour in ((lost, colours.muted), (~lost, colours.path)):
                row.dots(pairs(tree.states[chosen & (sizes == each)], 0), colour, each)
        if size > 4:
            row.marks(pairs(tree.states[sizes == 0], 0), "ring", colours.muted, 0.7 * size)
        row.marks((0, 0), "square", colours.ink, 7)
        steps = frame.so_far(Kind.LEAPFROG)
        row.marks(pairs(steps["index"][steps["outcome"]], 0), "triangle", colours.bad, 14)
        if frame.finished:
            row.marks((tree.candidate, 0), "star", colours.good, 22)
        else:
            row.marks((tree.candidate, 0), "ring", colours.good, 17)

    def _doublings(self, row: Sketch) -> None:
        for number, doubling in enumerate(self.tree.doublings, start=1):
            ends = pairs([doubling["left"] - 0.4, doubling["right"] + 0.4], 0)
            is_newest = number == len(self.tree.doublings)
            colour = theme.colours.ink if is_newest else theme.colours.muted
            tail, tip = ends[:: int(doubling["index"])]
            row.arrow(tail, tip, colour, 1.1)
            if (ends[1, 0] - ends[0, 0]) * row.gain[0] > theme.px(32):
                row.text(ends.mean(axis=0), str(number), colour, size=0.75, backed=True)

    def _energy(self, sketch: Sketch) -> None:
        colours, recording = theme.colours, self.frame.recording
        level = float(recording.events[0]["weight"])
        energies = np.minimum(recording.path.energy[self.tree.states], level + _SHOWN_RISE)
        every = np.append(energies, level)
        above, scale = self.tree.states[energies == level + _SHOWN_RISE], (every.min(), every.max())
        with band(sketch, _ENERGY, span_of(every, 0.18), "H", scale, len(above) > 0) as row:
            mark_off_scale(row, above)
            row.level(level, colours.ink, 1, DASHED)
            points = pairs(self.tree.states, energies)
            row.line(points, colours.path, 1.6 if len(points) <= 128 else 0)
            if len(points) <= 64:
                row.dots(points[energies < level + _SHOWN_RISE], colours.path, 4.5)
            name = "slice level" if self.is_slice else "H₀"
            row.text((row.x[1], level), name, anchor=(1, 0.5), size=0.75, backed=True)

    def _chances(self, row: Sketch) -> None:
        states, chances, unit = self.tree.states, self.chances, row.gain[0]
        half = 0.38 if unit > 4 else 0.5
        edges = np.add.outer(states, [-half, -half, half, half])
        outline = pairs(edges, np.outer(chances, [0, 1, 1, 0]))
        row.fill(outline, faded(theme.colours.path, 0.7))
        leading = self.tree.candidate
        reach = max(half, 1 / unit)
        row.box(
            (leading - reach, leading + reach),
            (0, chances[leading - states[0]]),
            theme.colours.good,
        )
        if unit > theme.px(30):
            for state, chance in zip(states, chances, strict=True):
                row.text((state, 0), f"{chance:.0%}", anchor=(0.5, 1), size=0.75, backed=True)
