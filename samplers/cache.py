"""Where compiled kernels are kept: the user's cache folder, stamped with a hash of their sources.

Numba's own locators miss a change to a callee in another file, depend on the launch folder in a
frozen app, and raise when nothing is writable.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path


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
def _stamp(package: Path) -> str:
    """A kernel may use code and constants from its own package and from this one."""
    digest = hashlib.sha256()
    for sources in (Path(__file__).parent, package):
        for source in sorted(sources.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()


class Locator:
    """Numba's locator interface. It declines functions that are not Leapscope's."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._py_file = str(sys.modules[self._module].__file__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> Self | None:
        return cls(function) if getattr(function, "is_leapscope_kernel", False) else None

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return f"{folder()}/kernels/{self._module}"

    def get_source_stamp(self) -> str:
        return _stamp(Path(self._py_file).parent)

    def get_disambiguator(self) -> str:
        # Two installed versions then keep separate files and never load each other's code.
        return self.get_source_stamp()[:12]
