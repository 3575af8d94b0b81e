"""A fit given as arrays by name, or as a data frame."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from sim.draws.names import (
    CHAINS,
    STATISTICS,
    check_distinct,
    element_names,
    parameter_names,
    role,
)
from sim.draws.parts import HeldChain, Part, check_size, listed
from sim.formats.draws_csv.reading import from_columns

_LABEL = "the fit"
_FEW_CHAINS = 16


def from_arrays(named: Mapping[Any, Any]) -> Part:
    """Each is chain × draw × its own shape. If any is flat, none has an axis of chains, and they
    are read as the columns of a table."""
    if not named:
        raise InputError("there is nothing to load: give files, an ArviZ object or arrays by name")
    arrays = {str(name): _chains(str(name), each) for name, each in named.items()}
    if any(isinstance(each, np.ndarray) and each.ndim == 1 for each in arrays.values()):
        return _as_table(arrays)
    lengths = {name: [len(chain) for chain in each] for name, each in arrays.items()}
    first, sizes = next(iter(lengths.items()))
    for name, others in lengths.items():
        if others != sizes:
            raise InputError(f"{name} and {first} differ in their chains or their draws")
    if len(sizes) > max(*sizes, _FEW_CHAINS):
        raise InputError(
            f"{first} would be {len(sizes):,} chains of {max(sizes)} draws. Put chains first and "
            "draws second; for one chain, add an axis, as in x[None]"
        )
    flat = [name for name, each in arrays.items() if each[0].ndim == 1]
    known = {name: ours for name in flat if (ours := STATISTICS.get(name.removesuffix("__")))}
    values = {name: each for name, each in arrays.items() if name not in known}
    width = sum(math.prod(each[0].shape[1:]) for each in values.values())
    check_size(_LABEL, sum(sizes), width, len(sizes))
    headings = [full for n, each in values.items() for full in element_names(n, each[0].shape[1:])]
    check_distinct(_LABEL, headings)
    names, notices = parameter_names(_LABEL, headings)
    if known:
        notices.append(f"Read as the sampler's statistics, not parameters: {listed(list(known))}.")
    chains = [
        HeldChain(
            _side_by_side([each[chain] for each in values.values()]),
            np.arange(width),
            {ours: arrays[name][chain].astype(float) for name, ours in known.items()},
        )
        for chain in range(len(sizes))
    ]
    return Part(_LABEL, "arrays", names, chains, notices=notices)


def _chains(name: str, given: Any) -> Array | list[Array]:
    """A list, if its chains differ in length."""
    if isinstance(given, list | tuple) and given and np.ndim(given[0]):
        chains = [_numbers(name, chain) for chain in given]
        if len({chain.shape[1:] for chain in chains}) > 1:
            raise InputError(f"{name} has a different shape in each chain")
        return chains
    if role(name) in CHAINS and np.asarray(given).dtype.kind in "OU":
        return np.unique(np.asarray(given, dtype=str), return_inverse=True)[1].astype(float)
    return _numbers(name, given)


def _numbers(name: str, given: Any) -> Array:
    try:
        array = np.asarray(given)
        array = array.astype(float) if array.dtype.kind == "O" else array
    except (TypeError, ValueError):
        array = np.array("")
    if array.dtype.kind not in "biuf" or not array.ndim or not len(array):
        raise InputError(f"{name} should be an array of real numbers, by chain and draw")
    return array


def _as_table(given: Mapping[str, Array | list[Array]]) -> Part:
    arrays = {name: _numbers(name, each) for name, each in given.items()}
    first = next(name for name, each in arrays.items() if each.ndim == 1)
    count = len(arrays[first])
    for name, each in arrays.items():
        if len(each) != count:
            raise InputError(f"{first} has {count:,} draws, but {name} has the shape {each.shape}")
    check_size(_LABEL, count, sum(each[0].size for each in arrays.values()))
    headings = [
        full for name, each in arrays.items() for full in element_names(name, each.shape[1:])
    ]
    return from_columns(_LABEL, headings, _side_by_side(list(arrays.values())), [])


def _side_by_side(arrays: list[Array]) -> Array:
    flat = [each.reshape(len(each), math.prod(each.shape[1:])) for each in arrays]
    return np.concatenate(flat, axis=1, dtype=float)
