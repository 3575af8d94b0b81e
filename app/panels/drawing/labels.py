"""Where a label goes, so that it hides no other, and no part of a path."""

import numpy as np
from PySide6.QtCore import QRectF

from samplers.core.records import Array

_CELL = 5  # pixels a side, of the grid on which strokes are noted
_HIDING = 14  # the pixels that a label would sooner move than hide one such cell
_RECALLED = 24  # labels; past that many the picture is a crowd, and time matters more


def clear_place(wanted: QRectF, frame: QRectF, taken: list[QRectF]) -> QRectF:
    """The nearest place within `frame` that is off the others: as wanted, or just beside one."""
    width, height, taken = wanted.width(), wanted.height(), taken[-_RECALLED:]

    def held(x: float, y: float) -> QRectF:
        x = max(min(x, frame.right() - width), frame.left())
        return QRectF(x, max(min(y, frame.bottom() - height), frame.top()), width, height)

    def is_clear(place: QRectF) -> bool:
        return not any(place.intersects(other) for other in taken)

    first = held(wanted.x(), wanted.y())
    if is_clear(first):
        return first
    x, y = first.x(), first.y()
    places = [
        held(*corner)
        for other in taken
        for corner in (
            (x, other.top() - height - 1),
            (x, other.bottom() + 1),
            (other.left() - width - 1, y),
            (other.right() + 1, y),
        )
    ]
    places.sort(key=lambda place: abs(place.x() - x) + abs(place.y() - y))
    return next(filter(is_clear, places), first)


class Strokes:
    """Which cells of a frame have been drawn on."""

    def __init__(self, frame: QRectF) -> None:
        self._frame, self._corner = frame, np.array([frame.left(), frame.top()])
        self._ends: list[Array] = []

    def add(self, starts: Array, ends: Array) -> None:
        self._ends.append(np.stack([starts, ends]))

    def place(self, wanted: QRectF, taken: list[QRectF]) -> QRectF:
        """The place in the frame that is nearest to the one wanted, and hides the least."""
        cells = self._cells(taken)
        across, down = (int(side // _CELL) + 2 for side in (wanted.width(), wanted.height()))
        sums = np.pad(cells, (1, 0)).cumsum(axis=0).cumsum(axis=1)
        hidden = sums[across:] - sums[:-across]
        hidden = hidden[:, down:] - hidden[:, :-down]
        if not hidden.size:
            return clear_place(wanted, self._frame, taken)
        x, y = (
            at + _CELL * (np.arange(n) + 0.5)
            for at, n in zip(self._corner, hidden.shape, strict=True)
        )
        cost = np.hypot((x - wanted.x())[:, None], y - wanted.y()) + _HIDING * hidden
        column, row = np.unravel_index(cost.argmin(), cost.shape)
        return QRectF(x[column], y[row], wanted.width(), wanted.height())

    def _cells(self, taken: list[QRectF]) -> Array:
        size = np.array([self._frame.width(), self._frame.height()])
        cells = np.zeros((size // _CELL).astype(int))
        starts, ends = np.concatenate([np.zeros((2, 0, 2)), *self._ends], axis=1) - self._corner
        counts = np.nan_to_num(np.abs(ends - starts).max(axis=1), posinf=0) // _CELL
        counts = np.minimum(counts, sum(cells.shape)).astype(int) + 1
        along = (
            np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        ) / counts.repeat(counts)
        points = starts.repeat(counts, 0) + along[:, None] * (ends - starts).repeat(counts, 0)
        points = points[((points >= 0) & (points < _CELL * np.array(cells.shape))).all(axis=1)]
        cells[tuple((points // _CELL).astype(int).T)] = 1
        for plate in taken:  # to hide another label is far worse
            edges = (
                np.array([[plate.left(), plate.top()], [plate.right(), plate.bottom()]])
                - self._corner
            )
            (left, top), (right, bottom) = np.maximum(edges // _CELL + [[0], [1]], 0).astype(int)
            cells[left:right, top:bottom] = _HIDING
        return cells
