"""The one way to open a fit. A file is known by what it holds, whatever it is called."""

import csv
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from samplers import typed
from samplers.errors import InputError
from sim.draws.fit import Fit
from sim.draws.parts import MOST_BYTES, Part, Tell, check_size
from sim.draws.walkers import with_walkers_found
from sim.formats import arrays as plain
from sim.formats import arviz, emcee, numpyro
from sim.formats.draws_csv.reading import read_table
from sim.formats.patterns import is_companion, matching
from sim.formats.stan_csv.reading import SIGNATURE, StanFile
from sim.formats.tables.reading import HEAD, TextTable, open_lines
from sim.progress import Progress

_HDF5 = b"\x89HDF"
_OTHERS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook or an archive. Save it as 'CSV UTF-8'",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "is compressed, or one of R's own "
    "files. Unpack it, or save it as CSV",
    (b"CDF\x01", b"CDF\x02"): "is in NetCDF 3. Save it with ArviZ's to_netcdf",
    (b"{",): "is JSON, not a table of draws",
}
_FEWEST_SIGNED = 20  # draws, to tell the sign of a log density by
# An object is known by an attribute, so that its library need not be imported.
_OBJECTS: dict[str, Callable[..., Part]] = {
    "get_chain": emcee.from_sampler,
    "get_extra_fields": numpyro.from_mcmc,
    "dims": arviz.from_arviz,
    "groups": arviz.from_arviz,
    "columns": plain.from_frame,
}


def load(
    *sources: object, discard: int = 0, progress: Progress | None = None, **arrays: object
) -> Fit:
    """From paths or patterns, objects of ArviZ, emcee or NumPyro, data frames, or arrays by name.
    `discard` marks so many more draws of each chain or walker as warm-up."""
    tell = (progress or Progress()).tell
    sources += (arrays,) if arrays else ()
    if len(sources) == 1 and isinstance(sources[0], list | tuple):
        sources = tuple(sources[0])
    elif len(sources) == 1 and isinstance(sources[0], Iterator) and not hasattr(sources[0], "read"):
        sources = tuple(sorted(sources[0], key=str))  # as from Path.glob, in no set order
    names = [each for each in sources if isinstance(each, str | os.PathLike)]
    paths = matching(Path(os.path.expanduser(name)) for name in names)  # noqa: PTH111
    paths = [path for path in paths if not is_companion(path)] or paths
    if not sources or 0 < len(names) < len(sources) or (arrays and len(sources) > 1):
        raise InputError("give one of these to load: files, a sampler's objects, or arrays by name")
    try:
        parts = _from_files(paths, tell) if paths else _from_objects(sources, tell)
        parts = [with_walkers_found(_with_sign_checked(part)) for part in parts]
        return Fit([_discarding(part, typed.whole(discard, "discard")) for part in parts], paths)
    except MemoryError:
        raise InputError("there is not enough free memory for this fit. Thin it") from None


def _from_objects(sources: Sequence[object], tell: Tell) -> list[Part]:
    parts = []
    for number, source in enumerate(sources, 1):
        kind = type(source)
        read = next((read for name, read in _OBJECTS.items() if hasattr(kind, name)), None)
        label = f"fit {number}" if len(sources) > 1 else "the fit"
        if read:
            parts.append(read(source, label, tell))
        elif isinstance(source, Mapping):
            parts.append(plain.from_arrays(source, label, tell))
        else:
            raise InputError(
                f"cannot load {kind.__name__}: give files, an object of ArviZ, emcee or NumPyro, "
                "or arrays by name"
            )
    return parts


def _with_sign_checked(part: Part) -> Part:
    """PyMC saves NumPyro's potential energy as `lp`. With the right sign, adding the energy leaves
    the kinetic energy alone, which varies far less than what the wrong sign leaves."""
    first = part.chains[0]
    if first.kept < _FEWEST_SIGNED or not {"energy", "log_density"} <= first.statistics.keys():
        return part
    energy, lp = (first.statistics[name][first.warmup :] for name in ("energy", "log_density"))
    with np.errstate(all="ignore"):
        if not 2 * np.var(energy - lp) < np.var(energy + lp):
            return part
    chains = [
        replace(
            chain, statistics={**chain.statistics, "log_density": -chain.statistics["log_density"]}
        )
        for chain in part.chains
    ]
    return part.noting(f"The lp of {part.label} is a potential energy, and is negated.", chains)


def _discarding(part: Part, count: int) -> Part:
    if not count and part.kind == emcee.KIND and not part.chains[0].warmup:
        return part.noting(
            "emcee marks no burn-in, so every step counts. To mark some, give discard.", part.chains
        )
    if not count:
        return part
    walkers = len(np.unique(part.chains[0].statistics.get("walker", 0)))
    if not 0 < count < (most := min(chain.kept for chain in part.chains) // walkers):
        raise InputError(f"discard: should be from 0 to {max(most - 1, 0):,}, not {count:,}")
    chains = [replace(chain, warmup=chain.warmup + count * walkers) for chain in part.chains]
    settings = {name: each for name, each in part.settings.items() if name != "warmup"}
    return replace(part, chains=chains, settings=settings, newer=None, original=None)


def _from_files(paths: list[Path], tell: Tell) -> list[Part]:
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
    return parts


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
        with path.open("rb") as file:
            head = file.read(HEAD)
        if head.startswith(_HDF5):
            return emcee.read_backend(path, label, tell) or arviz.read_netcdf(path, label, tell)
        for starts, what in _OTHERS.items():
            if head.lstrip().startswith(starts):
                raise InputError(f"{label} {what}")
        with open_lines(path, label) as file:
            head = file.read(HEAD)
        if SIGNATURE.search(head):
            return StanFile(TextTable(path, label)).open(tell)
        return read_table(TextTable(path, label), tell)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except csv.Error as error:
        raise InputError(f"{label} is not a table: {error}") from None
