"""A fit in ArviZ's groups, in a NetCDF file or in memory."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from samplers.errors import InputError
from samplers.formatting import listed
from sim.coordinates import Axis
from sim.draws.arviz import SETTINGS, Groups
from sim.draws.parts import Part, Tell
from sim.draws.walkers import as_ensembles
from sim.formats.labelled import Variable, check_unpacking, from_groups

if TYPE_CHECKING:
    import h5netcdf
    import xarray

_GROUPS = ("posterior", "sample_stats", "warmup_posterior", "warmup_sample_stats")
_TIME_UNITS = {"days": "D", "hours": "h", "minutes": "m", "seconds": "s", "milliseconds": "ms"}
_TIME_UNITS |= {"microseconds": "us", "nanoseconds": "ns"}


def read_netcdf(path: Path, label: str, tell: Tell) -> Part:
    import h5netcdf  # only a user with such a file should wait for it

    whole, before = path.absolute(), path.stat()

    def original() -> Groups | None:
        import xarray

        with suppress(OSError):
            if ((now := whole.stat()).st_size, now.st_mtime) == (before.st_size, before.st_mtime):
                with xarray.open_datatree(whole, engine="h5netcdf") as tree:
                    return _datasets(tree.load(), label)
        return None

    try:
        with h5netcdf.File(path, "r", phony_dims="sort") as file:
            found = {name: file.groups[name] for name in _GROUPS if name in file.groups}
            found = found if file.groups else {"posterior": file}
            check_unpacking(
                path, label, (v.shape for g in found.values() for v in g.variables.values())
            )
            return replace(_part(label, found, file.attrs, tell), original=original)
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"{label} is damaged, or still being written: {error}") from None


def from_arviz(source: "xarray.DataTree", label: str, tell: Tell) -> Part:
    """An InferenceData or a DataTree, or the posterior's Dataset or one array of it."""
    groups = _datasets(source, label)
    part = _part(label, {n: groups[n] for n in _GROUPS if n in groups}, source.attrs or {}, tell)
    return replace(part, original=lambda: {name: g.copy(deep=True) for name, g in groups.items()})


def _datasets(source: "xarray.DataTree", label: str) -> Groups:
    """Every group, sharing its numbers with the source."""
    if type(source).__name__ == "DataArray":
        source = source.to_dataset(name=source.name or "x")
    is_tree = hasattr(type(source), "children")
    if is_tree and source.children:
        groups = {name: child.to_dataset() for name, child in source.children.items()}
    elif hasattr(type(source), "data_vars"):
        groups = {"posterior": source.to_dataset() if is_tree else source}
    else:
        groups = {name: source[name] for name in source.groups()}
    for name, group in groups.items():
        if {"sample", "chain", "draw"} <= set(group.coords) and "draw" not in group.dims:
            groups[name] = whole = group.unstack("sample").transpose("chain", "draw", ...)
            if whole.sizes["chain"] * whole.sizes["draw"] != group.sizes["sample"]:
                raise InputError(
                    f"{label} is a subset of its chains' draws, which cannot show how they mix. "
                    "Give the whole fit, or extract it without num_samples"
                )
    return {name: group.copy() for name, group in groups.items()}


def _part(
    label: str,
    found: Mapping[str, "xarray.Dataset | h5netcdf.Group"],
    attributes: Mapping[str, object],
    tell: Tell,
) -> Part:
    groups: dict[str, dict[str, Variable]] = {name: {} for name in found}
    odd = []
    for title, group in found.items():
        is_stored = not hasattr(group, "data_vars")
        for name, each in (group.variables if is_stored else group.data_vars).items():
            dims = tuple(each.dimensions if is_stored else each.dims)
            if "draw" not in dims or name == "draw":
                continue
            if getattr(each.dtype, "kind", "O") in "biuf":
                chunks, fill = (
                    each.chunks if is_stored else None,
                    each.attrs.get("_FillValue", math.nan),
                )
                groups[title][str(name)] = Variable(
                    dims, each if is_stored else each.variable, chunks, fill
                )
            elif title == "posterior":
                odd.append(str(name))
    part = from_groups(label, "an ArviZ fit", groups, tell)
    if odd:
        part = part.noting(
            f"Variables that are not numbers are left out: {listed(odd)}.", part.chains
        )
    dims_of = {n: [v.dims[at] for at in v.own] for n, v in groups["posterior"].items() if v.own}
    known = {dim: _axis(found["posterior"], dim) for dim in set().union(*dims_of.values())}
    said = {
        **attributes,
        **found.get("sample_stats", found["posterior"]).attrs,
        **found["posterior"].attrs,
    }
    settings = dict(part.settings)
    for name in ("num_warmup", "tuning_steps"):
        if str(said.get(name)).isdecimal():
            settings["warmup"] = int(said[name])
    with suppress(TypeError, ValueError):
        own = dict(json.loads(said.get(SETTINGS, "{}")))
        settings |= {name: each for name, each in own.items() if each is not None}
    part = replace(
        part, settings=settings, axes={n: [known[d] for d in ds] for n, ds in dims_of.items()}
    )
    if str(said.get("inference_library")) == "emcee":
        return as_ensembles(part, len(part.chains))
    walkers = [np.unique(chain.statistics.get("walker", ())) for chain in part.chains]
    count = len(np.unique(np.concatenate(walkers)))
    if count > 1 and all(len(own) == 1 for own in walkers) and not len(walkers) % count:
        return as_ensembles(part, count)
    return part


def _axis(group: "xarray.Dataset | h5netcdf.Group", dim: str) -> Axis:
    if (stored := group.variables.get(dim)) is None or len(stored.shape) != 1:
        return Axis(dim)
    values = np.asarray(stored[:])
    unit, _, start = str(stored.attrs.get("units")).partition(" since ")
    if start:  # a file's dates
        try:
            values = np.datetime64(start) + values.astype(f"timedelta64[{_TIME_UNITS[unit]}]")
        except (KeyError, ValueError):
            return Axis(dim)
    if values.dtype.kind == "M":
        values = np.datetime_as_string(values, unit="auto")
    return Axis.of(dim, values.tolist())
