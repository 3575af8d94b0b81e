"""A student's step, call by call, beside its own source."""

import re
from typing import Any

import numpy as np

from samplers.canvas import (
    ACCENT,
    BAD,
    DASHED,
    FORCE,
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
from samplers.formatting import counted, figure, logarithm
from samplers.function.events import Own
from samplers.function.probe import MOST_CALLS
from samplers.interface import Model
from samplers.markup import say
from samplers.recording import Frame
from samplers.story import Detail, Narration, Projection, Span, Story

_WIDEST_LINE, _GRADIENT_PIXELS, _LETTER_PIXELS, _LOWEST = 64, 48, 8, 30.0
_ENTRY = r"def (step|sample)\b"
_HIDDEN_STATE = (
    " This replay did not reach the chain's own draw, so the function has hidden state: it keeps "
    "something between steps, or takes random numbers from elsewhere than rng."
)


class FunctionStory(Story):
    legend = (("■ start", INK), ("● evaluated", PATH), ("◆ noted", ACCENT))
    stages, is_source = (Event.FINISH,), True

    def __init__(self, tuning: Any, model: Model) -> None:
        super().__init__(tuning, model)
        lines = list(enumerate(tuning.code.text.expandtabs(4).split("\n"), start=1))
        heads = [(number, text) for number, text in lines if re.match(r"\s*def ", text)]
        first = heads[0][0] if heads else 1
        self._head = next((number for number, text in heads if re.search(_ENTRY, text)), first)
        self.pseudocode = tuple(
            (str(number), f"{number:>2}  {_cut(text, _WIDEST_LINE)}")
            for number, text in lines[first - 1 :]
            if text.strip()
        )

    def narrate(self, frame: Frame, split: bool) -> Narration:
        path, row, line = frame.recording.path, frame.number, int(frame.event["left"])
        place, value = self.quote(path.position[row]), logarithm(float(path.log_density[row]))
        if frame.kind == Event.START:
            text = say(r"step is called at $%s$, where $\log f = %s$.", place, value)
        elif frame.kind == Event.PROPOSE:
            rise = figure(float(path.log_density[row] - path.log_density[0]))
            text = say(r"Line %s asks for $\log f$ at $%s$. It is $%s$", line, place, value)
            change = say(", a change of $%s$ from the start.", rise)
            text += ", at the start itself." if _is_start(frame) else change
        elif frame.kind == Own.GRADIENT:
            gradient = self.quote_vector(path.gradient[row])
            text = say("Line %s asks for the gradient at $%s$. It is $%s$.", line, place, gradient)
        elif frame.kind == Own.NOTE:
            noted = float(path.log_density[row])
            text = f"Line {line} notes “{path.words[row]}”"
            text += say(" at $%s$", place) * bool(np.isfinite(path.position[row]).all())
            text += "." if np.isnan(noted) else say(": $%s$.", figure(noted))
        else:
            ending = "stays, and that point counts again" if _is_start(frame) else "moves"
            text = say(f"step returns $%s$, so the chain {ending}.", place)
            text += f" Only its first {MOST_CALLS:,} calls were shown." if row > MOST_CALLS else ""
        return Narration(
            text if path.is_faithful else text + _HIDDEN_STATE, (str(line or self._head),)
        )

    def headline(self, frame: Frame) -> str:
        if not frame.recording.path.is_faithful:
            return "⚠ Hidden state: this replay is not the chain's own step"
        if frame.finished:
            cost = counted(frame.recording.draw.evaluations, "evaluation")
            return f"{'Moved' if frame.recording.draw.moved else 'Stayed'}, for {cost}"
        return f"{self.tuning.code.name}: call {frame.number} of {len(frame.recording.events) - 2}"

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        recording, path = frame.recording, frame.recording.path
        asked = frame.so_far(Event.PROPOSE, Own.GRADIENT)["index"]
        asked = asked[(path.position[asked] != path.position[0]).any(axis=1)]
        points = projection.states(recording, np.r_[0, asked])
        canvas.segments(points[:-1], points[1:], PATH.faded(0.6), 1.6)
        canvas.dots(points[1:], PATH, 8 if len(asked) < 40 else 4)
        canvas.marks(points[0], "square", INK, 10)
        noted = frame.so_far(Own.NOTE)["index"]
        noted = noted[np.isfinite(path.position[noted]).all(axis=1)]
        canvas.marks(projection.states(recording, noted), "diamond", ACCENT, 13)
        for row in noted[-1:]:
            place = projection.states(recording, row)
            canvas.text(place, path.words[row], ACCENT, shift=(0, -20), bold=True, backed=True)
        if frame.kind in (Event.PROPOSE, Own.GRADIENT):
            here = projection.states(recording, frame.number)
            canvas.marks(here, "ring", PATH, 20)
            slope = projection.along(path.gradient[frame.number])
            if projection.shows_dynamics and (reach := np.hypot(*(slope * canvas.unit))) > 0:
                tip = here + slope * _GRADIENT_PIXELS / reach
                canvas.arrow(here, tip, FORCE, 1.8, DASHED)
                canvas.name_arrow(here, tip, "gradient", FORCE)

    def detail(self, frame: Frame) -> Detail:
        return CallsDetail(frame)


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def _is_start(frame: Frame) -> bool:
    positions = frame.recording.path.position
    return bool((positions[frame.number] == positions[0]).all())


class CallsDetail(Detail):
    """The density at each point that the step asked about, in order."""

    x_name, counts_states = "call, in order", True

    def __init__(self, frame: Frame) -> None:
        self.frame, last = frame, len(frame.recording.events) - 1
        self.x = (-0.6 - 0.02 * last, last + 0.6 + 0.02 * last)

    def span_at(self, point: Range, unit: Array) -> Span | None:
        asked = self.frame.so_far(Event.PROPOSE, Own.GRADIENT)["index"]
        return (round(point[0]),) * 2 if round(point[0]) in asked else None

    def describe(self, span: Span) -> str:
        return f"Call {span[0]}: log f = {figure(self.frame.recording.path.log_density[span[0]])}"

    def paint(self, canvas: Canvas, lit: Span | None) -> None:
        frame, recording, path = self.frame, self.frame.recording, self.frame.recording.path
        values = np.r_[path.log_density[:-1], recording.draw.log_density]
        heights = np.fmax(values, values[0] - _LOWEST)
        every = heights[np.r_[0, recording.of_kind(Event.PROPOSE, Own.GRADIENT)["index"], -1]]
        low, high = span_of(every, 0.2)
        asked, is_roomy = frame.so_far(Event.PROPOSE, Own.GRADIENT)["index"], canvas.unit[0] > 50
        canvas.box((frame.number - 0.5, frame.number + 0.5), canvas.y, ACCENT.faded(0.1))
        with canvas.row((0, 1), (low, high), "log f", (low, high)) as row:
            row.level(heights[0], INK, 1, DASHED)
            row.segments(pairs(asked, heights[0]), pairs(asked, heights[asked]), PATH, 1.4)
            row.dots(pairs(asked, heights[asked]), PATH, 10 if is_roomy else 4)
            is_zero = np.isinf(values[asked])
            row.marks(pairs(asked, heights[asked])[is_zero], "cross", BAD, 12)
            row.marks((0, heights[0]), "square", INK, 11)
            for call in [0, *asked] if is_roomy else ():
                row.text((call, heights[call]), figure(values[call]), shift=(0, -16), backed=True)
            noted = recording.of_kind(Own.NOTE)["index"]
            for call in frame.so_far(Own.NOTE)["index"]:
                row.marks((call, low + 0.06 * (high - low)), "diamond", ACCENT, 10)
                if is_roomy:
                    room = np.abs(noted[noted != call] - call).min(initial=2) * canvas.unit[0]
                    words = _cut(path.words[call], int(room / _LETTER_PIXELS))
                    row.text((call, low + 0.06 * (high - low)), words, MUTED, shift=(0, -16))
            if frame.finished:
                row.marks((frame.number, heights[-1]), "star", GOOD, 22)
