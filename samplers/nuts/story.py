"""A NUTS transition in words, and on the density."""

import numpy as np

from samplers.canvas import ACCENT, BAD, DASHED, DOTTED, GOOD, MUTED, Canvas
from samplers.core.records import Event, Record
from samplers.dynamics.divergence import divergence_words
from samplers.dynamics.story import ARROW, HamiltonianStory, PathDrawing
from samplers.dynamics.tree import Growth, StopReason, Tree
from samplers.dynamics.tree_detail import TreeDetail
from samplers.formatting import chance, counted, figure, logarithm
from samplers.interface import Model
from samplers.markup import listing, say
from samplers.nuts import Nuts
from samplers.recording import Frame, Recording
from samplers.settings import WARMUPS
from samplers.story import Detail, Narration, Projection, shows_dynamics

_LARGEST_LOG = 600
_SIDES = {1: "left", -1: "right"}  # of the start, after a doubling in that direction
_STOPS = {
    StopReason.U_TURN: "the whole path made a U-turn",
    StopReason.SUBTREE_U_TURN: "the new subtree turned, and was discarded",
    StopReason.DIVERGENCE: "the path diverged",
    StopReason.MAX_DEPTH: "it reached the depth limit",
    StopReason.FAR_ENOUGH: "it reached the depth that warm-up found to be enough",
    StopReason.IRREVERSIBLE: "a step was irreversible, so its subtree was discarded",
}
_SLICE_LINES = dict(
    listing(
        ("start", r"$p \sim \mathrm{Normal}(0, M)$;  level $← H_0 + \mathrm{Exp}(1)$"),
        ("weigh", "      $n ← 1$ if $H ≤$ level, else $0$"),
        ("select", "      halves merge: $n_2 / (n_1 + n_2)$"),
        ("extend", r"   take it with $\min(1, n_\text{new} / n_\text{old})$"),
    )
)
_FITTED_LINES = dict(
    listing(
        ("select", "      halves merge: one candidate stays"),
        ("outer test", "   if it turns, or is deep enough: stop"),
    )
)


