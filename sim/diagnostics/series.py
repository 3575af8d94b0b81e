"""One quantity along several chains, read in pieces so that a long run is never copied whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from samplers.core.records import Array

_PIECE = 1 << 17  # values read at once


@dataclass(frozen=True)
class Series:
    read: Callable[[int, int], Array]  # the draws from `start` up to `stop`, a row a chain
    chains: int
    length: int

    @classmethod
    def of(cls, draws: Array) -> "Series":
        rows = np.atleast_2d(np.asarray(draws, dtype=float))
        return cls(lambda start, stop: rows[:, start:stop], *rows.shape)

    @property
    def size(self) -> int:
        return self.chains * self.length

    def whole(self) -> Array:
        return self.read(0, self.length)

    def pieces(self, block: int = 1) -> Iterator[Array]:
        """The series in order, in whole blocks. A last, partial block is left out."""
        step, end = block * max(1, _PIECE // (block * self.chains)), self.length // block * block
        for start in range(0, end, step):
            yield self.read(start, min(start + step, end))

    def block_means(self, features: Callable[[Array], list[Array]], blocks: int) -> Array:
        """Each feature's means over about that many blocks a chain: feature × chain × block."""
        block = max(1, self.length // blocks)
        sums = [[_sums(each, block) for each in features(piece)] for piece in self.pieces(block)]
        return np.concatenate(sums, axis=-1) / block


def _sums(values: Array, block: int) -> Array:
    if block > 8:
        return np.einsum("cbi->cb", values.reshape(len(values), -1, block), dtype=float)
    total = values[:, ::block].astype(float)  # NumPy is slow to reduce a short last axis
    for offset in range(1, block):
        total += values[:, offset::block]
    return total
