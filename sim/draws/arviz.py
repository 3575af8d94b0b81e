"""Draws as ArviZ holds them, with each array in its own shape."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from samplers.core.records import Array, Records
from sim.draws.names import element_names, indices

SETTINGS = "leapscope_settings"  # an attribute of the posterior, in JSON
_STATISTICS = {
    "log_density": "lp",
    "acceptance": "acceptance_rate",
    "evaluations": "n_steps",
    "divergent": "diverging",
    "saturated": "reached_max_treedepth",
}


def inference_data(
    names: Sequence[str],
    values: Array,
    statistics: Mapping[str, Records],
    warmup: int,
    settings: Mapping[str, Any],
) -> Any:
    """`values` are chain × iteration × parameter. ArviZ's own kind of object depends on its
    version: an InferenceData before 1.0, and a DataTree since."""
    try:
        import arviz
        import xarray
    except ImportError:
        raise ImportError("to_arviz needs ArviZ. Install it with: pip install arviz") from None

    notes = {"inference_library": "leapscope", SETTINGS: json.dumps(dict(settings), default=str)}
    contents = {
        "posterior": shaped(names, values),
        "sample_stats": {_STATISTICS.get(name, name): each for name, each in statistics.items()},
    }
    spans = {"": slice(warmup, None)} | ({"warmup_": slice(warmup)} if warmup else {})
    groups: dict[str, Any] = {}
    for prefix, span in spans.items():
        for group, arrays in contents.items():
            held = xarray.Dataset(
                {name: (_dims(name, each), each[:, span]) for name, each in arrays.items()},
                attrs=notes,
            )
            if arrays:
                counted = {dim: np.arange(size) for dim, size in held.sizes.items()}
                groups[prefix + group] = held.assign_coords(counted)
    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(**groups)
    return xarray.DataTree.from_dict(groups)


def _dims(name: str, array: Records) -> tuple[str, ...]:
    return "chain", "draw", *(f"{name}_dim_{axis}" for axis in range(array.ndim - 2))


def shaped(names: Sequence[str], values: Array) -> dict[str, Array]:
    """The elements of an array that is not whole stay apart, each under its own name."""
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        families[indices(name)[0]][name] = column
    arrays = {}
    for base, columns in families.items():
        shape = _shape(list(columns))
        if shape and set(elements := element_names(base, shape)) == set(columns):
            order = [columns[name] for name in elements]
            arrays[base] = values[..., order].reshape(*values.shape[:2], *shape)
        else:
            arrays |= {name: values[..., column] for name, column in columns.items()}
    return arrays


def _shape(elements: list[str]) -> list[int]:
    """Empty unless there are just enough of them to fill it."""
    axes = zip(*(indices(name)[1] for name in elements), strict=False)
    shape = [len(set(axis)) for axis in axes]
    return shape if math.prod(shape) == len(elements) else []