class NutsStory(HamiltonianStory):
    pseudocode = listing(
        ("start", r"$p \sim \mathrm{Normal}(0, M)$;  $H_0 ← H(θ, p)$"),
        ("doubling", "for $d = 0, 1, …$: toss for a direction"),
        ("", "   $2^d$ times, from that end"),
        ("kick", r"      $p ← p ± (ε/2)\, ∇\log f(θ)$"),
        ("drift", r"      $θ ← θ ± ε\, M^{-1}p$"),
        ("second kick", r"      $p ← p ± (ε/2)\, ∇\log f(θ)$"),
        ("weigh", r"      $W ← \exp(H_0 - H)$"),
        ("select", "      halves merge: $W_2 / (W_1 + W_2)$"),
        ("inner test", "      if they turn: discard, stop"),
        ("extend", r"   take it with $\min(1, W_\text{new} / W_\text{old})$"),
        ("outer test", "   if the whole path turns: stop"),
        ("finish", "return the candidate"),
    )
    stages = (Growth.DOUBLING,)

    def __init__(self, tuning: Nuts, model: Model) -> None:
        super().__init__(tuning, model)
        if tuning.fits_paths and tuning.metric_in_use in WARMUPS:
            self.pseudocode = _with_lines(_FITTED_LINES)

    def narrate(self, frame: Frame, split: bool) -> Narration:
        event, has_slice = frame.event, self.tuning.has_slice
        if frame.kind == Event.START:
            level = say(
                " Only states with $H ≤ %s$ count: the slice level.", logarithm(event["weight"])
            )
            words = self.start_words(frame)
            return Narration(words + level if has_slice else words, ("start",))
        if frame.kind == Event.LEAPFROG:
            meaning = say(", so it weighs $W = %s$.", figure(float(np.exp(event["weight"]))))
            if has_slice and event["weight"] == 0:
                meaning = ", inside the slice, so it counts."
            elif has_slice:
                meaning = ", outside the slice: it cannot be chosen."
            name = f"Leapfrog to state {figure(int(event['index']))}"
            return self.narrate_step(frame, split, name, meaning)
        if frame.kind == Growth.DOUBLING:
            return self._doubling(frame)
        if frame.kind == Growth.U_TURN:
            return self._u_turn(frame)
        return self._finish(frame) if frame.finished else self._merge(frame)

    def headline(self, frame: Frame) -> str:
        if frame.finished:
            return f"Stopped: {_STOPS[frame.recording.draw.stop]}"
        tree = Tree.of(frame)
        steps = counted(len(tree.states) - 1, "step")
        return f"Depth {len(tree.doublings)}, {steps}; the candidate is {figure(tree.candidate)}"

    def _doubling(self, frame: Frame) -> Narration:
        event = frame.event
        steps = counted(int(event["right"] - event["left"] + 1), "step")
        text = say(
            "Doubling %s: the coin shows $u = %s$, %s a half, so take %s %s in time. Going both "
            "ways at random means that any state could have built this same tree.",
            len(frame.so_far(Growth.DOUBLING)),
            chance(event["uniform"]),
            "under" if event["uniform"] < 0.5 else "over",
            steps,
            "forward" if event["index"] > 0 else "backward",
        )
        return Narration(text, ("doubling",))

    def _merge(self, frame: Frame) -> Narration:
        event, tree = frame.event, Tree.of(frame)
        logs = tree.log_weights[np.arange(event["left"], event["right"] + 1) - tree.states[0]]
        if np.isneginf(logs).all():
            return Narration(
                f"States {_span(event)} merge, but all are outside the slice.", ("select",)
            )
        # Only the ratio matters, so weights that a float cannot hold are scaled together.
        halves = np.exp(logs - logs.max() * (abs(logs.max()) > _LARGEST_LOG))
        old, new = halves.reshape(2, -1).sum(axis=1)[:: int(tree.doublings[-1]["index"])]
        if self.tuning.has_slice:
            old, new = int(old), int(new)
        rival, holder = (event["index"], event["other"])[:: 1 if event["outcome"] else -1]
        contest = f"{figure(int(rival))}, would replace {figure(int(holder))} with probability "
        weights: tuple[float, ...]
        if frame.kind == Growth.SELECT and not np.isnan(event["left_product"]):
            went = int(tree.doublings[len(logs).bit_length() - 2]["index"])
            weights = float(event["left_product"]), float(event["right_product"])
            text = (
                f"States {_span(event)} merge. The start is in the {_SIDES[went]} half of its own "
                f"{len(logs)} states, with {weights[1]:.0%} of their weight, so that side is "
                f"favoured; here it has {weights[0]:.0%}. The newer half's candidate, {contest}"
            )
            is_favoured = went != tree.doublings[-1]["index"]
            line, odds = "select", ("" if is_favoured else "1 - ") + r"\min(1, %s / %s)"
        elif frame.kind == Growth.SELECT:
            text = f"States {_span(event)} merge. The newer half's candidate, {contest}"
            line, odds, weights = "select", "%s / (%s + %s)", (new, old, new)
        else:
            text = f"The subtree joins the path. Its candidate, {contest}"
            line, odds, weights = "extend", r"\min(1, %s / %s)", (new, old)
        text += say(
            f"${odds} = %s$; $u = %s$: state %s %s.",
            *map(figure, weights),
            *map(chance, (event["probability"], event["uniform"])),
            figure(int(event["index"])),
            "takes over" if event["outcome"] else "stays",
        )
        return Narration(text, (line,))

    def _u_turn(self, frame: Frame) -> Narration:
        event, merge = frame.event, Tree.of(frame).merges[-1]
        is_whole = merge["kind"] == Growth.EXTEND
        across = (event["left"], event["right"]) != (merge["left"], merge["right"])
        path = (frame.recording.straight or frame.recording).path
        left, right = int(event["left"]), int(event["right"])
        line, vector = "the summed momentum $ρ", path.momentum[np.arange(left, right + 1)].sum(0)
        if self.tuning.has_slice:
            line, vector = "$θ^+ - θ^-", path.position[right] - path.position[left]
        vectors = map(self.quote_vector, (vector, path.velocity[left], path.velocity[right]))
        product = say(f"{line} = %s$ times each end's velocity, $%s$ and $%s$,", *vectors)
        if len(vector) > 2:  # too many coordinates to check by eye
            product = say(f"{line}$ times each end's velocity")
        test = "U-turn test across the seam," if across else "U-turn test"
        text = f"{test} on states {_span(event)}: "
        products = map(figure, (event["left_product"], event["right_product"]))
        text += say("%s gives $%s$ and $%s$. ", product, *products)
        if not event["outcome"]:
            text += "Both are positive, so the ends are still moving apart."
        elif is_whole:
            text += "An end is heading back, so stop, and keep the candidate."
        else:
            text += "An end is heading back, so stop, and discard this whole doubling."
        return Narration(text, ("outer test" if is_whole else "inner test",))

    def _finish(self, frame: Frame) -> Narration:
        recording, tree = frame.recording, Tree.of(frame)
        place = say("$%s$", self.quote(recording.position))
        why = f"{self.why_diverged(recording)} ".lstrip()
        text = (
            f"After {counted(len(tree.states) - 1, 'step')} {_STOPS[recording.draw.stop]}. {why}"
            f"The draw is state {figure(recording.chosen)}, at {place}, "
            f"which had a {tree.chances[recording.chosen - tree.states[0]]:.1%} chance."
        )
        return Narration(text, ("finish",))

    def why_diverged(self, recording: Recording) -> str:
        return divergence_words(recording, self.model)

    def detail(self, frame: Frame) -> Detail:
        return TreeDetail(frame, "slice level" if self.tuning.has_slice else "H₀")

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        drawing, tree, event = PathDrawing(frame, canvas, projection), Tree.of(frame), frame.event
        at, index = drawing.at, int(event["index"])
        drawing.path(tree.discarded, tree.log_weights == -np.inf)
        if not frame.finished:
            canvas.marks(at(tree.candidate), "ring", GOOD, 17)
        if not shows_dynamics(frame.recording, projection):
            return
        if frame.kind == Growth.DOUBLING:
            end = int(event["left"] - 1 if index > 0 else event["right"] + 1)
            velocity = index * frame.recording.path.velocity[end]
            drawing.arrow(at(end), velocity, "forward" if index > 0 else "backward")
        elif frame.kind in (Growth.SELECT, Growth.EXTEND):
            for state, word, colour, drop in (
                (event["other"], "loses", MUTED, 20),
                (index, "wins", GOOD, -20),
            ):
                canvas.marks(at(state), "ring", colour, 17)
                canvas.text(at(state), word, colour, shift=(0, drop), backed=True)
        elif frame.kind == Growth.U_TURN:
            self._draw_u_turn(drawing, event)
        elif frame.finished and len(tree.turned):
            canvas.line(at([*tree.turned[-1][["left", "right"]]]), BAD.faded(0.7), 1.3, DOTTED)

    def _draw_u_turn(self, drawing: PathDrawing, test: Record) -> None:
        """Each end's velocity beside the vector it is multiplied with."""
        canvas, at, path = drawing.canvas, drawing.at, drawing.frame.recording.path
        left, right = int(test["left"]), int(test["right"])
        span = np.arange(left, right + 1)
        canvas.line(at(span), ACCENT.faded(0.22), drawing.width(9))
        if self.tuning.has_slice:
            name, along = "θ⁺ − θ⁻", at(right) - at(left)
            canvas.line(at([left, right]), ACCENT, 1.2, DOTTED)
        else:
            name, along = "ρ", drawing.projection.along(path.momentum[span].sum(axis=0))
        along = along * ARROW / np.hypot(*(along * canvas.unit))
        for state, product in ((left, test["left_product"]), (right, test["right_product"])):
            point, is_ahead = at(state), product > 0
            canvas.arrow(point, point + along, ACCENT, 1.8, DASHED)
            if state == right:
                canvas.name_arrow(point, point + along, name, ACCENT, side=-1)
            tip = drawing.arrow(point, path.velocity[state])
            text = f"+{figure(product, 2)} ✓" if is_ahead else f"{figure(product, 2)} ✗"
            canvas.name_arrow(point, tip, text, GOOD if is_ahead else BAD, side=1)


def _with_lines(lines: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, lines.get(name, text)) for name, text in NutsStory.pseudocode)


class SliceNutsStory(NutsStory):
    pseudocode = _with_lines(_SLICE_LINES)


def _span(event: Record) -> str:
    return f"{figure(int(event['left']))} to {figure(int(event['right']))}"
