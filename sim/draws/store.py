"""Rows in chunks that never move, so that other threads can read them while they grow."""

import math
import mmap
import os
import shutil
import tempfile

import numpy as np
from numpy.typing import DTypeLike

from samplers.core.records import Records
from samplers.errors import SamplingError

_SPARE_BYTES = 2 << 30  # of the disk, for chunks that other chains have begun and not yet filled


class Store:
    def __init__(
        self, rows: int, *shape: int, dtype: DTypeLike = float, on_disk: bool = False
    ) -> None:
        """A chunk holds that many `rows`, each of that shape."""
        self._shape, self._dtype = (rows, *shape), dtype
        self._more = _on_disk if on_disk else _mapped
        self._chunks = [(_on_disk if on_disk else np.empty)(self._shape, dtype)]

    def room(self, start: int, stop: int) -> Records:
        """The rows from `start` up to `stop`, or to the end of their chunk, for writing."""
        chunk, first = divmod(start, self._shape[0])
        if chunk == len(self._chunks):
            self._chunks.append(self._more(self._shape, self._dtype))
        return self._chunks[chunk][first : first + stop - start]

    def read(self, start: int, stop: int, column: int | slice | str) -> Records:
        """The rows must have been written."""
        size, key = self._shape[0], column if isinstance(column, str) else (slice(None), column)
        pieces = [
            self._chunks[chunk][key][max(start - chunk * size, 0) : stop - chunk * size]
            for chunk in range(start // size, (stop - 1) // size + 1)
        ]
        return np.concatenate(pieces or [self._chunks[0][key][:0]])


def _mapped(shape: tuple[int, ...], dtype: DTypeLike) -> Records:
    """Pages straight from the system, which has them back as soon as the run is dropped. The C
    allocator would keep them, wedged between small blocks that live on."""
    count, access = math.prod(shape), mmap.ACCESS_WRITE if os.name == "nt" else mmap.ACCESS_COPY
    pages = mmap.mmap(-1, max(count * np.dtype(dtype).itemsize, 1), access=access)
    return np.frombuffer(pages, dtype, count).reshape(shape)


def _on_disk(shape: tuple[int, ...], dtype: DTypeLike) -> Records:
    """In a file with no name, which goes when the run does. Writing to a full disk would crash."""
    if shutil.disk_usage(folder := tempfile.gettempdir()).free < _SPARE_BYTES:
        raise SamplingError(f"the draws are too many for memory, and {folder} has under 2 GB free")
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, dtype, "w+", shape=shape))
