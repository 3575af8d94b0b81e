"""Draws together with the target behind them, if it is known. Their names are matched here."""

import copy
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from samplers.core.records import Array, Metric, Records
from samplers.errors import InputError
from samplers.formatting import listed
from sim.coordinates import Axes
from sim.draws import Draws
from sim.targets.truth import Modes, Truth

if TYPE_CHECKING:
    from sim.targets.target import Target  # it loads Numba

Place = tuple[int, int]  # a chain and an iteration
_BLOCK = 256  # draws that are taken to the sampled space at once
_COMPARED, _FEWEST_COMPARED = 40, 10  # draws, whose log densities are set beside the target's
FILE_ROUNDING = 1e-5  # of a value: Stan may write only six figures
_MOST_MISMATCH = 0.05  # of the log density's own spread; chosen to lie well above that rounding


class Mismatch(InputError):
    """The draws lack some of the target's parameters."""


class Dynamics(NamedTuple):
    """A chain's leapfrog after warm-up."""

    step_size: float
    metric: Metric


class Posterior:
    """Draws that were sampled here bring their own target. Making one evaluates nothing."""

    def __init__(self, draws: Draws, target: "Target | None" = None) -> None:
        self.draws, self.target = draws, target or draws.target
        # Whether they were sampled here from this target, so that a transition can be replayed.
        self.can_replay = self.target is not None and self.target is draws.target
        wanted = self.target.parameters if self.target else ()
        # Where the draws hold each of the target's parameters, derived ones included.
        self.columns: tuple[int | None, ...] = _columns(draws.names, wanted)
        # The columns that are neither transformed nor generated, in the target's order; if known.
        self.parameters = None if draws.declared is None else tuple(range(draws.declared))
        if self.target and not self.can_replay:
            declared = self.columns[: self.target.declared]
            if lacking := [wanted[at] for at, column in enumerate(declared) if column is None]:
                raise Mismatch(
                    f"the fit does not match that {'model' if self.target.source else 'target'}: "
                    f"it has no {listed(lacking)}. Its parameters are {listed(draws.names)}"
                )
            self.parameters = tuple(column for column in declared if column is not None)

    @property
    def stopped(self) -> str:
        """Why sampling stopped early, if it did."""
        return self.draws.stopped

    @cached_property
    def truth(self) -> Truth:
        """In the order of the draws' columns. Working it out can take a second."""
        if self.target is None or self.can_replay:
            return self.draws.truth
        truth, count = self.target.truth, len(self.draws.names)
        marginals = {column: truth.of(at) for at, column in enumerate(self.columns)}
        modes, order = None, list(self.parameters or ())
        if (own := truth.modes) is not None:
            centres = np.full((len(own.centres), count), np.nan)
            centres[:, order] = own.centres
            modes = Modes(own.weights, centres, lambda rows: own.membership(rows[..., order]))
        return Truth(tuple(map(marginals.get, range(count))), truth.method, modes)

    def spaced(self, count: int, stop: int | None = None) -> list[Place]:
        """About that many kept draws, evenly spread."""
        draws = self.draws
        start, stop = draws.clipped(draws.warmup, draws.length if stop is None else stop)
        each = min(math.ceil(count / draws.chains), stop - start)
        iterations = np.linspace(start, stop - 1, each).astype(int).tolist()
        return [(chain, at) for chain in range(draws.chains) for at in iterations]

    def divergent(self, stop: int) -> list[Place]:
        """The kept divergences before that iteration."""
        each = ((c, at) for c in range(self.draws.chains) for at in self.draws.divergences(c))
        return [(chain, at) for chain, at in each if self.draws.warmup <= at < stop]

    def points(self, places: Sequence[Place]) -> Array:
        """Those draws in the target's sampled space. A row is NaN where a file's rounding has put
        a draw outside the constraints."""
        assert self.target is not None
        rows = [self.sampled(chain, at, at + 1) for chain, at in places]
        return np.reshape(rows, (len(places), self.target.dim))

    def sampled(self, chain: int, start: int, stop: int) -> Array:
        """The same for a stretch of one chain."""
        if self.can_replay:
            return self.draws.space(True).read(chain, start, stop, slice(None))
        target = self.target
        assert target is not None
        values = self.draws.read(chain, start, stop, slice(None))[:, list(self.parameters or ())]
        with np.errstate(all="ignore"):
            points = np.array(target.sampled(values))
            if (lost := ~np.isfinite(points).all(axis=1)).any():
                points[lost] = target.sampled(_summing_to_one(values[lost], target))
        return points

    def metric(self, chain: int) -> Metric | None:
        """As warm-up left it, if it is known and its coordinates are the target's."""
        draws, target = self.draws, self.target
        if self.can_replay:
            return draws.metric(chain)
        inverse = draws.inverse_metric(chain)
        if inverse is None or target is None or inverse.shape[-1] != target.dim:
            return None
        inverse = np.array(inverse, float, order="C", ndmin=2)
        with suppress(np.linalg.LinAlgError):
            factor = np.sqrt(inverse) if len(inverse) == 1 else np.linalg.cholesky(inverse)
            # A file's metric is in the order of its columns.
            if list(self.parameters or ()) == sorted(self.parameters or ()):
                return Metric(inverse, factor.astype(float))
        return None

    def dynamics(self, chain: int) -> Dynamics | None:
        """If the sampler had them, and they are known."""
        step, metric = self.draws.step_size(chain), self.metric(chain)
        return Dynamics(step, metric) if step and metric else None

    @cached_property
    def disagrees(self) -> bool:
        """Whether the draws' own log densities differ from the target's by more than a constant.
        Where they cannot be compared, they do not disagree."""
        draws, target, places = self.draws, self.target, self.spaced(_COMPARED)
        if target is None or self.can_replay or "log_density" not in draws.statistics:
            return False
        points = self.points(places)
        held = np.array([draws.read_statistic(c, at, at + 1, "log_density")[0] for c, at in places])
        with np.errstate(all="ignore"):
            gaps = held - target.log_values(points)
        usable = np.isfinite(gaps)
        if usable.sum() < _FEWEST_COMPARED or not _is_reversible(target, points[usable][:1]):
            return False
        gaps, held = gaps[usable], held[usable]
        rounding = FILE_ROUNDING * np.abs(held).max()
        return bool(spread(gaps) > _MOST_MISMATCH * spread(held) + rounding)

    def as_target(self) -> Draws:
        """The draws so far under the target's own names, with `space(True)` for its sampled space.
        What they lack is NaN."""
        return self.draws if self.target is None or self.can_replay else _Matched(self, self.target)


