"""File names with wildcards, which Python and Windows' shells leave to the program."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

BESIDE_FITS = ("_config.json", "_metric.json")  # CmdStan's other files, which `fit_*` matches too


def matching(files: Iterable[Path] | None) -> list[Path]:
    """A pattern that matches nothing is kept."""
    found = []
    for path in files or []:
        names = [] if os.path.lexists(path) else glob.glob(str(path))  # noqa: PTH207
        found += sorted(map(Path, names)) or [path]
    return found
