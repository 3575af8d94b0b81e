"""The one way to open a fit. A file is known by what it holds, whatever it is called."""

import csv
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from samplers.errors import InputError
from sim.draws.fit import Fit
from sim.draws.names import CHAINS, role
from sim.draws.parts import MOST_BYTES, Part, Tell, check_size
from sim.formats.arrays import from_arrays
from sim.formats.arviz import from_arviz, read_netcdf
from sim.formats.draws_csv.reading import read_table
from sim.formats.patterns import matching
from sim.formats.stan_csv.reading import SIGNATURE, StanFile
from sim.formats.tables.layout import number
from sim.formats.tables.reading import TextTable, open_as_utf8
from sim.progress import Progress

SUFFIXES = (".csv", ".tsv", ".txt", ".nc", ".nc4", ".netcdf")  # what such files are often called
_HDF5 = b"\x89HDF"
_OTHERS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook or an archive. Save it as 'CSV UTF-8'",
    (b"\x1f\x8b",): "is compressed, or one of R's own files. Unpack it, or save it as CSV",
    (b"CDF\x01", b"CDF\x02"): "is in NetCDF 3. Save it with ArviZ's to_netcdf",
    (b"{",): "is JSON, not a table of draws",
}


def load(*sources: Any, progress: Progress | None = None, **arrays: Any) -> Fit:
    """From paths, patterns or a list of them, an ArviZ object, a data frame, or arrays by name."""
    tell = (progress or Progress()).tell
    sources += (arrays,) if arrays else ()
    if len(sources) == 1 and isinstance(sources[0], list | tuple):
        sources = tuple(sources[0])
    elif len(sources) == 1 and isinstance(sources[0], Iterator) and not hasattr(sources[0], "read"):
        sources = tuple(sorted(sources[0], key=str))  # as from Path.glob, in no set order
    try:
        if sources and all(isinstance(source, str | os.PathLike) for source in sources):
            paths = (Path(os.path.expanduser(path)) for path in sources)  # noqa: PTH111
            return _from_files(matching(paths), tell)
        return Fit([_from_object(sources, tell)])
    except MemoryError:
        raise InputError("there is not enough free memory for this fit. Thin it") from None


def _from_object(sources: Sequence[Any], tell: Tell) -> Part:
    source: Any = sources[0] if len(sources) == 1 else None
    if type(source).__name__ == "InferenceData" or hasattr(source, "data_vars"):
        return from_arviz(source, "the ArviZ object", tell)
    if isinstance(source, Mapping):
        return from_arrays(source)
    if hasattr(source, "columns"):  # pandas may hold the chain and the draw in its index
        frame = (
            source.reset_index() if hasattr(source, "index") and any(source.index.names) else source
        )
        return from_arrays({name: _unless_text(str(name), frame[name]) for name in frame.columns})
    given = ", ".join(type(each).__name__ for each in sources[:4]) or "nothing"
    raise InputError(f"cannot load {given}: give files, one ArviZ object, or arrays by name")


def _unless_text(name: str, column: Any) -> Any:
    """A column of words counts as empty, as it does in a file, unless it names the chains."""
    is_text = role(name) not in CHAINS and all(
        isinstance(cell, str) and number(cell) is None for cell in column
    )
    return np.full(len(column), np.nan) if is_text else column


def _from_files(paths: list[Path], tell: Tell) -> Fit:
    short = len({path.name for path in paths}) == len(paths)
    labels = [path.name if short else str(path) for path in paths]
    sizes, seen = [_size(path) for path in paths], set()
    for path, label in zip(paths, labels, strict=True):
        if path.resolve() in seen:
            raise InputError(f"{label} is given twice, which would flatter R-hat")
        seen.add(path.resolve())
    whole, total = (
        labels[0] if len(paths) == 1 else f"the fit in {labels[0]} and the rest",
        sum(sizes),
    )
    if total > MOST_BYTES:
        raise InputError(
            f"{whole} is too large: {total / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB"
        )
    parts, done, rows = list[Part](), 0, 0
    for path, label, size in zip(paths, labels, sizes, strict=True):

        def told(share: float, done: int = done, size: int = size) -> None:
            tell((done + share * size) / max(total, 1))

        parts.append(_read(path, label, told))
        done, rows = done + size, rows + sum(len(chain.rows) for chain in parts[-1].chains)
        check_size(whole, rows, len(parts[0].names), sum(len(part.chains) for part in parts))
    tell(1.0)
    return Fit(parts, paths)


def _size(path: Path) -> int:
    try:
        size = path.stat().st_size
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if not path.is_file():
        kind = "a folder. Choose the files in it" if path.is_dir() else "not an ordinary file"
        raise InputError(f"cannot read {path}: it is {kind}")
    return size


def _read(path: Path, label: str, tell: Tell) -> Part:
    try:
        with open_as_utf8(path) as file:
            head = file.read(4096)
        if head.startswith(_HDF5):
            return read_netcdf(path, label, tell)
        for starts, what in _OTHERS.items():
            if head.startswith(starts):
                raise InputError(f"{label} {what}")
        if b"\0" in head:
            raise InputError(f"{label} is not a fit: it is neither UTF-8 text nor NetCDF")
        if SIGNATURE.search(head):
            return StanFile(TextTable(path, label)).open(tell)
        return read_table(TextTable(path, label), tell)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except csv.Error as error:
        raise InputError(f"{label} is not a table: {error}") from None