def spread(values: Array, axis: int = 0) -> Array:
    """An sd that far draws do not sway."""
    low, high = np.quantile(values, [0.16, 0.84], axis=axis)
    return (high - low) / 2


def _columns(names: Sequence[str], wanted: Sequence[str]) -> tuple[int | None, ...]:
    places = {name: at for at, name in enumerate(names)}
    if all(name in places for name in wanted):
        return tuple(places[name] for name in wanted)
    places = {_plain(name): at for at, name in enumerate(names)} | places
    return tuple(places.get(name, places.get(_plain(name))) for name in wanted)


def _plain(name: str) -> str:
    """A Stan program calls `x3` `x[3]`."""
    return re.sub(r"\[(\d+)\]$", r"\1", name)


def _summing_to_one(rows: Array, target: "Target") -> Array:
    """A file's few digits leave a simplex's sum a little off 1."""
    spans = target.coordinates or ()
    for span in {each for each in spans if len(each)}:
        members = [at for at, each in enumerate(spans) if each == span]
        if len(members) == len(span) + 1:
            sums = rows[:, members].sum(axis=1, keepdims=True)
            rows[:, members] /= np.where(np.abs(sums - 1) < 10 * FILE_ROUNDING, sums, 1.0)
    return rows


def _is_reversible(target: "Target", points: Array) -> bool:
    """A unit vector's sampled length is in the density, but is not reported."""
    moved = 1.01 * points
    back = target.sampled(target.reported(moved)[:, : target.declared])
    return bool(np.allclose(back, moved, rtol=1e-4, atol=1e-8))


class _Matched(Draws):
    def __init__(self, posterior: Posterior, target: "Target") -> None:
        self._posterior, self._target, self._draws = posterior, target, posterior.draws
        draws, self.names, self.declared = posterior.draws, target.parameters, target.declared
        self.chains, self.warmup, self.statistics = draws.chains, draws.warmup, draws.statistics
        self.origin, self._length, self._is_sampled = draws.origin, draws.length, False
        self._columns = np.array([-1 if at is None else at for at in posterior.columns])
        self._blocks: dict[Place, Array] = {}

    @property
    def length(self) -> int:
        return self._length

    @property
    def axes(self) -> Axes:
        return self._draws.axes

    def space(self, sampled: bool) -> Draws:
        if not (sampled and self._target.transform):
            return self
        twin = copy.copy(self)
        twin.names, twin.declared = self._target.sampled_parameters, self._target.dim
        twin._is_sampled = True
        return twin

    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        if self._is_sampled:
            first = start // _BLOCK
            blocks = [self._block(chain, at) for at in range(first, math.ceil(stop / _BLOCK))]
            rows = np.vstack([np.zeros((0, len(self.names))), *blocks])
            return rows[start - first * _BLOCK : stop - first * _BLOCK, parameters]
        columns = self._columns[parameters]
        if isinstance(parameters, slice):
            values = self._draws.read(chain, start, stop, slice(None))[:, columns]
        else:
            values = self._draws.read(chain, start, stop, int(columns))
        return np.where(columns < 0, np.nan, values)

    def read_statistic(self, chain: int, start: int, stop: int, name: str) -> Records:
        return self._draws.read_statistic(chain, start, stop, name)

    def divergences(self, chain: int) -> Sequence[int]:
        return self._draws.divergences(chain)

    def _block(self, chain: int, at: int) -> Array:
        if (chain, at) not in self._blocks:
            span = at * _BLOCK, min((at + 1) * _BLOCK, self.length)
            self._blocks[chain, at] = self._posterior.sampled(chain, *span)
        return self._blocks[chain, at]
