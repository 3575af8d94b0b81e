"""Where compiled kernels are kept: the user's cache folder, stamped with a hash of their sources.

Numba's own cache misses a change to a callee in another file, depends on the launch folder in a
frozen app, and raises when a file is damaged or cannot be written.
"""

import hashlib
import pickle
import re
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Self

import numba
from numba.core import caching, serialize

from samplers.core.cache_folder import place

_IMPORT = re.compile(r"^from ((?:samplers|sim|tests)\b\S*) import (.*)", re.MULTILINE)
_DIGEST_BYTES = hashlib.sha256().digest_size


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


class _Locator:
    """Numba's locator interface."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._module = function.__module__
        self._py_file = str(sys.modules[self._module].__file__)
        callees = [cell.cell_contents for cell in function.__closure__ or ()]
        modules = [self._module, *(each.__module__ for each in callees if callable(each))]
        self._stamp = stamp(Path(__file__).parents[2], modules)

    @classmethod
    def from_function(cls, function: Callable[..., object], _file: str) -> Self:
        return cls(function)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return f"{place()}/kernels/{self._module}"

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        # Two installed versions then keep separate files and never load each other's code.
        return self._stamp[:12]


class _Files:
    """A file for each compilation, led by its checksum, since damaged machine code would crash.
    There is no index that could disagree with them."""

    def __init__(self, stem: str) -> None:
        self._stem = stem

    def load(self, key: object) -> object:
        path = self._path(key)
        stored = path.read_bytes()
        if hashlib.sha256(stored[_DIGEST_BYTES:]).digest() != stored[:_DIGEST_BYTES]:
            return None
        caching._cache_log("[cache] data loaded from %r", str(path))
        return pickle.loads(stored[_DIGEST_BYTES:])

    def save(self, key: object, compiled: object) -> None:
        path, data = self._path(key), serialize.dumps(compiled)
        draft = path.with_name(f".{secrets.token_hex(6)}")
        try:
            draft.write_bytes(hashlib.sha256(data).digest() + data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        caching._cache_log("[cache] data saved to %r", str(path))

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr((numba.__version__, key)).encode()).hexdigest()
        return Path(f"{self._stem}.{digest[:16]}.nbc")


class KernelCache(caching.FunctionCache):
    """A kernel that cannot be read is compiled anew, and one that cannot be written is not kept."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_Locator,)

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        self._cache_file = _Files(f"{self.cache_path}/{self._impl.filename_base}")

    def _guard_against_spurious_io_errors(self) -> suppress:
        return suppress(OSError)
