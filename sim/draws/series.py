"""One quantity along several chains, read in pieces so that a long run is never copied whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from samplers.core.records import Array, Records

_PIECE = 1 << 17  # values read at once


@dataclass(frozen=True)
class Series:
    read: Callable[[int, int], Array]  # the draws from `start` up to `stop`, a row a chain
    chains: int
    length: int
    walkers: int = 1  # so many draws in a row are one sweep, and `length` holds whole sweeps

    @classmethod
    def of(cls, draws: Array, walkers: int = 1) -> "Series":
        rows = np.atleast_2d(np.asarray(draws, dtype=float))
        return cls(lambda start, stop: rows[:, start:stop], len(rows), rows.shape[1], walkers)

    @property
    def size(self) -> int:
        return self.chains * self.length

    @property
    def sweeps(self) -> int:
        return self.length // self.walkers

    def sweep_means(self) -> "Series":
        """The mean over the walkers, with one value a sweep."""
        if (walkers := self.walkers) == 1:
            return self

        def read(start: int, stop: int) -> Array:
            values = self.read(start * walkers, stop * walkers)
            return values.reshape(self.chains, -1, walkers).mean(axis=-1)

        return Series(read, self.chains, self.sweeps)

    def block_for(self, blocks: int) -> int:
        """The draws in each of about that many blocks. No block splits a sweep."""
        return max(1, self.sweeps // blocks) * self.walkers

    def whole(self) -> Array:
        return self.read(0, self.length)

    def pieces(self, block: int = 1) -> Iterator[Array]:
        """The series in order, in whole blocks. A last, partial block is left out."""
        step, end = block * max(1, _PIECE // (block * self.chains)), self.length // block * block
        for start in range(0, end, step):
            yield self.read(start, min(start + step, end))

    def block_means(self, features: Callable[[Array], list[Array]], blocks: int) -> Array:
        """Each feature's means over about that many blocks a chain: feature × chain × block."""
        block = self.block_for(blocks)
        means: Array = np.empty(0)
        done = 0
        for piece in self.pieces(block):
            found, count = features(piece), piece.shape[1] // block
            if not done:
                means = np.empty((len(found), self.chains, self.length // block))
            for feature, values in enumerate(found):
                np.divide(_sums(values, block), block, out=means[feature, :, done : done + count])
            done += count
        return means


def _sums(values: Records, block: int) -> Records:
    if block > 8:
        return np.einsum("cbi->cb", values.reshape(len(values), -1, block), dtype=float)
    # NumPy is slow to reduce a short last axis, and to add flags to floats.
    values = values.view(np.uint8) if values.dtype == bool else values
    return reduce(np.add, (values[:, offset::block] for offset in range(block)))
