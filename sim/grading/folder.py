"""The files that a class has handed in."""

import glob
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from samplers.errors import InputError
from samplers.function.code import SUFFIXES

MOST_FILES = 1000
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


def _matches(name: str) -> list[str]:
    """Windows' shells leave `*.py` to the program."""
    if found := [name] if os.path.lexists(name) else sorted(glob.glob(name)):  # noqa: PTH207
        return found
    raise InputError(f"cannot grade {name}: there is no such Python file, notebook or folder")


def _within(name: str, written: set[Path], is_given: bool = True) -> Iterator[str]:
    path = Path(name)
    try:
        is_folder = path.is_dir() and (is_given or not path.is_symlink())
        inside = sorted(path.iterdir()) if is_folder else []
    except OSError:  # its row will say that it could not be graded
        inside = []
    if not inside:
        yield name
    for each in inside:
        is_output = Path(os.path.realpath(each)) in written and each.suffix.lower() not in SUFFIXES
        if each.name not in _NOBODYS and not is_output:
            yield from _within(str(each), written, False)
