"""The `target` that a student's function is given: it answers calls, counts them and lists them."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.isolation.service import line_in

MOST_CALLS = 1000  # that a recording lists
_LONGEST_NOTE = 80

Answer = tuple[
    float, Array | Sequence[float] | None
]  # log f, and its gradient if that was asked for


class Call(NamedTuple):
    kind: str  # "value", "gradient" or "note"
    line: int
    point: Array | None
    value: float = math.nan
    gradient: Array | None = None
    words: str = ""


class Probe:
    def __init__(self, evaluate: Callable[[Array, bool], Answer], dim: int, file: str) -> None:
        self.dim, self._evaluate, self.file = dim, evaluate, file
        self.calls: list[Call] | None = None  # a list, while a transition is recorded
        self._known: dict[bytes, Answer] = {}
        self._start = b""

    def begin(self, point: Array) -> None:
        """A step starts here. What is known of this point is kept, as our own samplers keep it."""
        self._start = point.tobytes()
        known = self._known.get(self._start)
        self._known = {self._start: known} if known else {}

    @property
    def evaluations(self) -> int:
        """The new points that this step has asked about. A step costs at least one."""
        return max(len(self._known) - (self._start in self._known), 1)

    def __call__(self, point: Any) -> float:
        return self._ask(point, False)[0]

    def gradient(self, point: Any) -> Array:
        return np.array(self._ask(point, True)[1])

    def note(self, words: Any, value: Any = None) -> None:
        """Shown while stepping: a point is marked on the density, and anything else is quoted."""
        if self.calls is None:
            return
        point, number = None, math.nan
        if isinstance(value, np.ndarray | list | tuple) and np.shape(value) == (self.dim,):
            point = np.array(value, float)
        elif isinstance(value, float) and not math.isnan(value):
            number = value
        elif value is not None:
            words = f"{words}: {value}"
        self._list("note", point, number, None, " ".join(str(words).split())[:_LONGEST_NOTE])

    def _ask(self, point: Any, wants_gradient: bool) -> Answer:
        point = np.array(point, float, ndmin=1)
        if point.shape != (self.dim,):
            raise ValueError(
                f"target takes {self.dim} numbers, not an array of shape {point.shape}"
            )
        answer = self._known.get(key := point.tobytes())
        if answer is None or (wants_gradient and answer[1] is None):
            value, gradient = self._evaluate(point, wants_gradient)
            answer = self._known[key] = -math.inf if math.isnan(value) else value, gradient
        if self.calls is not None:
            gradient = np.array(answer[1]) if wants_gradient else None
            self._list("gradient" if wants_gradient else "value", point, answer[0], gradient)
        return answer

    def _list(self, kind: str, *details: Any) -> None:
        if self.calls is not None and len(self.calls) < MOST_CALLS:
            self.calls.append(Call(kind, line_in(self.file, sys._getframe()), *details))
