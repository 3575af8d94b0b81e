"""A fit from arrays with named dimensions, in a file or in memory, read a slab at a time."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import listed
from sim.draws.names import STATISTICS, check_distinct, element_names
from sim.draws.parts import HeldChain, Part, Tell, check_size

_TIMES = "perf_counter_diff"  # PyMC's seconds for each draw
_STATISTICS = STATISTICS | {"depth": "tree_depth", _TIMES: _TIMES}
# Of a draw that several steps made. Their energies, densities and step sizes have no joint value.
_OVER_STEPS: dict[str, Callable[..., Array]] = dict.fromkeys(
    ("divergent", "saturated", "tree_depth", "moved"), np.max
)
_OVER_STEPS |= {"evaluations": np.sum, _TIMES: np.sum, "acceptance": np.mean}
_READ_AT_ONCE = 1 << 20
# Draws hardly compress, so a large file that unpacks so far holds something else.
_MOST_UNPACKING, _ALWAYS_UNPACKED = 100, 200_000_000


class Stored(Protocol):
    """An array of NumPy's, xarray's or a file's, which is read only when it is indexed."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: tuple[slice, ...], /) -> ArrayLike: ...


class Variable(NamedTuple):
    dims: tuple[str, ...]  # without "chain", it is one chain
    array: Stored
    chunks: tuple[int, ...] | None = None
    fill: float = math.nan  # stands for a missing value

    @classmethod
    def of(cls, array: ArrayLike) -> "Variable":
        """Of chain × draw × its own shape."""
        held = np.asarray(array)
        return cls(("chain", "draw", *map(str, range(held.ndim - 2))), held)

    @property
    def own(self) -> list[int]:
        """The places of the dimensions that are neither chain nor draw."""
        return [axis for axis, dim in enumerate(self.dims) if dim not in ("chain", "draw")]

    @property
    def shape(self) -> tuple[int, ...]:
        """Chains, draws, then its own."""
        return *self._by_draw(self.array.shape), *(self.array.shape[axis] for axis in self.own)

    def _by_draw(self, sizes: tuple[int, ...] | None) -> tuple[int, int]:
        named = dict(zip(self.dims, sizes or (), strict=False))
        return named.get("chain", 1), named.get("draw", 1)

    def slab(self, chains: slice, draws: slice) -> Array:
        """With its chains and draws first."""
        spans = {"chain": chains, "draw": draws}
        values = np.asarray(self.array[tuple(spans.get(dim, slice(None)) for dim in self.dims)])
        return values.transpose([self.dims.index(d) for d in spans if d in self.dims] + self.own)

    def copy_to(self, target: Array, tell: Tell) -> None:
        """In whole compressed chunks, into chain × draw × element."""
        (chains, draws, width), (across, along) = target.shape, self._by_draw(self.chunks)
        along *= max(1, _READ_AT_ONCE // max(across * along * width, 1))
        for chain in range(0, chains, across):
            for draw in range(0, draws, along):
                tell(min((chain + across * draw / draws) / chains, 1))
                spans = slice(chain, chain + across), slice(draw, min(draw + along, draws))
                into = target[spans]
                into[:] = self.slab(*spans).reshape(into.shape)
                into[into == self.fill] = math.nan


Group = Mapping[str, Variable]


def check_unpacking(path: Path, label: str, shapes: Iterable[tuple[int, ...]]) -> None:
    size = 8 * sum(map(math.prod, shapes))
    if size > max(_MOST_UNPACKING * path.stat().st_size, _ALWAYS_UNPACKED):
        raise InputError(
            f"{label} would unpack to {size / 1e6:,.0f} MB. Above {_ALWAYS_UNPACKED / 1e6:g} MB, "
            f"the limit is {_MOST_UNPACKING} times a file's size. Thin it, or save it uncompressed"
        )


def from_groups(label: str, kind: str, groups: Mapping[str, Group], tell: Tell) -> Part:
    """The groups have ArviZ's names."""
    posterior, early = groups.get("posterior"), groups.get("warmup_posterior")
    if not posterior:
        raise InputError(f"{label} has no posterior group with draws by chain and draw")
    (first, (chains, kept, *_)), notices = next((n, v.shape) for n, v in posterior.items()), []
    if unlike := [name for name, each in posterior.items() if each.shape[:2] != (chains, kept)]:
        raise InputError(f"{unlike[0]} and {first} differ in their chains or their draws")
    warmup = next(iter(early.values())).shape[1] if early else 0
    if early and any(
        name not in early or early[name].shape != (chains, warmup, *each.shape[2:])
        for name, each in posterior.items()
    ):
        warmup = 0
        notices.append("The saved warm-up does not match the posterior, and is left out.")
    widths = [math.prod(each.shape[2:]) for each in posterior.values()]
    total = sum(widths)
    check_size(label, chains * (warmup + kept), total, chains)
    if not chains * kept:
        raise InputError(f"{label} holds no draws")
    names = [full for name, v in posterior.items() for full in element_names(name, v.shape[2:])]
    check_distinct(label, names)
    rows, at = np.empty((chains, warmup + kept, total)), 0
    for (name, variable), width in zip(posterior.items(), widths, strict=True):

        def told(share: float, at: int = at, width: int = width) -> None:
            tell((at + share * width) / total)

        if early and warmup:
            early[name].copy_to(rows[:, :warmup, at : at + width], lambda _: told(0))
        variable.copy_to(rows[:, warmup:, at : at + width], told)
        at += width
    statistics = _statistics(label, groups, (chains, warmup, kept), notices)
    times, held, columns = statistics.pop(_TIMES, None), [], np.arange(total)
    for chain in range(chains):
        end = warmup + kept
        while end and np.isnan(rows[chain, end - 1]).all():  # a chain that stopped early is padded
            end -= 1
        seconds = (math.nan, math.nan)
        if times is not None:
            warming = times[chain, :warmup].sum() if warmup else math.nan
            seconds = float(times[chain, warmup:end].sum()), float(warming)
        own = {name: each[chain, :end] for name, each in statistics.items()}
        metric = _inverse_metric(groups.get("sample_stats", {}), chain, end - warmup - 1)
        held.append(HeldChain(rows[chain, :end], columns, own, warmup, seconds, None, metric))
    return Part(label, kind, tuple(names), held, {"warmup": warmup} if warmup else {}, notices)


def _statistics(
    label: str, groups: Mapping[str, Group], sizes: tuple[int, int, int], notices: list[str]
) -> dict[str, Array]:
    (chains, warmup, kept), early = sizes, groups.get("warmup_sample_stats", {})
    found, unmatched, stepwise = {}, [], []
    for name, variable in groups.get("sample_stats", {}).items():
        if not (ours := _STATISTICS.get(name.removesuffix("__"))):
            continue
        steps = math.prod(variable.shape[2:])
        if variable.shape[:2] != (chains, kept) or not steps:
            unmatched.append(name)
        elif steps > 1 and ours not in _OVER_STEPS:
            stepwise.append(name)
        else:
            check_size(label, chains * (warmup + kept), steps)
            values = np.full((chains, warmup + kept, steps), math.nan)
            variable.copy_to(values[:, warmup:], lambda _: None)
            if name in early and early[name].shape == (chains, warmup, *variable.shape[2:]):
                early[name].copy_to(values[:, :warmup], lambda _: None)
            found[ours] = _OVER_STEPS.get(ours, np.max)(values, axis=-1)
    for why, names in (("do not match the draws", unmatched), ("differ by step", stepwise)):
        if names:
            notices.append(f"Statistics that {why} are left out: {listed(names)}.")
    return found


def _inverse_metric(stats: Group, chain: int, draw: int) -> Array | None:
    """nutpie can store it."""
    stored = stats.get("mass_matrix_inv")
    if stored is None or not 0 <= draw < stored.shape[1]:
        return None
    last = stored.slab(slice(chain, chain + 1), slice(draw, draw + 1)).astype(float)
    return last.reshape(stored.shape[2:]) if last.size and np.isfinite(last).all() else None
