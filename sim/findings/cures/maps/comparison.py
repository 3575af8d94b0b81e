"""Whether a mapped model has the posterior of the one that it came from. The check is Stan's: it
takes the map from what the two report, and its Jacobian from differences."""

from functools import partial

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.carrier import Carrier
from sim.findings.cures.check import Comparison, Differs
from sim.targets.target import Target

_ALIKE = 1e-9  # a coordinate that comes back within this has only been rounded
_ARRIVED = 1e-4  # of a coordinate's spread
_LOOKED_AT = 8  # points, to tell which coordinates move


@np.errstate(all="ignore")
def difference(old: Target, new: Target, old_points: Array, points: Array) -> str:
    """Empty if there is none. Each model comes with draws from its own sampled space."""
    if (old.dim, old.parameters) != (new.dim, new.parameters):
        return "it does not have the same parameters"
    try:
        _Comparison(old, new, points).compare(old_points, points)
    except Differs as how:
        return str(how)
    return ""


def _carried(old: Target, new: Target, points: Array) -> Array:
    return np.array(old.sampled(new.reported(points)[:, : old.declared]))


class _Carrier(Carrier):
    def __init__(self, old: Target, new: Target, points: Array) -> None:
        self._carried, self._back = partial(_carried, old, new), partial(_carried, new, old)
        some = points[:: max(len(points) // _LOOKED_AT, 1)]
        is_kept = np.isclose(self._carried(some), some, _ALIKE, _ALIKE).all(axis=0)
        parted = np.flatnonzero(is_kept), np.flatnonzero(~is_kept)
        super().__init__(parted, parted)

    def __call__(self, points: Array) -> Array:
        carried = self._carried(points)
        carried[:, self._kept_old] = points[:, self._kept_new]
        return carried

    def reach(self, old_point: Array, start: Array, spreads: Array) -> Array | None:
        """The new model says where it would sample those values, and is then put to the test."""
        point = self._back(old_point[None])
        misses = np.abs(self(point)[0] - old_point)
        return (
            point[0] if (misses <= _ARRIVED * spreads + _ALIKE * np.abs(old_point)).all() else None
        )


class _Comparison(Comparison):
    def __init__(self, old: Target, new: Target, points: Array) -> None:
        self._old, self._new = old, new
        super().__init__(partial(_at, old), partial(_at, new), _Carrier(old, new, points))

    def _reports(self, points: Array) -> None:
        olds, news = self._old.reported(self.carry(points)), self._new.reported(points)
        if not np.allclose(news, olds, 1e-6, 1e-8, equal_nan=True):
            raise Differs("it reports other values")


def _at(target: Target, point: Array) -> float:
    return float(target.log_values(point)) if np.isfinite(point).all() else -np.inf
