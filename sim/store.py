"""Rows in chunks that never move, so that other threads can read them while they grow."""

from typing import Any

import numpy as np

from samplers.core.records import Records


class Store:
    def __init__(self, rows: int, *shape: int, dtype: Any = float) -> None:
        """A chunk holds that many `rows`, each of that shape."""
        self._shape, self._dtype = (rows, *shape), dtype
        self._chunks = [np.empty(self._shape, dtype)]

    def room(self, start: int, stop: int) -> Records:
        """The rows from `start` up to `stop`, or to the end of their chunk, for writing."""
        chunk, first = divmod(start, self._shape[0])
        if chunk == len(self._chunks):
            self._chunks.append(np.empty(self._shape, self._dtype))
        return self._chunks[chunk][first : first + stop - start]

    def read(self, start: int, stop: int, column: int | slice | str) -> Records:
        """The rows must have been written."""
        size, key = self._shape[0], column if isinstance(column, str) else (slice(None), column)
        pieces = [
            self._chunks[chunk][key][max(start - chunk * size, 0) : stop - chunk * size]
            for chunk in range(start // size, (stop - 1) // size + 1)
        ]
        return np.concatenate(pieces or [self._chunks[0][key][:0]])
