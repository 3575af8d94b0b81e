"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from samplers.errors import InputError

_IN_USE = "another program, such as Excel, may have it open"
_drafts: set[Path] = set()


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_text(content, "utf-8") if isinstance(content, str) else draft.write_bytes(
            content
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft beside `path`, which takes its place only if the block succeeds."""
    with replacing_all([path]) as (draft,):
        yield draft


@contextmanager
def replacing_all(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """No file is replaced until all are written. If one then cannot be, its draft is kept under
    another name, which the error gives."""
    with ExitStack() as stack:
        pairs = [stack.enter_context(_draft(path)) for path in paths]
        yield [draft for draft, _ in pairs]
        for draft, _ in pairs:
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        if complaints := [complaint for pair in pairs if (complaint := _put_in_place(*pair))]:
            raise InputError("; ".join(complaints))


def check_writable(path: Path) -> None:
    """Refuse a bad path before the work whose result it is to hold."""
    with _draft(path) as (_, real), suppress(FileNotFoundError):
        try:
            os.close(os.open(real, os.O_WRONLY))
        except PermissionError:
            raise InputError(f"cannot write {path}: {_IN_USE}") from None


def discard_drafts() -> None:
    """For a process that is about to end with files half written, on any thread."""
    for draft in tuple(_drafts):
        with suppress(OSError):
            draft.unlink()


def _put_in_place(draft: Path, real: Path) -> str | None:
    try:
        with suppress(OSError):  # it may be new, or on a disk that has no permissions
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        names = (real.with_stem(f"{real.stem} ({number})") for number in count(2))
        spare = draft.rename(next(name for name in names if not os.path.lexists(name)))
        reason = _IN_USE if isinstance(error, PermissionError) else error.strerror
        return f"cannot replace {real.name} ({reason}), so the new one is saved as {spare}"
    return None


def real_path(path: Path) -> Path:
    """Windows would take ~draft.csv for a user's home. `resolve` raises on a loop of links."""
    return Path(os.path.realpath(path.expanduser() if path.parts[:1] == ("~",) else path))


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    try:
        real = real_path(path)  # a link stays a link
        if real.exists() and not real.is_file():
            kind = "a folder" if real.is_dir() else "not an ordinary file"
            raise InputError(f"cannot write {path}: it is {kind}")
        if real.exists() and not os.access(real, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        if not real.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        draft = real.with_name(f".leapscope-{secrets.token_hex(6)}{real.suffix}")
        _drafts.add(draft)
        try:
            draft.touch(exist_ok=False)
            yield draft, real
        finally:
            draft.unlink(missing_ok=True)
            _drafts.discard(draft)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
