"""A canvas that lists the marks made on it."""

from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from samplers.canvas import INK, Canvas


class Mark(NamedTuple):
    kind: str  # "line", "arrow", "text" and so on, or a shape such as "star"
    points: np.ndarray
    role: str
    text: str = ""
    row: str = ""


class MarkList(Canvas):
    hair = 1.0

    def __init__(self, x=(-4, 4), y=(-4, 4), made=None, name=""):
        self.x, self.y, self.made, self._name = x, y, [] if made is None else made, name
        self.unit = np.array([600 / (x[1] - x[0]), -400 / (y[1] - y[0])])

    def of(self, kind, role=None):
        return [mark for mark in self.made if mark.kind == kind and role in (None, mark.role)]

    def points(self, kind, role=None):
        return np.concatenate([np.zeros((0, 2)), *(mark.points for mark in self.of(kind, role))])

    @property
    def texts(self):
        return [mark.text for mark in self.made if mark.text]

    def _add(self, kind, points, colour, text=""):
        points = np.asarray(points, float).reshape(-1, 2)
        if len(points):
            self.made.append(Mark(kind, points, colour.role, text, self._name))

    def line(self, points, colour, *_):
        self._add("line", points, colour)

    def segments(self, starts, ends, colour, *_):
        self._add("segments", np.hstack([starts, ends]), colour)

    def fill(self, points, colour):
        self._add("fill", points, colour)

    def dots(self, points, colour, *_):
        self._add("dots", points, colour)

    def marks(self, points, shape, colour, *_):
        self._add(shape, points, colour)

    def arrow(self, start, end, colour, *_):
        self._add("arrow", [start, end], colour)

    def text(self, point, text, colour=INK, *_, **__):
        self._add("text", point, colour, text)

    def badge(self, point, text, colour):
        self._add("badge", point, colour, text)

    def legend(self, entries, right=False):
        for text, colour in entries:
            self._add("legend", (self.x[0], self.y[1]), colour, text)

    @contextmanager
    def row(self, shares, y, name, scale=None, is_cut=False):
        yield MarkList(self.x, y, self.made, name)


def on_density(run, frame, pair=(0, 1)) -> MarkList:
    from app.state.density.projection import Projection

    canvas = MarkList()
    run.story.draw_on_density(frame, canvas, Projection(run.target, pair, sampled=True))
    return canvas


def in_detail(run, frame, lit=None) -> MarkList:
    detail = run.story.detail(frame)
    canvas = MarkList(detail.x, (0, 1))
    detail.paint(canvas, lit)
    return canvas
