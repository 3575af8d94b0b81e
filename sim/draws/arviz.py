"""Draws as ArviZ holds them, with each array in its own shape."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from samplers.core.records import Array, Records
from sim.coordinates import Axes, Axis
from sim.draws.names import element_names, indices

if TYPE_CHECKING:
    from xarray import Dataset

Groups = dict[str, "Dataset"]
SETTINGS = "leapscope_settings"  # an attribute of the posterior, in JSON
_STATISTICS = {
    "log_density": "lp",
    "acceptance": "acceptance_rate",
    "evaluations": "n_steps",
    "divergent": "diverging",
    "saturated": "reached_max_treedepth",
}


def groups_of(
    arrays: Mapping[str, Array],
    axes: Axes,
    statistics: Mapping[str, Records],
    warmup: int,
    settings: Mapping[str, object],
) -> Groups:
    """Each array is chain × iteration × its own shape."""
    import xarray

    notes = {"inference_library": "leapscope", SETTINGS: json.dumps(dict(settings), default=str)}
    posterior, stats = xarray.Dataset(attrs=notes), xarray.Dataset(attrs=notes)
    for name, array in arrays.items():
        own = axes.get(name, ())
        coords: dict[str, object] = {}
        for at, size in enumerate(array.shape[2:]):
            dim, labels = own[at] if len(own) == array.ndim - 2 else Axis()
            dim = dim if dim and dim not in {*coords, *arrays} else f"{name}_dim_{at}"
            coords[dim] = list(labels) if len(labels) == size else np.arange(size)
        posterior[name] = xarray.DataArray(array, coords, ("chain", "draw", *coords))
    for name, values in statistics.items():
        stats[_STATISTICS.get(name, name)] = ("chain", "draw"), values
    spans = {"": slice(warmup, None)} | ({"warmup_": slice(warmup)} if warmup else {})
    groups = {
        prefix + name: group.isel(draw=span)
        for prefix, span in spans.items()
        for name, group in (("posterior", posterior), ("sample_stats", stats))
        if group.data_vars
    }
    return {
        name: group.assign_coords({dim: np.arange(group.sizes[dim]) for dim in ("chain", "draw")})
        for name, group in groups.items()
    }


def shaped(names: Sequence[str], values: Array) -> dict[str, Array]:
    """The elements of an array that is not whole stay apart, each under its own name."""
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        families[indices(name)[0]][name] = column
    arrays = {}
    for base, columns in families.items():
        shape = [len(set(axis)) for axis in zip(*(indices(n)[1] for n in columns), strict=False)]
        is_full = shape and math.prod(shape) == len(columns)
        if is_full and set(elements := element_names(base, shape)) == set(columns):
            order = [columns[name] for name in elements]
            arrays[base] = values[..., order].reshape(*values.shape[:2], *shape)
        else:
            arrays |= {name: values[..., column] for name, column in columns.items()}
    return arrays
