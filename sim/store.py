"""One chain's draws, in chunks that never move, so that other threads can read while it grows."""

import numpy as np

from samplers.core.records import DRAW, Array, Records

_CHUNK_BYTES = 1 << 20


class Store:
    def __init__(self, dim: int) -> None:
        self.length = 0  # raised only after the rows below it are written
        self._dim = dim
        self._rows = max(16, _CHUNK_BYTES // (8 * dim + DRAW.itemsize))
        self._positions: list[Array] = []
        self._draws: list[Records] = []
        self._add_chunk()

    def room(self, until: int) -> tuple[Array, Records]:
        """The empty rows from `length` up to `until`, or to the end of their chunk."""
        chunk, first = divmod(self.length, self._rows)
        if chunk == len(self._draws):
            self._add_chunk()
        rows = slice(first, first + until - self.length)
        return self._positions[chunk][rows], self._draws[chunk][rows]

    def positions(self, start: int, stop: int, column: int | slice = slice(None)) -> Array:
        pieces = self._pieces(start, stop)
        return np.concatenate([self._positions[chunk][rows, column] for chunk, rows in pieces])

    def statistic(self, name: str, start: int, stop: int) -> Records:
        pieces = self._pieces(start, stop)
        return np.concatenate([self._draws[chunk][name][rows] for chunk, rows in pieces])

    def _add_chunk(self) -> None:
        self._positions.append(np.empty((self._rows, self._dim)))
        self._draws.append(np.empty(self._rows, DRAW))

    def _pieces(self, start: int, stop: int) -> list[tuple[int, slice]]:
        stop, size = min(stop, self.length), self._rows
        if start >= stop:
            return [(0, slice(0, 0))]
        return [
            (chunk, slice(max(start - chunk * size, 0), stop - chunk * size))
            for chunk in range(start // size, (stop - 1) // size + 1)
        ]
