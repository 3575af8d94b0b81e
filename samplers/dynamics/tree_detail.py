"""A trajectory's tree over its leaves, with their energies and their chances on the same axis."""

import numpy as np

from samplers.canvas import (
    ACCENT,
    BAD,
    BORDER,
    DASHED,
    GOOD,
    INK,
    MUTED,
    PATH,
    Canvas,
    Range,
    pairs,
    span_of,
)
from samplers.core.records import Array, Event
from samplers.dynamics.tree import Growth, Tree
from samplers.formatting import figure
from samplers.recording import Frame
from samplers.story import Detail, Span

_TREE, _DOUBLINGS = (0.0, 0.55), (0.55, 0.63)
_NUMBER_HEIGHT = 12  # pixels that a row needs, for a doubling's number not to be cut
_SHOWN_RISE = 20.0  # a divergent energy would flatten all the others


class TreeDetail(Detail):
    x_name, counts_states = "state: leapfrog steps from the start", True
    energy_shares, chance_shares = (0.64, 0.82), (0.82, 1.0)  # of the height

    def __init__(self, frame: Frame, level_name: str) -> None:
        """`level_name` is for the energy that states are weighed against."""
        self.frame, self.tree, self.level_name = frame, Tree.of(frame), level_name
        low, high = self.tree.planned
        pad = 0.6 + max(0.0, (4 - (high - low + 1)) / 2) + 0.01 * (high - low)
        self.x = (low - pad, high + pad)

    def _heights(self, unit: Array) -> Range:
        """Of the tree's row, in doublings, with room for the marks at its top and foot."""
        depth = max(len(self.tree.doublings), 2)
        margin = 11 * depth / max(-unit[1] * _TREE[1] - 25, 1)
        return -margin, depth + margin

    def span_at(self, point: Range, unit: Array) -> Span | None:
        """The node under the mouse, or else the leaf of its column."""
        tree, (low, high) = self.tree, self._heights(unit)
        rise = (high - low) / (_TREE[1] + 3 / unit[1])  # doublings in the whole height
        x, height = point[0], high - (1 - point[1]) * rise
        if height < 0.5:
            return (round(x),) * 2 if round(x) in tree.states else None
        distances = np.hypot(*((tree.nodes - [x, height]) * unit / [1, rise]).T)
        if distances.min(initial=np.inf) > 12:
            return None
        node = tree.merges[distances.argmin()]
        return int(node["left"]), int(node["right"])

    def describe(self, span: Span) -> str:
        chosen = (self.tree.states >= span[0]) & (self.tree.states <= span[1])
        weight = figure(float(np.exp(self.tree.log_weights[chosen]).sum()))
        name = f"State {figure(span[0])}"
        if span[0] != span[1]:
            name = f"States {figure(span[0])} to {figure(span[1])}"
        return f"{name}: weight {weight}, chance {self.tree.chances[chosen].sum():.1%}"

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        tree, event = self.tree, self.frame.event
        spans = [(tree.discarded, MUTED.faded(0.16)), (lit, ACCENT.faded(0.22))]
        if self.frame.kind in (Growth.U_TURN, Growth.SELECT, Growth.EXTEND):
            spans.append(((event["left"], event["right"]), ACCENT.faded(0.1)))
        for span, colour in spans:
            if span:
                slack = max(0.5, 1.5 / canvas.unit[0])
                canvas.box((span[0] - slack, span[1] + slack), canvas.y, colour)
        with canvas.row(_TREE, self._heights(canvas.unit), "tree") as row:
            self._branches(row, lit)
            self._leaves(row)
        with canvas.row(_DOUBLINGS, (-1, 1), "doubling") as row:
            self._doublings(row)
        self._energy(canvas)
        top = float(self.tree.chances.max())
        with canvas.row(self.chance_shares, (0, 1.08 * top), "chance", (0, top)) as row:
            self._chances(row)

    def _branches(self, row: Canvas, lit: Span | None) -> None:
        """A thick branch carries a candidate up from the half that won."""
        tree, frame = self.tree, self.frame
        nodes, merges, unit = tree.nodes, tree.merges, row.unit[0]
        room = unit * 2 ** nodes[:, 1]  # pixels that each node's span covers
        lost = np.zeros(len(nodes), bool)
        if tree.discarded:
            lost = (merges["left"] >= tree.discarded[0]) & (merges["right"] <= tree.discarded[1])
            middle = (sum(tree.discarded) / 2, row.y[1])
            row.text(middle, "discarded", MUTED, (0.5, 0), backed=True)
        leads = merges["index"] == tree.candidate
        seen, winners, losers = room > 3, tree.children(True), tree.children(False)
        row.segments(nodes[seen], losers[seen], MUTED.faded(0.55), row.hair)
        for chosen, colour, width in (
            (seen & lost, MUTED, 1.4),
            (seen & ~lost & ~leads, PATH, 1.8),
            (leads, GOOD, 2.8),
        ):
            for wide, thickness in ((room > 14, width), (room <= 14, row.hair)):
                row.segments(nodes[chosen & wide], winners[chosen & wide], colour, thickness)

        labelled = (room > 34 + 8 * (len(tree.states) > 128)) & (-row.unit[1] > 13 or room > 100)
        for node, candidate, is_lost, is_leading in zip(
            nodes[labelled], merges["index"][labelled], lost[labelled], leads[labelled], strict=True
        ):
            colour = MUTED if is_lost else GOOD if is_leading else PATH
            text = figure(int(candidate))
            row.badge(node, text, colour)
        if lit:
            above = (merges["left"] <= lit[0]) & (merges["right"] >= lit[1])
            row.marks(nodes[above], "ring", ACCENT, 21)
        if len(tree.turned):
            row.badge(nodes[-1], figure(int(merges[-1]["index"])), BAD)
            side = 1 if nodes[-1, 0] <= sum(row.x) / 2 else -1
            anchor, shift = (0.5 - side / 2, 0.5), ((13 + 6 * (len(tree.states) > 64)) * side, 0)
            row.text(nodes[-1], "✗ U-turn", BAD, anchor, shift, bold=True, backed=True)
        elif frame.kind == Growth.U_TURN:
            row.text(nodes[-1], "✓", GOOD, shift=(17, 0), bold=True, backed=True)

    def _leaves(self, row: Canvas) -> None:
        """A leaf's area is its weight. One that weighs nothing is hollow."""
        tree, frame = self.tree, self.frame
        size = float(np.clip(0.8 * row.unit[0], 2, 13))
        low, high = tree.planned
        unbuilt = np.setdiff1d(np.arange(low, high + 1), tree.states)
        row.dots(pairs(unbuilt, 0), BORDER, min(size, 5))
        shares = np.exp(tree.log_weights - tree.log_weights.max())
        lost = np.zeros(len(shares), bool)
        if tree.discarded:
            lost = (tree.states >= tree.discarded[0]) & (tree.states <= tree.discarded[1])
        sizes = np.maximum(np.round(size * np.sqrt(shares)), 2) * (shares > 0)
        for each in np.unique(sizes[sizes > 0]):
            for chosen, colour in ((lost, MUTED), (~lost, PATH)):
                row.dots(pairs(tree.states[chosen & (sizes == each)], 0), colour, each)
        if size > 4:
            row.marks(pairs(tree.states[sizes == 0], 0), "ring", MUTED, 0.7 * size)
        row.marks((0, 0), "square", INK, 7)
        steps = frame.so_far(Event.LEAPFROG)
        row.marks(pairs(steps["index"][steps["outcome"]], 0), "triangle", BAD, 14)
        if frame.finished:
            row.marks((tree.candidate, 0), "star", GOOD, 22)
        else:
            row.marks((tree.candidate, 0), "ring", GOOD, 17)

    def _doublings(self, row: Canvas) -> None:
        for number, doubling in enumerate(self.tree.doublings, start=1):
            ends = pairs([doubling["left"] - 0.4, doubling["right"] + 0.4], 0)
            is_newest = number == len(self.tree.doublings)
            colour = INK if is_newest else MUTED
            tail, tip = ends[:: int(doubling["index"])]
            row.arrow(tail, tip, colour, 1.1)
            if (ends[1, 0] - ends[0, 0]) * row.unit[0] > 32 and -2 * row.unit[1] > _NUMBER_HEIGHT:
                row.text(ends.mean(axis=0), str(number), colour, size=0.75, backed=True)

    def _energy(self, canvas: Canvas) -> None:
        recording = self.frame.recording
        level = float(recording.events[0]["weight"])
        energies = np.minimum(recording.path.energy[self.tree.states], level + _SHOWN_RISE)
        every = np.append(energies, level)
        above, scale = self.tree.states[energies == level + _SHOWN_RISE], (every.min(), every.max())
        with canvas.row(
            self.energy_shares, span_of(every, 0.18), "H", scale, len(above) > 0
        ) as row:
            row.off_scale(above)
            row.level(level, INK, 1, DASHED)
            points = pairs(self.tree.states, energies)
            row.line(points, PATH, 1.6 if len(points) <= 128 else 0)
            if len(points) <= 64:
                row.dots(points[energies < level + _SHOWN_RISE], PATH, 4.5)
            row.text((row.x[1], level), self.level_name, anchor=(1, 0.5), size=0.75, backed=True)

    def _chances(self, row: Canvas) -> None:
        states, chances, unit = self.tree.states, self.tree.chances, row.unit[0]
        half = 0.38 if unit > 4 else 0.5
        edges = np.add.outer(states, [-half, -half, half, half])
        outline = pairs(edges, np.outer(chances, [0, 1, 1, 0]))
        row.fill(outline, PATH.faded(0.7))
        leading = self.tree.candidate
        reach = max(half, 1 / unit)
        row.box(
            (leading - reach, leading + reach),
            (0, chances[leading - states[0]]),
            GOOD,
        )
        if unit > 30:
            for state, chance in zip(states, chances, strict=True):
                row.text((state, 0), f"{chance:.0%}", anchor=(0.5, 1), size=0.75, backed=True)
