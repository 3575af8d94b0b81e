"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samplers.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft beside `path`, which takes its place only if the block succeeds."""
    with _draft(path) as (draft, real):
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)


def check_writable(*paths: Path | None) -> None:
    """Refuse a bad path before the work whose result it is to hold."""
    given = [path for path in paths if path is not None]
    for path in given:
        with _draft(path):
            pass
    if len({_real(path) for path in given}) < len(given):
        raise InputError("two outputs have the same file name; one would replace the other")


def _real(path: Path) -> Path:
    """Path's own methods raise on a name such as ~draft.csv, and on a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    try:
        real = _real(path)  # a link stays a link
        if real.exists() and not real.is_file():
            kind = "a folder" if real.is_dir() else "not an ordinary file"
            raise InputError(f"cannot write {path}: it is {kind}")
        if real.exists() and not os.access(real, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        if not real.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        draft = real.with_name(f".leapscope-{secrets.token_hex(6)}{real.suffix}")
        draft.touch(exist_ok=False)
        try:
            yield draft, real
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
