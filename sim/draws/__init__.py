"""Draws from anywhere, as the diagnostics, the plots and the exports read them."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from samplers import typed
from samplers.core.records import Array, Metric, Records
from samplers.core.weights import by_weight
from samplers.core.weights import relative as relative
from samplers.core.weights import systematic as systematic
from samplers.errors import InputError
from samplers.formatting import listed
from samplers.recording import Recording
from sim.coordinates import Axes, Naming
from sim.draws.arviz import Groups, groups_of, shaped
from sim.draws.series import Series
from sim.targets.truth import UNKNOWN, Truth
from sim.viewable import Viewable

if TYPE_CHECKING:
    from arviz import InferenceData
    from xarray import DataTree

    from sim.targets.target import Target  # it loads Numba

_READ_AT_ONCE = 1 << 19  # values
_RESAMPLED = (
    "ArviZ ignores weights, so these draws are resampled by theirs. They are no chains: take the "
    "ESS and errors from leapscope.metrics, and ignore ArviZ's R-hat."
)


@dataclass(frozen=True)
class Origin:
    """What is known of how some draws were made."""

    settings: Mapping[str, Any] = field(default_factory=dict)  # by their columns in the metrics
    tuning: str = ""  # in a few words
    broken: Mapping[str, str] = field(default_factory=dict)  # what each switch that is on does
    uses_gradient: bool = False
    alerts: Mapping[str, tuple[str, str, str]] = field(default_factory=dict)  # as a `Sampler`'s


class Draws(Viewable, ABC):
    """Chains of equal length. Iterations count from 0 and include any warm-up that is held.

    `statistics` names what is known of each draw besides its values; `docs/architecture.md` says
    what each name means. Readers ask for those, and never which sampler ran.
    """

    names: tuple[str, ...]
    chains: int
    warmup: int
    statistics: frozenset[str]
    origin = Origin()
    notices: tuple[str, ...] = ()  # what was assumed or left out
    unstarted = 0  # chains for which no start was found, so that none was run
    files: tuple[Path, ...] = ()  # that they were read from
    label = ""  # what messages call them, if they came from elsewhere
    walkers = 1  # an ensemble's; a sweep is that many iterations in a row, one for each
    declared: int | None = None  # if known: how many of the first `names` are not derived
    target: "Target | None" = None  # if they were sampled here; `Posterior` sets one beside others

    @property
    @abstractmethod
    def length(self) -> int:
        """The iterations that every chain has."""

    @abstractmethod
    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        """A row an iteration. The range must lie within the chain."""

    @abstractmethod
    def read_statistic(self, chain: int, start: int, stop: int, name: str) -> Records: ...

    @abstractmethod
    def divergences(self, chain: int) -> Sequence[int]:
        """The iterations that diverged, in order."""

    @property
    def axes(self) -> Axes:
        """The named dimensions and coordinates of the arrays that have any."""
        return self.target.axes if self.target else {}

    @property
    def labels(self) -> tuple[str, ...]:
        """The `names` as a person reads them: `theta[Choate]` for `theta[1]`."""
        return self.naming.labels

    @property
    def naming(self) -> Naming:
        if id(self.names) not in self._namings:
            self._namings[id(self.names)] = Naming(self.names, self.axes)
        return self._namings[id(self.names)]

    @cached_property
    def _namings(self) -> dict[int, Naming]:
        """A copy for another `space` has other names, and shares this."""
        return {}

    @property
    def truth(self) -> Truth:
        return UNKNOWN

    @property
    def growing(self) -> bool:
        """Whether another program is still adding to them."""
        return False

    @property
    def stopped(self) -> str:
        """Why sampling stopped early, if it did."""
        return ""

    def reached(self, chain: int) -> int:
        """The iterations that one chain has, which may be more than `length`."""
        return self.length

    def step_size(self, chain: int) -> float | None:
        """After warm-up, if it is known."""
        return None

    def metric(self, chain: int) -> Metric | None:
        """The sampler's own, if they were sampled here with one."""
        return None

    def space(self, sampled: bool) -> "Draws":
        """The same draws in the space that was sampled, if that is asked for and known."""
        return self

    def seconds(self, chain: int, stop: int) -> tuple[float, float]:
        """The time spent on the kept draws before `stop`, and on warm-up."""
        return math.nan, math.nan

    def learnt_scales(self, chain: int) -> tuple[Array, Array]:
        """The iterations at which warm-up set each coordinate's scale, and a row for each."""
        return np.zeros(0), np.zeros((0, len(self.names)))

    def replay(self, chain: int, iteration: int) -> Recording:
        raise InputError("only draws that were sampled here can be replayed")

    def inverse_metric(self, chain: int) -> Array | None:
        """M⁻¹ as warm-up left it: one row if it is diagonal."""
        return None

    def values(self, parameter: int | str, start: int, stop: int) -> Array:
        """One parameter, with a row a chain. The range is clipped to the draws there are."""
        parameter, span = self.index(parameter), self.clipped(start, stop)
        return np.stack([self.read(chain, *span, parameter) for chain in range(self.chains)])

    def statistic(self, name: str, start: int, stop: int) -> Records:
        if name not in self.statistics:
            name = typed.word(name, sorted(self.statistics), "statistic")
        span = self.clipped(start, stop)
        return np.stack([self.read_statistic(chain, *span, name) for chain in range(self.chains)])

    def positions(self, chain: int, start: int, stop: int) -> Array:
        """Every parameter of one chain, with a row an iteration."""
        return self.read(
            _place(chain, self.chains, "chain"), *self.clipped(start, stop), slice(None)
        )

    def series(self, parameter: int, start: int, stop: int) -> Series:
        """As `values`, to be read a piece at a time. Only whole sweeps count."""
        start, stop = self.whole_sweeps(start, stop)
        return Series(
            lambda first, last: self.values(parameter, start + first, start + last),
            self.chains,
            stop - start,
            self.walkers,
        )

    def each_series(self, start: int, stop: int) -> Iterator[Series]:
        """Every parameter's in turn. Neighbours lie together in memory, so are read together."""
        start, stop = self.whole_sweeps(start, stop)
        count, together = len(self.names), _READ_AT_ONCE // max(self.chains * (stop - start), 1)
        if together < 2:
            yield from (self.series(parameter, start, stop) for parameter in range(count))
            return
        for first in range(0, count, together):
            last = min(first + together, count)
            block = np.empty((last - first, self.chains, stop - start))
            for chain in range(self.chains):
                block[:, chain] = self.read(chain, start, stop, slice(first, last)).T
            yield from (Series.of(each, self.walkers) for each in block)

    @property
    def is_weighted(self) -> bool:
        return "log_weight" in self.statistics

    def resampled(self, stop: int) -> "Draws":
        """As many kept draws with equal weights: each is repeated in proportion to its own."""
        start, stop = self.clipped(self.warmup, stop)
        log_weights = self.statistic("log_weight", start, stop)
        if not np.isfinite(log_weights).any():
            raise InputError("no draw has any weight, so there is nothing to resample")
        rows = np.vstack([self.positions(chain, start, stop) for chain in range(self.chains)])
        columns = rows[by_weight(log_weights)].T.reshape(len(self.names), self.chains, -1)
        copy = ArrayDraws(dict(zip(self.names, columns, strict=True)))
        copy.origin = replace(self.origin, settings={**self.origin.settings, "resampled": True})
        return copy

    def to_arviz(self) -> "InferenceData | DataTree":
        """A copy for ArviZ, which must be installed. Warm-up goes in groups of its own."""
        try:
            import arviz
            import xarray
        except ImportError:
            raise ImportError("to_arviz needs ArviZ. Install it with: pip install arviz") from None
        if arviz.__version__.startswith("0."):
            return arviz.InferenceData(**self._groups())
        return xarray.DataTree.from_dict(self._groups())

    def _groups(self) -> Groups:
        """Each of an ensemble's walkers is a chain there, as ArviZ itself takes emcee's."""
        held, walkers = self, self.walkers
        if self.is_weighted:
            warnings.warn(_RESAMPLED, stacklevel=3)
            held = self.resampled(self.length)
        span, origin = held.whole_sweeps(0, held.length), held.origin
        values = np.stack([held.positions(chain, *span) for chain in range(held.chains)])
        statistics = {name: held.statistic(name, *span) for name in sorted(held.statistics)}
        if walkers > 1:
            order = statistics["walker"].argsort(kind="stable").reshape(held.chains * walkers, -1)
            places = np.arange(held.chains).repeat(walkers)[:, None], order
            values, statistics = values[places], {n: it[places] for n, it in statistics.items()}
        settings = {**origin.settings, "broken": "; ".join(origin.broken) or None}
        arrays = shaped(self.names, values)
        return groups_of(arrays, self.axes, statistics, held.warmup // walkers, settings)

    def clipped(self, start: int, stop: int) -> tuple[int, int]:
        stop = min(max(typed.whole(stop, "stop"), 0), self.length)
        return min(max(typed.whole(start, "start"), 0), stop), stop

    def whole_sweeps(self, start: int, stop: int) -> tuple[int, int]:
        """As `clipped`, without a part of a sweep at either end."""
        start, stop = self.clipped(start, stop)
        start = min(start + (self.warmup - start) % self.walkers, stop)
        return start, stop - (stop - start) % self.walkers

    def index(self, parameter: int | str) -> int:
        """Of a parameter that is given by its name, its label or its place."""
        if not isinstance(parameter, str):
            return _place(parameter, len(self.names), "parameter")
        if parameter not in (places := self.naming.places):
            known = listed(self.labels)
            raise InputError(f"there is no parameter {parameter!r:.60}; choose from {known}")
        return places[parameter]

    def __getitem__(self, name: str) -> Array:
        """A parameter's kept draws, with a row a chain. A whole array adds its own axes."""
        if name not in self.naming.places and (
            parts := [each for each in self.names if each.startswith(f"{name}[")]
        ):
            arrays = shaped(parts, np.stack([self[each] for each in parts], axis=-1))
            if name in arrays:
                return arrays[name]
        return self.values(name, self.warmup, self.length)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __repr__(self) -> str:
        kept, names = max(self.length - self.warmup, 0), listed(self.labels)
        return f"<{type(self).__name__}: {self.chains} × {kept:,} draws of {names}>"


def _place(index: int, count: int, name: str) -> int:
    """A negative one counts from the end."""
    place = typed.whole(index, name)
    if not -count <= place < count:
        raise InputError(f"{name}: should be from 0 to {count - 1}, not {place}")
    return place % count


class ArrayDraws(Draws):
    """Draws held in arrays of chain × iteration, one for each parameter and each statistic."""

    def __init__(
        self,
        values: Mapping[str, ArrayLike],
        statistics: Mapping[str, ArrayLike] | None = None,
        warmup: int = 0,
    ) -> None:
        self._values = np.stack([np.atleast_2d(each) for each in values.values()], -1, dtype=float)
        self._statistics = {name: np.atleast_2d(each) for name, each in (statistics or {}).items()}
        self.names, self.statistics = tuple(values), frozenset(self._statistics)
        self.chains, self.warmup = len(self._values), warmup
        self.walkers = max(len(np.unique(self._statistics.get("walker", 0))), 1)

    @property
    def length(self) -> int:
        return self._values.shape[1]

    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        return self._values[chain, start:stop, parameters]

    def read_statistic(self, chain: int, start: int, stop: int, name: str) -> Records:
        return self._statistics[name][chain, start:stop]

    def divergences(self, chain: int) -> Sequence[int]:
        return self._divergences[chain]

    @cached_property
    def _divergences(self) -> list[list[int]]:
        flags = self._statistics.get("divergent", np.zeros((self.chains, 0)))
        return [np.flatnonzero(row).tolist() for row in flags]
