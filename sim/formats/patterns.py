"""File names with wildcards, which Python and Windows' shells leave to the program."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

_COMPANION = re.compile(r".*(_(config|metric)(_\d+)?\.json|-stdout\.txt)")


def is_companion(path: Path) -> bool:
    """Whether it is one of CmdStan's other files, which `fit_*` matches too."""
    return bool(_COMPANION.fullmatch(path.name))


def matching(files: Iterable[Path] | None) -> list[Path]:
    """A pattern that matches nothing is kept."""
    found = []
    for path in files or []:
        names = [] if os.path.lexists(path) else glob.glob(str(path))  # noqa: PTH207
        found += sorted(map(Path, names)) or [path]
    return found


def numbered_like(files: Iterable[Path]) -> list[Path]:
    """The files whose names differ from these only in their numbers. In `--draws-csv fit_*.csv` the
    flag swallows such a one, which was meant as an input."""
    series = {(path.parent, re.sub(r"\d+", "0", path.name)) for path in files}
    near = (path for folder in {folder for folder, _ in series} for path in folder.glob("*"))
    return [path for path in near if (path.parent, re.sub(r"\d+", "0", path.name)) in series]
