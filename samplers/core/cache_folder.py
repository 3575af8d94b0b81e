"""The user's cache folder, for compiled kernels and parsers' tables."""

import os
import secrets
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


def place() -> Path:
    return Path(os.environ.get("LEAPSCOPE_CACHE") or user_cache_path("leapscope", appauthor=False))


@cache
def folder() -> Path | None:
    """The cache folder, or None if it cannot be written."""
    # On Windows, `tempfile` takes a denied folder for a clash of names, and tries for ever.
    probe = place() / f".{secrets.token_hex(6)}"
    try:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return None
    return probe.parent
