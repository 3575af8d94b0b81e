"""The map from a rewritten program's sampled space to the original's, as Stan's runtime has it.

The new program reports the old parameters, and the old program says where it would sample them.
Nothing here knows what the rewrite meant to do.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import SuperLU, splu

from samplers.core.records import Array
from sim.findings.cures.text.code import Unfit
from sim.findings.cures.text.draft import Draft
from sim.models.stan.runtime import Generator, Program, StanError

Places = NDArray[np.intp]
_STEP = 1e-4  # of central differences, whose error is then about 1e-8
_NEWTON_STEPS, _LEAST_SHARE = 40, 2.0**-12  # of a step, before it is given up
_ARRIVED = 1e-5  # of a coordinate's spread
_STALLED = 30  # times as much, where rounding next to a bound allows no more


class Stretch(NamedTuple):
    """The map's Jacobian determinant."""

    log: float
    sign: int


class Carrier(ABC):
    """A map that is known only by its values. Coordinates that are kept stay as they are."""

    def __init__(self, old: tuple[Places, Places], new: tuple[Places, Places]) -> None:
        """For each space: the coordinates that are kept, and those that are moved."""
        (self._kept_old, self.moved_old), (self._kept_new, self.moved_new) = old, new
        self._pattern = np.zeros((len(self.moved_old),) * 2, bool)
        self._colours = np.zeros(len(self.moved_old), int)

    @abstractmethod
    def __call__(self, points: Array) -> Array: ...

    @property
    def effort(self) -> int:
        """The points at which the map is evaluated for one Jacobian."""
        return 2 * (1 + int(self._colours.max(initial=0)))

    def like(self, old_point: Array, point: Array) -> Array:
        """That point of the new space, with what is carried over taken from the old one's."""
        point = point.copy()
        point[self._kept_new] = old_point[self._kept_old]
        return point

    def learn_sparsity(self, points: Array) -> None:
        """Coordinates that move no output in common can be differenced together."""
        count = len(self.moved_new)
        for point in points:
            moved = np.tile(point, (count + 1, 1))
            moved[np.arange(count), self.moved_new] += 10 * _STEP * self._sizes(point)
            carried = self(moved)[:, self.moved_old]
            if np.isfinite(carried).all():
                self._pattern |= (carried[:-1] != carried[-1]).T
        if not self._pattern.any():
            self._pattern[:] = True
        taken: list[NDArray[np.bool]] = []
        for at, rows in enumerate(self._pattern.T):
            free = (colour for colour, used in enumerate(taken) if not (used & rows).any())
            self._colours[at] = colour = next(free, len(taken))
            if colour == len(taken):
                taken.append(np.zeros(count, bool))
            taken[colour] |= rows

    def stretch(self, point: Array, coarseness: float = 1.0) -> Stretch | None:
        """None where it is singular or undefined."""
        if not len(self.moved_new):
            return Stretch(0.0, 1)
        if (factors := self._jacobian(point, coarseness)) is None:
            return None
        pivots = factors.U.diagonal()
        flips = (pivots < 0).sum() + _swaps(factors.perm_r) + _swaps(factors.perm_c)
        return Stretch(float(np.log(np.abs(pivots)).sum()), -1 if flips % 2 else 1)

    def reach(self, old_point: Array, start: Array, spreads: Array) -> Array | None:
        """The new program's point that is carried there, if Newton's method finds one."""
        point, moved = self.like(old_point, start), self.moved_old
        allowed = _ARRIVED * spreads[moved] + 1e-10 * np.abs(old_point[moved])

        def miss(points: Array) -> Array:
            return (old_point[moved] - self(points)[:, moved]) / allowed

        off = miss(point[None])[0]
        for _ in range(_NEWTON_STEPS):
            if (np.abs(off) <= 1).all():
                return point
            if not np.isfinite(off).all() or (factors := self._jacobian(point)) is None:
                return None
            step, share = factors.solve(off * allowed), 1.0
            while True:
                tried = point.copy()
                tried[self.moved_new] += share * step
                if np.linalg.norm(now := miss(tried[None])[0]) < np.linalg.norm(off):
                    break
                if (share := share / 2) < _LEAST_SHARE:
                    return point if (np.abs(off) <= _STALLED).all() else None
            point, off = tried, now
        return None

    def _sizes(self, point: Array) -> Array:
        return np.maximum(1.0, np.abs(point[self.moved_new]) / 100)

    def _jacobian(self, point: Array, coarseness: float = 1.0) -> SuperLU | None:
        count, steps = len(self.moved_new), _STEP * coarseness * self._sizes(point)
        moves = np.zeros((self.effort // 2, len(point)))
        moves[self._colours, self.moved_new] = steps
        ahead, behind = np.split(self(point + np.vstack([moves, -moves]))[:, self.moved_old], 2)
        rows, columns = np.nonzero(self._pattern)
        slopes = (ahead - behind)[self._colours[columns], rows] / (2 * steps[columns])
        if np.isfinite(slopes).all():
            with suppress(RuntimeError):  # it is singular
                return splu(sparse.csc_array((slopes, (rows, columns)), shape=(count, count)))
        return None


class StanCarrier(Carrier):
    """Parameters that both programs declare alike are carried over as they are. The check compares
    what the two report, so that is not taken on trust."""

    def __init__(self, old: Draft, new: Draft) -> None:
        self._old = old.program
        self._new = new.loaded(new.before("model", "generated quantities"))
        places = {name: at for at, name in enumerate(self._new.names)}
        wanted = self._old.names[: self._old.declared]
        if len(self._old.free_names) != len(self._new.free_names) or set(wanted) - set(places):
            raise Unfit
        self._columns = [places[name] for name in wanted]
        alike = [
            name
            for name, each in old.parameters.items()
            if name in new.parameters
            and old.written(each.type) == new.written(new.parameters[name].type)
        ]
        super().__init__(_parted(self._old, alike), _parted(self._new, alike))
        if len(self.moved_old) != len(self.moved_new):
            raise Unfit

    def __call__(self, points: Array) -> Array:
        """A row is NaN if the old program's declarations refuse it."""
        values = self._new.constrain(np.ascontiguousarray(points), Generator(0))[0]
        carried = np.full(points.shape, np.nan)
        for row, each in enumerate(values[:, self._columns]):
            with suppress(StanError):
                carried[row] = self._old.unconstrain(each)
        carried[:, self._kept_old] = points[:, self._kept_new]
        return carried


def _parted(program: Program, names: list[str]) -> tuple[Places, Places]:
    """The coordinates of those parameters, in that order, and of the rest."""
    variables = np.array([name.partition(".")[0] for name in program.free_names])
    chosen = [at for name in names for at in np.flatnonzero(variables == name)]
    return np.array(chosen, np.intp), np.flatnonzero(~np.isin(variables, names))


def _swaps(order: NDArray[np.int32]) -> int:
    count = len(order)
    cycles = sparse.coo_array((np.ones(count), (np.arange(count), order)), shape=(count, count))
    return count - int(connected_components(cycles, directed=False)[0])
