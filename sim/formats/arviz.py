"""A fit in ArviZ's groups of labelled arrays, in a NetCDF file or in memory."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from sim.draws.arviz import SETTINGS
from sim.draws.names import STATISTICS, check_distinct, element_names
from sim.draws.parts import HeldChain, Part, Tell, check_size, listed

_GROUPS = ("posterior", "sample_stats", "warmup_posterior", "warmup_sample_stats")
_TIMES = "perf_counter_diff"  # PyMC's seconds for each draw
_READ_AT_ONCE = 1 << 20


class Variable(NamedTuple):
    dims: tuple[str, ...]
    array: Any  # h5netcdf's or xarray's: read only when indexed
    chunks: tuple[int, ...] | None = None

    @property
    def is_draws(self) -> bool:
        kind = getattr(self.array.dtype, "kind", "O")
        return {"chain", "draw"} <= set(self.dims) and kind in "biuf"

    @property
    def axes(self) -> list[int]:
        first = [self.dims.index("chain"), self.dims.index("draw")]
        return first + [axis for axis in range(len(self.dims)) if axis not in first]

    @property
    def shape(self) -> tuple[int, ...]:
        """Chains, draws, then its own."""
        return tuple(self.array.shape[axis] for axis in self.axes)

    def copy_to(self, target: Array, tell: Tell) -> None:
        """A slab at a time, each of whole compressed chunks, into chain × draw × element."""
        (chains, draws, width), axes = target.shape, self.axes
        across, along = (self.chunks[axis] if self.chunks else 1 for axis in axes[:2])
        along *= max(1, _READ_AT_ONCE // max(across * along * width, 1))
        fill = self.array.attrs.get("_FillValue", math.nan)
        for chain in range(0, chains, across):
            for draw in range(0, draws, along):
                tell((chain + across * draw / draws) / chains)
                spans = {"chain": slice(chain, chain + across), "draw": slice(draw, draw + along)}
                slab = np.asarray(self.array[tuple(spans.get(d, slice(None)) for d in self.dims)])
                into = target[spans["chain"], spans["draw"]]
                into[:] = slab.transpose(axes).reshape(into.shape)
                into[into == fill] = math.nan


Group = Mapping[str, Variable]


def read_netcdf(path: Path, label: str, tell: Tell) -> Part:
    import h5netcdf  # only a user with such a file should wait for it

    try:
        with h5netcdf.File(path, "r", phony_dims="sort") as file:
            found = {name: file.groups[name] for name in _GROUPS if name in file.groups}
            found = found if file.groups else {"posterior": file}
            groups = {
                name: {n: Variable(v.dimensions, v, v.chunks) for n, v in group.variables.items()}
                for name, group in found.items()
            }
            notes = [file, *(found[name] for name in _GROUPS[1::-1] if name in found)]
            return _from_groups(label, groups, _attributes(notes), tell)
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"{label} is damaged, or still being written: {error}") from None


def from_arviz(source: Any, label: str, tell: Tell) -> Part:
    """An InferenceData or a DataTree, or the posterior's Dataset alone."""
    found = {name: getattr(source, name) for name in _GROUPS if hasattr(source, name)}
    if "posterior" not in found and getattr(source, "data_vars", None):
        found = {"posterior": source}
    groups = {
        name: {str(n): Variable(v.dims, v.variable) for n, v in group.data_vars.items()}
        for name, group in found.items()
    }
    notes = [source, *(found[name] for name in _GROUPS[1::-1] if name in found)]
    return _from_groups(label, groups, _attributes(notes), tell)


def _attributes(holders: list[Any]) -> dict[str, Any]:
    return {name: value for each in holders for name, value in dict(each.attrs or {}).items()}


def _from_groups(
    label: str, groups: Mapping[str, Group], attributes: Mapping[str, Any], tell: Tell
) -> Part:
    posterior, stats, early, early_stats = (
        {name: each for name, each in groups.get(group, {}).items() if each.is_draws}
        for group in _GROUPS
    )
    if not posterior:
        raise InputError(f"{label} has no posterior group with draws by chain and draw")
    chains, kept = next(iter(posterior.values())).shape[:2]
    notices = []
    if odd := [
        n for n, v in groups["posterior"].items() if "draw" in v.dims[1:] and not v.is_draws
    ]:
        notices.append(f"Variables that are not numbers for each draw are left out: {listed(odd)}.")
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
    rows, first = np.empty((chains, warmup + kept, total)), 0
    for (name, variable), width in zip(posterior.items(), widths, strict=True):

        def told(share: float, first: int = first, width: int = width) -> None:
            tell((first + min(share, 1) * width) / total)

        if warmup:
            early[name].copy_to(rows[:, :warmup, first : first + width], lambda _: told(0))
        variable.copy_to(rows[:, warmup:, first : first + width], told)
        first += width
    statistics = _statistics(stats, early_stats, (chains, warmup, kept))
    if stats and not statistics and next(iter(stats.values())).shape[:2] != (chains, kept):
        notices.append("The sampler's statistics do not match the posterior, and are left out.")
    times, held, columns = statistics.pop(_TIMES, None), [], np.arange(total)
    for chain in range(chains):
        end = _unpadded(rows[chain])
        seconds = (math.nan, math.nan)
        if times is not None:
            warming = times[chain, :warmup].sum() if warmup else math.nan
            seconds = float(times[chain, warmup:end].sum()), float(warming)
        own = {name: each[chain, :end] for name, each in statistics.items()}
        metric = _inverse_metric(stats, chain, end - warmup - 1)
        held.append(HeldChain(rows[chain, :end], columns, own, warmup, seconds, None, metric))
    return Part(label, "an ArviZ fit", tuple(names), held, _settings(attributes, warmup), notices)


def _statistics(stats: Group, early: Group, sizes: tuple[int, int, int]) -> dict[str, Array]:
    (chains, warmup, kept), found = sizes, {}
    for name, variable in stats.items():
        ours = (STATISTICS | {"depth": "tree_depth", _TIMES: _TIMES}).get(name.removesuffix("__"))
        if ours and variable.shape == (chains, kept):
            values = np.full((chains, warmup + kept, 1), math.nan)
            variable.copy_to(values[:, warmup:], lambda _: None)
            if name in early and early[name].shape == (chains, warmup):
                early[name].copy_to(values[:, :warmup], lambda _: None)
            found[ours] = values[..., 0]
    return found


def _unpadded(rows: Array) -> int:
    """ArviZ fills out a chain that stopped early with NaN."""
    end = len(rows)
    while end and np.isnan(rows[end - 1]).all():
        end -= 1
    return end


def _inverse_metric(stats: Group, chain: int, draw: int) -> Array | None:
    """nutpie can store it."""
    stored = stats.get("mass_matrix_inv")
    if stored is None or stored.axes[:2] != [0, 1] or not 0 <= draw < stored.shape[1]:
        return None
    last = np.asarray(stored.array[chain, draw], dtype=float)
    return last if last.size and np.isfinite(last).all() else None


def _settings(attributes: Mapping[str, Any], warmup: int) -> dict[str, Any]:
    settings: dict[str, Any] = {"warmup": warmup} if warmup else {}
    for ours, name in (("warmup", "num_warmup"), ("warmup", "tuning_steps")):
        if str(attributes.get(name)).isdecimal():
            settings[ours] = int(attributes[name])
    with suppress(TypeError, ValueError):
        own = dict(json.loads(attributes.get(SETTINGS, "{}")))
        settings |= {name: each for name, each in own.items() if each is not None}
    return settings
