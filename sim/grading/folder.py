"""The files that a class has handed in."""

import glob
import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path

from samplers.errors import InputError
from samplers.function.code import SUFFIXES

MOST_FILES = 1000
_LONGEST_NAME = 120  # letters of a page's name: Windows allows a path 260
_NOBODYS = {"__pycache__", ".ipynb_checkpoints", "__MACOSX", ".git"}  # folders that tools leave


def handed_in(given: Iterable[str], outputs: Iterable[Path | None] = ()) -> list[str]:
    """Every file, in folders within folders too. Within a folder, what an earlier grading wrote to
    `outputs` is left out. A mistyped name is refused before any work."""
    written = {each.resolve() for each in outputs if each}
    found = (file for name in given for path in _matches(name) for file in _within(path, written))
    files = list(dict.fromkeys(islice(found, MOST_FILES + 1)))
    if len(files) > MOST_FILES:
        raise InputError(f"at most {MOST_FILES:,} files are graded at once")
    return files


def pages_for(files: Sequence[str], folder: Path) -> list[tuple[str, Path]]:
    """For each file, its name within the class's folder, and a page that no other file has."""
    paths = [Path(each).absolute().parts for each in files]
    shared = len(os.path.commonprefix([parts[:-1] for parts in paths]))  # noqa: RUF071
    names = [Path(*(part.strip(":\\/") for part in parts[shared:])) for parts in paths]
    pages, taken = [], set()
    for name in names:
        stem = "_".join([*name.parts[:-1], name.stem])[:_LONGEST_NAME].lstrip(".")
        others = (f"{stem}_{number}" for number in count(2))
        free = next(it for it in chain([stem], others) if _folded(it) not in taken)
        taken.add(_folded(free))
        pages.append((name.as_posix(), folder / f"{free}.html"))
    return pages


def _folded(name: str) -> str:
    """As Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold()


def _matches(name: str) -> list[str]:
    """Windows' shells leave `*.py` to the program."""
    if found := [name] if os.path.lexists(name) else sorted(glob.glob(name)):  # noqa: PTH207
        return found
    raise InputError(f"cannot grade {name}: there is no such Python file, notebook or folder")


def _within(name: str, written: set[Path], is_given: bool = True) -> Iterator[str]:
    path = Path(name)
    try:
        is_folder = path.is_dir() and (is_given or not path.is_symlink())
        inside = sorted(path.iterdir(), key=lambda it: it.name.casefold()) if is_folder else []
    except OSError:  # its row will say that it could not be graded
        inside = []
    if not inside:
        yield name
    for each in inside:
        is_output = Path(os.path.realpath(each)) in written and each.suffix.lower() not in SUFFIXES
        if each.name not in _NOBODYS and not is_output:
            yield from _within(str(each), written, False)
