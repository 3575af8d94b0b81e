"""Leapscope from Python. Each name is imported when it is first used, and only `show` loads Qt."""

import pkgutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_NAMES = {
    "sample": "sim.api:sample",
    "model": "sim.api:model",
    "load": "sim.formats.reading.load:load",
    "metrics": "sim.api:metrics",
    "diagnose": "sim.findings.api:diagnose",
    "grade": "sim.api:grade",
    "InputError": "samplers.errors:InputError",
}
__all__ = list(_NAMES)

# Leapscope's parts install as top-level packages, which a user's own file could hide.
for _package in ("sim", "samplers"):
    _origin = getattr(find_spec(_package), "origin", None)
    if _origin and Path(_origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
        raise ImportError(f"{_origin} hides Leapscope's own package {_package!r}; rename it")


def __getattr__(name: str) -> Any:
    if name not in _NAMES:
        raise AttributeError(f"leapscope has no {name!r}; it has {', '.join(_NAMES)}")
    return pkgutil.resolve_name(_NAMES[name])


def __dir__() -> list[str]:
    return __all__
