"""Leapscope from Python. Each name is imported when it is first used, and only `show` loads Qt."""

import pkgutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_NAMES = {
    "sample": "sim.api:sample",
    "model": "sim.api:model",
    "load": "sim.formats.load:load",
    "metrics": "sim.api:metrics",
    "diagnose": "sim.findings.api:diagnose",
    "grade": "sim.api:grade",
    "InputError": "samplers.errors:InputError",
}
__all__ = [*_NAMES, "show"]


def _check_not_hidden(package: str) -> None:
    """Leapscope's parts install as top-level packages, which a user's own file could hide."""
    loaded = sys.modules.get(package)
    origin = (
        getattr(loaded, "__file__", None) if loaded else getattr(find_spec(package), "origin", None)
    )
    if origin and Path(origin).resolve().parent != Path(__file__).resolve().parents[1] / package:
        raise ImportError(f"{origin} hides Leapscope's own package {package!r}; rename it")


_check_not_hidden("sim")
_check_not_hidden("samplers")


def _view(thing: object) -> str | None:
    try:
        _check_not_hidden("app")
    except ImportError:
        return None
    return pkgutil.resolve_name("app.export.pages.notebook:view")(thing)


pkgutil.resolve_name("sim.viewable").viewer = _view


def show(*things: Any) -> None:
    """Open the window on a run, a fit, a model, a fit and its model, or their files. It returns
    when the window is closed."""
    _check_not_hidden("app")
    pkgutil.resolve_name("app.window.embedded:show")(*things)


def __getattr__(name: str) -> Any:
    if name not in _NAMES:
        raise AttributeError(f"leapscope has no {name!r}; it has {', '.join(__all__)}")
    return pkgutil.resolve_name(_NAMES[name])


def __dir__() -> list[str]:
    return __all__
