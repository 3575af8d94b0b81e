"""A fit given as arrays by name, or as a data frame."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import listed
from sim.draws.names import CHAINS, STATISTICS, element_names, parameter_names, role
from sim.draws.parts import Part, Tell, check_size
from sim.formats.draws_csv.reading import from_columns
from sim.formats.labelled import Variable, from_groups
from sim.tables.frames import Frame, columns_of
from sim.tables.layout import number

_FEW_CHAINS = 16


def from_arrays(named: Mapping[str, object], label: str, tell: Tell) -> Part:
    """Each is chain × draw × its own shape. If any is flat, none has an axis of chains, and they
    are read as the columns of a table."""
    if not named:
        raise InputError("there is nothing to load: give files, an ArviZ object or arrays by name")
    arrays = {str(name): _numbers(str(name), each) for name, each in named.items()}
    if any(each.ndim == 1 for each in arrays.values()):
        return _as_table(label, arrays, [])
    first, (chains, draws, *_) = next((name, each.shape) for name, each in arrays.items())
    if chains > max(draws, _FEW_CHAINS):
        raise InputError(
            f"{first} would be {chains:,} chains of {draws} draws. Put chains first and draws "
            "second; for one chain, add an axis, as in x[None]; for emcee, give the sampler itself"
        )
    # Any of these words may be an array of parameters, save for the divergences of several steps.
    ours = {name: STATISTICS.get(name.removesuffix("__")) for name in arrays}
    known = [
        n for n, each in arrays.items() if ours[n] == "divergent" or (ours[n] and each.ndim == 2)
    ]
    known = [] if known == ["energy"] else known  # a sampler that saves its energy saves more
    groups = {
        "posterior": {n: Variable.of(each) for n, each in arrays.items() if n not in known},
        "sample_stats": {name: Variable.of(arrays[name]) for name in known},
    }
    part = from_groups(label, "arrays", groups, tell)
    names, axes, notices = parameter_names(label, part.names)
    if known:
        notices.append(f"Read as the sampler's statistics, not parameters: {listed(known)}.")
    return replace(part, names=names, axes=axes, notices=[*notices, *part.notices])


def from_frame(frame: Frame, label: str, tell: Tell) -> Part:
    """A column of words is left out, as it is of a file, unless it names the chains."""
    arrays, text = {}, []
    for at, (name, column) in enumerate(columns_of(frame).items()):
        if role(name) not in CHAINS and all(
            isinstance(x, str) and number(x) is None for x in column
        ):
            column = np.full(len(column), math.nan)
            text.append(at)
        arrays[name] = _numbers(name, column)
    if not arrays:
        raise InputError(f"{label} holds no draws")
    return _as_table(label, arrays, text)


def _numbers(name: str, given: object) -> Array:
    """Chains of unequal length are padded, as ArviZ pads them."""
    if isinstance(given, list | tuple) and given and np.ndim(given[0]):
        chains = [_numbers(name, chain) for chain in given]
        if len({chain.shape[1:] for chain in chains}) > 1:
            raise InputError(f"{name} has a different shape in each chain")
        padded = np.full((len(chains), max(map(len, chains)), *chains[0].shape[1:]), math.nan)
        for into, chain in zip(padded, chains, strict=True):
            into[: len(chain)] = chain
        return padded
    try:
        array = np.asarray(given)
        if role(name) in CHAINS and array.dtype.kind in "OU":
            array = np.unique(array.astype(str), return_inverse=True)[1]
        array = array.astype(float) if array.dtype.kind == "O" else array
    except (TypeError, ValueError):
        array = np.array("")
    if array.dtype.kind not in "biuf" or not array.ndim or not len(array):
        raise InputError(f"{name} should be an array of real numbers, by chain and draw")
    return array


def _as_table(label: str, arrays: Mapping[str, Array], text: list[int]) -> Part:
    first = next(name for name, each in arrays.items() if each.ndim == 1)
    count = len(arrays[first])
    for name, each in arrays.items():
        if len(each) != count:
            raise InputError(f"{first} has {count:,} draws, but {name} has the shape {each.shape}")
    check_size(label, count, sum(each[0].size for each in arrays.values()))
    headings = [full for n, each in arrays.items() for full in element_names(n, each.shape[1:])]
    flat = [each.reshape(count, each[0].size) for each in arrays.values()]
    return from_columns(label, headings, np.concatenate(flat, axis=1, dtype=float), text, [])
