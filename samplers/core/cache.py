"""Where compiled kernels are kept: the user's cache folder, stamped with a hash of their sources.

Numba's own locators miss a change to a callee in another file, depend on the launch folder in a
frozen app, and raise when nothing is writable.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path

_IMPORT = re.compile(r"^from ((?:samplers|sim|tests)\b\S*) import (.*)", re.MULTILINE)


@cache
def folder() -> Path | None:
    """The folder for kernels, or None if it cannot be written and they must be compiled anew."""
    path = Path(os.environ.get("LEAPSCOPE_CACHE") or user_cache_path("leapscope", appauthor=False))
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        return None
    return path


@cache
def _source(root: Path, module: str) -> tuple[bytes, list[str]]:
    """A module's source and all that it may import; nothing if it is not under `root`."""
    stem = root.joinpath(*module.split("."))
    files = [file for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()]
    source = b"".join(file.read_bytes() for file in files)
    imports = []
    for origin, names in _IMPORT.findall(source.decode()):
        imports += [origin, *(f"{origin}.{name}" for name in re.findall(r"\b[a-z]\w*", names))]
    return source, imports


def stamp(root: Path, modules: list[str]) -> str:
    """A hash of these modules and of every one that they import, in whatever folder."""
    reached = list(dict.fromkeys(modules))
    for module in reached:
        reached += [name for name in _source(root, module)[1] if name not in reached]
    return hashlib.sha256(b"".join(_source(root, each)[0] for each in reached)).hexdigest()


class Locator:
    """Numba's locator interface. It declines functions that are not Leapscope's."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._py_file = str(sys.modules[self._module].__file__)
        callees = [cell.cell_contents for cell in function.__closure__ or ()]
        modules = [self._module, *(each.__module__ for each in callees if callable(each))]
        self._stamp = stamp(Path(__file__).parents[2], modules)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> Self | None:
        return cls(function) if getattr(function, "is_leapscope_kernel", False) else None

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return f"{folder()}/kernels/{self._module}"

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        # Two installed versions then keep separate files and never load each other's code.
        return self._stamp[:12]
